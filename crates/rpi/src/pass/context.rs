use crate::{
    Scene, Settings,
    graph::{Node, Resource},
    renderer::{Anchors, Overlay},
    world::World,
};
use rhi::{
    BindGroup, BindingKind, Buffer, Compare, ComputePass, ComputePipeline, Device, Encoder,
    PassLayout, RenderPass, RenderPipeline, RenderPipelineDescriptor, Shader,
};
use std::ops::Range;
use xr_interface::{Rect, SpaceId, View};

/// What [`Pass::prepare`](crate::Pass::prepare) works with.
#[non_exhaustive]
pub struct Prepare<'a> {
    /// The encoder, for uploads.
    pub encoder: &'a mut Encoder,
    /// The scene.
    pub scene: &'a Scene,
    /// Every view of the frame, before late latching.
    pub views: &'a [View],
    pub(crate) anchors: &'a mut Anchors,
    pub(crate) world: Option<&'a World>,
    pub(crate) overlay: Option<&'a Overlay>,
}

impl Prepare<'_> {
    /// The number to give the shader function `latched` for things that follow a space. It is 0
    /// for those that late latching leaves where they are.
    pub fn anchor(&mut self, space: Option<SpaceId>) -> u32 {
        self.anchors.slot(space)
    }
}

/// What one run of a pass works with.
#[non_exhaustive]
pub struct PassContext<'a> {
    /// The device.
    pub device: &'a Device,
    /// The scene.
    pub scene: &'a Scene,
    /// The renderer's settings.
    pub settings: &'a Settings,
    /// The places, among the frame's views, of those that this run draws.
    pub views: Range<usize>,
    /// The part of the images that is drawn.
    pub rect: Rect,
    /// The real world shows wherever alpha is below one.
    pub see_through: bool,
    /// The layouts of the groups that [`bind`](Self::bind) sets. A pass's own groups follow them.
    pub groups: &'a [&'a [BindingKind]],
    pub(crate) node: &'a Node,
    pub(crate) layout: PassLayout,
    pub(crate) frame: (&'a BindGroup, u32),
    pub(crate) inputs: Option<&'a BindGroup>,
    pub(crate) buffers: &'a [(String, Option<Buffer>)],
    pub(crate) world: Option<&'a World>,
}

impl<'a> PassContext<'a> {
    /// The buffer that an input is connected to, if its writer has one in this frame.
    pub fn buffer(&self, input: &str) -> Option<&'a Buffer> {
        let (_, Resource::Buffer(name)) = self.node.inputs.iter().find(|own| own.0 == input)?
        else {
            return None;
        };
        self.buffers.iter().find(|buffer| &buffer.0 == name)?.1.as_ref()
    }

    /// Compiling when something first shows would drop frames in the middle of play. A GPU that is
    /// emulated has no frame rate to keep, and would only start slower.
    pub(crate) fn compiles_ahead(&self) -> bool {
        !self.device.capabilities().software
    }

    /// A pipeline that suits this run, with the entry points `vertex` and `fragment`. Its depth
    /// test, for reversed Z, also keeps it out of the hidden area.
    pub fn pipeline(&self, shader: &'a Shader) -> RenderPipelineDescriptor<'a> {
        let compare = self.layout.depth.map_or(Compare::Always, |_| Compare::GreaterEqual);
        RenderPipelineDescriptor::new(&self.node.name, shader, "vertex", self.layout)
            .fragment("fragment")
            .groups(self.groups)
            .depth_compare(compare)
    }

    /// Sets a pipeline, and the groups that [`PassSetup::shader`](crate::PassSetup::shader) declares.
    pub fn bind(&self, pass: &mut RenderPass<'_>, pipeline: &RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, self.frame.0, &[self.frame.1]);
        if let Some(inputs) = self.inputs {
            pass.set_bind_group(1, inputs, &[]);
        }
    }

    /// Does for a compute pass what [`bind`](Self::bind) does for one that draws.
    pub fn bind_compute(&self, pass: &mut ComputePass<'_>, pipeline: &ComputePipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, self.frame.0, &[self.frame.1]);
        if let Some(inputs) = self.inputs {
            pass.set_bind_group(1, inputs, &[]);
        }
    }
}

impl std::fmt::Debug for Prepare<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Prepare").field("views", &self.views).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for PassContext<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("PassContext")
            .field("pass", &self.node.name)
            .field("views", &self.views)
            .finish_non_exhaustive()
    }
}
