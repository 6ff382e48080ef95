//! The passes that draw the scene's objects.

use super::{Panel, SHADOW, SKINNED_VERTICES, TONE_CURVE, TextPainter};
use crate::{
    InputKind, Pass, PassContext, PassSetup, PassType, PipelineCache, Prepare, Result, Scope,
    Vertex, Work,
    renderer::head,
    world::{Coverage, Draw, Features, INSTANCES, MATERIAL_GROUP, Model, Variant},
};
use glam::Vec3;
use rhi::{
    Blend, DepthBias, IndexFormat, PassLayout, RenderPass, RenderPipeline, Shader, VertexFormat,
    VertexLayout,
};

pub(crate) const MESH: &str = include_str!("../shaders/mesh.wgsl");

pub(crate) const VERTICES: VertexLayout<'_> = {
    use VertexFormat::{Float32x2, Float32x3, Unorm8x4};
    let attributes =
        &[(0, Float32x3, 0), (1, Float32x3, 12), (2, Float32x2, 24), (3, Unorm8x4, 32)];
    VertexLayout::new(size_of::<Vertex>() as u32, attributes)
};

#[derive(Clone, Copy)]
enum List {
    Opaque,
    Transparent,
    Shadow,
}

struct MeshPass {
    list: List,
    shader: Shader,
    /// It applies the scene's point lights.
    is_lit_by_points: bool,
    pipelines: PipelineCache<Variant>,
    /// The revision of the models, and the render pass, that all pipelines were last made for.
    compiled_for: Option<(u64, PassLayout)>,
}

impl MeshPass {
    fn new(list: List, shader: Shader, setup: &PassSetup<'_>) -> Self {
        let is_lit_by_points = setup.option("point_lights") == Some(1.0);
        Self {
            list,
            shader,
            is_lit_by_points,
            pipelines: PipelineCache::default(),
            compiled_for: None,
        }
    }
}

pub(super) fn shadow() -> PassType {
    let kind = PassType::new(SHADOW, Scope::Frame, Work::Depth, |setup| {
        let shader = setup.shader(&[include_str!("../shaders/shadow.wgsl"), MESH].concat())?;
        Ok(MeshPass::new(List::Shadow, shader, setup))
    });
    kind.lit().optional_input("skinned", InputKind::Buffer).buffer_holds(SKINNED_VERTICES)
}

pub(super) fn forward() -> PassType {
    shaded("ForwardPass", |shader, setup| MeshPass::new(List::Opaque, shader, setup))
}

pub(super) fn transparent() -> PassType {
    shaded("TransparentPass", |shader, setup| TransparentPass {
        objects: MeshPass::new(List::Transparent, shader, setup),
        labels: TextPainter::in_scene(),
        order: Vec::new(),
    })
}

fn shaded<P: Pass + 'static>(
    name: &'static str,
    create: fn(Shader, &PassSetup<'_>) -> P,
) -> PassType {
    let kind = PassType::new(name, Scope::View, Work::ColorAndDepth, move |setup| {
        Ok(create(shading(setup)?, setup))
    });
    kind.lit()
        .optional_input("shadow_map", InputKind::FrameDepth)
        .optional_input("skinned", InputKind::Buffer)
        .buffer_holds(SKINNED_VERTICES)
        .flag("tone_map", false)
        .flag("analytic_brdf", false)
        .flag("half_floats", false)
        .flag("point_lights", true)
        .integer("shadow_filter", 4, 1..=8)
}

fn shading(setup: &PassSetup<'_>) -> Result<Shader> {
    let (device, capabilities) = (setup.device(), setup.device().capabilities());
    let halves = setup.option("half_floats") == Some(1.0) && capabilities.f16;
    let precision = if halves { "enable f16; alias real = f16;" } else { "alias real = f32;" };
    let is_software = capabilities.software && device.api() == rhi::GraphicsApi::Vulkan;
    let (pbr, shadows) = (include_str!("../shaders/pbr.wgsl"), shadow_filter(setup));
    setup.shader(&format!(
        "{precision}{pbr}{shadows}{MESH}{TONE_CURVE}const IS_SOFTWARE = {is_software};"
    ))
}

/// WGSL with the taps written out, since a bounded loop costs more than they do.
fn shadow_filter(setup: &PassSetup<'_>) -> String {
    let Some([width, height]) = setup.input_size else {
        return "fn shadow_place(position: vec3f, normal: vec3f) -> vec3f { return vec3f(0.0); }
            fn sunlit(place: vec3f) -> f32 { return 1.0; }"
            .into();
    };
    let side = setup.option("shadow_filter").unwrap_or(1.0) as u32;
    let offset = |index: u32| index as f32 - (side - 1) as f32 / 2.0;
    let tap = |tap| {
        format!("shadow_tap(place, vec2f({:?}, {:?}))", offset(tap % side), offset(tap / side))
    };
    let taps: Vec<_> = (0..side * side).map(tap).collect();
    format!(
        "{} const SHADOW_SIZE = vec2f({width}, {height});
        fn shadow_taps(place: vec3f) -> f32 {{ return {}; }}",
        include_str!("../shaders/shadow_filter.wgsl"),
        taps.join(" + ")
    )
}

