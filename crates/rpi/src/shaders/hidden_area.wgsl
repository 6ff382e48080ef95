struct Plane {
    depth: f32,
}

var<immediate> plane: Plane;

// `corner` is a point on the plane z = -1, and the view that it belongs to.
@vertex
fn vertex(@location(0) corner: vec3f, @builtin(view_index) view: u32) -> @builtin(position) vec4f {
    let edges = frame.views[view].tangents;
    let position = (corner.xy - edges.xy) / (edges.zw - edges.xy) * 2.0 - 1.0;
    // The eyes' meshes differ, so one draw holds them all, and each view collapses the others.
    let is_own = u32(corner.z) == frame.first_view + view;
    return vec4f(select(vec2f(-2.0), position, is_own), plane.depth, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, 1.0);
}
