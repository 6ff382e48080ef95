//! Turns the front end's calls into Direct3D 12's commands.

use super::{
    Shared,
    barriers::Barriers,
    binding::{self, CONSTANTS_PARAMETER, DRAW_PARAMETER, Root},
    commands::{Argument, Command},
    copies,
    fullscreen::Fullscreen,
    pass::Pass,
    pipeline::Pipeline,
    queries::{Primer, Queries},
    recorder::Recorder,
    resource::{self, Level},
};
use crate::{
    Buffer, FRAMES_IN_FLIGHT, IndexFormat, PassLayout, Rect, Region, RenderPassDescriptor, Result,
    Texture,
    backend::{self, Closed, Phase, Query, State, Transfer},
    lifetime::Owned,
    pipeline::{Layout, MAX_GROUPS, MAX_VERTEX_BUFFERS},
    texture::Image,
};
use std::{ops::Range, sync::Arc};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::*};

pub(super) struct Encoder {
    shared: Arc<Shared>,
    recorder: Recorder,
    queries: [Queries; FRAMES_IN_FLIGHT],
    /// There is one once fragments have been counted.
    primer: Option<Primer>,
    barriers: Barriers,
    fullscreen: Fullscreen,
    pass: Pass,
    views: u32,
    compute: bool,
    group_starts: [u32; MAX_GROUPS],
    /// Direct3D counts vertices and instances from zero, so shaders are told where a draw starts.
    draw_constants: Option<[u32; 3]>,
    /// Strides come with the pipeline, so vertex buffers are set only when a draw needs them.
    vertex_buffers: [D3D12_VERTEX_BUFFER_VIEW; MAX_VERTEX_BUFFERS],
    vertex_buffers_changed: bool,
}

impl Encoder {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        Ok(Self {
            shared: shared.clone(),
            recorder: Recorder::new(shared)?,
            queries: Default::default(),
            primer: None,
            barriers: Barriers::new(shared.messages.validation.clone()),
            fullscreen: Fullscreen::new(shared)?,
            pass: Pass::default(),
            views: 1,
            compute: false,
            group_starts: [0; MAX_GROUPS],
            draw_constants: None,
            vertex_buffers: Default::default(),
            vertex_buffers_changed: false,
        })
    }

    fn root(&mut self) -> Root<'_> {
        Root { recorder: &mut self.recorder, compute: self.compute }
    }

    /// Records all that a draw or dispatch has been waiting for.
    #[inline]
    fn prepare(&mut self, constants: [u32; 3]) {
        if self.draw_constants.replace(constants) != Some(constants) {
            self.root().set_values(DRAW_PARAMETER, bytemuck::bytes_of(&constants));
        }
        if std::mem::take(&mut self.vertex_buffers_changed) {
            let count = self
                .vertex_buffers
                .iter()
                .rposition(|view| view.SizeInBytes > 0)
                .map_or(0, |last| last + 1);
            for (slot, &view) in (0..).zip(&self.vertex_buffers[..count]) {
                self.recorder.push(Command::VertexBuffer(slot, view));
            }
        }
        self.barriers.flush(&mut self.recorder);
    }

    fn draw_over(&mut self, from: (&Level, Rect), to: (&Level, Rect)) -> Result<()> {
        self.fullscreen.draw(&self.shared, &mut self.recorder, &mut self.barriers, from, to)
    }
}

impl backend::Encoder for Encoder {
    fn await_slot(&mut self, slot: usize) -> Result<()> {
        self.recorder.await_slot(slot)
    }

    fn select_slot(&mut self, slot: usize) -> Result<()> {
        self.recorder.select_slot(slot)
    }

    fn open(&mut self) -> Result<()> {
        self.barriers.begin_list();
        self.recorder.open();
        if let Some(primer) = &self.primer {
            primer.run(&mut self.recorder);
        }
        Ok(())
    }

    fn close(&mut self) -> Result<Closed> {
        self.barriers.flush(&mut self.recorder);
        self.barriers.end_list();
        self.queries[self.recorder.slot].resolve(&mut self.recorder);
        let closed = self.recorder.close();
        self.shared.messages.pass_on();
        closed
    }

