//! `XR_KHR_vulkan_enable`: the runtime lists extensions, and we make the instance and the device.

use crate::binding::{check_vulkan, vulkan_loader};
use ash::vk::{self, Handle};
use openxr_common::{Check, RawSystem, enumerate, openxr::raw::VulkanEnableKHR, sys::pfn};
use std::{
    ffi::{CStr, CString, c_char, c_void},
    ptr,
};
use xr_interface::{Error, NativeHandle, Result};

pub(crate) const NAME: &CStr = c"XR_KHR_vulkan_enable";

pub(crate) fn functions(system: RawSystem<'_>) -> Result<VulkanEnableKHR> {
    let table = system.instance.extensions().khr_vulkan_enable;
    table.ok_or_else(|| Error::unimplemented("the functions of XR_KHR_vulkan_enable"))
}

pub(crate) fn instance_extensions(system: RawSystem<'_>) -> Result<Vec<CString>> {
    extension_list(
        system,
        functions(system)?.get_vulkan_instance_extensions,
        "xrGetVulkanInstanceExtensionsKHR",
    )
}

pub(crate) fn device_extensions(system: RawSystem<'_>) -> Result<Vec<CString>> {
    extension_list(
        system,
        functions(system)?.get_vulkan_device_extensions,
        "xrGetVulkanDeviceExtensionsKHR",
    )
}

fn extension_list(
    system: RawSystem<'_>,
    get: pfn::GetVulkanInstanceExtensionsKHR,
    call: &str,
) -> Result<Vec<CString>> {
    // SAFETY: the instance is live, and `enumerate` passes a buffer of that capacity.
    let text = enumerate(call, 0u8, |capacity, count, text| unsafe {
        get(system.instance.handle(), system.id, capacity, count, text.cast())
    })?;
    let names = text.split(|&byte| byte == b' ' || byte == 0).filter(|name| !name.is_empty());
    Ok(names.filter_map(|name| CString::new(name).ok()).collect())
}

/// # Safety
/// `instance` is a live `VkInstance`.
pub(crate) unsafe fn physical_device(
    system: RawSystem<'_>,
    instance: NativeHandle,
) -> Result<NativeHandle> {
    let mut named = ptr::null();
    let get = functions(system)?.get_vulkan_graphics_device;
    // SAFETY: the caller vouches for the instance.
    unsafe {
        get(system.instance.handle(), system.id, instance.as_ptr(), &mut named)
            .check("xrGetVulkanGraphicsDeviceKHR")?;
    }
    Ok(NativeHandle::from_ptr(named))
}

/// # Safety
/// As for `XRGraphics::create_vulkan_instance`.
pub(crate) unsafe fn create_instance(
    system: RawSystem<'_>,
    get_instance_proc_addr: NativeHandle,
    create_info: *const c_void,
) -> Result<NativeHandle> {
    let wanted = instance_extensions(system)?;
    let mut made = vk::Instance::null();
    // SAFETY: the caller vouches for the loader and the create info, and `names` outlives the call.
    unsafe {
        let entry = entry(get_instance_proc_addr)?;
        let mut info = *create_info.cast::<vk::InstanceCreateInfo<'_>>();
        let offered = entry.enumerate_instance_extension_properties(None).unwrap_or_default();
        let names =
            merge(info.pp_enabled_extension_names, info.enabled_extension_count, &wanted, &offered);
        info = info.enabled_extension_names(&names);
        check_vulkan(
            (entry.fp_v1_0().create_instance)(&info, ptr::null(), &mut made),
            "vkCreateInstance",
        )?;
    }
    Ok(NativeHandle(made.as_raw()))
}

/// # Safety
/// As for `XRGraphics::create_vulkan_device`, and `instance` is the physical device's.
pub(crate) unsafe fn create_device(
    system: RawSystem<'_>,
    get_instance_proc_addr: NativeHandle,
    instance: NativeHandle,
    physical_device: NativeHandle,
    create_info: *const c_void,
) -> Result<NativeHandle> {
    let wanted = device_extensions(system)?;
    let physical_device = vk::PhysicalDevice::from_raw(physical_device.0);
    let mut made = vk::Device::null();
    // SAFETY: the caller vouches for every handle and the create info, and `names` outlives the call.
    unsafe {
        let instance = ash::Instance::load(
            entry(get_instance_proc_addr)?.static_fn(),
            vk::Instance::from_raw(instance.0),
        );
        let mut info = *create_info.cast::<vk::DeviceCreateInfo<'_>>();
        let offered =
            instance.enumerate_device_extension_properties(physical_device).unwrap_or_default();
        let names =
            merge(info.pp_enabled_extension_names, info.enabled_extension_count, &wanted, &offered);
        info = info.enabled_extension_names(&names);
        check_vulkan(
            (instance.fp_v1_0().create_device)(physical_device, &info, ptr::null(), &mut made),
            "vkCreateDevice",
        )?;
    }
    Ok(NativeHandle(made.as_raw()))
}

/// # Safety
/// The handle is null or `vkGetInstanceProcAddr`.
unsafe fn entry(get_instance_proc_addr: NativeHandle) -> Result<ash::Entry> {
    // SAFETY: the caller vouches for the function.
    let function = unsafe { vulkan_loader(get_instance_proc_addr) };
    let get_instance_proc_addr =
        function.ok_or_else(|| Error::invalid_argument("vkGetInstanceProcAddr is null"))?;
    // SAFETY: as above.
    Ok(unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) })
}

/// The engine's extensions and the runtime's. Runtimes have asked for ones that drivers lack, and
/// worked without them, so those are only reported.
///
/// # Safety
/// `engine` points to `count` terminated strings.
unsafe fn merge(
    engine: *const *const c_char,
    count: u32,
    runtime: &[CString],
    offered: &[vk::ExtensionProperties],
) -> Vec<*const c_char> {
    // SAFETY: the caller vouches for the list.
    let mut names: Vec<&CStr> =
        (0..count as usize).map(|index| unsafe { CStr::from_ptr(*engine.add(index)) }).collect();
    for name in runtime.iter().map(CString::as_c_str) {
        if names.contains(&name) {
            continue;
        }
        if offered.iter().any(|extension| {
            extension.extension_name_as_c_str().is_ok_and(|offered| offered == name)
        }) {
            names.push(name);
        } else {
            log::warn!(
                "the OpenXR runtime asks for {name:?}, which the Vulkan driver lacks; going on without it"
            );
        }
    }
    names.into_iter().map(CStr::as_ptr).collect()
}
