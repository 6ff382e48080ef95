//! Recording. Every `unsafe` call here needs `commands` to be recording, which the front end sees to.

use super::{
    Check, Shared, binding, convert,
    copies::{self, Barriers},
    pass::Passes,
    pipeline::Pipeline,
    queries::Queries,
    queue::Slot,
    resource, surface,
};
use crate::{
    Buffer, FRAMES_IN_FLIGHT, IndexFormat, Rect, Region, RenderPassDescriptor, Result, Texture,
    backend::{self, Phase, Query, State, Transfer},
    lifetime::Owned,
    pipeline::Layout,
    texture::Image,
};
use ash::vk;
use std::{any::Any, ops::Range, sync::Arc};

pub(super) struct Encoder {
    shared: Arc<Shared>,
    commands: vk::CommandBuffer,
    slot: usize,
    slots: Vec<Slot>,
    queries: [Queries; FRAMES_IN_FLIGHT],
    barriers: Barriers,
    passes: Passes,
    views: u32,
    /// The constants, where the driver needs them again after each pipeline.
    constants: Vec<u8>,
    bind_point: vk::PipelineBindPoint,
    layout: vk::PipelineLayout,
}

impl Encoder {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        Ok(Self {
            shared: shared.clone(),
            commands: vk::CommandBuffer::null(),
            slot: 0,
            slots: (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(shared)).collect::<Result<_>>()?,
            queries: Default::default(),
            barriers: Barriers::default(),
            passes: Passes::default(),
            views: 1,
            constants: Vec::with_capacity(128),
            bind_point: vk::PipelineBindPoint::GRAPHICS,
            layout: vk::PipelineLayout::null(),
        })
    }

    fn push_constants(&self, bytes: &[u8]) {
        // SAFETY: The bytes fit the layout's range.
        unsafe {
            self.shared.raw.cmd_push_constants(
                self.commands,
                self.layout,
                binding::constant_stages(self.bind_point),
                0,
                bytes,
            )
        };
    }
}

impl backend::Encoder for Encoder {
    fn await_slot(&mut self, slot: usize) -> Result<()> {
        self.slots[slot].recycle()
    }

    fn select_slot(&mut self, slot: usize) -> Result<()> {
        self.await_slot(slot)?;
        self.slot = slot;
        Ok(())
    }

    fn open(&mut self) -> Result<()> {
        self.commands = self.slots[self.slot].open()?;
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        // SAFETY: No pass, query or label is open.
        unsafe { self.shared.raw.end_command_buffer(self.commands) }.check("vkEndCommandBuffer")
    }

    fn submit(&mut self, present: Option<&dyn backend::Surface>) -> Result<()> {
        let surface = present.and_then(|it| (it as &dyn Any).downcast_ref::<surface::Surface>());
        self.slots[self.slot].submit(self.commands, surface.and_then(surface::Surface::drawn))
    }

    fn wait_idle(&mut self) -> Result<()> {
        self.shared.wait_idle()
    }

    fn transition(&mut self, image: &Image, from: State, to: State) {
        self.barriers.image(image, 0..image.info.mips, from, to);
    }

    fn order_buffers(&mut self, from: Phase, to: Phase) {
        self.barriers.buffers(from, to);
    }

    fn flush_barriers(&mut self) {
        self.barriers.flush(&self.shared, self.commands);
    }

    fn begin_render_pass(&mut self, descriptor: &RenderPassDescriptor, area: Rect) -> Result<()> {
        self.passes.begin(&self.shared, self.commands, descriptor, area)?;
        self.views = descriptor.layout().views;
        Ok(())
    }

    fn end_render_pass(&mut self) -> Result<()> {
        self.views = 1;
        // SAFETY: A pass is open, and its queries have ended.
        unsafe { self.shared.raw.cmd_end_render_pass(self.commands) };
        Ok(())
    }

