
// The share of the sun's light that reaches a point, from a square of filtered taps.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    // The wider the filter, the further from the surface it must look not to find the surface.
    let lifted = position + normal * lighting.shadow_texel * (0.6 + 0.45 * f32(SHADOW_FILTER));
    let clip = (lighting.shadow_from_world * vec4f(lifted, 1.0)).xyz;
    let fade = smoothstep(0.85, 0.99, max(abs(clip.x), abs(clip.y)));
    if fade >= 1.0 || clip.z <= 0.0 {
        return 1.0;
    }
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var tap = 0u; tap < u32(SHADOW_FILTER * SHADOW_FILTER); tap++) {
        let place = vec2u(tap % u32(SHADOW_FILTER), tap / u32(SHADOW_FILTER));
        let offset = vec2f(place) - 0.5 * f32(SHADOW_FILTER - 1);
        lit += textureSampleCompareLevel(shadow_map, depth_sampler, uv + offset * texel, clip.z);
    }
    return mix(lit / f32(SHADOW_FILTER * SHADOW_FILTER), 1.0, fade);
}
