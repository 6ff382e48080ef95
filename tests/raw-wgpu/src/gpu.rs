//! wgpu on the runtime's GPU, and swapchains whose images are wrapped once.

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use openxr as xr;
use wgpu::hal::{self, api::Vulkan};
use wgpu_30 as wgpu;

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) binding: xr::vulkan::SessionCreateInfo,
}

impl Gpu {
    /// The instance and the device are never destroyed.
    pub(crate) fn new(xr: &xr::Instance, system: xr::SystemId) -> Result<Self> {
        xr.graphics_requirements::<xr::Vulkan>(system)?;
        let (version, flags) = (vk::API_VERSION_1_3, wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        // SAFETY: each object is made as wgpu asks for it, and the two crates' types are C's.
        unsafe {
            let entry = ash::Entry::load()?;
            let loader = std::mem::transmute::<
                vk::PFN_vkGetInstanceProcAddr,
                xr::sys::platform::VkGetInstanceProcAddr,
            >(entry.static_fn().get_instance_proc_addr);
            let extensions = hal::vulkan::Instance::desired_extensions(&entry, version, flags)?;
            let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
            let application = vk::ApplicationInfo::default().api_version(version);
            let info = vk::InstanceCreateInfo::default()
                .application_info(&application)
                .enabled_extension_names(&names);
            let instance = xr
                .create_vulkan_instance(system, loader, (&raw const info).cast())?
                .map_err(vk::Result::from_raw)?;
            let raw =
                ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(instance as u64));
            let never = || Some(Box::new(|| ()) as hal::DropCallback);
            let backend = hal::vulkan::Instance::from_raw(
                entry,
                raw.clone(),
                version,
                0,
                None,
                extensions,
                flags,
                Default::default(),
                false,
                never(),
            )?;

            let physical_device = xr.vulkan_graphics_device(system, instance)?;
            let exposed =
                backend.expose_adapter(vk::PhysicalDevice::from_raw(physical_device as u64));
            let exposed = exposed.context("wgpu cannot use the headset's GPU")?;
            let (features, limits) =
                (wgpu::Features::MULTIVIEW, exposed.capabilities.limits.clone());
            let extensions = exposed.adapter.required_device_extensions(features);
            let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let mut enabled = exposed.adapter.physical_device_features(&extensions, features);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&names);
            let info = enabled.add_to_device_create(info);
            let device = xr
                .create_vulkan_device(system, loader, physical_device, (&raw const info).cast())?
                .map_err(vk::Result::from_raw)?;
            let binding = xr::vulkan::SessionCreateInfo {
                instance,
                physical_device,
                device,
                queue_family_index: 0,
                queue_index: 0,
            };

            let device = ash::Device::load(raw.fp_v1_0(), vk::Device::from_raw(device as u64));
            let open = exposed.adapter.device_from_raw(
                device,
                never(),
                &extensions,
                features,
                &limits,
                &Default::default(),
                0,
                0,
            )?;
            let wanted = wgpu::DeviceDescriptor {
                required_features: features,
                required_limits: limits,
                ..Default::default()
            };
            let adapter =
                wgpu::Instance::from_hal::<Vulkan>(backend).create_adapter_from_hal(exposed);
            let (device, queue) = adapter.create_device_from_hal(open, &wanted)?;
            Ok(Self { device, queue, binding })
        }
    }
}

pub(crate) struct Swapchain {
    views: Vec<wgpu::TextureView>,
    raw: xr::Swapchain<xr::Vulkan>,
    extent: xr::Extent2Di,
}

impl Swapchain {
    pub(crate) const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
    pub(crate) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

    pub(crate) fn new(
        gpu: &Gpu,
        session: &xr::Session<xr::Vulkan>,
        format: wgpu::TextureFormat,
        [width, height, layers]: [u32; 3],
    ) -> Result<Self> {
        use xr::SwapchainUsageFlags as Usage;
        let (native, usage_flags, state) = match format {
            Self::DEPTH => (
                vk::Format::D32_SFLOAT,
                Usage::DEPTH_STENCIL_ATTACHMENT,
                wgpu::TextureUses::DEPTH_STENCIL_WRITE,
            ),
            _ => (
                vk::Format::R8G8B8A8_SRGB,
                Usage::COLOR_ATTACHMENT,
                wgpu::TextureUses::COLOR_TARGET,
            ),
        };
        let raw = session.create_swapchain(&xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags,
            format: native.as_raw() as u32,
            sample_count: 1,
            width,
            height,
            face_count: 1,
            array_size: layers,
            mip_count: 1,
        })?;
        let (size, dimension) = (
            wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            wgpu::TextureDimension::D2,
        );
        let below = hal::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage: state,
            memory_flags: hal::MemoryFlags::empty(),
            view_formats: Vec::new(),
        };
        let above = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        };
        // SAFETY: each image is of this device and is as described, and its view is dropped first.
        let wrap = |image| unsafe {
            let backend = gpu.device.as_hal::<Vulkan>().context("not a Vulkan device")?;
            let texture = backend.texture_from_raw(
                vk::Image::from_raw(image),
                &below,
                Some(Box::new(|| ())),
                hal::vulkan::TextureMemory::External,
            );
            let texture = gpu.device.create_texture_from_hal::<Vulkan>(texture, &above, state);
            Ok(texture.create_view(&Default::default()))
        };
        let views = raw.enumerate_images()?.into_iter().map(wrap).collect::<Result<_>>()?;
        Ok(Self {
            views,
            raw,
            extent: xr::Extent2Di { width: width as i32, height: height as i32 },
        })
    }

    pub(crate) fn acquire(&mut self) -> Result<&wgpu::TextureView> {
        let index = self.raw.acquire_image()?;
        self.raw.wait_image(xr::Duration::INFINITE)?;
        Ok(&self.views[index as usize])
    }

    pub(crate) fn release(&mut self) -> Result<()> {
        Ok(self.raw.release_image()?)
    }

    pub(crate) fn layer(&self, index: usize) -> xr::SwapchainSubImage<'_, xr::Vulkan> {
        let rect = xr::Rect2Di { offset: Default::default(), extent: self.extent };
        xr::SwapchainSubImage::new()
            .swapchain(&self.raw)
            .image_array_index(index as u32)
            .image_rect(rect)
    }
}