    fn set_layout(&mut self, layout: &Layout, compute: bool) {
        self.layout = binding::Layout::of(layout, compute);
        self.constants.clear();
        self.bind_point =
            if compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS };
    }

    fn set_pipeline(&mut self, pipeline: &Owned) {
        let pipeline = pipeline.get::<Pipeline>().handle;
        // SAFETY: The pipeline is for this kind of pass.
        unsafe { self.shared.raw.cmd_bind_pipeline(self.commands, self.bind_point, pipeline) };
        if !self.constants.is_empty() {
            self.push_constants(&self.constants);
        }
    }

    fn set_bind_group(&mut self, index: u32, group: &Owned, offsets: &[u32]) {
        let Self { shared, commands, bind_point, layout, slot, .. } = self;
        let set = [group.get::<binding::BindGroup>().sets[*slot]];
        // SAFETY: The set fits the layout, and the offsets fit the set.
        unsafe {
            shared.raw.cmd_bind_descriptor_sets(
                *commands,
                *bind_point,
                *layout,
                index,
                &set,
                offsets,
            )
        };
    }

    fn set_constants(&mut self, bytes: &[u8]) {
        self.push_constants(bytes);
        if self.shared.adapter.forgets_constants {
            bytes.clone_into(&mut self.constants);
        }
    }

    fn set_vertex_buffer(&mut self, slot: u32, buffer: &Buffer, bytes: Range<u64>) {
        let buffer = [resource::Buffer::of(buffer)];
        // SAFETY: It is a vertex buffer, and the offset lies within it.
        unsafe {
            self.shared.raw.cmd_bind_vertex_buffers(self.commands, slot, &buffer, &[bytes.start])
        };
    }

    fn set_index_buffer(&mut self, buffer: &Buffer, bytes: Range<u64>, format: IndexFormat) {
        let buffer = resource::Buffer::of(buffer);
        let format =
            if format == IndexFormat::U16 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 };
        // SAFETY: It is an index buffer, and the offset is aligned and lies within it.
        unsafe {
            self.shared.raw.cmd_bind_index_buffer(self.commands, buffer, bytes.start, format)
        };
    }

    fn set_viewport(&mut self, rect: Rect) {
        let ([x, y], [width, height]) =
            (rect.offset.map(|it| it as f32), rect.extent.map(|it| it as f32));
        // A negative height puts +Y up.
        let viewport = vk::Viewport {
            x,
            y: y + height,
            width,
            height: -height,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        // SAFETY: The rectangle is within the device's limits.
        unsafe { self.shared.raw.cmd_set_viewport(self.commands, 0, &[viewport]) };
    }

    fn set_scissor(&mut self, rect: Rect) {
        // SAFETY: The rectangle is within the render area.
        unsafe { self.shared.raw.cmd_set_scissor(self.commands, 0, &[convert::rect(rect)]) };
    }

    fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        if let Some(device) = self.shared.view_flush.as_ref().filter(|_| self.views > 1) {
            // SAFETY: All that the pipeline reads is bound.
            return unsafe { super::view_flush::draw(device, self.commands, vertices, instances) };
        }
        let (count, copies) = (vertices.end - vertices.start, instances.end - instances.start);
        // SAFETY: All that the pipeline reads is bound.
        unsafe {
            self.shared.raw.cmd_draw(self.commands, count, copies, vertices.start, instances.start)
        };
    }

    fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        if let Some(device) = self.shared.view_flush.as_ref().filter(|_| self.views > 1) {
            // SAFETY: As below.
            return unsafe {
                super::view_flush::draw_indexed(
                    device,
                    self.commands,
                    indices,
                    base_vertex,
                    instances,
                )
            };
        }
        let (count, copies) = (indices.end - indices.start, instances.end - instances.start);
        let device = &self.shared.raw;
        // SAFETY: All that the pipeline reads is bound, and the indices lie within their buffer.
        unsafe {
            device.cmd_draw_indexed(
                self.commands,
                count,
                copies,
                indices.start,
                base_vertex,
                instances.start,
            )
        };
    }

    fn dispatch(&mut self, [x, y, z]: [u32; 3]) {
        // SAFETY: All that the pipeline uses is bound, and the counts are within every limit.
        unsafe { self.shared.raw.cmd_dispatch(self.commands, x, y, z) };
    }

    fn copy_buffer(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), size: u64) {
        let copy = vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size };
        let [from, to] = [from.0, to.0].map(resource::Buffer::of);
        // SAFETY: The buffers differ, and each holds its range.
        unsafe { self.shared.raw.cmd_copy_buffer(self.commands, from, to, &[copy]) };
    }

    fn upload(&mut self, transfer: &Transfer) {
        copies::transfer(&self.shared, self.commands, transfer, true);
    }

    fn download(&mut self, transfer: &Transfer) {
        copies::transfer(&self.shared, self.commands, transfer, false);
    }

    fn copy_texture(&mut self, from: Region, to: Region) {
        copies::copy(&self.shared, self.commands, from, to);
    }

    fn blit(&mut self, from: Region, to: Region) -> Result<()> {
        copies::blit(&self.shared, self.commands, from, to);
        Ok(())
    }

    fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        copies::generate_mips(&self.shared, self.commands, &mut self.barriers, texture);
        Ok(())
    }

    fn begin_label(&mut self, name: &str) {
        self.shared.begin_label(self.commands, name);
    }

    fn end_label(&mut self) {
        self.shared.end_label(self.commands);
    }

    fn reset_queries(&mut self, kind: Query) -> Result<()> {
        self.queries[self.slot].reset(&self.shared, self.commands, kind)
    }

    fn query_stride(&self) -> u32 {
        self.views
    }

    fn write_timestamp(&mut self, index: u32) {
        let (pool, stage) = (
            self.queries[self.slot].pool(Query::Timestamp),
            vk::PipelineStageFlags::BOTTOM_OF_PIPE,
        );
        // SAFETY: The query, and one more for each further view, is reset and unused.
        unsafe { self.shared.raw.cmd_write_timestamp(self.commands, stage, pool, index) };
    }

    fn begin_counting(&mut self, index: u32) {
        let pool = self.queries[self.slot].pool(Query::Fragments);
        // SAFETY: As for a timestamp, and no other count is running.
        unsafe { self.shared.raw.cmd_begin_query(self.commands, pool, index, Default::default()) };
    }

    fn end_counting(&mut self, index: u32) {
        let pool = self.queries[self.slot].pool(Query::Fragments);
        // SAFETY: The query began in this pass, or like this call outside any.
        unsafe { self.shared.raw.cmd_end_query(self.commands, pool, index) };
    }

    fn read_queries(&mut self, slot: usize, kind: Query, results: &mut [u64]) -> Result<()> {
        self.queries[slot].read(&self.shared, kind, results)
    }
}
