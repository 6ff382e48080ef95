struct Job {
    first_vertex: u32,
    first_weight: u32,
    first_joint: u32,
    first_output: u32,
    vertex_count: u32,
}

struct Skin {
    joints: vec4u,
    weights: vec4f,
}

// A vertex is a position, a normal and three more words, which no WGSL struct lays out tightly.
const WORDS = 9u;

var<immediate> job: Job;
@group(1) @binding(0) var<storage, read> vertices: array<u32>;
@group(1) @binding(1) var<storage, read> skins: array<Skin>;
@group(1) @binding(2) var<storage, read> joints: array<mat4x4f>;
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

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.vertex_count {
        return;
    }
    let skin = skins[job.first_weight + id.x];
    let joint = skin.joints + job.first_joint;
    let matrix = joints[joint.x] * skin.weights.x + joints[joint.y] * skin.weights.y
        + joints[joint.z] * skin.weights.z + joints[joint.w] * skin.weights.w;

    let source = (job.first_vertex + id.x) * WORDS;
    let output = (job.first_output + id.x) * WORDS;
    store(output, (matrix * vec4f(load(source), 1.0)).xyz);
    store(output + 3u, (matrix * vec4f(load(source + 3u), 0.0)).xyz);
    for (var word = 6u; word < WORDS; word++) {
        skinned[output + word] = vertices[source + word];
    }
}
