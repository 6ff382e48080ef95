use super::{
    adapter::Adapter,
    binding, convert,
    encoder::Encoder,
    instance::{Instance, LOADER_LISTS},
    pipeline, pipeline_cache, resource, surface,
};
use crate::{
    Binding, BindingKind, BufferUsage, ComputePipelineDescriptor, DeviceDescriptor, Error, Format,
    ImageUsage, RenderPipelineDescriptor, Result, SamplerDescriptor, TextureKind, Validation,
    Window,
    backend::{self, Heap, Raw, State},
    pipeline::Layout,
    stage::Stage,
    texture::{Image, ImageInfo, Subresources},
};
use ash::{ext, khr, vk, vk::Handle};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use parking_lot::{Mutex, ReentrantMutex, RwLock};
use std::{
    ptr::NonNull,
    sync::{Arc, atomic::AtomicU64},
};
use xr_interface::{GraphicsBindingDescriptor, NativeHandle, VulkanBinding, XRSystemInterface};

/// Destroys the device after the fields before it have let go of their memory.
struct DeviceOwner(ash::Device);

impl Drop for DeviceOwner {
    fn drop(&mut self) {
        let _lists = LOADER_LISTS.lock();
        // SAFETY: Every object and every user of the queue held `Shared`, so none is left.
        unsafe {
            let _ = self.0.device_wait_idle();
            self.0.destroy_device(None);
        }
    }
}

pub(super) struct Shared {
    pub(super) raw: ash::Device,
    pub(super) adapter: Adapter,
    pub(super) queue: ReentrantMutex<vk::Queue>,
    pub(super) allocator: Mutex<Allocator>,
    pub(super) render_passes: khr::create_renderpass2::Device,
    pub(super) surfaces: khr::surface::Instance,
    pub(super) swapchains: khr::swapchain::Device,
    pub(super) debug: Option<ext::debug_utils::Device>,
    pub(super) view_flush: Option<ext::multi_draw::Device>,
    pub(super) objects_made: AtomicU64,
    pub(super) pipeline_cache: RwLock<vk::PipelineCache>,
    _owner: DeviceOwner,
    pub(super) instance: Instance,
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: Nothing else can reach the cache, and the device goes after this.
        unsafe { self.raw.destroy_pipeline_cache(*self.pipeline_cache.get_mut(), None) };
    }
}

pub(crate) fn open(
    descriptor: &DeviceDescriptor,
    xr: Option<&dyn XRSystemInterface>,
    validation: &Validation,
) -> Result<backend::Opened> {
    let _lists = LOADER_LISTS.lock();
    let instance = Instance::new(descriptor, xr, validation)?;
    let adapter = Adapter::choose(&instance, descriptor, xr)?;
    let raw = adapter.create_device(&instance, xr)?;
    let owner = DeviceOwner(raw.clone());
    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: raw.clone(),
        physical_device: adapter.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: backend::allocation_sizes(),
    })
    .map_err(Error::allocation)?;
    let described = backend::Adapter {
        name: adapter.name.clone(),
        capabilities: adapter.capabilities,
        limits: convert::limits(&adapter.limits),
        handle: NativeHandle(raw.handle().as_raw()),
        nanoseconds_per_tick: adapter.limits.timestamp_period.into(),
        binding: GraphicsBindingDescriptor::Vulkan(VulkanBinding::new(
            NativeHandle(instance.raw.handle().as_raw()),
            NativeHandle(adapter.raw.as_raw()),
            NativeHandle(raw.handle().as_raw()),
            adapter.queue_family,
        )),
    };
    let labels = instance.extensions.contains(&ext::debug_utils::NAME);
    let shared = Arc::new(Shared {
        // SAFETY: The device was made with this queue.
        queue: ReentrantMutex::new(unsafe { raw.get_device_queue(adapter.queue_family, 0) }),
        allocator: Mutex::new(allocator),
        render_passes: khr::create_renderpass2::Device::new(&instance.raw, &raw),
        surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
        swapchains: khr::swapchain::Device::new(&instance.raw, &raw),
        debug: labels.then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
        view_flush: adapter
            .flushes_views
            .then(|| ext::multi_draw::Device::new(&instance.raw, &raw)),
        objects_made: AtomicU64::new(0),
        pipeline_cache: RwLock::new(pipeline_cache::create(&raw, &[])?),
        raw,
        adapter,
        _owner: owner,
        instance,
    });
    let encoder = Box::new(Encoder::new(&shared)?);
    Ok(backend::Opened { adapter: described, device: Box::new(Device(shared)), encoder })
}

