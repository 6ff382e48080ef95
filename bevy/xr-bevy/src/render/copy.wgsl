// `Color` and `Depth` are declared by copy.rs, as textures of one sample or of several.
@group(0) @binding(0) var color: Color;
@group(0) @binding(1) var depth: Depth;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

struct Pixel {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 2u), f32((index & 1u) << 1u));
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn texel(corner: Corner) -> vec2u {
    return vec2u(corner.uv * vec2f(textureDimensions(color)));
}

@fragment
fn color_alone(corner: Corner) -> @location(0) vec4f {
    return textureLoad(color, texel(corner), 0);
}

fn pixel(corner: Corner) -> Pixel {
    let at = texel(corner);
    let nearness = textureLoad(depth, at, 0);
    // The hidden area's mask lies on the near plane, where the runtime would take it for a wall.
    return Pixel(textureLoad(color, at, 0), select(nearness, 0.0, nearness >= 1.0));
}

@fragment
fn with_depth(corner: Corner) -> Pixel {
    return pixel(corner);
}

// Bevy's vectors are in texture coordinates, and have no change of depth.
@fragment
fn motion(corner: Corner) -> Pixel {
    let it = pixel(corner);
    return Pixel(vec4f(it.color.xy * 2.0, 0.0, 0.0), it.depth);
}
