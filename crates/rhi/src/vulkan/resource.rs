//! Buffers, images, views and samplers.

use super::{Check, Object, Shared, convert};
use crate::{
    BufferUsage, Error, Filter, ImageUsage, Result, SamplerDescriptor, Shape, TextureKind, Wrap,
    backend::{Heap, Raw},
    texture::{self, ImageInfo, Subresources},
};
use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use std::{ptr::NonNull, sync::Arc};

struct Memory {
    allocation: Allocation,
    shared: Arc<Shared>,
}

impl Memory {
    fn new(shared: &Arc<Shared>, descriptor: &AllocationCreateDesc) -> Result<Self> {
        let allocation = shared.allocator.lock().allocate(descriptor).map_err(Error::allocation)?;
        Ok(Self { allocation, shared: shared.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Err(error) = self.shared.allocator.lock().free(std::mem::take(&mut self.allocation))
        {
            log::warn!("freeing GPU memory failed: {error}");
        }
    }
}

pub(super) struct Buffer {
    object: Object<vk::Buffer>,
    memory: Memory,
}

impl Buffer {
    pub(super) fn new(
        shared: &Arc<Shared>,
        name: &str,
        size: u64,
        usage: BufferUsage,
        heap: Heap,
    ) -> Result<Self> {
        let info = vk::BufferCreateInfo::default().size(size).usage(convert::buffer_usage(usage));
        // SAFETY: The size and usage are not empty.
        let created = unsafe { shared.raw.create_buffer(&info, None) };
        let object = Object::new(shared, created, "vkCreateBuffer")?.named(name);
        // SAFETY: The buffer is live.
        let mut requirements = unsafe { shared.raw.get_buffer_memory_requirements(object.handle) };
        requirements.alignment = requirements.alignment.max(crate::UNIFORM_ALIGNMENT.into());
        let descriptor = AllocationCreateDesc {
            name,
            requirements,
            location: heap.into(),
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let memory = Memory::new(shared, &descriptor)?;
        let allocation = &memory.allocation;
        // SAFETY: The memory meets the buffer's requirements, and is its alone.
        unsafe {
            shared.raw.bind_buffer_memory(object.handle, allocation.memory(), allocation.offset())
        }
        .check("vkBindBufferMemory")?;
        Ok(Self { object, memory })
    }

    pub(super) fn mapping(&self) -> Option<NonNull<u8>> {
        self.memory.allocation.mapped_ptr().map(NonNull::cast)
    }

    #[inline]
    pub(super) fn of(buffer: &crate::Buffer) -> vk::Buffer {
        buffer.0.raw.get::<Self>().object.handle
    }
}

pub(super) struct Image {
    pub(super) handle: vk::Image,
    /// Whatever keeps the image alive, unless it is adopted.
    pub(super) _owner: Raw,
}

impl Image {
    pub(super) fn new(shared: &Arc<Shared>, info: &ImageInfo) -> Result<Self> {
        let cube = info.layers >= 6 && info.extent[0] == info.extent[1] && info.samples == 1;
        let flags = match (info.subsampled, cube) {
            (true, _) => vk::ImageCreateFlags::SUBSAMPLED_EXT,
            (false, true) => vk::ImageCreateFlags::CUBE_COMPATIBLE,
            (false, false) => vk::ImageCreateFlags::empty(),
        };
        let create = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(vk::ImageType::TYPE_2D)
            .format(convert::format(info.format))
            .extent(convert::extent(info.extent))
            .mip_levels(info.mips)
            .array_layers(info.layers)
            .samples(vk::SampleCountFlags::from_raw(info.samples))
            .usage(convert::image_usage(info.usage, info.kind));
        // SAFETY: The device supports such an image.
        let created = unsafe { shared.raw.create_image(&create, None) };
        let object = Object::new(shared, created, "vkCreateImage")?.named(&info.name);
        let handle = object.handle;

        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut asked = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        let query = vk::ImageMemoryRequirementsInfo2::default().image(handle);
        // SAFETY: The image is live.
        unsafe { shared.raw.get_image_memory_requirements2(&query, &mut asked) };
        let mut requirements = asked.memory_requirements;
        let mut alone = dedicated.prefers_dedicated_allocation == vk::TRUE;
        let lazy_types = requirements.memory_type_bits & lazy_memory_types(shared);
        if info.kind == TextureKind::Transient && lazy_types != 0 {
            (requirements.memory_type_bits, alone) = (lazy_types, true);
        }
        let descriptor = AllocationCreateDesc {
            name: &info.name,
            requirements,
            location: Heap::Device.into(),
            linear: false,
            allocation_scheme: match alone {
                true => AllocationScheme::DedicatedImage(handle),
                false => AllocationScheme::GpuAllocatorManaged,
            },
        };
        let memory = Memory::new(shared, &descriptor)?;
        let allocation = &memory.allocation;
        // SAFETY: The memory meets the image's requirements, and is its alone.
        unsafe { shared.raw.bind_image_memory(handle, allocation.memory(), allocation.offset()) }
            .check("vkBindImageMemory")?;
        Ok(Self { handle, _owner: Box::new((object, memory)) })
    }

    pub(super) fn of(image: &texture::Image) -> vk::Image {
        image.raw.get::<Self>().handle
    }
}

/// The memory types that a tiled GPU backs only if an attachment ever leaves its tiles.
fn lazy_memory_types(shared: &Shared) -> u32 {
    // SAFETY: The GPU is this instance's.
    let memory =
        unsafe { shared.instance.raw.get_physical_device_memory_properties(shared.adapter.raw) };
    let types = memory.memory_types_as_slice().iter().enumerate();
    types
        .filter(|(_, it)| it.property_flags.contains(vk::MemoryPropertyFlags::LAZILY_ALLOCATED))
        .map(|(index, _)| 1 << index)
        .sum()
}

pub(super) struct View {
    /// An image that is only copied cannot have one.
    object: Option<Object<vk::ImageView>>,
    /// Cached framebuffers watch this, because a later view may get the same handle.
    pub(super) life: Arc<()>,
}

impl View {
    pub(super) fn new(
        shared: &Arc<Shared>,
        image: &texture::Image,
        range: &Subresources,
    ) -> Result<Self> {
        let ImageInfo { name, format, usage, kind, .. } = &image.info;
        let life = Arc::new(());
        if *kind == TextureKind::Plain
            && (ImageUsage::COPY_SRC | ImageUsage::COPY_DST).contains(*usage)
        {
            return Ok(Self { object: None, life });
        }
        let info = vk::ImageViewCreateInfo::default()
            .image(Image::of(image))
            .format(convert::format(*format))
            .view_type(match range.shape {
                Shape::Flat => vk::ImageViewType::TYPE_2D,
                Shape::Array => vk::ImageViewType::TYPE_2D_ARRAY,
                Shape::Cube => vk::ImageViewType::CUBE,
            })
            .subresource_range(vk::ImageSubresourceRange {
                aspect_mask: convert::aspect(*format),
                base_mip_level: range.mips.start,
                level_count: range.mips.len() as u32,
                base_array_layer: range.layers.start,
                layer_count: range.layers.len() as u32,
            });
        // SAFETY: The range lies within the image, and fits the shape.
        let created = unsafe { shared.raw.create_image_view(&info, None) };
        Ok(Self {
            object: Some(Object::new(shared, created, "vkCreateImageView")?.named(name)),
            life,
        })
    }

    pub(super) fn of(texture: &crate::Texture) -> &Self {
        texture.0.raw.get()
    }

    pub(super) fn handle(&self) -> vk::ImageView {
        self.object.as_ref().map_or_else(vk::ImageView::null, |object| object.handle)
    }
}

pub(super) fn sampler(
    shared: &Arc<Shared>,
    descriptor: &SamplerDescriptor,
) -> Result<Object<vk::Sampler>> {
    let (filter, mip_filter) = match descriptor.filter {
        Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
        Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
    };
    let [u, v] = descriptor.wrap.map(|wrap| match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    });
    let taps = (descriptor.anisotropy as f32).min(shared.adapter.limits.max_sampler_anisotropy);
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mip_filter)
        .address_mode_u(u)
        .address_mode_v(v)
        .anisotropy_enable(shared.adapter.anisotropy && taps >= 2.0 && filter == vk::Filter::LINEAR)
        .max_anisotropy(taps)
        .compare_enable(descriptor.compare.is_some())
        .compare_op(descriptor.compare.map_or(vk::CompareOp::NEVER, convert::compare))
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: The anisotropy is within the device's limit.
    Object::new(shared, unsafe { shared.raw.create_sampler(&info, None) }, "vkCreateSampler")
}
