//! The Vulkan device that a session needs. Nothing is drawn with it.

use std::mem::transmute;

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use openxr::sys::platform::VkGetInstanceProcAddr;
use openxr::{self as xr, vulkan::SessionCreateInfo};

pub(super) struct Gpu {
    device: Option<ash::Device>,
    instance: ash::Instance,
    _entry: ash::Entry,
}

impl Gpu {
    /// The device, and the binding that stays valid for as long as it lives.
    pub(super) fn new(
        xr: &xr::Instance,
        system: xr::SystemId,
    ) -> Result<(Self, SessionCreateInfo)> {
        let oldest = xr.graphics_requirements::<xr::Vulkan>(system)?.min_api_version_supported;
        let oldest = vk::make_api_version(0, oldest.major().into(), oldest.minor().into(), 0);
        // SAFETY: the system's Vulkan loader is sound to open.
        let entry = unsafe { ash::Entry::load() }.context("install a Vulkan driver")?;
        // SAFETY: the two crates spell the same C signature differently.
        let lookup = unsafe {
            transmute::<vk::PFN_vkGetInstanceProcAddr, VkGetInstanceProcAddr>(
                entry.static_fn().get_instance_proc_addr,
            )
        };

        let application =
            vk::ApplicationInfo::default().api_version(oldest.max(vk::API_VERSION_1_1));
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` is valid, and `entry` outlives the instance.
        let instance =
            unsafe { xr.create_vulkan_instance(system, lookup, (&raw const info).cast()) }?
                .map_err(vk::Result::from_raw)?;
        // SAFETY: the runtime has just made it through this loader.
        let loaded =
            unsafe { ash::Instance::load(entry.static_fn(), Handle::from_raw(instance as _)) };
        let mut gpu = Self { device: None, instance: loaded, _entry: entry };

        // SAFETY: the instance is live.
        let physical_device = unsafe { xr.vulkan_graphics_device(system, instance) }?;
        let adapter = Handle::from_raw(physical_device as _);
        // SAFETY: the adapter is one of this instance's.
        let families = unsafe { gpu.instance.get_physical_device_queue_family_properties(adapter) };
        let draws =
            |it: &vk::QueueFamilyProperties| it.queue_flags.contains(vk::QueueFlags::GRAPHICS);
        let family = families.iter().position(draws).context("the GPU cannot draw")? as u32;

        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
        let queues = [queue.queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let info = (&raw const info).cast();
        // SAFETY: `info` is valid, and the adapter is the one that the runtime named.
        let device = unsafe { xr.create_vulkan_device(system, lookup, physical_device, info) }?
            .map_err(vk::Result::from_raw)?;
        let handle = Handle::from_raw(device as _);
        // SAFETY: the runtime has just made it on this instance.
        gpu.device = Some(unsafe { ash::Device::load(gpu.instance.fp_v1_0(), handle) });

        let binding = SessionCreateInfo {
            instance,
            physical_device,
            device,
            queue_family_index: family,
            queue_index: 0,
        };
        Ok((gpu, binding))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: the session, which was their only user, has been destroyed.
        unsafe {
            if let Some(device) = &self.device {
                device.destroy_device(None);
            }
            self.instance.destroy_instance(None);
        }
    }
}
