use super::{
    Check,
    adapter::{self, Adapter},
    binding, debug,
    encoder::Encoder,
    heaps::Heaps,
    pipeline, resource, surface,
};
use crate::{
    Binding, BindingKind, BufferUsage, ComputePipelineDescriptor, DeviceDescriptor, Error, Format,
    ImageUsage, RenderPipelineDescriptor, Result, SamplerDescriptor, Validation, Window,
    backend::{self, Heap, Raw, State},
    pipeline::Layout,
    stage::Stage,
    texture::{Image, ImageInfo, Subresources},
};
use gpu_allocator::d3d12::{Allocator, AllocatorCreateDesc, ID3D12DeviceVersion};
use parking_lot::{Mutex, ReentrantMutex};
use std::{
    ptr::NonNull,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};
use windows::{
    Win32::Graphics::{Direct3D12::*, Dxgi::*},
    core::Interface,
};
use xr_interface::{D3D12Binding, GraphicsBindingDescriptor, NativeHandle, XRSystemInterface};

pub(super) struct Shared {
    pub(super) allocator: Mutex<Allocator>,
    pub(super) heaps: Heaps,
    pub(super) queue: ID3D12CommandQueue,
    pub(super) messages: debug::Messages,
    pub(super) names: bool,
    pub(super) checks_shaders: bool,
    pub(super) raw: ID3D12Device,
    pub(super) factory: IDXGIFactory4,
    objects: AtomicU64,
}

impl Shared {
    /// For each resource, root signature and pipeline, whose address may have been another's.
    pub(super) fn count_object(&self) {
        self.objects.fetch_add(1, Relaxed);
    }

    /// Those, and descriptors.
    pub(super) fn objects_made(&self) -> u64 {
        self.objects.load(Relaxed) + self.heaps.allocations()
    }
}

pub(crate) fn open(
    descriptor: &DeviceDescriptor,
    xr: Option<&dyn XRSystemInterface>,
    validation: &Validation,
) -> Result<backend::Opened> {
    if descriptor.validation {
        debug::enable_layer();
    }
    // SAFETY: It has no preconditions.
    let factory = unsafe { CreateDXGIFactory2(Default::default()) }.check("CreateDXGIFactory2")?;
    let Adapter { device: raw, name, capabilities } = Adapter::choose(&factory, xr)?;
    // SAFETY: The default describes a direct queue.
    let queue: ID3D12CommandQueue =
        unsafe { raw.CreateCommandQueue(&Default::default()) }.check("CreateCommandQueue")?;
    // SAFETY: A direct queue has timestamps.
    let frequency = unsafe { queue.GetTimestampFrequency() }.check("GetTimestampFrequency")?;
    let binding = GraphicsBindingDescriptor::D3D12(D3D12Binding::new(
        NativeHandle::from_ptr(raw.as_raw()),
        NativeHandle::from_ptr(queue.as_raw()),
    ));
    let allocator = Allocator::new(&AllocatorCreateDesc {
        device: ID3D12DeviceVersion::Device(raw.clone()),
        debug_settings: Default::default(),
        allocation_sizes: backend::allocation_sizes(),
    })
    .map_err(Error::allocation)?;
    let shared = Arc::new(Shared {
        allocator: Mutex::new(allocator),
        heaps: Heaps::new(&raw)?,
        queue,
        messages: debug::Messages::new(&raw, descriptor.validation, validation),
        names: descriptor.debug_names || descriptor.validation,
        checks_shaders: descriptor.checks_shaders,
        raw,
        factory,
        objects: AtomicU64::new(0),
    });
    Ok(backend::Opened {
        adapter: backend::Adapter {
            name,
            capabilities,
            limits: adapter::LIMITS,
            binding,
            handle: NativeHandle::from_ptr(shared.raw.as_raw()),
            nanoseconds_per_tick: 1e9 / frequency as f64,
        },
        encoder: Box::new(Encoder::new(&shared)?),
        device: Box::new(Device(shared, ReentrantMutex::new(()))),
    })
}

/// A Direct3D 12 queue locks itself. Our lock keeps XR from taking an image back between a
/// submission's check and its commands.
struct Device(Arc<Shared>, ReentrantMutex<()>);

impl backend::Device for Device {
    fn supports(&self, format: Format, usage: ImageUsage, samples: u32) -> bool {
        adapter::supports(&self.0.raw, format, usage, samples)
    }

    fn with_queue(&self, call: &mut dyn FnMut()) {
        let _queue = self.1.lock();
        call();
    }

    fn create_buffer(
        &self,
        name: &str,
        size: u64,
        usage: BufferUsage,
        heap: Heap,
    ) -> Result<(Raw, Option<NonNull<u8>>)> {
        // A root descriptor has no size, so the buffer holds all that a shader could read of it.
        let is_unbounded = self.0.checks_shaders && usage.contains(BufferUsage::UNIFORM);
        let reach = if is_unbounded { adapter::LIMITS.uniform_size.into() } else { 0 };
        let buffer = resource::Buffer::new(&self.0, name, size + reach, usage, heap)?;
        let mapping = match heap {
            Heap::Device => None,
            Heap::Upload => buffer.map(0)?,
            Heap::Readback => buffer.map(size as usize)?,
        };
        Ok((Box::new(Arc::new(buffer)), mapping))
    }

    fn create_image(&self, info: &ImageInfo) -> Result<Raw> {
        Ok(Box::new(Arc::new(resource::Image::new(&self.0, info)?)))
    }

    unsafe fn adopt_image(&self, handle: NativeHandle, info: &ImageInfo, state: State) -> Raw {
        // SAFETY: The caller says that it is a live resource. The clone's reference is ours, and the
        // owner's is left as it was.
        let borrowed =
            std::mem::ManuallyDrop::new(unsafe { ID3D12Resource::from_raw(handle.as_ptr()) });
        Box::new(Arc::new(resource::Image::borrowed(&self.0, (*borrowed).clone(), info, state)))
    }

    fn create_view(&self, _: &Image, _: &Subresources) -> Result<Raw> {
        // Descriptors are written where they are needed.
        Ok(Box::new(()))
    }

    fn create_sampler(&self, _: &SamplerDescriptor) -> Result<Raw> {
        Ok(Box::new(()))
    }

    fn create_bind_group(&self, _: &str, bindings: &[Binding], copies: usize) -> Result<Raw> {
        Ok(Box::new(binding::BindGroup::new(&self.0, bindings, copies)?))
    }

    fn create_layout(&self, groups: &[&[BindingKind]], constants_size: u32) -> Result<Raw> {
        Ok(Box::new(binding::Layout::new(&self.0, groups, constants_size)?))
    }

    fn create_render_pipeline(
        &self,
        descriptor: &RenderPipelineDescriptor,
        layout: &Layout,
        vertex: Stage,
        fragment: Option<Stage>,
    ) -> Result<Raw> {
        self.0.count_object();
        Ok(Box::new(pipeline::render(&self.0, descriptor, layout, vertex, fragment)?))
    }

    fn create_compute_pipeline(
        &self,
        descriptor: &ComputePipelineDescriptor,
        layout: &Layout,
        stage: Stage,
    ) -> Result<Raw> {
        self.0.count_object();
        Ok(Box::new(pipeline::compute(&self.0, descriptor.name, layout, &stage)?))
    }

    fn create_surface(&self, window: Arc<dyn Window>) -> Result<Box<dyn backend::Surface>> {
        Ok(Box::new(surface::Surface::new(&self.0, window)?))
    }
}
