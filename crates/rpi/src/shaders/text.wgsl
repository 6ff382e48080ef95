struct Quad {
    // The top left corner, and the glyph's place in the atlas, or -1 for a plain panel.
    @location(0) corner_and_glyph: vec4f,
    @location(1) across: vec3f,
    @location(2) down: vec3f,
    @location(3) color: vec4f,
    @location(4) anchor: u32,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) least_coverage: f32,
}

// The anchor of quads that are placed in clip space.
const ON_SCREEN = 0xffffffffu;

@group(ATLAS) @binding(0) var atlas: texture_2d<f32>;
@group(ATLAS) @binding(1) var atlas_sampler: sampler;

@vertex
fn vertex(quad: Quad, @builtin(vertex_index) index: u32, @builtin(view_index) view: u32) -> Fragment {
    let corner = vec2f(f32(index >> 1u), f32(index & 1u));
    let place = quad.corner_and_glyph.xyz + quad.across * corner.x + quad.down * corner.y;
    var clip = vec4f(place, 1.0);
    if quad.anchor != ON_SCREEN {
        clip = project(view, latched(quad.anchor, clip));
    }
    if !IN_SCENE {
        // In front of the whole scene, and just behind the hidden area.
        clip.z = clip.w * 0.999;
    } else if quad.corner_and_glyph.w >= 0.0 {
        // Just in front of its panel, whose depth is already written.
        clip.z *= 1.002;
    }

    // Each glyph fills the middle half of its cell, so that mip levels keep glyphs apart.
    let glyph = u32(max(quad.corner_and_glyph.w, 0.0));
    let cell = vec2f(f32(glyph % 16u), f32(glyph / 16u));
    let uv = (cell + 0.25 + 0.5 * corner) / vec2f(16.0, 6.0);
    return Fragment(clip, uv, quad.color, f32(quad.corner_and_glyph.w < 0.0));
}

fn coverage(in: Fragment) -> f32 {
    let ink = textureSampleBias(atlas, atlas_sampler, in.uv, -0.5).r;
    // A magnified glyph's edge is narrowed to about a pixel again.
    let texels = fwidth(in.uv.y) * f32(textureDimensions(atlas).y);
    let sharpened = saturate((ink - 0.5) / clamp(1.5 * texels, 0.05, 1.0) + 0.5);
    return max(sharpened, in.least_coverage);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return in.color * coverage(in);
}

@fragment
fn fragment_in_scene(in: Fragment) -> @location(0) vec4f {
    // Called after `displayed`, it gives no text under Wine's HLSL compiler.
    let ink = coverage(in);
    let share = max(in.color.a, 0.05);
    let color = vec4f(displayed(in.color.rgb / share, in.position.xy) * share, in.color.a) * ink;
    // What is clear must write no depth.
    if all(color < vec4f(0.02)) {
        discard;
    }
    return color;
}
