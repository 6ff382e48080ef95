//! All that is made from the GPU device. It is made again if the device is lost.

use std::collections::HashMap;

use xr_wgpu::wgpu30::{Gpu, Layout, Target, wgpu};

/// A box, as the shader takes it: position, size, colour and rotation.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Block([f32; 3], [f32; 3], [f32; 3], [f32; 4]);

impl Block {
    pub(crate) fn new(pose: xr_interface::Pose, size: [f32; 3], color: [f32; 3]) -> Self {
        Self(pose.position, size, color, pose.orientation)
    }
}

const BLOCKS: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Block>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x4],
};

pub(crate) struct Renderer {
    blocks: wgpu::Buffer,
    pipelines: HashMap<Layout, (wgpu::RenderPipeline, wgpu::BindGroup)>,
}

impl Renderer {
    pub(crate) fn new(gpu: &Gpu) -> anyhow::Result<Self> {
        let size = size_of::<[Block; 4096]>() as u64;
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
        let blocks = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        Ok(Self { blocks: gpu.device().create_buffer(&blocks), pipelines: HashMap::new() })
    }

    pub(crate) fn draw(&mut self, target: &mut Target, [r, g, b]: [f64; 3], blocks: &[Block]) {
        let (device, shader) = (target.gpu.device(), include_str!("blocks.wgsl"));
        let (pipeline, cameras) = self.pipelines.entry(target.layout).or_insert_with(|| {
            let pipeline = target.layout.create_pipeline(device, shader, &[Some(BLOCKS)]);
            let layout = &pipeline.get_bind_group_layout(0);
            let resource = target.cameras.as_entire_binding();
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
            let cameras = wgpu::BindGroupDescriptor { label: None, layout, entries };
            (pipeline, device.create_bind_group(&cameras))
        });
        target.gpu.queue().write_buffer(&self.blocks, 0, bytemuck::cast_slice(blocks));

        let mut pass = target.begin_pass(wgpu::Color { r, g, b, a: 1.0 });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*cameras, &[]);
        pass.set_vertex_buffer(0, self.blocks.slice(..));
        pass.draw(0..36, 0..blocks.len() as u32);
    }
}
