// Declared for every pass.

struct View {
    clip_from_world: mat4x4f,
    world_from_view: mat4x4f,
    // Where the left, lower, right and upper edges cross the plane z = -1.
    tangents: vec4f,
}

struct Frame {
    // The place of `views[0]` among all views of the frame.
    first_view: u32,
    time: f32,
    exposure: f32,
    // The views of this run, by `@builtin(view_index)`.
    views: array<View, 4>,
    // How far late latching has moved each space that something is attached to.
    anchors: array<mat4x4f, 32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn project(view: u32, position: vec3f) -> vec4f {
    return frame.views[view].clip_from_world * vec4f(position, 1.0);
}

fn eye_position(view: u32) -> vec3f {
    return frame.views[view].world_from_view[3].xyz;
}

// Moves a point (w = 1) or a direction (w = 0) along with the space that it is attached to.
fn latched(anchor: u32, value: vec4f) -> vec3f {
    if anchor == 0u {
        return value.xyz;
    }
    return (frame.anchors[anchor - 1u] * value).xyz;
}

// A corner of a triangle that covers the view, at the far plane.
fn full_screen(index: u32) -> vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
