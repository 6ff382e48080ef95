//! What a graphics API must provide. Checks, state tracking, lifetimes and staging lie above this
//! line, so a backend may assume that every argument is valid and is of its own device.

use crate::{
    Binding, BindingKind, Buffer, BufferUsage, Capabilities, ComputePipelineDescriptor, Format,
    ImageUsage, IndexFormat, Pacing, PassLayout, Rect, Region, RenderPassDescriptor,
    RenderPipelineDescriptor, Result, SamplerDescriptor, Texture, TextureDescriptor, Window,
    lifetime::Owned,
    limits::Limits,
    pipeline::Layout,
    stage::Stage,
    texture::{Image, ImageInfo, Subresources},
};
use gpu_allocator::{AllocationSizes, MemoryLocation};
use std::{any::Any, ops::Range, ptr::NonNull, sync::Arc, time::Duration};
use xr_interface::{GraphicsBindingDescriptor, NativeHandle};

/// A backend's object, which destroys itself when dropped.
pub(crate) type Raw = Box<dyn Any + Send + Sync>;

/// The timestamps that one frame can write. It can count fragments half as often.
pub(crate) const MAX_TIMESTAMPS: u32 = 512;

/// The most views in a pass. Queries and instance numbers are kept in reserve for this many.
pub(crate) const MAX_VIEWS: u32 = 4;

/// What an image is ready for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[repr(u8)]
pub(crate) enum State {
    Undefined,
    ColorTarget,
    DepthTarget,
    Sampled,
    CopySource,
    CopyDestination,
    BlitSource,
    BlitDestination,
    ShadingRate,
    DensityMap,
    Present,
}

/// What is being done to buffers. They are ordered all at once, when this changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Draw,
    Compute,
    Copy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heap {
    Device,
    Upload,
    Readback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    Timestamp,
    Fragments,
}

/// Where a submission's commands came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Closed {
    Recorded,
    /// An earlier frame had the same.
    Reused,
}

/// One layer and level of an image, and where its rows lie in a buffer.
pub(crate) struct Transfer<'a> {
    pub(crate) image: &'a Image,
    pub(crate) layer: u32,
    pub(crate) mip: u32,
    pub(crate) buffer: &'a Buffer,
    pub(crate) offset: u64,
    pub(crate) row_pitch: u32,
}

pub(crate) struct Adapter {
    pub(crate) name: String,
    pub(crate) capabilities: Capabilities,
    pub(crate) limits: Limits,
    pub(crate) binding: GraphicsBindingDescriptor,
    /// The `VkDevice` or `ID3D12Device`.
    pub(crate) handle: NativeHandle,
    pub(crate) nanoseconds_per_tick: f64,
}

pub(crate) struct Opened {
    pub(crate) adapter: Adapter,
    pub(crate) device: Box<dyn Device>,
    pub(crate) encoder: Box<dyn Encoder>,
}

pub(crate) trait Device: Send + Sync {
    fn supports(&self, format: Format, usage: ImageUsage, samples: u32) -> bool;
    /// Whether a linear sampler may read the format without comparing. Direct3D 12 has no choice.
    fn filters(&self, format: Format) -> bool {
        format != Format::R8Uint
    }
    /// Whether a blit may write the format, which is a filterable one.
    fn blits_to(&self, _: Format) -> bool {
        true
    }
    /// Holds the queue's lock, which the same thread may take again.
    fn with_queue(&self, call: &mut dyn FnMut());
    /// Returns the mapping too, unless the heap is the device's.
    fn create_buffer(
        &self,
        name: &str,
        size: u64,
        usage: BufferUsage,
        heap: Heap,
    ) -> Result<(Raw, Option<NonNull<u8>>)>;
    fn create_image(&self, info: &ImageInfo) -> Result<Raw>;
    /// # Safety
    /// `handle` is a live image of this device that `info` describes, and it is in `state`.
    unsafe fn adopt_image(&self, handle: NativeHandle, info: &ImageInfo, state: State) -> Raw;
    fn create_view(&self, image: &Image, range: &Subresources) -> Result<Raw>;
    fn create_sampler(&self, descriptor: &SamplerDescriptor) -> Result<Raw>;
    /// Makes `copies` versions, each bound to that frame slot's part of per-frame buffers.
    fn create_bind_group(&self, name: &str, bindings: &[Binding], copies: usize) -> Result<Raw>;
    fn create_layout(&self, groups: &[&[BindingKind]], constants_size: u32) -> Result<Raw>;
    fn create_render_pipeline(
        &self,
        descriptor: &RenderPipelineDescriptor,
        layout: &Layout,
        vertex: Stage,
        fragment: Option<Stage>,
    ) -> Result<Raw>;
    fn create_compute_pipeline(
        &self,
        descriptor: &ComputePipelineDescriptor,
        layout: &Layout,
        stage: Stage,
    ) -> Result<Raw>;
    fn create_surface(&self, window: Arc<dyn Window>) -> Result<Box<dyn Surface>>;
    fn pipeline_cache(&self) -> Option<&dyn PipelineCache> {
        None
    }
}

pub(crate) trait PipelineCache {
    /// What tells this driver and GPU from every other, always of one length.
    fn identity(&self) -> Vec<u8>;
    fn data(&self) -> Result<Vec<u8>>;
    /// `data` is what [`Self::data`] gave, under the same identity.
    fn replace(&self, data: &[u8]) -> Result<()>;
}

