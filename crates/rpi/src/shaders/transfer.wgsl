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
    let color = textureLoad(source, vec2u(in.position.xy), in.view, 0);
    return vec4f(displayed(select(color.rgb, max(color.rgb, vec3f(0.0)), TONE_MAP), in.position.xy), color.a);
}
