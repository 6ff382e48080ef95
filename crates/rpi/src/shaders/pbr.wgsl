// Metallic-roughness shading. `real` is f16 or f32, for colours of surfaces; all else is f32.

alias real3 = vec3<real>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // MSAA may shade outside a thin triangle, where a colour would run out of range.
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    // The light that it gives off, and -1 if it is mirrored or else 1.
    @location(4) @interpolate(flat) emissive: vec4f,
    @location(5) to_eye: vec3f,
    @location(6) shadow_place: vec3f,
}

struct Surface {
    diffuse: real3,
    reflectance: real3,
    roughness: f32,
    n_dot_v: f32,
}

@vertex
fn vertex(in: Vertex, instance: Instance, @builtin(view_index) view: u32) -> Varyings {
    let world = world_position(in.position, instance);
    // Cofactors keep normals upright under any stretch.
    let x = instance.row_x.xyz;
    let y = instance.row_y.xyz;
    let z = instance.row_z.xyz;
    let handedness = select(1.0, -1.0, dot(x, cross(y, z)) < 0.0);
    let turned = in.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * handedness;
    let normal = latched(instance.anchor, vec4f(unit(turned), 0.0));
    let color = in.color * material.base_color * vec4f(instance.color, 1.0);
    let emissive = vec4f(material.emissive * instance.color, handedness);
    // Only the side that faces the sun can be in a shadow.
    let sunny = select(normal, -normal, IS_DOUBLE_SIDED && dot(normal, lighting.to_sun) < 0.0);
    let to_eye = eye_position(view) - world;
    return Varyings(project(view, world), world, normal, in.uv, color, emissive, to_eye, shadow_place(world, sunny));
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// Bends a normal by the normal map, with tangents from how the texture lies on the screen.
fn mapped_normal(normal: vec3f, world: vec3f, uv: vec2f) -> vec3f {
    let bend = textureSample(normal_texture, normal_sampler, uv).xyz * 2.0 - 1.0;
    let area = dot(normal, cross(dpdx(world), dpdy(world)));
    let across = cross(dpdy(world), normal) * sign(area);
    let down = cross(normal, dpdx(world)) * sign(area);
    let along_u = unit(across * dpdx(uv).x + down * dpdy(uv).x);
    let along_v = unit(across * dpdx(uv).y + down * dpdy(uv).y);
    return unit((along_u * bend.x - along_v * bend.y) * material.normal_scale + normal * bend.z);
}

// GGX and Lambert, times the cosine of the light's angle and pi. The half vector's products follow
// from the others, so it is never formed.
fn reflected(surface: Surface, n_dot_light: f32, light_dot_v: f32) -> real3 {
    let n_dot_l = saturate(n_dot_light);
    let half_scale = inverseSqrt(max(2.0 + 2.0 * light_dot_v, 1e-6));
    let n_dot_h = saturate((n_dot_light + surface.n_dot_v) * half_scale);
    let alpha = surface.roughness * surface.roughness;
    let spread = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
    let masking = n_dot_l * (surface.n_dot_v * (2.0 - 2.0 * alpha) + alpha) + surface.n_dot_v * alpha;
    let shine = real(min(0.5 * alpha * alpha * n_dot_l / (spread * spread * masking), 4096.0));
    let grazing = real(saturate(1.0 - half_scale - light_dot_v * half_scale));
    let squared = grazing * grazing;
    let white = squared * squared * grazing * shine;
    return surface.diffuse * real(n_dot_l) + surface.reflectance * (shine - white) + white;
}

// A scale and a bias for the reflectance under even light.
fn environment_brdf(surface: Surface) -> vec2<real> {
    if ANALYTIC_BRDF {
        // Karis's fit, which saves a texture fetch.
        let fit = surface.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
        let edge = min(fit.x * fit.x, exp2(-9.28 * surface.n_dot_v)) * fit.x + fit.y;
        return vec2<real>(vec2f(-1.04, 1.04) * edge + fit.zw);
    }
    let place = vec2f(surface.n_dot_v, surface.roughness);
    return vec2<real>(textureSampleLevel(brdf_table, linear_sampler, place, 0.0).xy);
}

fn point_lights(surface: Surface, in: Varyings, normal: vec3f, to_eye: vec3f) -> vec3f {
    // lavapipe 22.3 compiles a shader that branches on a uniform anew for each draw, and keeps every
    // copy. So on a software driver the count is made to look as if it varied.
    let count = lighting.light_count | u32(IS_SOFTWARE && in.position.x < 0.0);
    var light = vec3f(0.0);
    for (var index = 0u; index < count; index++) {
        let source = lighting.lights[index];
        let offset = source.position - in.world;
        let square = dot(offset, offset);
        let reach = square * source.inverse_square_range;
        if reach < 1.0 {
            let to_light = unit(offset);
            let window = (1.0 - reach * reach) * saturate(dot(source.cone, vec4f(to_light, 1.0)));
            let falloff = window * window / ((square + 0.01) * PI);
            light += vec3f(reflected(surface, dot(normal, to_light), dot(to_light, to_eye))) * source.color * falloff;
        }
    }
    return light;
}

fn illuminated(surface: Surface, in: Varyings, normal: vec3f, facing: vec3f, to_eye: vec3f) -> vec3f {
    let n_dot_sun = dot(normal, lighting.to_sun);
    let sun_dot_v = dot(to_eye, lighting.to_sun);
    // The mirrored view's height, and its product with the way towards the sun.
    let mirrored = 2.0 * surface.n_dot_v * vec2f(normal.y, n_dot_sun) - vec2f(to_eye.y, sun_dot_v);
    let sharp = sky_light(mirrored.x, mirrored.y, 0.0);
    let blurred = sharp + (ambient_light(mirrored.x) - sharp) * surface.roughness;
    let brdf = environment_brdf(surface);
    let specular = saturate(surface.reflectance * brdf.x + brdf.y);
    var light = blurred * vec3f(specular) + ambient_light(normal.y) * vec3f(surface.diffuse - surface.diffuse * specular);

    if dot(facing, lighting.to_sun) > 0.0 {
        light += vec3f(reflected(surface, n_dot_sun, sun_dot_v)) * (lighting.sun * (sunlit(in.shadow_place) / PI));
    }
    if HAS_POINT_LIGHTS {
        light += point_lights(surface, in, normal, to_eye);
    }
    return light;
}

fn shade(in: Varyings, is_front: bool, color: vec4f) -> vec4f {
    var facing = unit(in.normal);
    if IS_DOUBLE_SIDED {
        facing *= select(-in.emissive.w, in.emissive.w, is_front);
    }
    var normal = facing;
    var finish = vec2f(material.roughness, material.metallic);
    var light = in.emissive.rgb;
    if HAS_METALLIC_ROUGHNESS_TEXTURE {
        finish *= textureSample(metallic_roughness_texture, metallic_roughness_sampler, in.uv).gb;
    }
    if HAS_NORMAL_TEXTURE {
        normal = mapped_normal(facing, in.world, in.uv);
    }
    if HAS_EMISSIVE_TEXTURE {
        light *= textureSample(emissive_texture, emissive_sampler, in.uv).rgb;
    }

    // Alpha thins what a surface scatters. Its highlights stay, as on glass.
    var alpha = 1.0;
    if IS_BLENDED {
        alpha = color.a;
    }
    let albedo = real3(color.rgb * alpha);
    let metallic = real(saturate(finish.y));
    let square = max(dot(in.to_eye, in.to_eye), 1e-36);
    let nearness = inverseSqrt(square);
    let to_eye = in.to_eye * nearness;
    let surface = Surface(
        albedo * (1.0 - metallic),
        albedo * metallic + 0.04 * (1.0 - metallic),
        clamp(finish.x, 0.1, 1.0),
        max(dot(normal, to_eye), 0.01),
    );

    light *= alpha;
    if IS_UNLIT {
        light += vec3f(albedo);
    } else {
        light += illuminated(surface, in, normal, facing, to_eye);
    }

    let clear = exp2(lighting.haze * -1.442695 * (square * nearness));
    let sunward = max(to_eye.y, 0.0) * lighting.to_sun.y - dot(to_eye, lighting.to_sun);
    let beyond = upper_sky_light(-to_eye.y, sunward, 0.0) * alpha;
    // One very bright sample would undo MSAA along its edge.
    light = min(beyond + (light - beyond) * clear, vec3f(12.0));
    // The curve is for whole light, and not for a share of it.
    let share = max(alpha, 0.05);
    var shaded = vec4f(displayed(light / share, in.position.xy) * share, alpha);
    if FADES {
        shaded *= color.a;
    }
    return shaded;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade(in, is_front, base_texel(in.uv) * in.color);
}

@fragment
fn fragment_masked(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = base_texel(in.uv) * in.color;
    let shaded = shade(in, is_front, color);
    if color.a < material.alpha_cutoff {
        discard;
    }
    return shaded;
}

@fragment
fn fragment_hole(in: Varyings) -> @location(0) vec4f {
    return vec4f(0.0);
}
