//! `XR_KHR_vulkan_enable2`: the runtime makes the instance and the device.

use crate::binding::{check_vulkan, vulkan_loader};
use ash::vk;
use openxr_common::{Check, RawSystem, openxr::raw::VulkanEnable2KHR, sys};
use std::{
    ffi::{CStr, c_void},
    ptr,
};
use xr_interface::{Error, NativeHandle, Result};

pub(crate) const NAME: &CStr = c"XR_KHR_vulkan_enable2";

pub(crate) fn functions(system: RawSystem<'_>) -> Result<VulkanEnable2KHR> {
    let table = system.instance.extensions().khr_vulkan_enable2;
    table.ok_or_else(|| Error::unimplemented("the functions of XR_KHR_vulkan_enable2"))
}

/// # Safety
/// As for `XRGraphics::create_vulkan_instance`.
pub(crate) unsafe fn create_instance(
    system: RawSystem<'_>,
    get_instance_proc_addr: NativeHandle,
    create_info: *const c_void,
) -> Result<NativeHandle> {
    let info = sys::VulkanInstanceCreateInfoKHR {
        ty: sys::VulkanInstanceCreateInfoKHR::TYPE,
        next: ptr::null(),
        system_id: system.id,
        create_flags: Default::default(),
        // SAFETY: the caller says that this is `vkGetInstanceProcAddr`.
        pfn_get_instance_proc_addr: unsafe { vulkan_loader(get_instance_proc_addr) },
        vulkan_create_info: create_info,
        vulkan_allocator: ptr::null(),
    };
    let (mut made, mut result) = (ptr::null(), 0);
    let create = functions(system)?.create_vulkan_instance;
    // SAFETY: the caller vouches for the create info.
    unsafe {
        finish(
            create(system.instance.handle(), &info, &mut made, &mut result),
            result,
            "xrCreateVulkanInstanceKHR",
        )?;
    }
    Ok(NativeHandle::from_ptr(made))
}

/// # Safety
/// `instance` is a live `VkInstance`.
pub(crate) unsafe fn physical_device(
    system: RawSystem<'_>,
    instance: NativeHandle,
) -> Result<NativeHandle> {
    let info = sys::VulkanGraphicsDeviceGetInfoKHR {
        ty: sys::VulkanGraphicsDeviceGetInfoKHR::TYPE,
        next: ptr::null(),
        system_id: system.id,
        vulkan_instance: instance.as_ptr(),
    };
    let mut named = ptr::null();
    let get = functions(system)?.get_vulkan_graphics_device2;
    // SAFETY: the caller vouches for the instance.
    unsafe {
        get(system.instance.handle(), &info, &mut named).check("xrGetVulkanGraphicsDevice2KHR")?;
    }
    Ok(NativeHandle::from_ptr(named))
}

/// # Safety
/// As for `XRGraphics::create_vulkan_device`.
pub(crate) unsafe fn create_device(
    system: RawSystem<'_>,
    get_instance_proc_addr: NativeHandle,
    physical_device: NativeHandle,
    create_info: *const c_void,
) -> Result<NativeHandle> {
    let info = sys::VulkanDeviceCreateInfoKHR {
        ty: sys::VulkanDeviceCreateInfoKHR::TYPE,
        next: ptr::null(),
        system_id: system.id,
        create_flags: Default::default(),
        // SAFETY: the caller says that this is `vkGetInstanceProcAddr`.
        pfn_get_instance_proc_addr: unsafe { vulkan_loader(get_instance_proc_addr) },
        vulkan_physical_device: physical_device.as_ptr(),
        vulkan_create_info: create_info,
        vulkan_allocator: ptr::null(),
    };
    let (mut made, mut result) = (ptr::null(), 0);
    let create = functions(system)?.create_vulkan_device;
    // SAFETY: the caller vouches for the device and the create info.
    unsafe {
        finish(
            create(system.instance.handle(), &info, &mut made, &mut result),
            result,
            "xrCreateVulkanDeviceKHR",
        )?;
    }
    Ok(NativeHandle::from_ptr(made))
}

/// Either result can fail while the other succeeds. Vulkan's says more, so it goes first.
fn finish(openxr: sys::Result, vulkan: i32, call: &str) -> Result<()> {
    check_vulkan(vk::Result::from_raw(vulkan), call)?;
    openxr.check(call).map(drop)
}
