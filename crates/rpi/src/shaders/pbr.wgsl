// Metallic-roughness shading. `real` is f16 or f32; positions and sums of light are always f32.

alias real3 = vec3<real>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // MSAA may shade outside a thin triangle, where a colour would run out of range.
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    // The instance's colour, and -1 if it is mirrored or else 1.
    @location(4) @interpolate(flat) tint: vec4f,
    @location(5) @interpolate(flat) eye: vec3f,
}

struct Surface {
    normal: real3,
    to_eye: real3,
    diffuse: real3,
    reflectance: real3,
    roughness: real,
    n_dot_v: real,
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
    let tint = vec4f(instance.color, handedness);
    return Varyings(project(view, world), world, normal, in.uv, in.color, tint, eye_position(view));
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

// GGX and Lambert, times the cosine of the light's angle.
fn reflected(surface: Surface, to_light: real3) -> vec3f {
    let n_dot_l = saturate(dot(surface.normal, to_light));
    let halfway = real3(unit(vec3f(to_light + surface.to_eye)));
    let alpha = surface.roughness * surface.roughness;
    // The cross product gives the squared sine without a subtraction that half floats would lose.
    let off_axis = cross(surface.normal, halfway);
    let on_axis = dot(surface.normal, halfway) * alpha;
    let peak = alpha / max(dot(off_axis, off_axis) + on_axis * on_axis, 0.0001);
    let distribution = min(peak * peak, 4096.0);
    let masking = mix(2.0 * n_dot_l * surface.n_dot_v, n_dot_l + surface.n_dot_v, alpha);
    let visible = min(0.5 * n_dot_l / max(masking, 0.0001), 4.0);
    let grazing = 1.0 - saturate(dot(to_light, halfway));
    let squared = grazing * grazing;
    let fresnel = mix(surface.reflectance, real3(1.0), squared * squared * grazing);
    return vec3f(surface.diffuse * n_dot_l + fresnel * (distribution * visible)) / PI;
}

// A scale and a bias for the reflectance under even light.
fn environment_brdf(surface: Surface) -> vec2<real> {
    if ANALYTIC_BRDF {
        // Karis's fit, which saves a texture fetch.
        let fit = surface.roughness * vec4<real>(-1.0, -0.0275, -0.572, 0.022)
            + vec4<real>(1.0, 0.0425, 1.04, -0.04);
        let edge = min(fit.x * fit.x, exp2(-9.28 * surface.n_dot_v)) * fit.x + fit.y;
        return vec2<real>(-1.04, 1.04) * edge + fit.zw;
    }
    let place = vec2f(f32(surface.n_dot_v), f32(surface.roughness));
    return vec2<real>(textureSampleLevel(brdf_table, linear_sampler, place, 0.0).xy);
}

fn surroundings(surface: Surface) -> vec3f {
    let brdf = environment_brdf(surface);
    let specular = saturate(surface.reflectance * brdf.x + brdf.y);
    let mirrored = vec3f(reflect(-surface.to_eye, surface.normal));
    let blurred = mix(sky_light(mirrored), ambient_light(mirrored), f32(surface.roughness));
    let scattered = ambient_light(vec3f(surface.normal)) * vec3f(surface.diffuse * (1.0 - specular));
    return blurred * vec3f(specular) + scattered;
}

fn illuminated(surface: Surface, world: vec3f, facing: vec3f) -> vec3f {
    var light = surroundings(surface);
    if dot(facing, lighting.to_sun) > 0.0 {
        light += reflected(surface, real3(lighting.to_sun)) * lighting.sun * sunlit(world, facing);
    }
    for (var index = 0u; POINT_LIGHTS && index < as_varying(lighting.light_count); index++) {
        let source = lighting.lights[index];
        let offset = source.position - world;
        let square = dot(offset, offset);
        let reach = square * source.inverse_square_range;
        if reach < 1.0 {
            let to_light = unit(offset);
            let window = (1.0 - reach * reach) * saturate(dot(source.cone, vec4f(to_light, 1.0)));
            let falloff = window * window / (square + 0.01);
            light += reflected(surface, real3(to_light)) * source.color * falloff;
        }
    }
    return light;
}

fn shade(in: Varyings, is_front: bool, color: vec4f) -> vec4f {
    let facing = unit(in.normal) * select(-in.tint.w, in.tint.w, is_front);
    var normal = facing;
    var finish = vec2f(material.roughness, material.metallic);
    var light = material.emissive * in.tint.rgb;
    if (as_varying(material.textures) & 2u) != 0u {
        finish *= textureSample(metallic_roughness_texture, metallic_roughness_sampler, in.uv).gb;
    }
    if (as_varying(material.textures) & 4u) != 0u {
        normal = mapped_normal(facing, in.world, in.uv);
    }
    if (as_varying(material.textures) & 8u) != 0u {
        light *= textureSample(emissive_texture, emissive_sampler, in.uv).rgb;
    }

    // Alpha thins what a surface scatters. Its highlights stay, as on glass.
    let alpha = select(1.0, color.a, material.is_blended != 0u);
    let albedo = real3(color.rgb * in.tint.rgb * alpha);
    let metallic = real(saturate(finish.y));
    let to_eye = unit(in.eye - in.world);
    let surface = Surface(
        real3(normal),
        real3(to_eye),
        albedo * (1.0 - metallic),
        mix(real3(0.04), albedo, metallic),
        real(clamp(finish.x, 0.1, 1.0)),
        real(clamp(dot(normal, to_eye), 0.01, 1.0)),
    );

    light *= alpha;
    if as_varying(material.is_unlit) != 0u {
        light += vec3f(albedo);
    } else {
        light += illuminated(surface, in.world, facing);
    }

    let haze = 1.0 - exp(-lighting.haze * distance(in.eye, in.world));
    let beyond = sky_light(vec3f(-to_eye.x, max(-to_eye.y, 0.0), -to_eye.z));
    // One very bright sample would undo MSAA along its edge.
    light = min(mix(light, beyond * alpha, haze), vec3f(12.0));
    // The curve is for whole light, and not for a share of it.
    let share = max(alpha, 0.05);
    var shaded = vec4f(displayed(light / share, in.position.xy) * share, alpha);
    // With a second `select` here, Wine's HLSL compiler makes every blended surface opaque.
    if as_varying(material.fades) != 0u {
        shaded *= color.a;
    }
    return shaded;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    start_fragment(in.position);
    return shade(in, is_front, base_color(in.uv) * in.color);
}

@fragment
fn fragment_masked(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    start_fragment(in.position);
    let color = base_color(in.uv) * in.color;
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
