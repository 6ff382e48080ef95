// One strip for the whole grid, with a repeated vertex at each end of a row. The instance is the first view.

@group(0) @binding(0) var<uniform> clip_from_world: array<mat4x4f, 4>;
@group(0) @binding(1) var<storage, read> points: array<vec4f>;

@vertex
fn vertex(input: XRVertex) -> @builtin(position) vec4f {
    let along = clamp(input.index % (2u * SIDE + 2u), 1u, 2u * SIDE) - 1u;
    let row = input.index / (2u * SIDE + 2u) + along % 2u;
    let camera = (input.instance + xr_view(input)) % 2u;
    return clip_from_world[xr_view(input)] * points[(camera * SIDE + row) * SIDE + along / 2u];
}

@fragment
fn fragment() {}
