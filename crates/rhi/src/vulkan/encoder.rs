//! Looks up the handles behind each call of the front end.

use super::{
    Shared, binding,
    commands::{self, Command, Draw},
    copies::{self, Transition},
    pass::Passes,
    pipeline::Pipeline,
    queries::Queries,
    recorder::Recorder,
    resource, surface,
};
use crate::{
    Buffer, FRAMES_IN_FLIGHT, IndexFormat, PassLayout, Rect, Region, RenderPassDescriptor, Result,
    Texture,
    backend::{self, Closed, Phase, Query, State, Transfer},
    lifetime::Owned,
    pipeline::Layout,
    texture::Image,
};
use ash::vk;
use std::{any::Any, ops::Range, sync::Arc};

pub(super) struct Encoder {
    shared: Arc<Shared>,
    recorder: Recorder,
    closed: vk::CommandBuffer,
    queries: [Queries; FRAMES_IN_FLIGHT],
    passes: Passes,
    views: u32,
    /// The constants, where the driver needs them again after each pipeline.
    constants: Vec<u8>,
    layout: commands::Layout,
}

impl Encoder {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        Ok(Self {
            shared: shared.clone(),
            recorder: Recorder::new(shared)?,
            closed: vk::CommandBuffer::null(),
            queries: Default::default(),
            passes: Passes::default(),
            views: 1,
            constants: Vec::with_capacity(128),
            layout: commands::Layout::default(),
        })
    }

    fn query_pool(&self, kind: Query) -> vk::QueryPool {
        self.queries[self.recorder.slot].pool(kind)
    }
}

impl backend::Encoder for Encoder {
    fn await_slot(&mut self, slot: usize) -> Result<()> {
        self.recorder.slots[slot].recycle()
    }

    fn select_slot(&mut self, slot: usize) -> Result<()> {
        self.await_slot(slot)?;
        self.recorder.slot = slot;
        Ok(())
    }

    fn open(&mut self) -> Result<()> {
        self.recorder.open();
        Ok(())
    }

    fn close(&mut self) -> Result<Closed> {
        let how;
        (self.closed, how) = self.recorder.close()?;
        Ok(how)
    }

    fn submit(&mut self, present: Option<&dyn backend::Surface>) -> Result<()> {
        let surface = present.and_then(|it| (it as &dyn Any).downcast_ref::<surface::Surface>());
        let slot = &mut self.recorder.slots[self.recorder.slot];
        slot.submit(self.closed, surface.and_then(surface::Surface::drawn))
    }

    fn wait_idle(&mut self) -> Result<()> {
        self.shared.wait_idle()
    }

    fn transition(&mut self, image: &Image, from: State, to: State) {
        let transition = Transition::new(image, 0..image.info.mips, from, to);
        self.recorder.push(Command::Transition(transition));
    }

    fn order_buffers(&mut self, from: Phase, to: Phase) {
        self.recorder.push(Command::OrderBuffers(from, to));
    }

    fn flush_barriers(&mut self) {
        self.recorder.push(Command::FlushBarriers);
    }

    fn begin_render_pass(
        &mut self,
        descriptor: &RenderPassDescriptor,
        layout: &PassLayout,
        area: Rect,
    ) -> Result<()> {
        self.passes.begin(&self.shared, &mut self.recorder, descriptor, layout, area)?;
        self.views = layout.views;
        Ok(())
    }

    fn end_render_pass(&mut self) -> Result<()> {
        self.views = 1;
        self.recorder.push(Command::EndPass);
        Ok(())
    }

