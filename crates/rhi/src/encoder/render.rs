use super::{
    Counters, Encoder, OpenPass,
    bound::{Bound, Extent},
};
use crate::{
    Attachment, BindGroup, Buffer, BufferUsage, Device, Error, ImageUsage, IndexFormat, Load,
    PassLayout, Rect, RenderPassDescriptor, RenderPipeline, Result, Texture, TextureKind,
    backend::{Phase, State},
    pipeline::MAX_VERTEX_BUFFERS,
};
use bytemuck::NoUninit;
use std::{ops::Range, sync::Arc};

/// Draws into one set of attachments. The pass ends when dropped, and [`Encoder::submit`] reports a
/// mistake in it.
pub struct RenderPass<'a> {
    bound: Bound<'a>,
    layout: PassLayout,
    area: Rect,
    index_count: u32,
    outer_scopes: usize,
}

debug_by_name!(RenderPass<'_>, layout);

impl Encoder {
    /// Begins a render pass, with the viewport and scissor on its area.
    pub fn render_pass(&mut self, descriptor: &RenderPassDescriptor) -> Result<RenderPass<'_>> {
        let RenderPassDescriptor { name, foveation, .. } = *descriptor;
        let layout = descriptor.layout();
        let targets = descriptor.targets();
        let area = check_pass(&self.device, descriptor, &layout, &targets)?;

        self.record()?;
        for texture in targets.iter().flatten() {
            let depth = texture.format().is_depth();
            self.require(
                &texture.0.image,
                if depth { State::DepthTarget } else { State::ColorTarget },
            );
        }
        if let Some(texture) = foveation {
            let density = texture.kind() == TextureKind::DensityMap;
            self.require(
                &texture.0.image,
                if density { State::DensityMap } else { State::ShadingRate },
            );
        }
        self.ready_sampled_images(&[targets[0], targets[1], targets[2], targets[3], foveation]);
        self.enter_phase(Phase::Draw);
        self.flush_barriers();

        self.begin_label(name);
        if let Err(error) =
            self.device.attempt(|| self.raw.begin_render_pass(descriptor, &layout, area))
        {
            self.end_label();
            return Err(error);
        }
        self.raw.set_viewport(area);
        self.raw.set_scissor(area);
        self.counters.render_passes += 1;
        let outer_scopes = self.timer.depth();
        self.pass = Some(OpenPass::Render { outer_scopes });
        Ok(RenderPass {
            bound: Bound::new(self, false),
            layout,
            area,
            index_count: 0,
            outer_scopes,
        })
    }
}