struct Device(Arc<Shared>);

impl Device {
    fn format_has(&self, format: Format, feature: vk::FormatFeatureFlags) -> bool {
        let (Shared { instance, adapter, .. }, format) = (&*self.0, convert::format(format));
        // SAFETY: The GPU is this instance's.
        let properties =
            unsafe { instance.raw.get_physical_device_format_properties(adapter.raw, format) };
        properties.optimal_tiling_features.contains(feature)
    }
}

impl backend::Device for Device {
    fn filters(&self, format: Format) -> bool {
        self.format_has(format, vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    }

    fn blits_to(&self, format: Format) -> bool {
        self.format_has(format, vk::FormatFeatureFlags::BLIT_DST)
    }

    fn supports(&self, format: Format, usage: ImageUsage, samples: u32) -> bool {
        use vk::FormatFeatureFlags as Feature;
        let Shared { instance, adapter, .. } = &*self.0;
        let has = |use_, feature| !usage.contains(use_) || self.format_has(format, feature);
        // SAFETY: The GPU is this instance's, and the usage is not empty.
        let limits = || unsafe {
            instance.raw.get_physical_device_image_format_properties(
                adapter.raw,
                convert::format(format),
                vk::ImageType::TYPE_2D,
                vk::ImageTiling::OPTIMAL,
                convert::image_usage(usage, TextureKind::Plain),
                vk::ImageCreateFlags::empty(),
            )
        };
        !usage.is_empty()
            && has(ImageUsage::COLOR_TARGET, Feature::COLOR_ATTACHMENT)
            && has(ImageUsage::DEPTH_TARGET, Feature::DEPTH_STENCIL_ATTACHMENT)
            && has(ImageUsage::SAMPLED, Feature::SAMPLED_IMAGE)
            && limits().is_ok_and(|limits| limits.sample_counts.as_raw() & samples != 0)
    }

    fn with_queue(&self, call: &mut dyn FnMut()) {
        let _queue = self.0.queue.lock();
        call();
    }

    fn create_buffer(
        &self,
        name: &str,
        size: u64,
        usage: BufferUsage,
        heap: Heap,
    ) -> Result<(Raw, Option<NonNull<u8>>)> {
        let buffer = resource::Buffer::new(&self.0, name, size, usage, heap)?;
        let mapping = buffer.mapping().filter(|_| heap != Heap::Device);
        Ok((Box::new(buffer), mapping))
    }

    fn create_image(&self, info: &ImageInfo) -> Result<Raw> {
        Ok(Box::new(resource::Image::new(&self.0, info)?))
    }

    unsafe fn adopt_image(&self, handle: NativeHandle, _: &ImageInfo, _: State) -> Raw {
        self.0.note_new_handle();
        Box::new(resource::Image { handle: Handle::from_raw(handle.0), _owner: Box::new(()) })
    }

    fn create_view(&self, image: &Image, range: &Subresources) -> Result<Raw> {
        Ok(Box::new(resource::View::new(&self.0, image, range)?))
    }

    fn create_sampler(&self, descriptor: &SamplerDescriptor) -> Result<Raw> {
        Ok(Box::new(resource::sampler(&self.0, descriptor)?))
    }

    fn create_bind_group(&self, name: &str, bindings: &[Binding], copies: usize) -> Result<Raw> {
        Ok(Box::new(binding::BindGroup::new(&self.0, name, bindings, copies)?))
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
        Ok(Box::new(pipeline::render(&self.0, descriptor, layout, &vertex, fragment.as_ref())?))
    }

    fn create_compute_pipeline(
        &self,
        descriptor: &ComputePipelineDescriptor,
        layout: &Layout,
        stage: Stage,
    ) -> Result<Raw> {
        Ok(Box::new(pipeline::compute(&self.0, descriptor.name, layout, &stage)?))
    }

    fn pipeline_cache(&self) -> Option<&dyn backend::PipelineCache> {
        Some(&*self.0)
    }

    fn create_surface(&self, window: Arc<dyn Window>) -> Result<Box<dyn backend::Surface>> {
        Ok(Box::new(surface::Surface::new(&self.0, window)?))
    }
}
