struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(
    @location(0) position_and_size: vec4f,
    @location(1) color: vec4f,
    @builtin(vertex_index) index: u32,
    @builtin(view_index) view: u32,
) -> Fragment {
    // Facing the eye's position, and not its image plane, keeps a particle still as the head turns.
    let center = position_and_size.xyz;
    let to_eye = normalize(eye_position(view) - center);
    let right = normalize(cross(vec3f(1e-4, 1.0, 0.0), to_eye));
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let offset = (right * corner.x + cross(to_eye, right) * corner.y) * (0.5 * position_and_size.w);
    return Fragment(project(view, center + offset), corner, color);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let inside = saturate(1.0 - dot(in.corner, in.corner));
    let color = in.color * (inside * inside);
    return vec4f(displayed(color.rgb, in.position.xy), color.a);
}