    fn submit(&mut self, _: Option<&dyn backend::Surface>) -> Result<()> {
        let submitted = self.recorder.submit();
        self.shared.messages.pass_on();
        submitted
    }

    fn wait_idle(&mut self) -> Result<()> {
        self.recorder.timeline.wait_idle(&self.shared)
    }

    fn transition(&mut self, image: &Image, from: State, to: State) {
        self.barriers.transition(&mut self.recorder, resource::Image::of(image), from, to);
    }

    fn order_buffers(&mut self, from: Phase, _: Phase) {
        // All else is ordered by each buffer's own transitions.
        if from == Phase::Compute {
            self.barriers.shader_writes();
        }
    }

    fn flush_barriers(&mut self) {
        self.barriers.flush(&mut self.recorder);
    }

    fn begin_render_pass(
        &mut self,
        descriptor: &RenderPassDescriptor,
        layout: &PassLayout,
        area: Rect,
    ) -> Result<()> {
        self.pass = Pass::begin(&mut self.recorder, &self.barriers, descriptor, area)?;
        self.views = layout.views;
        Ok(())
    }

    fn end_render_pass(&mut self) -> Result<()> {
        (self.vertex_buffers, self.vertex_buffers_changed) = Default::default();
        std::mem::take(&mut self.pass).end(
            &self.shared,
            &mut self.recorder,
            &mut self.barriers,
            &mut self.fullscreen,
        )
    }

    fn set_layout(&mut self, layout: &Layout, compute: bool) {
        let layout = layout.raw.get::<binding::Layout>();
        (self.compute, self.group_starts, self.draw_constants) = (compute, layout.starts, None);
        self.root().set(Argument::Signature((&layout.raw).into()));
    }

    fn set_pipeline(&mut self, pipeline: &Owned) {
        let Pipeline { raw, input } = pipeline.get();
        self.recorder.push(Command::Pipeline(raw.into()));
        let Some((topology, strides)) = input else { return };
        self.recorder.push(Command::Topology(*topology));
        for (view, &stride) in self.vertex_buffers.iter_mut().zip(strides) {
            self.vertex_buffers_changed |=
                std::mem::replace(&mut view.StrideInBytes, stride) != stride;
        }
    }

    fn set_bind_group(&mut self, index: u32, group: &Owned, offsets: &[u32]) {
        let (first, slot) = (self.group_starts[index as usize], self.recorder.slot);
        let root = Root { recorder: &mut self.recorder, compute: self.compute };
        group.get::<binding::BindGroup>().set(root, &mut self.barriers, first, slot, offsets);
    }

    fn set_constants(&mut self, bytes: &[u8]) {
        self.root().set_values(CONSTANTS_PARAMETER, bytes);
    }

    fn set_vertex_buffer(&mut self, slot: u32, buffer: &Buffer, bytes: Range<u64>) {
        let (buffer, view) =
            (resource::Buffer::of(buffer), &mut self.vertex_buffers[slot as usize]);
        self.barriers.buffer(buffer, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
        (view.BufferLocation, view.SizeInBytes) =
            (buffer.address + bytes.start, (bytes.end - bytes.start) as u32);
        self.vertex_buffers_changed = true;
    }

    fn set_index_buffer(&mut self, buffer: &Buffer, bytes: Range<u64>, format: IndexFormat) {
        let buffer = resource::Buffer::of(buffer);
        self.barriers.buffer(buffer, D3D12_RESOURCE_STATE_INDEX_BUFFER);
        let view = D3D12_INDEX_BUFFER_VIEW {
            BufferLocation: buffer.address + bytes.start,
            SizeInBytes: (bytes.end - bytes.start) as u32,
            Format: if format == IndexFormat::U16 {
                DXGI_FORMAT_R16_UINT
            } else {
                DXGI_FORMAT_R32_UINT
            },
        };
        self.recorder.push(Command::IndexBuffer(view));
    }

    fn set_viewport(&mut self, rect: Rect) {
        self.recorder.push(Command::Viewport(rect));
    }

    fn set_scissor(&mut self, rect: Rect) {
        self.recorder.push(Command::Scissor(rect));
    }

    fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.prepare([vertices.start, instances.start * self.views, 0]);
        self.recorder.push(Command::Draw {
            vertices: vertices.len() as u32,
            instances: instances.len() as u32 * self.views,
            first: vertices.start,
            first_instance: instances.start,
        });
    }

    fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        self.prepare([base_vertex.cast_unsigned(), instances.start * self.views, 0]);
        self.recorder.push(Command::DrawIndexed {
            indices: indices.len() as u32,
            instances: instances.len() as u32 * self.views,
            first: indices.start,
            base: base_vertex,
            first_instance: instances.start,
        });
    }

    fn dispatch(&mut self, groups: [u32; 3]) {
        self.prepare(groups);
        self.recorder.push(Command::Dispatch(groups));
    }

    fn copy_buffer(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), size: u64) {
        let [source, destination] = [from.0, to.0].map(resource::Buffer::of);
        self.barriers.buffer(source, D3D12_RESOURCE_STATE_COPY_SOURCE);
        self.barriers.buffer(destination, D3D12_RESOURCE_STATE_COPY_DEST);
        self.flush_barriers();
        let (from, to) = (((&source.raw).into(), from.1), ((&destination.raw).into(), to.1));
        self.recorder.push(Command::CopyBuffer { from, to, size });
    }

    fn upload(&mut self, transfer: &Transfer) {
        copies::transfer(&self.shared, &mut self.recorder, &self.barriers, transfer, true);
    }

    fn download(&mut self, transfer: &Transfer) {
        copies::transfer(&self.shared, &mut self.recorder, &self.barriers, transfer, false);
    }

    fn copy_texture(&mut self, from: Region, to: Region) {
        copies::copy(&mut self.recorder, &self.barriers, from, to);
    }

    fn blit(&mut self, from: Region, to: Region) -> Result<()> {
        let [source, destination] = [from, to].map(|region| {
            let (layer, mip) = region.subresource();
            Level::new(&region.texture.0.image, layer..layer + 1, mip)
        });
        self.draw_over((&source, from.rect), (&destination, to.rect))
    }

    fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        let image = &texture.0.image;
        let level = |mip| Level::new(image, 0..image.info.layers, mip);
        let whole = |mip| Rect { offset: [0; 2], extent: image.info.mip_extent(mip) };
        let (written, read) =
            (D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE);
        for mip in 0..image.info.mips {
            if mip > 0 {
                self.draw_over((&level(mip - 1), whole(mip - 1)), (&level(mip), whole(mip)))?;
            }
            self.barriers.image(resource::Image::of(image), mip..mip + 1, written, read);
        }
        self.flush_barriers();
        Ok(())
    }

    fn begin_label(&mut self, name: &str) {
        self.recorder.push_with(Command::BeginLabel, &backend::label(name));
    }

    fn end_label(&mut self) {
        self.recorder.push(Command::EndLabel);
    }

    fn reset_queries(&mut self, kind: Query) -> Result<()> {
        if kind == Query::Fragments && self.primer.is_none() {
            self.primer.insert(Primer::new(&self.shared)?).run(&mut self.recorder);
        }
        self.queries[self.recorder.slot].reset(&self.shared, kind)
    }

    fn query_stride(&self) -> u32 {
        1
    }

    fn write_timestamp(&mut self, index: u32) {
        self.queries[self.recorder.slot].end(&mut self.recorder, Query::Timestamp, index);
    }

    fn begin_counting(&mut self, index: u32) {
        self.queries[self.recorder.slot].begin(&mut self.recorder, Query::Fragments, index);
    }

    fn end_counting(&mut self, index: u32) {
        self.queries[self.recorder.slot].end(&mut self.recorder, Query::Fragments, index);
    }

    fn read_queries(&mut self, slot: usize, kind: Query, results: &mut [u64]) -> Result<()> {
        self.queries[slot].read(kind, results)
    }
}
