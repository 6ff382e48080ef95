// Makes a grid of points in the world from each camera's depth. `SIDE` is declared by occluder.rs.

struct Camera {
    orientation: vec4f,
    position: vec4f,
    // Left, lower, right and upper.
    tangents: vec4f,
}

struct Measurement {
    left: Camera,
    right: Camera,
    // At depth 0 and at depth 1, and the factor that keeps what lies on a real thing in front of it.
    inverse_distances: vec4f,
}

var<immediate> measurement: Measurement;
@group(0) @binding(0) var depths: texture_depth_2d_array;
@group(0) @binding(1) var<storage, read_write> points: array<vec4f>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var camera = measurement.left;
    if id.z == 1u {
        camera = measurement.right;
    }
    let inside = clamp(id.xy, vec2u(1u), vec2u(SIDE - 2u));
    let place = (vec2f(inside) - 0.5) / f32(SIDE - 2u);
    let depth = textureLoad(depths, vec2u(place * vec2f(textureDimensions(depths))), id.z, 0);
    // The outermost points lie far to the side, since the head has turned since the measurement.
    let spread = place + (vec2f(id.xy) - vec2f(inside)) * 0.5;
    let ray = vec3f(mix(camera.tangents.xy, camera.tangents.zw, spread), -1.0);
    let turn = camera.orientation;
    let direction = ray + 2.0 * cross(turn.xyz, cross(turn.xyz, ray) + turn.w * ray);
    let scale = measurement.inverse_distances;
    // Where nothing was measured the point is at infinity.
    let nearness = mix(scale.x, scale.y, depth) * scale.z * f32(depth > 0.0 && depth < 1.0);
    points[(id.z * SIDE + id.y) * SIDE + id.x] = vec4f(direction + camera.position.xyz * nearness, nearness);
}
