//! What a renderer is given to draw into.

use std::num::NonZeroU32;

use xr_interface::{FrameState, LayerId, View};

use super::{Gpu, Occluder, wgpu};

/// All that a pipeline must know of a [`Target`]. Keep pipelines in a map with this as the key: the
/// views, the flat view and a layer differ in it, and the runtime may pick other formats after a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Layout {
    /// The colour format. Write linear light to it.
    pub color: wgpu::TextureFormat,
    /// The depth format.
    pub depth: wgpu::TextureFormat,
    /// Depth is 1 at the near plane.
    pub reversed_depth: bool,
    /// The mask for pipeline and pass. `None` for a single view.
    pub multiview_mask: Option<NonZeroU32>,
}

impl Layout {
    /// WGSL that works with and without multiview. wgpu refuses a module that names `view_index` on
    /// a device that lacks the feature, so these two are added to `source`:
    ///
    /// ```wgsl
    /// struct XRVertex { @builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32, .. }
    /// fn xr_view(vertex: XRVertex) -> u32   // the index into `Target::cameras`
    /// ```
    pub fn wgsl(&self, source: &str) -> String {
        let (member, view) = match self.multiview_mask {
            Some(_) => ("@builtin(view_index) view: u32", "vertex.view"),
            None => ("", "0u"),
        };
        format!(
            "{source}\nstruct XRVertex {{ @builtin(vertex_index) index: u32, \
             @builtin(instance_index) instance: u32, {member} }}\n\
             fn xr_view(vertex: XRVertex) -> u32 {{ return {view}; }}\n"
        )
    }

    /// Depth that is written, and passes where it is nearer.
    pub fn depth_stencil(&self) -> wgpu::DepthStencilState {
        use wgpu::CompareFunction::{Greater, Less};
        wgpu::DepthStencilState {
            format: self.depth,
            depth_write_enabled: Some(true),
            depth_compare: Some(if self.reversed_depth { Greater } else { Less }),
            stencil: Default::default(),
            bias: Default::default(),
        }
    }

    /// A pipeline for opaque, depth-tested triangles, with bind group layouts derived from the
    /// shader. `source` has one vertex and one fragment entry point, and goes through
    /// [`wgsl`](Self::wgsl).
    pub fn create_pipeline(
        &self,
        device: &wgpu::Device,
        source: &str,
        buffers: &[Option<wgpu::VertexBufferLayout>],
    ) -> wgpu::RenderPipeline {
        create_pipeline(device, &self.wgsl(source), buffers, &[Some(self.color.into())], |it| {
            (it.depth_stencil, it.multiview_mask) =
                (Some(self.depth_stencil()), self.multiview_mask);
        })
    }
}

pub(super) fn create_pipeline(
    device: &wgpu::Device,
    source: &str,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    targets: &[Option<wgpu::ColorTargetState>],
    adjust: impl FnOnce(&mut wgpu::RenderPipelineDescriptor<'_>),
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let mut descriptor = wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers,
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    };
    adjust(&mut descriptor);
    device.create_render_pipeline(&descriptor)
}

/// A group of views, the flat view or a layer, to be drawn over the whole of its images.
///
/// The runtime's textures are destroyed when the call that lends this returns.
#[derive(Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// Submitted before the next target is lent, so targets may share a buffer.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// The picture, with an array layer for each view. Its content is undefined.
    pub color: &'a wgpu::TextureView,
    /// Its depth: the runtime's image where there is one, and otherwise a texture of ours.
    pub depth: &'a wgpu::TextureView,
    /// What a pipeline must match.
    pub layout: Layout,
    /// The cameras, in the order of the array layers. A layer has none.
    pub views: &'a [View],
    /// A uniform `array<mat4x4f, 4>` that takes the world to each view's clip space. It is the same
    /// buffer for as long as the device lives. A layer is seen along -Z, and spans -1 to 1 on every axis.
    pub cameras: &'a wgpu::Buffer,
    /// The layer that this is, if it is one.
    pub layer: Option<LayerId>,
    /// The frame, unless this is the flat view.
    pub frame: Option<&'a FrameState>,
    /// The [motion vectors and their depth](xr_interface::ViewTarget::motion), to be filled. There are
    /// none unless the views' `motion_depth_formats` are set and the runtime has space warp.
    pub motion: Option<&'a [wgpu::TextureView; 2]>,
    /// With the index of the first view.
    pub(super) occluder: Option<(&'a Occluder, usize)>,
}

impl Target<'_> {
    /// Begins a pass that clears depth, and colour to `background`. Where the real world is to show
    /// behind the views it clears to transparent black, and with [`Config::environment_depth`](super::Config)
    /// starts from the depth of real things.
    pub fn begin_pass(&mut self, background: wgpu::Color) -> wgpu::RenderPass<'_> {
        let see_through = self.layer.is_none() && self.frame.is_some_and(|frame| frame.see_through);
        let color = if see_through { wgpu::Color::TRANSPARENT } else { background };
        let far = if self.layout.reversed_depth { 0.0 } else { 1.0 };
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(cleared(self.color, color))],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: self.depth,
                depth_ops: Some(clear_to(far)),
                stencil_ops: self.layout.depth.has_stencil_aspect().then(|| clear_to(0)),
            }),
            multiview_mask: self.layout.multiview_mask,
            ..Default::default()
        });
        if let Some((occluder, first_view)) = self.occluder {
            let cameras = self.cameras.as_entire_buffer_binding();
            occluder.draw(&mut pass, (self.layout, 1, true), cameras, first_view);
        }
        pass
    }
}

fn clear_to<T>(value: T) -> wgpu::Operations<T> {
    wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
}

pub(super) fn cleared(
    view: &wgpu::TextureView,
    color: wgpu::Color,
) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = clear_to(color);
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}
