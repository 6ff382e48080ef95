//! The one pass: coloured blocks, drawn to every layer of an image at once.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, Vec4};
use xr_interface::Pose;
use xr_wgpu::wgpu31::{Gpu, Layout, Target, wgpu};

const SKY: wgpu::Color = wgpu::Color { r: 0.02, g: 0.02, b: 0.03, a: 1.0 };
/// The length of the shader's array.
const MAX_BLOCKS: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    model: Mat4,
    color: Vec4,
}

impl Block {
    pub(crate) fn new(pose: Pose, size: [f32; 3], color: [f32; 3]) -> Self {
        let (rotation, position) = (Quat::from_array(pose.orientation), pose.position.into());
        let model = Mat4::from_scale_rotation_translation(size.into(), rotation, position);
        Self { model, color: Vec3::from(color).extend(1.0) }
    }
}

pub(crate) struct BlockPass {
    blocks: wgpu::Buffer,
    pipelines: HashMap<Layout, (wgpu::RenderPipeline, wgpu::BindGroup)>,
}

impl BlockPass {
    pub(crate) fn new(gpu: &Gpu) -> anyhow::Result<Self> {
        let blocks = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<[Block; MAX_BLOCKS]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Ok(Self { blocks, pipelines: HashMap::new() })
    }

    pub(crate) fn record(&mut self, target: &mut Target, blocks: &[Block]) {
        let device = target.gpu.device();
        let (pipeline, bindings) = self.pipelines.entry(target.layout).or_insert_with(|| {
            let pipeline = target.layout.create_pipeline(device, include_str!("blocks.wgsl"), &[]);
            let entries = [(0, target.cameras), (1, &self.blocks)].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            });
            let layout = &pipeline.get_bind_group_layout(0);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            (pipeline, device.create_bind_group(&descriptor))
        });
        target.gpu.queue().write_buffer(&self.blocks, 0, bytemuck::cast_slice(blocks));

        let mut pass = target.begin_pass(SKY);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.draw(0..36, 0..blocks.len() as u32);
    }
}
