
// What a pass writes for some light: the light itself, unless the pass tone maps. The result is
// linear either way, since the GPU encodes sRGB.
fn displayed(light: vec3f, pixel: vec2f) -> vec3f {
    return dithered(light, dither_phase(pixel));
}

// It is linear, so a vertex shader can work it out.
fn dither_phase(pixel: vec2f) -> f32 {
    return dot(pixel, vec2f(0.7548777, 0.5698403));
}

fn dithered(light: vec3f, phase: f32) -> vec3f {
    if !TONE_MAP {
        return light;
    }
    // Noise hides the bands that a headset shows in a smooth sky. It grows with the light as the
    // curve flattens, and so stays below one 8-bit step.
    let gain = frame.exposure * 0.7;
    let noise = fract(phase);
    let x = light * (noise * (0.014 * gain) + 0.993 * gain) + (noise * 0.00056 - 0.00028);
    // Narkowicz's fit of the ACES filmic curve.
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}
