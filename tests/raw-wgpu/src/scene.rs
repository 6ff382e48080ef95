//! The template's blocks, drawn with its shader.

use std::num::NonZeroU32;

use glam::{Mat4, Quat, Vec4};
use openxr as xr;
use wgpu_30 as wgpu;

use crate::gpu::{Gpu, Swapchain};

pub(crate) const NEAR: f32 = 0.05;
const BOTH_EYES: Option<NonZeroU32> = NonZeroU32::new(3);
const SHADER: &str = concat!(
    include_str!("../../../crates/cargo-xr/templates/wgpu/src/blocks.wgsl"),
    "struct XRVertex { @builtin(vertex_index) index: u32, @builtin(view_index) view: u32 }
     fn xr_view(vertex: XRVertex) -> u32 { return vertex.view; }"
);

/// Position, size, colour and rotation.
type Block = [f32; 13];

const FURNITURE: [Block; 3] = [
    [0.0, -0.05, 0.0, 10.0, 0.1, 10.0, 0.1, 0.2, 0.1, 0.0, 0.0, 0.0, 1.0],
    [0.0, 0.6, -0.5, 0.3, 1.2, 0.3, 0.3, 0.3, 0.35, 0.0, 0.0, 0.0, 1.0],
    [0.0, 1.25, -0.5, 0.1, 0.1, 0.1, 0.9, 0.03, 0.03, 0.0, 0.0, 0.0, 1.0],
];

pub(crate) struct Scene {
    blocks: wgpu::Buffer,
    cameras: wgpu::Buffer,
    group: wgpu::BindGroup,
    pipeline: wgpu::RenderPipeline,
}

impl Scene {
    pub(crate) fn new(Gpu { device, .. }: &Gpu) -> Self {
        let [blocks, cameras] =
            [wgpu::BufferUsages::VERTEX, wgpu::BufferUsages::UNIFORM].map(|usage| {
                let usage = usage | wgpu::BufferUsages::COPY_DST;
                device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size: 1024,
                    usage,
                    mapped_at_creation: false,
                })
            });
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Block>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x4],
        })];
        let (entry_point, targets) = (None, &[Some(Swapchain::COLOR.into())]);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point,
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets,
            }),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: Swapchain::DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: BOTH_EYES,
            cache: None,
        });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: cameras.as_entire_binding() }];
        let layout = &pipeline.get_bind_group_layout(0);
        let group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Self { blocks, cameras, group, pipeline }
    }

    pub(crate) fn record(
        &self,
        gpu: &Gpu,
        [color, depth]: [&wgpu::TextureView; 2],
        hands: &[xr::Posef],
    ) -> wgpu::CommandBuffer {
        let hands = hands.iter().map(|xr::Posef { position: p, orientation: q }| {
            [p.x, p.y, p.z, 0.04, 0.04, 0.1, 0.9, 0.9, 0.9, q.x, q.y, q.z, q.w]
        });
        let blocks: Vec<_> = FURNITURE.into_iter().chain(hands).collect();
        gpu.queue.write_buffer(&self.blocks, 0, bytemuck::cast_slice(&blocks));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let (sky, store) = (wgpu::Color { r: 0.2, g: 0.35, b: 0.6, a: 1.0 }, wgpu::StoreOp::Store);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(sky), store };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            }),
            multiview_mask: BOTH_EYES,
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.blocks.slice(..));
        pass.draw(0..36, 0..blocks.len() as u32);
        drop(pass);
        // wgpu leaves depth in another layout than the runtime expects.
        let (texture, state) = (depth.texture(), wgpu::TextureUses::DEPTH_STENCIL_WRITE);
        let transition = wgpu::TextureTransition { texture, selector: None, state };
        encoder.transition_resources(std::iter::empty(), std::iter::once(transition));
        encoder.finish()
    }

    pub(crate) fn look_through(&self, gpu: &Gpu, views: &[xr::View]) {
        let matrices = [0, 1].map(|eye| {
            let xr::View { pose: xr::Posef { position: p, orientation: q }, fov } = views[eye];
            let [left, right, down, up] =
                [fov.angle_left, fov.angle_right, fov.angle_down, fov.angle_up].map(f32::tan);
            let (width, height) = (right - left, up - down);
            let depth = Vec4::new((right + left) / width, (up + down) / height, 0.0, -1.0);
            let projection = Mat4::from_cols(
                Vec4::X * 2.0 / width,
                Vec4::Y * 2.0 / height,
                depth,
                Vec4::Z * NEAR,
            );
            let eye = Mat4::from_rotation_translation(
                Quat::from_xyzw(q.x, q.y, q.z, q.w),
                [p.x, p.y, p.z].into(),
            );
            (projection * eye.inverse()).to_cols_array()
        });
        gpu.queue.write_buffer(&self.cameras, 0, bytemuck::bytes_of(&matrices));
    }
}
