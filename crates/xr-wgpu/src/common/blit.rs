//! Scaling a picture into a texture of any shape and format. wgpu's own blitter stretches it.

use super::target::{cleared, create_pipeline};
use super::{Gpu, wgpu};
use crate::window::letterbox;

pub(super) struct Blit {
    pipeline: wgpu::RenderPipeline,
}

impl Blit {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let source = include_str!("blit.wgsl");
        Self {
            pipeline: create_pipeline(gpu.device(), source, &[], &[Some(format.into())], |_| ()),
        }
    }

    /// Draws `picture` as large as it fits in `target`, on black.
    pub(super) fn record(
        &self,
        gpu: &Gpu,
        picture: &wgpu::TextureView,
        target: &wgpu::Texture,
    ) -> wgpu::CommandEncoder {
        let resource = wgpu::BindingResource::TextureView(picture);
        let bindings = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        });
        let extent = |texture: &wgpu::Texture| [texture.width(), texture.height()];
        let [x, y, width, height] = letterbox(extent(picture.texture()), extent(target));

        let view = target.create_view(&Default::default());
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(cleared(&view, wgpu::Color::BLACK))],
            ..Default::default()
        });
        pass.set_viewport(x, y, width, height, 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        encoder
    }
}
