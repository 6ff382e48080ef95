struct Camera {
    orientation: vec4f,
    position: vec4f,
    // Where the left, lower, right and upper edges cross the plane z = -1.
    tangents: vec4f,
}

struct Measured {
    left: Camera,
    right: Camera,
    // The inverse distances at depth 0 and at depth 1.
    inverse_distances: vec2f,
    padding: vec2f,
}

// Real things are taken to be this much further away, so that what lies on them does not flicker.
const LEEWAY = 1.02;

var<immediate> measured: Measured;
@group(1) @binding(0) var depths: texture_depth_2d_array;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) ray: vec3f,
    @location(1) @interpolate(flat) view: u32,
}

struct Output {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(view_index) view: u32) -> Varyings {
    let corner = full_screen(index);
    let edges = frame.views[view].tangents;
    let ray = vec4f(mix(edges.xy, edges.zw, corner.xy * 0.5 + 0.5), -1.0, 0.0);
    return Varyings(corner, (frame.views[view].world_from_view * ray).xyz, view);
}

fn unrotate(turn: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) - turn.w * vector);
}

// How far along a view's ray the real world is, or 0 where that is not known.
fn real_distance(in: Varyings) -> f32 {
    let layer = (frame.first_view + in.view) & 1u;
    let is_right = f32(layer);
    let turn = mix(measured.left.orientation, measured.right.orientation, is_right);
    let position = mix(measured.left.position, measured.right.position, is_right).xyz;
    let edges = mix(measured.left.tangents, measured.right.tangents, is_right);
    let start = unrotate(turn, eye_position(in.view) - position);
    let ray = unrotate(turn, in.ray);
    let size = vec2f(textureDimensions(depths));
    // The camera was elsewhere, so which texel the ray meets depends on how far it goes.
    var along = 100.0 / measured.inverse_distances.x;
    var is_known = true;
    for (var step = 0; step < 2; step++) {
        let point = start + ray * along;
        let place = (point.xy / -point.z - edges.xy) / (edges.zw - edges.xy);
        let texel = clamp(place * size, vec2f(0.0), size - 1.0);
        let depth = textureLoad(depths, vec2i(texel), i32(layer), 0);
        is_known = depth > 0.0 && depth < 1.0 && ray.z < 0.0;
        let ahead = 1.0 / max(mix(measured.inverse_distances.x, measured.inverse_distances.y, depth), 1e-6);
        along = (ahead + start.z) / max(-ray.z, 1e-3);
    }
    return max(along, 0.0) * f32(is_known);
}

fn real_depth(in: Varyings) -> f32 {
    let along = real_distance(in) * LEEWAY;
    let clip = project(in.view, eye_position(in.view) + in.ray * max(along, 1e-6));
    return saturate(clip.z / max(clip.w, 1e-6)) * f32(along > 0.0);
}

@fragment
fn fragment(in: Varyings) -> Output {
    return Output(vec4f(0.0), real_depth(in));
}

@fragment
fn fragment_depth(in: Varyings) -> @builtin(frag_depth) f32 {
    return real_depth(in);
}
