//! GPU objects that are made when a frame first needs them.

use crate::{PassContext, Result};
use bytemuck::Pod;
use rhi::{
    Buffer, BufferDescriptor, BufferUsage, Device, Encoder, Memory, PassLayout, RenderPipeline,
    RenderPipelineDescriptor,
};

/// A pass's pipelines: one for each variant `K` and each kind of render pass, such as a flat view's
/// and a headset's.
#[derive(Debug)]
pub struct PipelineCache<K = ()>(Vec<(K, PassLayout, RenderPipeline)>);

impl<K: PartialEq> PipelineCache<K> {
    /// The pipeline for a variant, which is made from `descriptor` the first time.
    pub fn get(
        &mut self,
        context: &PassContext<'_>,
        variant: K,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<&RenderPipeline> {
        let known = self.0.iter().position(|own| own.0 == variant && own.1 == descriptor.pass);
        if known.is_none() {
            std::hint::cold_path();
            profiling::scope!("rpi create pipeline");
            let pipeline = context.device.create_render_pipeline(descriptor)?;
            self.0.push((variant, descriptor.pass, pipeline));
        }
        Ok(&self.0[known.unwrap_or(self.0.len() - 1)].2)
    }

    pub(crate) fn made(&self, layout: PassLayout, variant: &K) -> Option<&RenderPipeline> {
        self.0.iter().find(|own| own.0 == *variant && own.1 == layout).map(|own| &own.2)
    }

    /// Whether a pass with nothing to draw should make its pipelines all the same.
    pub(crate) fn is_due(&self, context: &PassContext<'_>) -> bool {
        context.compiles_ahead() && self.0.iter().all(|own| own.1 != context.layout)
    }
}

impl<K> Default for PipelineCache<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A buffer that is replaced by a larger one when a frame needs more of it.
pub(crate) struct GrowingBuffer {
    descriptor: BufferDescriptor<'static>,
    buffer: Option<Buffer>,
}

impl GrowingBuffer {
    pub(crate) fn new(name: &'static str, usage: BufferUsage, memory: Memory) -> Self {
        Self { descriptor: BufferDescriptor::new(name, 0, usage, memory), buffer: None }
    }

    pub(crate) fn instances(name: &'static str) -> Self {
        Self::new(name, BufferUsage::VERTEX, Memory::PerFrame)
    }

    pub(crate) fn get(&self) -> Option<&Buffer> {
        self.buffer.as_ref()
    }

    /// Makes room for `count` of `T`. Returns whether that took a new buffer.
    pub(crate) fn reserve<T>(&mut self, device: &Device, count: usize) -> Result<bool> {
        let bytes = count as u64 * size_of::<T>() as u64;
        if bytes <= self.descriptor.size {
            return Ok(false);
        }
        std::hint::cold_path();
        let mut larger = self.descriptor;
        larger.size = (bytes + bytes / 2).next_multiple_of(4096);
        self.buffer = Some(device.create_buffer(&larger)?);
        self.descriptor = larger;
        Ok(true)
    }

    /// This frame's `count` elements of a per-frame buffer, to write and never to read.
    pub(crate) fn map<'a, T: Pod>(
        &mut self,
        encoder: &'a mut Encoder,
        count: usize,
    ) -> Result<&'a mut [T]> {
        self.reserve::<T>(encoder.device(), count)?;
        let Some(buffer) = &self.buffer else { return Ok(&mut []) };
        Ok(bytemuck::cast_slice_mut(&mut encoder.mapped(buffer)?[..count * size_of::<T>()]))
    }
}