/// Commands come between `open` and `close`, and belong to the slot that was last selected.
pub(crate) trait Encoder: Send {
    /// Waits for the slot's submissions.
    fn await_slot(&mut self, slot: usize) -> Result<()>;
    /// Waits for the slot's submissions, takes back their memory, and records into it from now on.
    fn select_slot(&mut self, slot: usize) -> Result<()>;
    fn open(&mut self) -> Result<()>;
    fn close(&mut self) -> Result<Closed>;
    /// Submits what was closed, after which `present` may show its image.
    fn submit(&mut self, present: Option<&dyn Surface>) -> Result<()>;
    fn wait_idle(&mut self) -> Result<()>;

    fn transition(&mut self, image: &Image, from: State, to: State);
    fn order_buffers(&mut self, from: Phase, to: Phase);
    /// Records the transitions and orderings given so far as one barrier.
    fn flush_barriers(&mut self);

    fn begin_render_pass(
        &mut self,
        descriptor: &RenderPassDescriptor,
        layout: &PassLayout,
        area: Rect,
    ) -> Result<()>;
    fn end_render_pass(&mut self) -> Result<()>;
    /// Bindings and constants go to this layout from now on, and earlier ones are forgotten.
    fn set_layout(&mut self, layout: &Layout, compute: bool);
    fn set_pipeline(&mut self, pipeline: &Owned);
    fn set_bind_group(&mut self, index: u32, group: &Owned, offsets: &[u32]);
    fn set_constants(&mut self, bytes: &[u8]);
    fn set_vertex_buffer(&mut self, slot: u32, buffer: &Buffer, bytes: Range<u64>);
    fn set_index_buffer(&mut self, buffer: &Buffer, bytes: Range<u64>, format: IndexFormat);
    fn set_viewport(&mut self, rect: Rect);
    fn set_scissor(&mut self, rect: Rect);
    fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>);
    fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>);
    fn dispatch(&mut self, groups: [u32; 3]);

    fn copy_buffer(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), size: u64);
    fn upload(&mut self, transfer: &Transfer);
    fn download(&mut self, transfer: &Transfer);
    fn copy_texture(&mut self, from: Region, to: Region);
    fn blit(&mut self, from: Region, to: Region) -> Result<()>;
    /// Takes the whole image from `BlitDestination` to `BlitSource`.
    fn generate_mips(&mut self, texture: &Texture) -> Result<()>;

    fn begin_label(&mut self, name: &str);
    fn end_label(&mut self);
    /// Makes this slot's queries of a kind ready to be written once each.
    fn reset_queries(&mut self, kind: Query) -> Result<()>;
    /// How many queries in a row one use takes at this point.
    fn query_stride(&self) -> u32;
    fn write_timestamp(&mut self, index: u32);
    fn begin_counting(&mut self, index: u32);
    fn end_counting(&mut self, index: u32);
    /// Reads the first results of a slot that the GPU has finished.
    fn read_queries(&mut self, slot: usize, kind: Query, results: &mut [u64]) -> Result<()>;
}

pub(crate) struct Swapchain {
    pub(crate) info: ImageInfo,
    pub(crate) images: Vec<Raw>,
}

impl Swapchain {
    pub(crate) fn info(format: Format, extent: [u32; 2]) -> ImageInfo {
        let usage = ImageUsage::COLOR_TARGET | ImageUsage::COPY_DST;
        ImageInfo::new(&TextureDescriptor::new("window", format, extent, usage))
    }
}

pub(crate) fn no_handle(error: raw_window_handle::HandleError) -> crate::Error {
    crate::Error::Invalid(format!("the window gives this thread no handle: {error}"))
}

/// How long to wait for a window's image. A hidden window may never give one.
pub(crate) fn patience(pacing: Pacing) -> Duration {
    match pacing {
        Pacing::Display => Duration::from_millis(100),
        Pacing::Never => Duration::ZERO,
    }
}

pub(crate) enum Acquired {
    Image(usize),
    NotReady,
    Outdated,
}

pub(crate) trait Surface: Any + Send {
    fn format(&self) -> Format;
    /// Replaces the images, of which none is in use. There are none while the window has no area.
    fn configure(&mut self, extent: [u32; 2], pacing: Pacing) -> Result<Option<Swapchain>>;
    fn acquire(&mut self, pacing: Pacing) -> Result<Acquired>;
    /// Shows the acquired image, and says whether the images still fit the window.
    fn present(&mut self, pacing: Pacing) -> Result<bool>;
}

/// A label cut to fit, and ended with a zero, without allocating.
pub(crate) fn label(name: &str) -> [u8; 64] {
    let mut text = [0; 64];
    let length = name.floor_char_boundary(text.len() - 1);
    text[..length].copy_from_slice(&name.as_bytes()[..length]);
    text
}

/// Blocks of memory start small, so that a small scene starts quickly, and double as they fill.
pub(crate) fn allocation_sizes() -> AllocationSizes {
    AllocationSizes::new(16 << 20, 4 << 20)
        .with_max_device_memblock_size(256 << 20)
        .with_max_host_memblock_size(64 << 20)
}

impl From<Heap> for MemoryLocation {
    fn from(heap: Heap) -> Self {
        match heap {
            Heap::Device => Self::GpuOnly,
            Heap::Upload => Self::CpuToGpu,
            Heap::Readback => Self::GpuToCpu,
        }
    }
}
