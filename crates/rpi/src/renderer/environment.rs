//! The pass that starts a view's depth from the real world's, so that real things hide the scene.

use crate::{PassContext, PassSetup, PipelineCache, Result};
use rhi::{BindGroup, Binding, BindingKind, Blend, Encoder, RenderPass, Shader};
use xr_interface::EnvironmentDepth;

/// As the shader's `Measured`.
type Constants = [[f32; 4]; 7];

/// One frame's measurement. It holds the runtime's image, and so must not outlast the frame.
pub(super) struct Measured(BindGroup, Constants);

impl Measured {
    pub(super) fn new(encoder: &mut Encoder, depth: &EnvironmentDepth) -> Result<Self> {
        let texture = encoder.xr_texture(&depth.image)?;
        let group = encoder
            .device()
            .create_bind_group("environment depth", &[Binding::Texture(&texture)])?;
        let [[a, b, c], [d, e, f]] = depth.views.map(|view| {
            let ([x, y, z], [left, right, down, up]) = (view.pose.position, view.fov.tangents());
            [view.pose.orientation, [x, y, z, 0.0], [left, down, right, up]]
        });
        let [near, far] = depth.distances.map(f32::recip);
        Ok(Self(group, [a, b, c, d, e, f, [near, far, 0.0, 0.0]]))
    }
}

#[derive(Default)]
pub(super) struct EnvironmentPass {
    shader: Option<Shader>,
    pipelines: PipelineCache,
}

impl EnvironmentPass {
    /// `context` is that of `BeginXRViewPass`, in a render pass whose depth has just been cleared.
    pub(super) fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        context: &PassContext<'_>,
        measured: Option<&Measured>,
    ) -> Result<()> {
        if measured.is_none() && !self.pipelines.is_due(context) {
            return Ok(());
        }
        let shader = match &mut self.shader {
            Some(shader) => shader,
            empty => empty.insert(
                PassSetup::of(context).shader(include_str!("../shaders/environment_depth.wgsl"))?,
            ),
        };
        let groups = [context.groups[0], &[BindingKind::Texture]];
        let descriptor = context
            .pipeline(shader)
            .groups(&groups)
            .constants_size(size_of::<Constants>() as u32)
            .depth_write(true);
        let descriptor = match context.layout.color {
            Some(_) => descriptor.blend(Blend::Premultiplied),
            None => descriptor.fragment("fragment_depth"),
        };
        let pipeline = self.pipelines.get(context, (), &descriptor)?;
        let Some(Measured(group, constants)) = measured else { return Ok(()) };
        context.bind(pass, pipeline);
        pass.set_bind_group(1, group, &[]);
        pass.set_constants(constants);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}
