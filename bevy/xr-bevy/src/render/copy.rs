//! Copies what Bevy has drawn to the runtime's images. An eye's colour and depth take one pass.

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::PipelineCache;
use bevy::render::texture::GpuImage;
use bevy::render::view::{ViewDepthStencilTexture, ViewTarget};
use bevy::render::{GpuResourceAppExt, RenderApp};
use xr_driver::{Failure, XRFrame};
use xr_interface::Pose;
use xr_wgpu::wgpu30::{Graphics, Target, wgpu};

use super::DeviceNumber;
use crate::layers::Content;
use crate::turn::Turn;

/// The target's colour format, and with depth its format and whether the source has several samples.
type Kind = (wgpu::TextureFormat, Option<(wgpu::TextureFormat, bool)>);

#[derive(Resource, Default)]
struct Copies {
    pipelines: HashMap<Kind, (wgpu::RenderPipeline, wgpu::BindGroupLayout)>,
    /// What the layers hold.
    layers: Vec<Content>,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_gpu_resource::<Copies>();
}

#[derive(SystemParam)]
pub(super) struct Copier<'w, 's> {
    copies: ResMut<'w, Copies>,
    pipeline_cache: Res<'w, PipelineCache>,
    images: Res<'w, RenderAssets<GpuImage>>,
    eyes: Query<'w, 's, (&'static ViewTarget, &'static ViewDepthStencilTexture)>,
}

impl Copier<'_, '_> {
    pub(super) fn is_loading(&self) -> bool {
        self.pipeline_cache.waiting_pipelines().next().is_some()
    }

    pub(super) fn draw_headset(
        &mut self,
        graphics: &mut Graphics<DeviceNumber>,
        (xr, frame): XRFrame<'_>,
        turn: &Turn,
    ) -> Result<bool, Failure> {
        let is_whole =
            turn.eyes.iter().filter(|&&it| self.eyes.contains(it)).count() == frame.views.len();
        let mut eyes = turn.eyes.iter().filter_map(|&eye| self.eyes.get(eye).ok());
        let is_drawn = is_whole
            && graphics.draw_views((xr, frame), |_, target| {
                for (layer, (color, depth)) in (0..target.views.len() as u32).zip(&mut eyes) {
                    self.copies.record(target, layer, color.main_texture_view(), Some(depth));
                }
            })?;

        self.copies.layers.retain(|held| turn.layers.contains(held));
        for content in &turn.layers {
            let Some(image) = self.images.get(content.image) else { continue };
            if self.copies.layers.contains(content) && !xr.layer_needs_content(content.layer) {
                continue;
            }
            let copy = |_: &mut _, target: &mut Target<'_>| {
                self.copies.record(target, 0, &image.texture_view, None);
            };
            match graphics.draw_layer((xr, frame), content.layer, copy) {
                Ok(true) => self.copies.layers.push(*content),
                // XR has logged why, and the views are still worth showing.
                Ok(false) | Err(Failure::Frame(_)) => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(is_drawn)
    }

    /// For `--capture`. Bevy draws the window itself.
    pub(super) fn draw_flat(
        &mut self,
        graphics: &mut Graphics<DeviceNumber>,
        turn: &Turn,
    ) -> Result<(), Failure> {
        let Some(Ok((color, _))) = turn.eyes.first().map(|&eye| self.eyes.get(eye)) else {
            return Ok(());
        };
        graphics.draw_flat(Pose::IDENTITY, |_, target| {
            self.copies.record(target, 0, color.main_texture_view(), None);
        })
    }
}

impl Copies {
    fn record(
        &mut self,
        target: &mut Target<'_>,
        layer: u32,
        color: &wgpu::TextureView,
        depth: Option<&ViewDepthStencilTexture>,
    ) {
        let (device, layout) = (target.gpu.device(), target.layout);
        let is_submitted = target.depth.texture().size() == target.color.texture().size();
        let depth = depth.filter(|_| is_submitted).map(|it| &it.attachment.texture);
        let kind = (layout.color, depth.map(|it| (layout.depth, it.texture.sample_count() > 1)));
        let (pipeline, bindings) =
            self.pipelines.entry(kind).or_insert_with(|| create(device, kind));

        let views = [Some(color), depth.map(|it| &*it.default_view)].into_iter().flatten();
        let entry = |(binding, view)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::TextureView(view),
        };
        let entries: Vec<_> = (0..).zip(views).map(entry).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: bindings, entries: &entries };
        let bindings = device.create_bind_group(&descriptor);

        let one_layer = |all: &wgpu::TextureView| {
            all.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..default()
            })
        };
        let (to_color, to_depth) =
            (one_layer(target.color), depth.map(|_| one_layer(target.depth)));
        let mut pass = target.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("copy to XR"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &to_color,
                depth_slice: None,
                resolve_target: None,
                ops: default(),
            })],
            depth_stencil_attachment: to_depth.as_ref().map(|view| {
                let stencil_ops = layout.depth.has_stencil_aspect().then(default);
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(default()),
                    stencil_ops,
                }
            }),
            ..default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn create(
    device: &wgpu::Device,
    (color, depth): Kind,
) -> (wgpu::RenderPipeline, wgpu::BindGroupLayout) {
    let samples = if matches!(depth, Some((_, true))) { "_multisampled" } else { "" };
    let source = format!("alias Depth = texture_depth{samples}_2d;\n{}", include_str!("copy.wgsl"));
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("copy to XR"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: default(),
            buffers: &[],
        },
        primitive: default(),
        depth_stencil: depth.map(|(format, _)| super::always_writing(format)),
        multisample: default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if depth.is_some() { "with_depth" } else { "color_alone" }),
            compilation_options: default(),
            targets: &[Some(color.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let bindings = pipeline.get_bind_group_layout(0);
    (pipeline, bindings)
}
