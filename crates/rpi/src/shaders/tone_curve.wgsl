
// What a pass writes for some light: the light itself, unless the pass tone maps. The result is
// linear either way, since the GPU encodes sRGB.
fn displayed(light: vec3f, pixel: vec2f) -> vec3f {
    if !TONE_MAP {
        return light;
    }
    // Narkowicz's fit of the ACES filmic curve.
    let x = max(light, vec3f(0.0)) * (frame.exposure * 0.7);
    let color = saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
    // Less than one 8-bit step of noise hides the bands that a headset shows in a smooth sky.
    let noise = fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5;
    return color + sqrt(color) * (noise * 0.007);
}
