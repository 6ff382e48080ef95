//! Copies what Bevy has drawn to the runtime's images. An eye's colour and depth take one pass.

use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::PipelineCache;
use bevy::render::texture::GpuImage;
use bevy::render::view::{ViewDepthStencilTexture, ViewTarget};
use bevy::render::{GpuResourceAppExt, RenderApp};
use xr_driver::{Failure, FrameToDraw};
use xr_interface::Pose;
use xr_wgpu::wgpu30::{Graphics, Target, wgpu};

use super::DeviceNumber;
use crate::layers::Content;
use crate::turn::Turn;

/// The entry point, and for colour and depth the target's format and whether the source has MSAA.
type Kind = (&'static str, [Option<(wgpu::TextureFormat, bool)>; 2]);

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
    eyes: Query<
        'w,
        's,
        (
            &'static ViewTarget,
            &'static ViewDepthStencilTexture,
            Option<&'static ViewPrepassTextures>,
        ),
    >,
}

impl Copier<'_, '_> {
    pub(super) fn is_loading(&self) -> bool {
        self.pipeline_cache.waiting_pipelines().next().is_some()
    }

    pub(super) fn draw_headset(
        &mut self,
        graphics: &mut Graphics<DeviceNumber>,
        (xr, frame): FrameToDraw<'_>,
        turn: &Turn,
    ) -> Result<bool, Failure> {
        let is_whole =
            turn.eyes.iter().filter(|&&it| self.eyes.contains(it)).count() == frame.views.len();
        let mut eyes = turn.eyes.iter().filter_map(|&eye| self.eyes.get(eye).ok());
        let is_drawn = is_whole
            && graphics.draw_views((xr, frame), |_, target| {
                for (layer, (color, depth, prepass)) in
                    (0..target.views.len() as u32).zip(&mut eyes)
                {
                    let depth = &*depth.attachment.texture.default_view;
                    self.copies.picture(target, layer, color.main_texture_view(), Some(depth));
                    let vectors = prepass.and_then(ViewPrepassTextures::motion_vectors_view);
                    if let Some(([to, to_depth], vectors)) = target.motion.zip(vectors) {
                        let copies = [Some((&**vectors, to)), Some((depth, to_depth))];
                        self.copies.record(target, layer, "motion", copies);
                    }
                }
            })?;

        self.copies.layers.retain(|held| turn.layers.contains(held));
        for content in &turn.layers {
            let Some(image) = self.images.get(content.image) else { continue };
            if self.copies.layers.contains(content) && !xr.layer_needs_content(content.layer) {
                continue;
            }
            let copy = |_: &mut _, target: &mut Target<'_>| {
                self.copies.picture(target, 0, &image.texture_view, None);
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
        let Some(Ok((color, ..))) = turn.eyes.first().map(|&eye| self.eyes.get(eye)) else {
            return Ok(());
        };
        graphics.draw_flat(Pose::IDENTITY, |_, target| {
            self.copies.picture(target, 0, color.main_texture_view(), None);
        })
    }
}

impl Copies {
    fn picture(
        &mut self,
        target: &mut Target<'_>,
        layer: u32,
        color: &wgpu::TextureView,
        depth: Option<&wgpu::TextureView>,
    ) {
        let is_submitted = target.depth.texture().size() == target.color.texture().size();
        let depth = depth.filter(|_| is_submitted).map(|depth| (depth, target.depth));
        let entry = if depth.is_some() { "with_depth" } else { "color_alone" };
        self.record(target, layer, entry, [Some((color, target.color)), depth]);
    }

    /// `copies` are from and to, for colour and for depth.
    fn record(
        &mut self,
        target: &mut Target<'_>,
        layer: u32,
        entry: &'static str,
        copies: [Option<(&wgpu::TextureView, &wgpu::TextureView)>; 2],
    ) {
        let device = target.gpu.device();
        let formats = copies.map(|copy| {
            copy.map(|(from, to)| (to.texture().format(), from.texture().sample_count() > 1))
        });
        let kind = (entry, formats);
        let (pipeline, bindings) =
            self.pipelines.entry(kind).or_insert_with(|| create(device, kind));

        let views = copies.into_iter().flatten().map(|(from, _)| from);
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
        let [to_color, to_depth] = copies.map(|copy| copy.map(|(_, to)| one_layer(to)));
        let mut pass = target.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("copy to XR"),
            color_attachments: &[to_color.as_ref().map(|view| wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: default(),
            })],
            depth_stencil_attachment: to_depth.as_ref().map(|view| {
                let stencil_ops = view.texture().format().has_stencil_aspect().then(default);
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
    (entry, [color, depth]): Kind,
) -> (wgpu::RenderPipeline, wgpu::BindGroupLayout) {
    let [colors, depths] =
        [color, depth].map(|it| if matches!(it, Some((_, true))) { "_multisampled" } else { "" });
    let source = format!(
        "alias Color = texture{colors}_2d<f32>;\nalias Depth = texture_depth{depths}_2d;\n{}",
        include_str!("copy.wgsl")
    );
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
            entry_point: Some(entry),
            compilation_options: default(),
            targets: &[color.map(|(format, _)| format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let bindings = pipeline.get_bind_group_layout(0);
    (pipeline, bindings)
}
