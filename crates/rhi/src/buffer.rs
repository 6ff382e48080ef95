use crate::{
    BufferDescriptor, BufferUsage, Device, FRAMES_IN_FLIGHT, Memory, Result, UNIFORM_ALIGNMENT,
    backend::Heap, lifetime::Owned,
};
use std::{ops::Range, ptr::NonNull, sync::Arc};

/// Both APIs count a binding's bytes in 32 bits.
const MAX_SIZE: u64 = 1 << 31;

pub(crate) struct Inner {
    pub(crate) raw: Owned,
    pub(crate) name: String,
    size: u64,
    usage: BufferUsage,
    /// The distance between the frames' copies, or 0 where there is one for all.
    stride: u64,
    mapping: Option<NonNull<u8>>,
}

// SAFETY: The mapping is plain memory, reached only through the device's one `&mut Encoder`.
unsafe impl Send for Inner {}
// SAFETY: As above.
unsafe impl Sync for Inner {}

/// Bytes that the GPU can read.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<Inner>);

debug_by_name!(Buffer, 0.name);

impl Buffer {
    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    pub(crate) fn is_per_frame(&self) -> bool {
        self.0.stride != 0
    }

    /// Where a frame slot's copy starts in the backend's buffer.
    #[inline]
    pub(crate) fn base(&self, slot: usize) -> u64 {
        self.0.stride * slot as u64
    }

    /// Checks that the buffer is the device's, allows `usage` and holds `size` bytes from `offset`.
    #[inline]
    pub(crate) fn check(
        &self,
        device: &Device,
        usage: BufferUsage,
        offset: u64,
        size: u64,
    ) -> Result<()> {
        let Inner { raw, name, size: whole, .. } = &*self.0;
        device.check_owns(raw, name)?;
        ensure!(self.0.usage.contains(usage), "`{name}` was not made with {usage:?}");
        ensure!(
            offset.checked_add(size).is_some_and(|end| end <= *whole),
            "{size} bytes at {offset} do not fit in the {whole} of `{name}`"
        );
        Ok(())
    }

    /// The bytes from `offset` to the end of a slot's copy.
    #[inline]
    pub(crate) fn tail(&self, slot: usize, offset: u64) -> Range<u64> {
        self.base(slot) + offset..self.base(slot) + self.0.size
    }

    /// A slot's copy, which is empty unless the buffer is mapped.
    pub(crate) fn mapping(&self, slot: usize) -> NonNull<[u8]> {
        let Some(start) = self.0.mapping else {
            return NonNull::slice_from_raw_parts(NonNull::dangling(), 0);
        };
        // SAFETY: The mapping holds a copy for each slot.
        let start = unsafe { start.add(self.base(slot) as usize) };
        NonNull::slice_from_raw_parts(start, self.0.size as usize)
    }
}

impl Device {
    /// Makes a buffer.
    pub fn create_buffer(&self, descriptor: &BufferDescriptor) -> Result<Buffer> {
        let BufferDescriptor { name, size, usage, memory } = *descriptor;
        match memory {
            Memory::Device => self.allocate_buffer(name, size, usage, Heap::Device, 1),
            Memory::PerFrame => {
                self.allocate_buffer(name, size, usage, Heap::Upload, FRAMES_IN_FLIGHT as u64)
            }
        }
    }

    pub(crate) fn allocate_buffer(
        &self,
        name: &str,
        size: u64,
        usage: BufferUsage,
        heap: Heap,
        copies: u64,
    ) -> Result<Buffer> {
        ensure!(size > 0, "the buffer `{name}` is empty");
        ensure!(size <= MAX_SIZE, Unsupported, "the buffer `{name}` is larger than 2 GiB");
        let padded = size.next_multiple_of(UNIFORM_ALIGNMENT.into());
        let (raw, mapping) =
            self.attempt(|| self.0.raw.create_buffer(name, padded * copies, usage, heap))?;
        let raw = self.0.deletions.own(raw);
        let stride = if copies > 1 { padded } else { 0 };
        Ok(Buffer(Arc::new(Inner { raw, name: name.to_owned(), size, usage, stride, mapping })))
    }
}
