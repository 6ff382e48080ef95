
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
    // A bit for each of the four textures that it has.
    textures: u32,
    is_blended: u32,
    fades: u32,
    is_unlit: u32,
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

// lavapipe 22.3 compiles a shader that branches on a uniform anew for each material of each frame,
// and keeps every copy. So on a software driver such a uniform is made to look as if it varied.
var<private> varying_zero: u32;

fn start_fragment(position: vec4f) {
    if IS_SOFTWARE {
        varying_zero = u32(position.x < 0.0);
    }
}

fn as_varying(value: u32) -> u32 {
    return value | varying_zero;
}

fn world_position(position: vec3f, instance: Instance) -> vec3f {
    let local = vec4f(position, 1.0);
    let world = vec3f(dot(instance.row_x, local), dot(instance.row_y, local), dot(instance.row_z, local));
    return latched(instance.anchor, vec4f(world, 1.0));
}

fn base_color(uv: vec2f) -> vec4f {
    var color = material.base_color;
    if (as_varying(material.textures) & 1u) != 0u {
        color *= textureSample(base_color_texture, base_color_sampler, uv);
    }
    return color;
}
