//! Barriers, copies and blits.

use super::{
    Shared, convert,
    resource::{Buffer, Image},
};
use crate::{
    Rect, Region, Texture,
    backend::{Phase, State, Transfer},
    texture,
};
use ash::vk::{self, ImageLayout as Layout};
use std::ops::Range;

/// The next `vkCmdPipelineBarrier`.
#[derive(Default)]
pub(super) struct Barriers {
    source: vk::PipelineStageFlags,
    destination: vk::PipelineStageFlags,
    memory: Option<vk::MemoryBarrier<'static>>,
    images: Vec<vk::ImageMemoryBarrier<'static>>,
}

/// A change of state of some mip levels of an image, in all its layers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Transition {
    image: vk::Image,
    aspects: vk::ImageAspectFlags,
    first_mip: u32,
    mips: u32,
    layers: u32,
    from: State,
    to: State,
}

impl Transition {
    pub(super) fn new(image: &texture::Image, mips: Range<u32>, from: State, to: State) -> Self {
        let mut aspects = convert::aspect(image.info.format);
        if image.info.format.has_stencil() {
            aspects |= vk::ImageAspectFlags::STENCIL;
        }
        let (first_mip, mips, layers) = (mips.start, mips.len() as u32, image.info.layers);
        Self { image: Image::of(image), aspects, first_mip, mips, layers, from, to }
    }
}

impl Barriers {
    pub(super) fn image(&mut self, transition: Transition) {
        let (old_layout, source, source_access) = convert::state(transition.from);
        let (new_layout, destination, destination_access) = convert::state(transition.to);
        self.source |= source;
        self.destination |= destination;
        self.images.push(
            vk::ImageMemoryBarrier::default()
                .image(transition.image)
                .old_layout(old_layout)
                .new_layout(new_layout)
                .src_access_mask(source_access)
                .dst_access_mask(destination_access)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .subresource_range(vk::ImageSubresourceRange {
                    aspect_mask: transition.aspects,
                    base_mip_level: transition.first_mip,
                    level_count: transition.mips,
                    base_array_layer: 0,
                    layer_count: transition.layers,
                }),
        );
    }

    pub(super) fn buffers(&mut self, from: Phase, to: Phase) {
        let (source, _, written) = convert::phase(from);
        self.source |= source;
        self.destination |= convert::phase(to).0;
        if written.is_empty() {
            return;
        }
        // The writes may be read by any later phase, or by the CPU, and not only by the next.
        self.destination |= vk::PipelineStageFlags::HOST;
        let mut later = vk::AccessFlags::HOST_READ;
        for (stages, reads, writes) in
            [Phase::Draw, Phase::Compute, Phase::Copy].map(convert::phase)
        {
            self.destination |= stages;
            later |= reads | writes;
        }
        self.memory =
            Some(vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(later));
    }

    pub(super) fn flush(&mut self, shared: &Shared, commands: vk::CommandBuffer) {
        // SAFETY: The buffer is recording outside a pass, and each old layout is the tracked one.
        unsafe {
            shared.raw.cmd_pipeline_barrier(
                commands,
                std::mem::take(&mut self.source),
                std::mem::take(&mut self.destination),
                vk::DependencyFlags::empty(),
                self.memory.take().as_slice(),
                &[],
                &self.images,
            );
        }
        self.images.clear();
    }
}

/// A rectangle of some layers of one mip level.
struct Part {
    image: vk::Image,
    layers: vk::ImageSubresourceLayers,
    corners: [vk::Offset3D; 2],
}

impl Part {
    fn new(image: &texture::Image, layers: Range<u32>, mip: u32, rect: Rect) -> Self {
        let Rect { offset: [x, y], extent: [width, height] } = rect;
        let corner = |x, y, z| vk::Offset3D { x: x as i32, y: y as i32, z };
        Self {
            image: Image::of(image),
            layers: vk::ImageSubresourceLayers {
                aspect_mask: convert::aspect(image.info.format),
                mip_level: mip,
                base_array_layer: layers.start,
                layer_count: layers.len() as u32,
            },
            corners: [corner(x, y, 0), corner(x + width, y + height, 1)],
        }
    }

    fn level(image: &texture::Image, layers: Range<u32>, mip: u32) -> Self {
        Self::new(image, layers, mip, Rect { offset: [0; 2], extent: image.info.mip_extent(mip) })
    }

    fn of(region: Region) -> Self {
        let (layer, mip) = region.subresource();
        Self::new(&region.texture.0.image, layer..layer + 1, mip, region.rect)
    }
}

pub(super) fn transfer(
    shared: &Shared,
    commands: vk::CommandBuffer,
    transfer: &Transfer,
    upload: bool,
) {
    let Transfer { image, layer, mip, buffer, offset, row_pitch } = *transfer;
    let (part, buffer) = (Part::level(image, layer..layer + 1, mip), Buffer::of(buffer));
    let copy = [vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .buffer_row_length(row_pitch / image.info.format.texel_size())
        .image_subresource(part.layers)
        .image_extent(convert::extent(image.info.mip_extent(mip)))];
    let device = &shared.raw;
    // SAFETY: The buffer holds the level, and the image is in the layout for this direction.
    unsafe {
        if upload {
            device.cmd_copy_buffer_to_image(
                commands,
                buffer,
                part.image,
                Layout::TRANSFER_DST_OPTIMAL,
                &copy,
            );
        } else {
            device.cmd_copy_image_to_buffer(
                commands,
                part.image,
                Layout::TRANSFER_SRC_OPTIMAL,
                buffer,
                &copy,
            );
        }
    }
}

pub(super) fn copy(shared: &Shared, commands: vk::CommandBuffer, from: Region, to: Region) {
    let extent = convert::extent(from.rect.extent);
    let (from, to) = (Part::of(from), Part::of(to));
    let copy = vk::ImageCopy {
        src_subresource: from.layers,
        src_offset: from.corners[0],
        dst_subresource: to.layers,
        dst_offset: to.corners[0],
        extent,
    };
    let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
    // SAFETY: The regions are alike and within their images, which are in these layouts.
    unsafe {
        shared.raw.cmd_copy_image(commands, from.image, source, to.image, destination, &[copy])
    };
}

pub(super) fn blit(shared: &Shared, commands: vk::CommandBuffer, from: Region, to: Region) {
    scale(shared, commands, &Part::of(from), &Part::of(to));
}

pub(super) fn generate_mips(
    shared: &Shared,
    commands: vk::CommandBuffer,
    barriers: &mut Barriers,
    texture: &Texture,
) {
    let image = &texture.0.image;
    let level = |mip| Part::level(image, 0..image.info.layers, mip);
    for mip in 0..image.info.mips {
        if mip > 0 {
            scale(shared, commands, &level(mip - 1), &level(mip));
        }
        let (from, to) = (State::BlitDestination, State::BlitSource);
        barriers.image(Transition::new(image, mip..mip + 1, from, to));
        barriers.flush(shared, commands);
    }
}

fn scale(shared: &Shared, commands: vk::CommandBuffer, from: &Part, to: &Part) {
    let blit = [vk::ImageBlit {
        src_subresource: from.layers,
        src_offsets: from.corners,
        dst_subresource: to.layers,
        dst_offsets: to.corners,
    }];
    let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
    // SAFETY: The parts are filterable and within their images, which are in these layouts.
    unsafe {
        shared.raw.cmd_blit_image(
            commands,
            from.image,
            source,
            to.image,
            destination,
            &blit,
            vk::Filter::LINEAR,
        );
    }
}
