//! The passes that draw the scene's objects.

use super::{Panel, SHADOW, SKINNED_VERTICES, TONE_CURVE, TextPainter};
use crate::{
    InputKind, Pass, PassContext, PassSetup, PassType, PipelineCache, Prepare, Result, Scope,
    Vertex, Work,
    renderer::head,
    world::{Coverage, Draw, INSTANCES, MATERIAL_GROUP, Model, Variant},
};
use glam::Vec3;
use rhi::{
    Blend, Cull, DepthBias, IndexFormat, PassLayout, RenderPass, RenderPipelineDescriptor, Shader,
    VertexFormat, VertexLayout,
};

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
    pipelines: PipelineCache<Variant>,
    /// The revision of the models, and the render pass, that all pipelines were last made for.
    compiled_for: Option<(u64, PassLayout)>,
}

impl MeshPass {
    fn new(list: List, shader: Shader) -> Self {
        Self { list, shader, pipelines: PipelineCache::default(), compiled_for: None }
    }
}

pub(super) fn shadow() -> PassType {
    let kind = PassType::new(SHADOW, Scope::Frame, Work::Depth, |setup| {
        let shader = setup
            .shader(&[include_str!("../shaders/shadow.wgsl"), &mesh_source(setup)].concat())?;
        Ok(MeshPass::new(List::Shadow, shader))
    });
    kind.lit().optional_input("skinned", InputKind::Buffer).buffer_holds(SKINNED_VERTICES)
}

pub(super) fn forward() -> PassType {
    shaded("ForwardPass", |shader| MeshPass::new(List::Opaque, shader))
}

pub(super) fn transparent() -> PassType {
    shaded("TransparentPass", |shader| TransparentPass {
        objects: MeshPass::new(List::Transparent, shader),
        labels: TextPainter::in_scene(),
        order: Vec::new(),
    })
}

fn shaded<P: Pass + 'static>(name: &'static str, create: fn(Shader) -> P) -> PassType {
    let kind = PassType::new(name, Scope::View, Work::ColorAndDepth, move |setup| {
        Ok(create(shading(setup)?))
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

pub(crate) fn mesh_source(setup: &PassSetup<'_>) -> String {
    let is_software =
        setup.device().capabilities().software && setup.device().api() == rhi::GraphicsApi::Vulkan;
    format!("{}const IS_SOFTWARE = {is_software};\n", include_str!("../shaders/mesh.wgsl"))
}

fn shading(setup: &PassSetup<'_>) -> Result<Shader> {
    let halves = setup.option("half_floats") == Some(1.0) && setup.device().capabilities().f16;
    let precision = if halves { "enable f16; alias real = f16;" } else { "alias real = f32;" };
    let shadows = if setup.has_input("shadow_map") {
        include_str!("../shaders/shadow_filter.wgsl")
    } else {
        "fn sunlit(position: vec3f, normal: vec3f) -> f32 { return 1.0; }"
    };
    setup.shader(
        &[precision, include_str!("../shaders/pbr.wgsl"), shadows, &mesh_source(setup), TONE_CURVE]
            .concat(),
    )
}

impl List {
    fn specialize<'a>(
        self,
        mut descriptor: RenderPipelineDescriptor<'a>,
        Variant { topology, cull, coverage }: Variant,
    ) -> RenderPipelineDescriptor<'a> {
        descriptor.topology = topology;
        descriptor.fragment = Some(match coverage {
            Coverage::Hole => "fragment_hole",
            Coverage::Whole => "fragment",
            Coverage::Masked => "fragment_masked",
        });
        match self {
            Self::Opaque => descriptor.cull(cull).depth_write(true),
            Self::Transparent => descriptor.cull(cull).blend(Blend::Premultiplied),
            Self::Shadow => {
                descriptor.fragment = descriptor.fragment.filter(|_| coverage == Coverage::Masked);
                // An open surface casts a shadow whichever side the sun is on.
                let bias = DepthBias::default().constant(-2).slope(-1.5);
                descriptor.cull(Cull::None).depth_write(true).depth_bias(bias)
            }
        }
    }
}

impl Pass for MeshPass {
    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        let Some(world) = context.world else { return Ok(()) };
        let groups = [context.groups[0], context.groups[1], MATERIAL_GROUP];
        let descriptor =
            context.pipeline(&self.shader).groups(&groups).vertex_buffers(&[VERTICES, INSTANCES]);

        // Compiling when an object first comes into view would drop frames in the middle of play.
        let wanted = Some((world.assets.models_revision, context.layout));
        if self.compiled_for != wanted {
            let is_own = |model: &&Model| match self.list {
                List::Opaque => !model.is_blended,
                List::Transparent => model.is_blended,
                List::Shadow => model.casts_shadow,
            };
            for &Model { variant, .. } in world.assets.models.iter().filter(is_own) {
                self.pipelines.get(context, variant, &self.list.specialize(descriptor, variant))?;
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
                let descriptor = self.list.specialize(descriptor, draw.variant);
                context.bind(pass, self.pipelines.get(context, draw.variant, &descriptor)?);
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
