//! A Vulkan instance and device, made through XR.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use ash::vk::{self, Handle};
use xr_interface::{
    Adapter, GraphicsBindingDescriptor, NativeHandle, QueueHost, SwapchainRequest, ViewGrouping,
    VulkanBinding, XRSystemInterface,
};

struct Instance {
    raw: ash::Instance,
    _loader: ash::Entry,
}

/// A Vulkan device that XR has a session on.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) queue_family: u32,
    _instance: Instance,
}

/// XR's `Arc` keeps the device alive. There is one thread, so the queue needs no lock.
impl QueueHost for Device {}

impl Device {
    /// Makes a device on the headset's GPU, and gives it to XR with one image for each view.
    pub fn new(xr: &dyn XRSystemInterface) -> Result<Arc<Self>> {
        // SAFETY: the system's Vulkan loader is sound to load.
        let entry = unsafe { ash::Entry::load() }?;
        let loader = NativeHandle::from_ptr(entry.static_fn().get_instance_proc_addr as *const ());

        let [major, minor] = xr.instance_descriptor()?.min_version.max([1, 1]).map(u32::from);
        let application =
            vk::ApplicationInfo::default().api_version(vk::make_api_version(0, major, minor, 0));
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` is valid, and the loader stays loaded beside the instance that it makes.
        let instance = unsafe {
            let handle = xr.create_vulkan_instance(loader, (&raw const info).cast())?;
            let raw = ash::Instance::load(entry.static_fn(), Handle::from_raw(handle.0));
            Instance { raw, _loader: entry }
        };
        let instance_handle = NativeHandle(instance.raw.handle().as_raw());

        // SAFETY: the instance is live.
        let adapter = unsafe { xr.device_descriptor(Some(instance_handle)) }?.adapter;
        let Adapter::Vulkan(physical_device) = adapter else { bail!("XR named no Vulkan GPU") };
        // SAFETY: the GPU is that instance's.
        let families = unsafe {
            let gpu = Handle::from_raw(physical_device.0);
            instance.raw.get_physical_device_queue_family_properties(gpu)
        };
        let draws = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS)
        };
        let queue_family = families.iter().position(draws).context("the GPU cannot draw")? as u32;

        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: this is the GPU that XR named, and `info` is valid.
        let raw = unsafe {
            let handle =
                xr.create_vulkan_device(loader, physical_device, (&raw const info).cast())?;
            ash::Device::load(instance.raw.fp_v1_0(), Handle::from_raw(handle.0))
        };

        let binding = GraphicsBindingDescriptor::Vulkan(VulkanBinding::new(
            instance_handle,
            physical_device,
            NativeHandle(raw.handle().as_raw()),
            queue_family,
        ));
        let device = Arc::new(Self { raw, queue_family, _instance: instance });
        let mut request = SwapchainRequest::default();
        request.grouping = ViewGrouping::PerView;
        // SAFETY: the host owns the handles, and no other thread has the queue.
        unsafe { xr.initialize_session(binding, device.clone(), &request) }?;
        Ok(device)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the painter and XR have destroyed what they made, or they would still hold this.
        unsafe {
            self.raw.device_wait_idle().ok();
            self.raw.destroy_device(None);
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: its one device is gone.
        unsafe { self.raw.destroy_instance(None) };
    }
}
