//! The one pass: coloured blocks, drawn to every layer of an image at once.

use std::{collections::HashMap, num::NonZeroU32};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use xr_interface::{ClipSpace, DepthRange, View};

use super::device::Gpu;

pub(super) const DEPTH_RANGE: DepthRange = DepthRange::infinite_reversed(0.05);

const SKY: wgpu::Color = wgpu::Color { r: 0.02, g: 0.02, b: 0.03, a: 1.0 };
/// The lengths of the shader's arrays.
const MAX_VIEWS: usize = 2;
const MAX_BLOCKS: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub(crate) model: Mat4,
    pub(crate) color: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scene {
    clip_from_world: [Mat4; MAX_VIEWS],
    blocks: [Instance; MAX_BLOCKS],
}

/// The runtime picks the formats and the grouping, and may pick others after a loss.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    color: wgpu::TextureFormat,
    depth: wgpu::TextureFormat,
    multiview_mask: Option<NonZeroU32>,
}

pub(super) struct BlockPass {
    shader: wgpu::ShaderModule,
    scene: wgpu::Buffer,
    pipelines: HashMap<Variant, (wgpu::RenderPipeline, wgpu::BindGroup)>,
}

impl BlockPass {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let scene = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<Scene>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let shader = gpu.device.create_shader_module(wgpu::include_wgsl!("blocks.wgsl"));
        Self { shader, scene, pipelines: HashMap::new() }
    }

    /// Records the pass. Submit it before recording another, since they share a buffer.
    pub(super) fn record(
        &mut self,
        gpu: &Gpu,
        [color, depth]: [&wgpu::TextureView; 2],
        views: &[View],
        instances: &[Instance],
    ) -> wgpu::CommandEncoder {
        let count = instances.len().min(MAX_BLOCKS);
        let mut scene = Scene::zeroed();
        scene.blocks[..count].copy_from_slice(&instances[..count]);
        for (matrix, view) in scene.clip_from_world.iter_mut().zip(views) {
            *matrix = Mat4::from_cols_array_2d(&view.fov.projection(DEPTH_RANGE, ClipSpace::YUp))
                * Mat4::from_cols_array_2d(&view.view_matrix());
        }
        gpu.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));

        let variant = Variant {
            color: color.texture().format(),
            depth: depth.texture().format(),
            multiview_mask: NonZeroU32::new((1 << views.len()) - 1).filter(|_| views.len() > 1),
        };
        let (pipeline, bindings) = (self.pipelines.entry(variant))
            .or_insert_with(|| create_pipeline(&gpu.device, &self.shader, &self.scene, variant));

        let store = wgpu::StoreOp::Store;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            multiview_mask: variant.multiview_mask,
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.draw(0..36, 0..count as u32);
        drop(pass);
        encoder
    }
}

fn create_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    scene: &wgpu::Buffer,
    variant: Variant,
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: variant.depth,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(variant.color.into())],
        }),
        multiview_mask: variant.multiview_mask,
        cache: None,
    });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: scene.as_entire_binding() }],
    });
    (pipeline, bindings)
}
