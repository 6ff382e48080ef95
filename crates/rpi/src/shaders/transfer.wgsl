struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) view: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(view_index) view: u32) -> Fragment {
    return Fragment(full_screen(index), view);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    // With unsigned coordinates, naga's bounds check is not valid SPIR-V.
    let color = textureLoad(source, vec2i(in.position.xy), i32(in.view), 0);
    return vec4f(displayed(select(color.rgb, max(color.rgb, vec3f(0.0)), TONE_MAP), in.position.xy), color.a);
}
