//! Getting bytes to, from and around the GPU.

use super::Encoder;
use crate::{
    Buffer, BufferDescriptor, BufferUsage, ImageUsage, Memory, Rect, Region, Result, Texture,
    backend::{Heap, Phase, State, Transfer},
    format::Texels,
};
use bytemuck::NoUninit;
use std::{ops::Range, sync::Arc};

// Direct3D 12's alignments, which suit Vulkan too.
const ROW_ALIGNMENT: u32 = 256;
const STAGING_ALIGNMENT: u64 = 512;
/// A frame's staging buffer grows up to this size. Larger uploads get one of their own.
const KEPT_STAGING: Range<u64> = 64 << 10..4 << 20;

#[derive(Default)]
pub(super) struct Staging {
    buffer: Option<Buffer>,
    used: u64,
}

impl Staging {
    pub(super) fn rewind(&mut self) {
        self.used = 0;
    }
}

/// Bytes on their way to the CPU. See [`Encoder::wait_for`].
#[derive(Debug)]
#[must_use]
pub struct Readback {
    buffer: Buffer,
    row_pitch: usize,
    rows: Range<usize>,
    /// The bytes to keep of each row.
    columns: Range<usize>,
}

impl Encoder {
    /// Writes to a buffer at a byte offset.
    ///
    /// A per-frame buffer takes the bytes at once, and all commands of the next submission see
    /// them, even those that are already recorded. Leave alone what an earlier submission of the
    /// same frame reads. A device buffer takes them by a copy, in order with other commands.
    pub fn write<T: NoUninit>(&mut self, buffer: &Buffer, offset: u64, data: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        let size = bytes.len() as u64;
        buffer.check(&self.device, BufferUsage::empty(), offset, size)?;
        if buffer.is_per_frame() {
            self.mapped(buffer)?[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        } else if size > 0 {
            let (staging, start) = self.stage(size, |space| space.copy_from_slice(bytes))?;
            self.copy_buffer(&staging, start, buffer, offset, size)?;
        }
        Ok(())
    }

    /// This frame's copy of a per-frame buffer, to [`write`](Self::write) in place. It holds stale
    /// bytes, and is slow to read.
    pub fn mapped<'a>(&'a mut self, buffer: &Buffer) -> Result<&'a mut [u8]> {
        self.device.check_owns(&buffer.0.raw, &buffer.0.name)?;
        ensure!(buffer.is_per_frame(), "{buffer:?} is not a per-frame buffer");
        // SAFETY: Only this encoder reaches the mapping or frees it, even once the buffer is
        // dropped, and it stays borrowed.
        Ok(unsafe { buffer.mapping(self.slot()).as_mut() })
    }

    /// Makes a device buffer that holds `data`.
    pub fn create_buffer_with<T: NoUninit>(
        &mut self,
        name: &str,
        usage: BufferUsage,
        data: &[T],
    ) -> Result<Buffer> {
        let descriptor =
            BufferDescriptor::new(name, size_of_val(data) as u64, usage, Memory::Device);
        let buffer = self.device.create_buffer(&descriptor)?;
        self.write(&buffer, 0, data)?;
        Ok(buffer)
    }

    /// Fills one layer of one mip level from tightly packed rows, top first.
    pub fn write_texture(
        &mut self,
        texture: &Texture,
        layer: u32,
        mip: u32,
        texels: &[u8],
    ) -> Result<()> {
        self.check_region(Region::new(texture).layer(layer), ImageUsage::COPY_DST)?;
        ensure!(mip < texture.mips(), "{texture:?} has no mip level {mip}");
        ensure!(!texture.format().is_depth(), "the depth of {texture:?} can only be drawn");
        let (image, range) = (&texture.0.image, &texture.0.range);
        let (layer, mip) = (range.layers.start + layer, range.mips.start + mip);
        let [width, height] = image.info.mip_extent(mip);
        let row = width * image.info.format.texel_size();
        let (given, needed) = (texels.len(), row as usize * height as usize);
        ensure!(given == needed, "level {mip} of {texture:?} takes {needed} bytes, not {given}");

        let row_pitch = row.next_multiple_of(ROW_ALIGNMENT);
        let (buffer, offset) = self.stage(u64::from(row_pitch) * u64::from(height), |space| {
            for (to, from) in space.chunks_mut(row_pitch as usize).zip(texels.chunks(row as usize))
            {
                to[..from.len()].copy_from_slice(from);
            }
        })?;
        self.require(image, State::CopyDestination);
        self.flush_barriers();
        self.raw.upload(&Transfer { image, layer, mip, buffer: &buffer, offset, row_pitch });
        Ok(())
    }

    /// Makes each mip level of every layer from the level before it.
    pub fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        self.check_region(Region::new(texture), ImageUsage::COPY_SRC | ImageUsage::COPY_DST)?;
        self.check_blit_target(texture)?;
        let image = &texture.0.image;
        let whole = (texture.layers(), texture.mips()) == (image.info.layers, image.info.mips);
        ensure!(whole, "mip levels are made for the whole of {texture:?}, and not for a view");
        self.record()?;
        self.require(image, State::BlitDestination);
        self.flush_barriers();
        self.raw.generate_mips(texture)?;
        image.set_state(State::BlitSource);
        Ok(())
    }

    /// Copies bytes from one buffer into another, which is a device buffer.
    pub fn copy_buffer(
        &mut self,
        from: &Buffer,
        from_offset: u64,
        to: &Buffer,
        to_offset: u64,
        size: u64,
    ) -> Result<()> {
        from.check(&self.device, BufferUsage::empty(), from_offset, size)?;
        to.check(&self.device, BufferUsage::empty(), to_offset, size)?;
        ensure!(!to.is_per_frame(), "the GPU cannot write the per-frame {to:?}");
        ensure!(!Arc::ptr_eq(&from.0, &to.0), "{to:?} cannot be copied onto itself");
        if size > 0 {
            self.record()?;
            self.enter_phase(Phase::Copy);
            self.flush_barriers();
            self.raw.copy_buffer(
                (from, from.base(self.slot()) + from_offset),
                (to, to_offset),
                size,
            );
        }
        Ok(())
    }

    /// Copies texels between regions of one size and format. Depth is copied a whole layer at a time.
    pub fn copy_texture(&mut self, from: Region, to: Region) -> Result<()> {
        let (source, destination) = (from.texture, to.texture);
        ensure!(
            from.rect.extent == to.rect.extent && source.format() == destination.format(),
            "a copy from {source:?} to {destination:?} needs one size and format; a blit does not"
        );
        ensure!(
            !source.format().is_depth()
                || (from.rect, to.rect) == (source.rect(), destination.rect()),
            "the depth of {source:?} can only be copied whole"
        );
        self.prepare_copy((from, State::CopySource), (to, State::CopyDestination))?;
        self.raw.copy_texture(from, to);
        Ok(())
    }

    /// Scales a colour region onto another with linear filtering, and converts its format.
    pub fn blit(&mut self, from: Region, to: Region) -> Result<()> {
        check_filterable(from.texture)?;
        self.check_blit_target(to.texture)?;
        self.prepare_copy((from, State::BlitSource), (to, State::BlitDestination))?;
        self.raw.blit(from, to)
    }

    fn check_blit_target(&self, texture: &Texture) -> Result<()> {
        check_filterable(texture)?;
        let format = texture.format();
        let is_able = self.device.0.raw.blits_to(format);
        ensure!(is_able, Unsupported, "this device cannot scale into {texture:?}, of {format:?}");
        Ok(())
    }

    /// Records a copy of a region for the CPU. Of depth and stencil it reads depth.
    pub fn read_texture(&mut self, region: Region) -> Result<Readback> {
        self.check_region(region, ImageUsage::COPY_SRC)?;
        let image = &region.texture.0.image;
        let [width, height] = region.texture.extent();
        let texel = image.info.format.texel_size();
        let row_pitch = (width * texel).next_multiple_of(ROW_ALIGNMENT);
        let buffer = self.readback_buffer(u64::from(row_pitch) * u64::from(height))?;
        self.record()?;
        self.require(image, State::CopySource);
        self.enter_phase(Phase::Copy);
        self.flush_barriers();
        let (layer, mip) = region.subresource();
        self.raw.download(&Transfer { image, layer, mip, buffer: &buffer, offset: 0, row_pitch });
        let Rect { offset, extent } = region.rect;
        let span = |axis: usize, unit: u32| {
            (offset[axis] * unit) as usize..((offset[axis] + extent[axis]) * unit) as usize
        };
        Ok(Readback {
            buffer,
            row_pitch: row_pitch as usize,
            rows: span(1, 1),
            columns: span(0, texel),
        })
    }

    /// Records a copy of a buffer for the CPU.
    pub fn read_buffer(&mut self, from: &Buffer) -> Result<Readback> {
        let buffer = self.readback_buffer(from.size())?;
        self.copy_buffer(from, 0, &buffer, 0, from.size())?;
        let size = from.size() as usize;
        Ok(Readback { buffer, row_pitch: size, rows: 0..1, columns: 0..size })
    }

    /// Submits what is recorded, waits for the GPU, and returns the bytes in tightly packed rows.
    pub fn wait_for(&mut self, readback: Readback) -> Result<Vec<u8>> {
        let Readback { buffer, row_pitch, rows, columns } = readback;
        self.device.check_owns(&buffer.0.raw, &buffer.0.name)?;
        self.submit()?;
        self.wait_idle()?;
        // SAFETY: The GPU has finished with the buffer, and nothing else refers to it.
        let bytes = unsafe { buffer.mapping(0).as_ref() };
        let rows = rows.map(|row| &bytes[row * row_pitch..][columns.clone()]);
        Ok(rows.collect::<Vec<_>>().concat())
    }

    fn readback_buffer(&self, size: u64) -> Result<Buffer> {
        self.device.allocate_buffer("read-back", size, BufferUsage::empty(), Heap::Readback, 1)
    }

    /// Fills `size` bytes that the GPU can copy from in this frame, and says where they are.
    fn stage(&mut self, size: u64, fill: impl FnOnce(&mut [u8])) -> Result<(Buffer, u64)> {
        self.record()?;
        let staging = &mut self.slots[self.slot()].staging;
        let mut start = staging.used.next_multiple_of(STAGING_ALIGNMENT);
        let allocate = |size| {
            self.device.allocate_buffer("staging", size, BufferUsage::empty(), Heap::Upload, 1)
        };
        let buffer = if size > KEPT_STAGING.end {
            start = 0;
            allocate(size)?
        } else {
            let buffer = match staging.buffer.take() {
                Some(buffer) if start + size <= buffer.size() => buffer,
                _ => {
                    let needed = (std::mem::take(&mut start) + size).next_power_of_two();
                    allocate(needed.clamp(KEPT_STAGING.start, KEPT_STAGING.end))?
                }
            };
            staging.used = start + size;
            staging.buffer.insert(buffer).clone()
        };
        // SAFETY: No command that the GPU has yet to finish names this part of the buffer.
        let mapping = unsafe { buffer.mapping(0).as_mut() };
        fill(&mut mapping[start as usize..][..size as usize]);
        Ok((buffer, start))
    }

    fn prepare_copy(&mut self, from: (Region, State), to: (Region, State)) -> Result<()> {
        self.check_region(from.0, ImageUsage::COPY_SRC)?;
        self.check_region(to.0, ImageUsage::COPY_DST)?;
        let (source, destination) = (&from.0.texture.0.image, &to.0.texture.0.image);
        ensure!(
            !Arc::ptr_eq(source, destination),
            "{:?} cannot be copied onto itself",
            to.0.texture
        );
        self.record()?;
        self.require(source, from.1);
        self.require(destination, to.1);
        self.flush_barriers();
        Ok(())
    }

    fn check_region(&self, region: Region, usage: ImageUsage) -> Result<()> {
        let Region { texture, layer, rect } = region;
        texture.check(&self.device, usage)?;
        ensure!(texture.samples() == 1, "resolve {texture:?} in its pass before copying it");
        ensure!(layer < texture.layers(), "{texture:?} has no layer {layer}");
        texture.check_holds(rect)
    }
}

impl Region<'_> {
    /// Its layer and mip level in the whole image.
    pub(crate) fn subresource(&self) -> (u32, u32) {
        let range = &self.texture.0.range;
        (range.layers.start + self.layer, range.mips.start)
    }
}

fn check_filterable(texture: &Texture) -> Result<()> {
    let format = texture.format();
    let filterable = Texels::of(format)? == Texels::Filterable;
    ensure!(filterable, "{texture:?} is {format:?}, which cannot be scaled");
    Ok(())
}
