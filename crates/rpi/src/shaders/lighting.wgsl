
const PI = 3.14159265;

struct PointLight {
    position: vec3f,
    inverse_square_range: f32,
    color: vec3f,
    // Its product with the way towards the light rises from 0 to 1 across the cone's edge.
    cone: vec4f,
}

struct Lighting {
    shadow_from_world: mat4x4f,
    to_sun: vec3f,
    // The side of a shadow map's texel, in world units.
    shadow_texel: f32,
    sun: vec3f,
    light_count: u32,
    zenith: vec3f,
    clouds: f32,
    horizon: vec3f,
    haze: f32,
    ground: vec3f,
    lights: array<PointLight, 8>,
}

// The light from one direction, without the sun's disc and the clouds.
fn sky_light(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let above = mix(lighting.zenith, lighting.horizon, low * low * low * low);
    let sunward = saturate(dot(direction, lighting.to_sun));
    let squared = sunward * sunward;
    let glow = lighting.sun * (0.045 * squared * squared * squared * (0.4 + low));
    return mix(above + glow, lighting.ground, smoothstep(0.02, 0.45, -direction.y));
}

// The mean of `sky_light` over the half of the sky that a surface faces.
fn ambient_light(normal: vec3f) -> vec3f {
    let above = mix(lighting.zenith, lighting.horizon, 0.55 - 0.2 * normal.y);
    return mix(lighting.ground, above, 0.55 + 0.45 * normal.y);
}
