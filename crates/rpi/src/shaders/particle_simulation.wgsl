struct Emitter {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    spread: f32,
    acceleration: vec3f,
    lifetime: f32,
    first_color: vec4f,
    last_color: vec4f,
    size: vec2f,
    first: u32,
    count: u32,
}

struct Particle {
    position_and_size: vec4f,
    color: vec4f,
}

var<immediate> emitter: Emitter;
@group(1) @binding(0) var<storage, read_write> particles: array<Particle>;

fn random(seed: u32) -> vec3f {
    var hash = (seed * 3u + vec3u(0u, 1u, 2u)) * 0x9e3779b1u;
    hash = (hash ^ (hash >> vec3u(16u))) * 0x7feb352du;
    hash = (hash ^ (hash >> vec3u(15u))) * 0x846ca68bu;
    return vec3f(hash >> vec3u(8u)) / 16777216.0;
}

fn in_unit_ball(seed: u32) -> vec3f {
    let dice = random(seed);
    let height = dice.x * 2.0 - 1.0;
    let around = vec2f(cos(dice.y * 6.2831853), sin(dice.y * 6.2831853));
    return vec3f(around * sqrt(1.0 - height * height), height) * pow(dice.z + 1e-6, 1.0 / 3.0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= emitter.count {
        return;
    }
    // Births are spread evenly over a lifetime, and each new life draws new numbers.
    let lives = frame.time / emitter.lifetime + f32(id.x) / f32(emitter.count);
    let seed = (bitcast<u32>(i32(floor(lives))) * 0x632be5abu + id.x) * 2u;
    let progress = fract(lives);
    let age = progress * emitter.lifetime;

    let start = emitter.position + in_unit_ball(seed) * emitter.radius;
    let velocity = emitter.velocity + in_unit_ball(seed + 1u) * emitter.spread;
    let position = start + (velocity + emitter.acceleration * (0.5 * age)) * age;
    let fade = saturate(progress * 10.0) * saturate((1.0 - progress) * 4.0);
    particles[emitter.first + id.x] = Particle(
        vec4f(position, mix(emitter.size.x, emitter.size.y, progress)),
        mix(emitter.first_color, emitter.last_color, progress) * fade,
    );
}
