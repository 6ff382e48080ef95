
// What the passes that draw objects share.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

struct Instance {
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    @location(7) color: vec3f,
    @location(8) anchor: u32,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var brdf_table: texture_2d<f32>;
@group(2) @binding(2) var base_color_texture: texture_2d<f32>;
@group(2) @binding(3) var base_color_sampler: sampler;
@group(2) @binding(4) var metallic_roughness_texture: texture_2d<f32>;
@group(2) @binding(5) var metallic_roughness_sampler: sampler;
@group(2) @binding(6) var normal_texture: texture_2d<f32>;
@group(2) @binding(7) var normal_sampler: sampler;
@group(2) @binding(8) var emissive_texture: texture_2d<f32>;
@group(2) @binding(9) var emissive_sampler: sampler;

// As `Features`. A material is drawn by a pipeline that has only what it needs.
override FEATURES = 0u;
override HAS_BASE_COLOR_TEXTURE = (FEATURES & 1u) != 0u;
override HAS_METALLIC_ROUGHNESS_TEXTURE = (FEATURES & 2u) != 0u;
override HAS_NORMAL_TEXTURE = (FEATURES & 4u) != 0u;
override HAS_EMISSIVE_TEXTURE = (FEATURES & 8u) != 0u;
override IS_BLENDED = (FEATURES & 16u) != 0u;
override FADES = (FEATURES & 32u) != 0u;
override IS_UNLIT = (FEATURES & 64u) != 0u;
override IS_DOUBLE_SIDED = (FEATURES & 128u) != 0u;
override HAS_POINT_LIGHTS = (FEATURES & 256u) != 0u;

fn world_position(position: vec3f, instance: Instance) -> vec3f {
    let local = vec4f(position, 1.0);
    let world = vec3f(dot(instance.row_x, local), dot(instance.row_y, local), dot(instance.row_z, local));
    return latched(instance.anchor, vec4f(world, 1.0));
}

fn base_texel(uv: vec2f) -> vec4f {
    if HAS_BASE_COLOR_TEXTURE {
        return textureSample(base_color_texture, base_color_sampler, uv);
    }
    return vec4f(1.0);
}

// `uv_and_alpha` are a vertex's.
fn is_cut_out(uv_and_alpha: vec3f) -> bool {
    return base_texel(uv_and_alpha.xy).a * material.base_color.a * uv_and_alpha.z < material.alpha_cutoff;
}
