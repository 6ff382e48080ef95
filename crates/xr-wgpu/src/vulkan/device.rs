use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use xr_interface::{GraphicsBindingDescriptor, NativeHandle, VulkanBinding, XRSystemInterface};

use super::{Instance, QueueLock};

/// The family that wgpu itself always takes.
pub(crate) const QUEUE_FAMILY: u32 = 0;

/// A `VkDevice`, destroyed on drop.
pub(crate) struct Device {
    /// Its table holds the calls that take `lock`.
    pub(crate) raw: ash::Device,
    pub(crate) lock: Arc<QueueLock>,
    physical: NativeHandle,
    instance: Arc<Instance>,
}

impl Device {
    /// Makes it through `xr`, if there is one.
    ///
    /// # Safety
    /// `physical` is of `instance`, and is the GPU that `xr` named. `info` is valid, and asks for
    /// one queue, of [`QUEUE_FAMILY`].
    pub(crate) unsafe fn new(
        instance: Arc<Instance>,
        xr: Option<&dyn XRSystemInterface>,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Result<Self> {
        let (raw, loader) = (&instance.raw, instance.loader.handle());
        let named = NativeHandle(physical.as_raw());
        // SAFETY: the caller's promises, and the device is new.
        unsafe {
            let handle = match xr {
                Some(xr) => {
                    let info = std::ptr::from_ref(info).cast();
                    vk::Device::from_raw(xr.create_vulkan_device(loader, named, info)?.0)
                }
                None => raw.create_device(physical, info, None).context("vkCreateDevice")?.handle(),
            };
            let load = || ash::Device::load(raw.fp_v1_0(), handle);
            let lock = QueueLock::register(handle, load().get_device_queue(QUEUE_FAMILY, 0));
            Ok(Self { raw: load(), lock, physical: named, instance })
        }
    }

    pub(crate) fn handle(&self) -> NativeHandle {
        NativeHandle(self.raw.handle().as_raw())
    }

    pub(crate) fn binding(&self) -> GraphicsBindingDescriptor {
        let binding =
            VulkanBinding::new(self.instance.handle(), self.physical, self.handle(), QUEUE_FAMILY);
        GraphicsBindingDescriptor::Vulkan(binding)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.lock.unregister();
        // SAFETY: wgpu drops this after all that it made from the device, and XR holds wgpu's.
        unsafe { self.raw.destroy_device(None) };
    }
}