impl RenderPass<'_> {
    /// The layout that its pipelines must have been made for.
    pub fn layout(&self) -> PassLayout {
        self.layout
    }

    /// See [`Encoder::counters`].
    pub fn counters(&self) -> Counters {
        self.bound.encoder.counters
    }

    /// Sets the pipeline, which comes before its groups and constants. Those stay set across
    /// pipelines that have equal `groups` and `constants_size`.
    #[inline]
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        self.bound.run(|bound| {
            let (made_for, pass) = (&pipeline.0.pass, &self.layout);
            ensure!(made_for == pass, "{pipeline:?} is for {made_for:?}, and not for {pass:?}");
            bound.set_pipeline(&pipeline.0)
        });
    }

    /// Sets `@group(index)`, with an offset for each of its dynamic uniforms.
    #[inline]
    pub fn set_bind_group(&mut self, index: u32, group: &BindGroup, dynamic_offsets: &[u32]) {
        self.bound.run(|bound| {
            let read_only = group.0.written_buffers.is_empty();
            ensure!(read_only, "{group:?} writes a buffer, which only a compute pass can");
            bound.set_bind_group(index, group, dynamic_offsets)
        });
    }

    /// Sets the pipeline's `var<immediate>`.
    #[inline]
    pub fn set_constants<T: NoUninit>(&mut self, value: &T) {
        self.bound.run(|bound| bound.set_constants(bytemuck::bytes_of(value)));
    }

    /// Sets one of the eight vertex buffers, from a byte offset.
    #[inline]
    pub fn set_vertex_buffer(&mut self, slot: u32, buffer: &Buffer, offset: u64) {
        self.bound.run(|bound| {
            let encoder = &mut *bound.encoder;
            ensure!((slot as usize) < MAX_VERTEX_BUFFERS, "there is no vertex buffer slot {slot}");
            buffer.check(&encoder.device, BufferUsage::VERTEX, offset, 1)?;
            encoder.raw.set_vertex_buffer(slot, buffer, buffer.tail(encoder.slot(), offset));
            bound.note_vertex_buffer(slot, offset..buffer.size());
            Ok(())
        });
    }

    /// Sets the index buffer, from a byte offset.
    #[inline]
    pub fn set_index_buffer(&mut self, buffer: &Buffer, offset: u64, format: IndexFormat) {
        self.bound.run(|Bound { encoder, .. }| {
            let width = if format == IndexFormat::U16 { 2 } else { 4 };
            buffer.check(&encoder.device, BufferUsage::INDEX, offset, width)?;
            ensure!(offset.is_multiple_of(width), "offset {offset} splits an index of {buffer:?}");
            encoder.raw.set_index_buffer(buffer, buffer.tail(encoder.slot(), offset), format);
            self.index_count = ((buffer.size() - offset) / width) as u32;
            Ok(())
        });
    }

    /// Sets the rectangle that clip space maps to.
    pub fn set_viewport(&mut self, rect: Rect) {
        self.bound.run(|Bound { encoder, .. }| {
            let sides = 1..=encoder.device.capabilities().max_extent;
            let fits = rect.extent.iter().all(|side| sides.contains(side))
                && rect.offset.iter().all(|edge| edge < sides.end());
            ensure!(fits, "the viewport {rect:?} is empty or too large");
            encoder.raw.set_viewport(rect);
            Ok(())
        });
    }

    /// Draws only where this rectangle overlaps the pass's area.
    pub fn set_scissor(&mut self, rect: Rect) {
        let mut inside = Rect::default();
        for axis in 0..2 {
            let (low, size) = (self.area.offset[axis], self.area.extent[axis]);
            let start = rect.offset[axis].clamp(low, low + size);
            let end = rect.offset[axis].saturating_add(rect.extent[axis]).clamp(low, low + size);
            (inside.offset[axis], inside.extent[axis]) = (start, end - start);
        }
        self.bound.encoder.raw.set_scissor(inside);
    }

    /// Draws vertices to every view. The vertex buffers must hold them and their instances.
    #[inline]
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.bound.run(|bound| {
            let extent = bound.check_complete()?;
            if !vertices.is_empty() && !instances.is_empty() {
                let count = extent.vertices;
                ensure!(
                    vertices.end <= count,
                    "vertices {vertices:?} were drawn, and {count} are set"
                );
                check_instances(&instances, extent)?;
                bound.encoder.raw.draw(vertices, instances);
                bound.encoder.counters.draws += 1;
            }
            Ok(())
        });
    }

    /// Draws indexed vertices to every view. `base_vertex` is added to each index.
    ///
    /// The buffers must hold the indices and the instances. Indices are read on the GPU, where one
    /// that is beyond the vertices gets zeros or other bytes of their buffer.
    #[inline]
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        self.bound.run(|bound| {
            let extent = bound.check_complete()?;
            let count = self.index_count;
            ensure!(indices.end <= count, "indices {indices:?} were drawn, and {count} are set");
            if !indices.is_empty() && !instances.is_empty() {
                check_instances(&instances, extent)?;
                bound.encoder.raw.draw_indexed(indices, base_vertex, instances);
                bound.encoder.counters.draws += 1;
            }
            Ok(())
        });
    }

    /// See [`Encoder::begin_scope`]. The scope ends with the pass at the latest.
    pub fn begin_scope(&mut self, name: &str) {
        self.bound.encoder.open_scope(name);
    }

    /// Ends the scope that this pass began last.
    pub fn end_scope(&mut self) {
        let encoder = &mut *self.bound.encoder;
        if encoder.timer.depth() > self.outer_scopes {
            encoder.close_scope();
        }
    }
}

impl Drop for RenderPass<'_> {
    fn drop(&mut self) {
        self.bound.encoder.end_pass();
    }
}

