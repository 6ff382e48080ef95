struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv_and_alpha: vec3f,
}

@vertex
fn vertex(in: Vertex, instance: Instance) -> Fragment {
    let clip = lighting.shadow_from_world * vec4f(world_position(in.position, instance), 1.0);
    // What stands between the box and the sun is flattened onto it, and still casts its shadow.
    return Fragment(vec4f(clip.xy, min(clip.z, 1.0), 1.0), vec3f(in.uv, in.color.a));
}

@fragment
fn fragment_masked(in: Fragment) {
    if is_cut_out(in.uv_and_alpha) {
        discard;
    }
}