impl MeshPass {
    fn pipeline(
        &mut self,
        context: &PassContext<'_>,
        mut variant: Variant,
        has_lights: bool,
    ) -> Result<&RenderPipeline> {
        if matches!(self.list, List::Shadow) {
            variant = variant.unshaded();
        } else if has_lights
            && self.is_lit_by_points
            && variant.coverage != Coverage::Hole
            && !variant.features.contains(Features::UNLIT)
        {
            variant.features |= Features::POINT_LIGHTS;
        }
        let (groups, overrides) =
            ([context.groups[0], context.groups[1], MATERIAL_GROUP], variant.overrides());
        let mut descriptor = context
            .pipeline(&self.shader)
            .groups(&groups)
            .vertex_buffers(&[VERTICES, INSTANCES])
            .overrides(&overrides)
            .topology(variant.topology)
            .cull(variant.cull);
        descriptor.fragment = match (variant.coverage, self.list) {
            (Coverage::Masked, _) => Some("fragment_masked"),
            (_, List::Shadow) => None,
            (Coverage::Hole, _) => Some("fragment_hole"),
            (Coverage::Whole, _) => Some("fragment"),
        };
        let descriptor = match self.list {
            List::Opaque => descriptor.depth_write(true),
            List::Transparent => descriptor.blend(Blend::Premultiplied),
            List::Shadow => descriptor
                .depth_write(true)
                .depth_bias(DepthBias::default().constant(-2).slope(-1.5)),
        };
        self.pipelines.get(context, variant, &descriptor)
    }
}

impl Pass for MeshPass {
    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        let Some(world) = context.world else { return Ok(()) };
        let has_lights = !context.scene.lights.is_empty();
        let wanted = Some((world.assets.models_revision, context.layout));
        if self.compiled_for != wanted {
            let list = self.list;
            let is_own = |model: &&Model| match list {
                List::Opaque => !model.is_blended,
                List::Transparent => model.is_blended,
                List::Shadow => model.casts_shadow,
            };
            for model in world.assets.models.iter().filter(is_own) {
                let (plain, mirrored) = (model.variant, model.variant.mirrored());
                let all = [
                    (plain, has_lights),
                    (plain, !has_lights),
                    (mirrored, true),
                    (mirrored, false),
                ];
                for &(variant, has_lights) in &all[..if context.compiles_ahead() { 4 } else { 1 }] {
                    self.pipeline(context, variant, has_lights)?;
                }
            }
            self.compiled_for = wanted;
        }

        let draws: &[Draw] = match self.list {
            List::Opaque => &world.draws.opaque,
            List::Transparent => &world.draws.transparent,
            List::Shadow => &world.draws.shadow,
        };
        let (Some(geometry), Some(instances), false) =
            (&world.assets.geometry, world.draws.instances(), draws.is_empty())
        else {
            return Ok(());
        };
        let skinned_buffer = context.buffer("skinned");

        pass.set_index_buffer(&geometry.indices, 0, IndexFormat::U32);
        let (mut variant, mut material, mut is_skinned) = (None, None, None);
        for draw in draws {
            if variant.replace(draw.variant) != Some(draw.variant) {
                context.bind(pass, self.pipeline(context, draw.variant, has_lights)?);
                pass.set_vertex_buffer(1, instances, 0);
            }
            if material.replace(draw.material) != Some(draw.material) {
                pass.set_bind_group(2, &world.assets.materials[draw.material as usize], &[]);
            }
            let skinned = skinned_buffer.zip(draw.skinned_vertex);
            let (vertices, base) =
                skinned.unwrap_or((&geometry.vertices, draw.mesh.vertices.start));
            if is_skinned.replace(skinned.is_some()) != Some(skinned.is_some()) {
                pass.set_vertex_buffer(0, vertices, 0);
            }
            super::draw_instances(context, draw.instances.clone(), |instances| {
                pass.draw_indexed(draw.mesh.indices.clone(), base as i32, instances);
            });
        }
        Ok(())
    }
}

/// Labels come first and write depth, so that blended objects are right both before and behind them.
struct TransparentPass {
    objects: MeshPass,
    labels: TextPainter,
    /// The labels that are in the scene, from far to near.
    order: Vec<usize>,
}

impl Pass for TransparentPass {
    fn prepare(&mut self, frame: &mut Prepare<'_>) -> Result<()> {
        let labels = &frame.scene.labels;
        self.order.clear();
        self.order.extend((0..labels.len()).filter(|&index| labels[index].depth_tested));
        let distance = |index: usize| {
            Vec3::from(labels[index].pose.position).distance(head(frame.views).position.into())
        };
        self.order.sort_unstable_by(|&a, &b| distance(b).total_cmp(&distance(a)).then(a.cmp(&b)));
        let panels = self.order.iter().map(|&index| Panel::of(&labels[index], frame.anchors));
        self.labels.prepare(frame.encoder, panels)
    }

    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        self.labels.draw(pass, context)?;
        self.objects.draw(pass, context)
    }
}
