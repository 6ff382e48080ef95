struct Job {
    first_vertex: u32,
    vertex_count: u32,
    first_output: u32,
    first_set: u32,
    sets: u32,
    first_joint: u32,
    first_target: u32,
    targets: u32,
    first_weight: u32,
}

// A vertex's part of a skin (joints and weights), or of a morph target (position and normal).
struct Deformer {
    first: vec4u,
    second: vec4f,
}

// A vertex is a position, a normal and three more words, which no WGSL struct lays out tightly.
const WORDS = 9u;

var<immediate> job: Job;
@group(1) @binding(0) var<storage, read> vertices: array<u32>;
@group(1) @binding(1) var<storage, read> deformers: array<Deformer>;
// The columns of every joint, then a vector for each morph weight.
@group(1) @binding(2) var<storage, read> poses: array<vec4f>;
@group(1) @binding(3) var<storage, read_write> skinned: array<u32>;

fn load(word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(vertices[word], vertices[word + 1u], vertices[word + 2u]));
}

fn store(word: u32, value: vec3f) {
    let bits = bitcast<vec3u>(value);
    skinned[word] = bits.x;
    skinned[word + 1u] = bits.y;
    skinned[word + 2u] = bits.z;
}

fn joint(index: u32) -> mat4x4f {
    let column = (job.first_joint + index) * 4u;
    return mat4x4f(poses[column], poses[column + 1u], poses[column + 2u], poses[column + 3u]);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.vertex_count {
        return;
    }
    let source = (job.first_vertex + id.x) * WORDS;
    var position = load(source);
    var normal = load(source + 3u);
    for (var index = 0u; index < job.targets; index++) {
        let weight = poses[job.first_weight + index].x;
        if weight != 0.0 {
            let delta = deformers[job.first_target + index * job.vertex_count + id.x];
            position += bitcast<vec3f>(delta.first.xyz) * weight;
            normal += delta.second.xyz * weight;
        }
    }

    let is_rigid = f32(job.sets == 0u);
    var moved = position * is_rigid;
    var turned = normal * is_rigid;
    for (var index = 0u; index < job.sets; index++) {
        let skin = deformers[job.first_set + index * job.vertex_count + id.x];
        let matrix = joint(skin.first.x) * skin.second.x + joint(skin.first.y) * skin.second.y
            + joint(skin.first.z) * skin.second.z + joint(skin.first.w) * skin.second.w;
        moved += (matrix * vec4f(position, 1.0)).xyz;
        turned += (matrix * vec4f(normal, 0.0)).xyz;
    }

    let output = (job.first_output + id.x) * WORDS;
    store(output, moved);
    store(output + 3u, turned);
    for (var word = 6u; word < WORDS; word++) {
        skinned[output + word] = vertices[source + word];
    }
}
