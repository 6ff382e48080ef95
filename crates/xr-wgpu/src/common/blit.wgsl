@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the viewport.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn texel(place: vec2f) -> vec3f {
    let last = vec2f(textureDimensions(picture)) - 1.0;
    return textureLoad(picture, vec2i(clamp(place, vec2f(0.0), last)), 0).rgb;
}

// Bilinear, by hand: Wine cannot compile the HLSL that wgpu writes for a sampler.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let place = corner.uv * vec2f(textureDimensions(picture)) - 0.5;
    let first = floor(place);
    let weight = place - first;
    let upper = mix(texel(first), texel(first + vec2f(1.0, 0.0)), weight.x);
    let lower = mix(texel(first + vec2f(0.0, 1.0)), texel(first + 1.0), weight.x);
    return vec4f(mix(upper, lower, weight.y), 1.0);
}
