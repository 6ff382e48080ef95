struct Cube {
    @location(0) position_and_size: vec4f,
    @location(1) orientation: vec4f,
    @location(2) color: vec3f,
    @location(3) anchor: u32,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec3f,
}

// Six vertices for each of the faces +X, -X, +Y, -Y, +Z and -Z.
@vertex
fn vertex(cube: Cube, @builtin(vertex_index) index: u32, @builtin(view_index) view: u32) -> Fragment {
    let face = index / 6u;
    let axis = vec3f(vec3u(face / 2u) == vec3u(0u, 1u, 2u));
    let is_negative = (face & 1u) == 1u;
    let side = select(1.0, -1.0, is_negative);
    // The bits are the two coordinates of a square's corners, as two counter-clockwise triangles.
    let corner = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u)) - 0.5;
    let local = axis * side * 0.5 + axis.zxy * side * corner.x + axis.yzx * corner.y;

    let q = cube.orientation;
    let turned = local + 2.0 * cross(q.xyz, cross(q.xyz, local) + q.w * local);
    let world = cube.position_and_size.xyz + turned * cube.position_and_size.w;
    let color = select(axis, 1.0 - axis, is_negative) * cube.color;
    return Fragment(project(view, latched(cube.anchor, vec4f(world, 1.0))), color);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
