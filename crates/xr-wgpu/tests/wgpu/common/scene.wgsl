@group(0) @binding(0) var<uniform> clip_from_world: array<mat4x4f, 4>;

// Vertices 0 to 5 are a square at (0, 1.5, -2), and 6 to 11 the upper half of a layer.
@vertex
fn vertex(input: XRVertex) -> @builtin(position) vec4f {
    let number = input.index % 3u + input.index / 3u % 2u;
    let corner = vec2f(vec2u(number % 2u, number / 2u));
    let square = vec3f(corner * 0.3 + vec2f(-0.15, 1.35), -2.0);
    let half = vec3f(corner.x * 2.0 - 1.0, corner.y, 0.0);
    return clip_from_world[xr_view(input)] * vec4f(select(square, half, input.index >= 6u), 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.5, 0.0, 0.0, 1.0);
}