#[inline]
fn check_instances(instances: &Range<u32>, Extent { instances: count, .. }: Extent) -> Result<()> {
    ensure!(instances.end <= count, "instances {instances:?} were drawn, and {count} are set");
    // All that Vulkan promises under multiview.
    ensure!(instances.end <= 1 << 27, "instances {instances:?} go beyond 2^27");
    Ok(())
}

/// Checks that the attachments go together, and returns the render area.
fn check_pass(
    device: &Device,
    descriptor: &RenderPassDescriptor,
    layout: &PassLayout,
    targets: &[Option<&Texture>],
) -> Result<Rect> {
    let RenderPassDescriptor { name, color, depth, area, foveation } = descriptor;
    let (views, capabilities) = (layout.views, device.capabilities());
    ensure!(color.is_some() || depth.is_some(), "the pass `{name}` has no attachment");
    let area = area.unwrap_or_else(|| Rect { offset: [0; 2], extent: descriptor.shared_extent() });
    let most = capabilities.max_views;
    ensure!(views <= most, Unsupported, "`{name}` has {views} views; this device draws {most}");
    for texture in targets.iter().flatten() {
        texture.check_holds(area)?;
        let fits = texture.layers() == views && texture.mips() == 1;
        ensure!(fits, "`{name}` needs {texture:?} to have {views} layers and one mip level");
    }
    if let Some(color) = color {
        check_attachment(device, color, ImageUsage::COLOR_TARGET, layout.samples)?;
    }
    if let Some(depth) = depth {
        check_attachment(device, depth, ImageUsage::DEPTH_TARGET, layout.samples)?;
        let can_resolve = depth.resolve.is_none() || capabilities.depth_resolve;
        ensure!(can_resolve, Unsupported, "this device cannot resolve the depth of `{name}`");
        if let Load::Clear(value) = depth.load {
            ensure!((0.0..=1.0).contains(&value), "`{name}` clears depth to {value}, not 0 to 1");
        }
    }
    if let Some(texture) = foveation {
        let is_drawn =
            targets.iter().flatten().any(|it| Arc::ptr_eq(&it.0.image, &texture.0.image));
        ensure!(
            !is_drawn && texture.mips() == 1,
            "`{name}` needs one mip level of {texture:?}, and cannot draw to it"
        );
        check_foveation(device, texture, views, area)?;
    }
    Ok(area)
}

fn check_attachment<T>(
    device: &Device,
    attachment: &Attachment<T>,
    usage: ImageUsage,
    samples: u32,
) -> Result<()> {
    let Attachment { texture, load, store, resolve } = attachment;
    texture.check(device, usage)?;
    ensure!(texture.samples() == samples, "{texture:?} must have the pass's {samples} samples");
    ensure!(
        texture.kind() != TextureKind::Transient || !(*store || matches!(load, Load::Keep)),
        "the transient {texture:?} cannot be kept or stored"
    );
    let Some(resolve) = resolve else { return Ok(()) };
    resolve.check(device, usage)?;
    ensure!(
        samples > 1 && resolve.samples() == 1 && resolve.format() == texture.format(),
        "{texture:?} must be multisampled, and {resolve:?} single-sampled in the same format"
    );
    Ok(())
}

#[inline(never)]
fn check_foveation(device: &Device, texture: &Texture, views: u32, area: Rect) -> Result<()> {
    texture.check(device, ImageUsage::empty())?;
    let capabilities = device.capabilities();
    let layered = match (texture.kind(), capabilities.shading_rate_texel) {
        (TextureKind::DensityMap, _) if capabilities.density_map => true,
        (TextureKind::ShadingRate, Some(texel)) => {
            let reach = [0, 1].map(|axis| area.offset[axis] + area.extent[axis]);
            texture
                .check_holds(Rect { offset: [0; 2], extent: reach.map(|it| it.div_ceil(texel)) })?;
            capabilities.layered_shading_rate
        }
        _ => return Err(Error::Unsupported(format!("this device cannot foveate by {texture:?}"))),
    };
    ensure!(
        texture.layers() == 1 || (layered && texture.layers() == views),
        "{texture:?} needs one layer, or one for each view where the device allows it"
    );
    Ok(())
}
