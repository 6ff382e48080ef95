//! The commands of passes as plain values, so that two frames' can be compared.

use super::{
    Shared, binding, convert,
    copies::{Barriers, Transition},
    view_flush,
};
use crate::{Rect, backend::Phase};
use ash::vk;
use std::ops::Range;

/// A call with its handles looked up. Some come with a payload of bytes.
#[derive(Clone, PartialEq)]
pub(super) enum Command {
    Transition(Transition),
    OrderBuffers(Phase, Phase),
    FlushBarriers,
    /// The payload is the attachments' clear values.
    BeginPass(vk::RenderPass, vk::Framebuffer, Rect),
    EndPass,
    Pipeline(vk::PipelineBindPoint, vk::Pipeline),
    /// The payload is the dynamic offsets.
    BindGroup(Layout, u32, vk::DescriptorSet),
    /// The payload is the constants.
    Constants(Layout),
    VertexBuffer(u32, vk::Buffer, u64),
    IndexBuffer(vk::Buffer, u64, vk::IndexType),
    Viewport(Rect),
    Scissor(Rect),
    Draw(Draw),
    /// With the base vertex.
    DrawIndexed(Draw, i32),
    Dispatch([u32; 3]),
    /// The payload is the name.
    BeginLabel,
    EndLabel,
    /// So many, from the first.
    ResetQueries(vk::QueryPool, u32),
    Timestamp(vk::QueryPool, u32),
    BeginQuery(vk::QueryPool, u32),
    EndQuery(vk::QueryPool, u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Layout {
    pub(super) bind_point: vk::PipelineBindPoint,
    pub(super) handle: vk::PipelineLayout,
}

#[derive(Clone, PartialEq)]
pub(super) struct Draw {
    /// Vertices or indices.
    pub(super) elements: Range<u32>,
    pub(super) instances: Range<u32>,
    pub(super) multiview: bool,
}

impl Command {
    /// # Safety
    /// `buffer` is recording. The command and its payload are what the front end checked, and it
    /// follows the same commands as it did then.
    #[inline]
    pub(super) unsafe fn record(
        &self,
        payload: &[u8],
        shared: &Shared,
        buffer: vk::CommandBuffer,
        barriers: &mut Barriers,
    ) {
        let device = &shared.raw;
        let flushing = |draw: &Draw| shared.view_flush.as_ref().filter(|_| draw.multiview);
        let count = |range: &Range<u32>| range.end - range.start;
        // SAFETY: The caller's promise.
        unsafe {
            match *self {
                Self::Transition(transition) => barriers.image(transition),
                Self::OrderBuffers(from, to) => barriers.buffers(from, to),
                Self::FlushBarriers => barriers.flush(shared, buffer),
                Self::BeginPass(pass, framebuffer, area) => {
                    // A depth value lies where a colour's red does.
                    let clears = bytemuck::pod_read_unaligned::<[[f32; 4]; 2]>(payload)
                        .map(|float32| vk::ClearValue { color: vk::ClearColorValue { float32 } });
                    let info = vk::RenderPassBeginInfo::default()
                        .render_pass(pass)
                        .framebuffer(framebuffer)
                        .render_area(convert::rect(area))
                        .clear_values(&clears);
                    device.cmd_begin_render_pass(buffer, &info, vk::SubpassContents::INLINE);
                }
                Self::EndPass => device.cmd_end_render_pass(buffer),
                Self::Pipeline(point, pipeline) => {
                    device.cmd_bind_pipeline(buffer, point, pipeline)
                }
                Self::BindGroup(Layout { bind_point, handle }, index, set) => {
                    let offsets = bytemuck::cast_slice(payload);
                    device.cmd_bind_descriptor_sets(
                        buffer,
                        bind_point,
                        handle,
                        index,
                        &[set],
                        offsets,
                    );
                }
                Self::Constants(Layout { bind_point, handle }) => {
                    let stages = binding::constant_stages(bind_point);
                    device.cmd_push_constants(buffer, handle, stages, 0, payload);
                }
                Self::VertexBuffer(slot, vertices, offset) => {
                    device.cmd_bind_vertex_buffers(buffer, slot, &[vertices], &[offset])
                }
                Self::IndexBuffer(indices, offset, width) => {
                    device.cmd_bind_index_buffer(buffer, indices, offset, width)
                }
                Self::Viewport(rect) => device.cmd_set_viewport(buffer, 0, &[viewport(rect)]),
                Self::Scissor(rect) => device.cmd_set_scissor(buffer, 0, &[convert::rect(rect)]),
                Self::Draw(ref draw @ Draw { ref elements, ref instances, .. }) => {
                    match flushing(draw) {
                        Some(device) => view_flush::draw(device, buffer, elements, instances),
                        None => device.cmd_draw(
                            buffer,
                            count(elements),
                            count(instances),
                            elements.start,
                            instances.start,
                        ),
                    }
                }
                Self::DrawIndexed(ref draw @ Draw { ref elements, ref instances, .. }, base) => {
                    match flushing(draw) {
                        Some(device) => {
                            view_flush::draw_indexed(device, buffer, elements, base, instances)
                        }
                        None => device.cmd_draw_indexed(
                            buffer,
                            count(elements),
                            count(instances),
                            elements.start,
                            base,
                            instances.start,
                        ),
                    }
                }
                Self::Dispatch([x, y, z]) => device.cmd_dispatch(buffer, x, y, z),
                Self::BeginLabel => shared.begin_label(buffer, payload),
                Self::EndLabel => shared.end_label(buffer),
                Self::ResetQueries(pool, count) => {
                    device.cmd_reset_query_pool(buffer, pool, 0, count)
                }
                Self::Timestamp(pool, index) => {
                    let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                    device.cmd_write_timestamp(buffer, stage, pool, index);
                }
                Self::BeginQuery(pool, index) => {
                    device.cmd_begin_query(buffer, pool, index, Default::default())
                }
                Self::EndQuery(pool, index) => device.cmd_end_query(buffer, pool, index),
            }
        }
    }
}

/// A negative height puts +Y up.
fn viewport(rect: Rect) -> vk::Viewport {
    let [[x, y], [width, height]] = [rect.offset, rect.extent].map(|pair| pair.map(|it| it as f32));
    vk::Viewport { x, y: y + height, width, height: -height, min_depth: 0.0, max_depth: 1.0 }
}
