struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(view_index) view: u32) -> Fragment {
    let position = full_screen(index);
    let edges = frame.views[view].tangents;
    let tangents = edges.xy + (edges.zw - edges.xy) * (position.xy * 0.5 + 0.5);
    return Fragment(position, (frame.views[view].world_from_view * vec4f(tangents, -1.0, 0.0)).xyz);
}

// Integer hashing gives the same clouds on every GPU.
fn value_noise(point: vec2f) -> f32 {
    let cell = bitcast<vec2u>(vec2i(floor(point)));
    var hash = (cell.x + vec4u(0u, 1u, 0u, 1u)) * 0x9e3779b1u;
    hash ^= (cell.y + vec4u(0u, 0u, 1u, 1u)) * 0x85ebca77u;
    hash = (hash ^ (hash >> vec4u(15u))) * 0x2c1b3c6du;
    let corners = vec4f(hash >> vec4u(8u)) / 16777216.0;
    let blend = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let rows = mix(corners.xz, corners.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

fn cloud_density(direction: vec3f) -> f32 {
    var point = direction.xz / (direction.y + 0.18) * 1.7 + frame.time * vec2f(0.012, 0.005);
    var density = 0.5;
    var weight = 0.55;
    for (var octave = 0; octave < CLOUD_OCTAVES; octave++) {
        density += (value_noise(point) - 0.5) * weight;
        point = mat2x2f(1.7, 1.2, -1.2, 1.7) * point + 7.3;
        weight *= 0.5;
    }
    return density;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let direction = normalize(in.direction);
    let from_sun = distance(direction, lighting.to_sun);
    let disc = 1.0 - smoothstep(0.016, 0.021, from_sun);
    var light = sky_light(direction) + lighting.sun * (4.0 * disc + 0.35 * exp2(-22.0 * from_sun));

    if CLOUD_OCTAVES > 0 && min(lighting.clouds, direction.y) > 0.0 {
        let thickness = cloud_density(direction) - mix(0.85, 0.15, lighting.clouds);
        let cover = smoothstep(0.0, 0.22, thickness) * smoothstep(0.0, 0.2, direction.y);
        let sunlit = lighting.sun * mix(0.26, 0.05, saturate(thickness * 2.6));
        light = mix(light, lighting.horizon * 0.7 + sunlit, cover * 0.92);
    }
    return vec4f(displayed(light, in.position.xy), 1.0);
}