    fn set_layout(&mut self, layout: &Layout, compute: bool) {
        let bind_point =
            if compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS };
        self.layout = commands::Layout { bind_point, handle: binding::Layout::of(layout, compute) };
        self.constants.clear();
    }

    fn set_pipeline(&mut self, pipeline: &Owned) {
        let pipeline = pipeline.get::<Pipeline>().handle;
        self.recorder.push(Command::Pipeline(self.layout.bind_point, pipeline));
        if !self.constants.is_empty() {
            self.recorder.push_with(Command::Constants(self.layout), &self.constants);
        }
    }

    fn set_bind_group(&mut self, index: u32, group: &Owned, offsets: &[u32]) {
        let set = group.get::<binding::BindGroup>().sets[self.recorder.slot];
        let command = Command::BindGroup(self.layout, index, set);
        self.recorder.push_with(command, bytemuck::cast_slice(offsets));
    }

    fn set_constants(&mut self, bytes: &[u8]) {
        self.recorder.push_with(Command::Constants(self.layout), bytes);
        if self.shared.adapter.forgets_constants {
            bytes.clone_into(&mut self.constants);
        }
    }

    fn set_vertex_buffer(&mut self, slot: u32, buffer: &Buffer, bytes: Range<u64>) {
        self.recorder.push(Command::VertexBuffer(slot, resource::Buffer::of(buffer), bytes.start));
    }

    fn set_index_buffer(&mut self, buffer: &Buffer, bytes: Range<u64>, format: IndexFormat) {
        let width =
            if format == IndexFormat::U16 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 };
        self.recorder.push(Command::IndexBuffer(resource::Buffer::of(buffer), bytes.start, width));
    }

    fn set_viewport(&mut self, rect: Rect) {
        self.recorder.push(Command::Viewport(rect));
    }

    fn set_scissor(&mut self, rect: Rect) {
        self.recorder.push(Command::Scissor(rect));
    }

    fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        let draw = Draw { elements: vertices, instances, multiview: self.views > 1 };
        self.recorder.push(Command::Draw(draw));
    }

    fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        let draw = Draw { elements: indices, instances, multiview: self.views > 1 };
        self.recorder.push(Command::DrawIndexed(draw, base_vertex));
    }

    fn dispatch(&mut self, groups: [u32; 3]) {
        self.recorder.push(Command::Dispatch(groups));
    }

    fn copy_buffer(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), size: u64) {
        let copy = vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size };
        let [from, to] = [from.0, to.0].map(resource::Buffer::of);
        // SAFETY: The buffers differ, and each holds its range.
        self.recorder.directly(|shared, commands, _| unsafe {
            shared.raw.cmd_copy_buffer(commands, from, to, &[copy])
        });
    }

    fn upload(&mut self, transfer: &Transfer) {
        (self.recorder)
            .directly(|shared, commands, _| copies::transfer(shared, commands, transfer, true));
    }

    fn download(&mut self, transfer: &Transfer) {
        (self.recorder)
            .directly(|shared, commands, _| copies::transfer(shared, commands, transfer, false));
    }

    fn copy_texture(&mut self, from: Region, to: Region) {
        self.recorder.directly(|shared, commands, _| copies::copy(shared, commands, from, to));
    }

    fn blit(&mut self, from: Region, to: Region) -> Result<()> {
        self.recorder.directly(|shared, commands, _| copies::blit(shared, commands, from, to));
        Ok(())
    }

    fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        self.recorder.directly(|shared, commands, barriers| {
            copies::generate_mips(shared, commands, barriers, texture)
        });
        Ok(())
    }

    fn begin_label(&mut self, name: &str) {
        self.recorder.push_with(Command::BeginLabel, &backend::label(name));
    }

    fn end_label(&mut self) {
        self.recorder.push(Command::EndLabel);
    }

    fn reset_queries(&mut self, kind: Query) -> Result<()> {
        let reset = self.queries[self.recorder.slot].reset(&self.shared, kind)?;
        self.recorder.push(reset);
        Ok(())
    }

    fn query_stride(&self) -> u32 {
        self.views
    }

    fn write_timestamp(&mut self, index: u32) {
        self.recorder.push(Command::Timestamp(self.query_pool(Query::Timestamp), index));
    }

    fn begin_counting(&mut self, index: u32) {
        self.recorder.push(Command::BeginQuery(self.query_pool(Query::Fragments), index));
    }

    fn end_counting(&mut self, index: u32) {
        self.recorder.push(Command::EndQuery(self.query_pool(Query::Fragments), index));
    }

    fn read_queries(&mut self, slot: usize, kind: Query, results: &mut [u64]) -> Result<()> {
        self.queries[slot].read(&self.shared, kind, results)
    }
}
