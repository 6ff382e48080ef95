struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
    @location(1) dither_phase: f32,
}

struct Viewport {
    size: vec2f,
}

var<immediate> viewport: Viewport;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(view_index) view: u32) -> Fragment {
    let position = full_screen(index);
    let edges = frame.views[view].tangents;
    let tangents = edges.xy + (edges.zw - edges.xy) * (position.xy * 0.5 + 0.5);
    let direction = (frame.views[view].world_from_view * vec4f(tangents, -1.0, 0.0)).xyz;
    return Fragment(position, direction, dither_phase(position.xy * 0.5 * viewport.size));
}

@group(2) @binding(0) var noise: texture_2d<f32>;
@group(2) @binding(1) var noise_sampler: sampler;

// `point` is in repeats of the noise, and each fetch is turned against the last. It gives one
// octave, and that octave with the next.
fn octaves(point: vec2f, turn: vec2f, shift: vec2f) -> vec2f {
    let place = point.x * turn + (point.y * vec2f(-turn.y, turn.x) + shift);
    return textureSampleLevel(noise, noise_sampler, place, 0.0).rg;
}

// It has no branch, so that the sky is worked out while the noise is fetched.
@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let direction = normalize(in.direction);
    let drift = frame.time * (vec2f(0.012, 0.005) / NOISE_CELLS);
    let point = direction.xz / (abs(direction.y) * (NOISE_CELLS / 1.7) + 0.18 * NOISE_CELLS / 1.7) + drift;
    let thickness = cloud_density(point, -mix(0.85, 0.15, lighting.clouds));

    let sunward = dot(direction, lighting.to_sun);
    let from_sun = sqrt(saturate(2.0 - 2.0 * sunward));
    let glare = 4.0 * saturate(4.2 - 200.0 * from_sun) + exp2(-22.0 * from_sun - 1.5146);
    let clear = sky_light(direction.y, sunward, glare);

    let most = select(0.0, 0.92, CLOUD_OCTAVES > 0 && lighting.clouds > 0.0);
    let cover = eased(thickness / 0.22) * (saturate(direction.y * 6.0 - 0.1) * most);
    let cloud = lighting.horizon * 0.7 + lighting.sun * (0.26 - 0.21 * saturate(thickness * 2.6));
    let light = clear * (1.0 - cover) + cloud * cover;
    return vec4f(dithered(light, in.dither_phase), 1.0);
}
