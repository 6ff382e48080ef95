struct Block {
    model: mat4x4f,
    color: vec4f,
}

@group(0) @binding(0) var<uniform> clip_from_world: array<mat4x4f, 4>;
@group(0) @binding(1) var<uniform> blocks: array<Block, 64>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

// 36 vertices make a cube: two triangles on each side of each axis.
@vertex
fn vertex(input: XRVertex) -> Corner {
    let index = input.index;
    let corner = index % 3u + index / 3u % 2u;
    let axis = index / 12u;
    let on_x = vec3f(vec3u(index / 6u % 2u, corner % 2u, corner / 2u));
    let position = select(select(on_x, on_x.zxy, axis == 1u), on_x.yzx, axis == 2u);

    let block = blocks[input.instance];
    let world = block.model * vec4f(position - 0.5, 1.0);
    let shade = 0.6 + 0.2 * f32(axis);
    return Corner(clip_from_world[xr_view(input)] * world, vec4f(block.color.rgb * shade, 1.0));
}

// Linear light: the sRGB target encodes it.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.color;
}
