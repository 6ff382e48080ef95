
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
    // The terms of `ambient_light`, which is a quadratic.
    ambient: array<vec3f, 3>,
    lights: array<PointLight, 8>,
}

// The light from a direction above the horizon, given its height and its product with the way
// towards the sun. `glare` is a further share of the sun's light. The clouds are left out.
fn upper_sky_light(height: f32, sunward: f32, glare: f32) -> vec3f {
    let low = saturate(1.0 - height);
    let squared = vec2f(low, saturate(sunward)) * vec2f(low, saturate(sunward));
    let glow = squared.y * squared.y * squared.y * (0.018 + 0.045 * low) + glare;
    return lighting.zenith + (lighting.horizon - lighting.zenith) * (squared.x * squared.x) + lighting.sun * glow;
}

// `smoothstep`, for a value that has been scaled so that the step is from 0 to 1.
fn eased(value: f32) -> f32 {
    let part = saturate(value);
    return part * part * (3.0 - 2.0 * part);
}

// The same as `upper_sky_light`, from any direction.
fn sky_light(height: f32, sunward: f32, glare: f32) -> vec3f {
    let above = upper_sky_light(height, sunward, glare);
    return above + (lighting.ground - above) * eased(height * -2.3256 - 0.0465);
}

// The mean of `sky_light` over the half of the sky that a normal of this height faces.
fn ambient_light(height: f32) -> vec3f {
    return (lighting.ambient[2] * height + lighting.ambient[1]) * height + lighting.ambient[0];
}
