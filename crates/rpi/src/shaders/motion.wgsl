// Where each surface is in a view, less where it was in the frame before.

struct Mesh {
    vertex_count: u32,
    first_set: u32,
    sets: u32,
    targets: u32,
}

struct Moving {
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    @location(7) earlier_x: vec4f,
    @location(8) earlier_y: vec4f,
    @location(9) earlier_z: vec4f,
    // Where its joints and its morph weights start in `poses`, now and before. 0 is none.
    @location(10) first_joint: u32,
    @location(11) first_weight: u32,
    @location(12) earlier_joint: u32,
    @location(13) earlier_weight: u32,
    @location(14) anchor: u32,
}

struct Deformer {
    first: vec4u,
    second: vec4f,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) now: vec4f,
    @location(1) before: vec4f,
    @location(2) uv_and_alpha: vec3f,
}

var<immediate> mesh: Mesh;
@group(1) @binding(0) var<storage, read> deformers: array<Deformer>;
// The columns of each view's earlier matrix, then joints' columns and a vector for each weight.
@group(1) @binding(1) var<storage, read> poses: array<vec4f>;

fn transformed(first: u32, point: vec4f) -> vec4f {
    return poses[first] * point.x + poses[first + 1u] * point.y + poses[first + 2u] * point.z
        + poses[first + 3u] * point.w;
}

fn deformed(vertex: u32, rest: vec3f, first_joint: u32, first_weight: u32) -> vec4f {
    var point = vec4f(rest, 1.0);
    for (var index = 0u; index < mesh.targets * u32(first_weight != 0u); index++) {
        let delta = deformers[mesh.first_set + (mesh.sets + index) * mesh.vertex_count + vertex];
        point += vec4f(bitcast<vec3f>(delta.first.xyz) * poses[first_weight + index].x, 0.0);
    }
    let sets = mesh.sets * u32(first_joint != 0u);
    var moved = point * f32(sets == 0u);
    for (var index = 0u; index < sets; index++) {
        let skin = deformers[mesh.first_set + index * mesh.vertex_count + vertex];
        let joints = first_joint + skin.first * 4u;
        moved += transformed(joints.x, point) * skin.second.x + transformed(joints.y, point) * skin.second.y
            + transformed(joints.z, point) * skin.second.z + transformed(joints.w, point) * skin.second.w;
    }
    return vec4f(moved.xyz, 1.0);
}

@vertex
fn vertex(
    in: Vertex,
    it: Moving,
    @builtin(vertex_index) vertex: u32,
    @builtin(view_index) view: u32,
) -> Varyings {
    let local = deformed(vertex, in.position, it.first_joint, it.first_weight);
    let earlier = deformed(vertex, in.position, it.earlier_joint, it.earlier_weight);
    let now = project(view, latched(it.anchor, vec4f(local * mat3x4f(it.row_x, it.row_y, it.row_z), 1.0)));
    let was = vec4f(earlier * mat3x4f(it.earlier_x, it.earlier_y, it.earlier_z), 1.0);
    return Varyings(now, now, transformed((frame.first_view + view) * 4u, was), vec3f(in.uv, in.color.a));
}

fn motion(in: Varyings) -> vec4f {
    let moved = in.now.xyz / in.now.w - in.before.xyz / max(in.before.w, 1e-4);
    // Runtimes take +Y to be down the image.
    return vec4f(clamp(moved * vec3f(1.0, -1.0, 1.0), vec3f(-4.0), vec3f(4.0)), 0.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return motion(in);
}

@fragment
fn fragment_masked(in: Varyings) -> @location(0) vec4f {
    if is_cut_out(in.uv_and_alpha) {
        discard;
    }
    return motion(in);
}
