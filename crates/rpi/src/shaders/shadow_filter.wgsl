
// Where a vertex is in the shadow map: its texture coordinates, and its depth.
fn shadow_place(position: vec3f, normal: vec3f) -> vec3f {
    // The wider the filter, the further from the surface it must look not to find the surface.
    let lifted = position + normal * lighting.shadow_texel * (0.6 + 0.45 * f32(SHADOW_FILTER));
    return (lighting.shadow_from_world * vec4f(lifted, 1.0)).xyz * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn shadow_tap(place: vec3f, texels: vec2f) -> f32 {
    return textureSampleCompareLevel(shadow_map, depth_sampler, place.xy + texels / SHADOW_SIZE, place.z);
}

// The share of the sun's light that reaches a place. `shadow_taps` sums a square of filtered taps.
fn sunlit(place: vec3f) -> f32 {
    let from_centre = abs(place.xy - 0.5);
    let strength = eased(7.0714 - 14.2857 * max(from_centre.x, from_centre.y));
    let shadowed = 1.0 - shadow_taps(place) / f32(SHADOW_FILTER * SHADOW_FILTER);
    return 1.0 - select(0.0, shadowed * strength, place.z > 0.0);
}
