use crate::{enable1, enable2, images};
use ash::vk;
use openxr_common::{Check, Graphics, NativeImage, RawSystem, sys};
use parking_lot::Mutex;
use std::ffi::{CStr, CString, c_void};
use xr_interface::{
    Adapter, DeviceDescriptor, Error, Format, GraphicsApi, GraphicsBindingDescriptor, GraphicsNeed,
    InstanceDescriptor, NativeHandle, Result, ResultCode, SystemDescriptor, VulkanBinding,
};

/// The Vulkan binding. It remembers how the engine's objects came about, to tell whether a runtime
/// that has come back can still use them.
#[derive(Default)]
pub struct Vulkan {
    instance: Mutex<Option<Provenance>>,
    device: Mutex<Option<Provenance>>,
    /// The `VkInstance` whose physical device was last named.
    named_in: Mutex<NativeHandle>,
}

impl std::fmt::Debug for Vulkan {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Vulkan").finish_non_exhaustive()
    }
}

/// What a `VkInstance` or `VkDevice` was made for.
#[derive(PartialEq)]
enum Purpose {
    /// Under enable2: the OpenXR instance that made it, and no other.
    Instance(u64),
    /// Under enable: any runtime that asks for no more than these.
    Extensions(Vec<CString>),
}

struct Provenance {
    handle: NativeHandle,
    purpose: Purpose,
}

impl Purpose {
    fn of(
        system: RawSystem<'_>,
        extensions: fn(RawSystem<'_>) -> Result<Vec<CString>>,
    ) -> Result<Self> {
        if is_enable2(system) {
            Ok(Self::Instance(system.instance.serial()))
        } else {
            extensions(system).map(Self::Extensions)
        }
    }

    /// Whether `handle` will do for this purpose. Under enable the engine may have made it alone, and is
    /// then taken at its word the first time.
    fn accepts(self, handle: NativeHandle, known: &mut Option<Provenance>) -> bool {
        match (
            known.as_ref().filter(|known| known.handle == handle).map(|known| &known.purpose),
            &self,
        ) {
            (Some(Self::Extensions(had)), Self::Extensions(needed)) => {
                needed.iter().all(|name| had.contains(name))
            }
            (None, Self::Extensions(_)) => {
                *known = Some(Provenance { handle, purpose: self });
                true
            }
            (made_for, needed) => made_for == Some(needed),
        }
    }
}

impl Graphics for Vulkan {
    const API: GraphicsApi = GraphicsApi::Vulkan;

    fn binding_extensions(&self, descriptor: &SystemDescriptor) -> &[&'static CStr] {
        if descriptor.prefer_keeping_device {
            &[enable1::NAME, enable2::NAME]
        } else {
            &[enable2::NAME, enable1::NAME]
        }
    }

    fn format_code(format: Format) -> i64 {
        format.vulkan().into()
    }

    fn instance_descriptor(&self, system: RawSystem<'_>) -> Result<InstanceDescriptor> {
        let mut descriptor = requirements(system)?;
        if !descriptor.must_create_through_xr {
            descriptor.extensions = enable1::instance_extensions(system)?;
        }
        Ok(descriptor)
    }

    unsafe fn create_vulkan_instance(
        &self,
        system: RawSystem<'_>,
        get_instance_proc_addr: NativeHandle,
        create_info: *const c_void,
    ) -> Result<NativeHandle> {
        let purpose = Purpose::of(system, enable1::instance_extensions)?;
        let create =
            if is_enable2(system) { enable2::create_instance } else { enable1::create_instance };
        // SAFETY: the caller gives the same promises.
        let handle = unsafe { create(system, get_instance_proc_addr, create_info) }?;
        *self.instance.lock() = Some(Provenance { handle, purpose });
        Ok(handle)
    }

    unsafe fn device_descriptor(
        &self,
        system: RawSystem<'_>,
        vulkan_instance: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor> {
        let instance = vulkan_instance
            .ok_or_else(|| Error::invalid_argument("device_descriptor needs the VkInstance"))?;
        // SAFETY: the caller vouches for the instance.
        let mut descriptor =
            DeviceDescriptor::new(Adapter::Vulkan(unsafe { physical_device(system, instance) }?));
        if !is_enable2(system) {
            descriptor.extensions = enable1::device_extensions(system)?;
        }
        *self.named_in.lock() = instance;
        Ok(descriptor)
    }

    unsafe fn create_vulkan_device(
        &self,
        system: RawSystem<'_>,
        get_instance_proc_addr: NativeHandle,
        physical_device: NativeHandle,
        create_info: *const c_void,
    ) -> Result<NativeHandle> {
        let purpose = Purpose::of(system, enable1::device_extensions)?;
        // SAFETY: the caller gives the same promises, and got the physical device from `named_in`.
        let handle = unsafe {
            if is_enable2(system) {
                enable2::create_device(system, get_instance_proc_addr, physical_device, create_info)
            } else {
                enable1::create_device(
                    system,
                    get_instance_proc_addr,
                    *self.named_in.lock(),
                    physical_device,
                    create_info,
                )
            }
        }?;
        *self.device.lock() = Some(Provenance { handle, purpose });
        Ok(handle)
    }

    unsafe fn graphics_need(
        &self,
        system: RawSystem<'_>,
        binding: &GraphicsBindingDescriptor,
    ) -> Result<GraphicsNeed> {
        let binding = vulkan(binding)?;
        requirements(system)?;
        if !Purpose::of(system, enable1::instance_extensions)?
            .accepts(binding.instance, &mut self.instance.lock())
        {
            return Ok(GraphicsNeed::NewInstanceAndDevice);
        }
        // SAFETY: the caller vouches for the binding.
        let fits = unsafe { physical_device(system, binding.instance) }? == binding.physical_device
            && Purpose::of(system, enable1::device_extensions)?
                .accepts(binding.device, &mut self.device.lock());
        Ok(if fits { GraphicsNeed::Keep } else { GraphicsNeed::NewDevice })
    }

    fn with_binding(
        &self,
        binding: &GraphicsBindingDescriptor,
        next: *const c_void,
        create: &mut dyn FnMut(*const c_void) -> Result<sys::Session>,
    ) -> Result<sys::Session> {
        let binding = vulkan(binding)?;
        let raw = sys::GraphicsBindingVulkanKHR {
            ty: sys::GraphicsBindingVulkanKHR::TYPE,
            next,
            instance: binding.instance.as_ptr(),
            physical_device: binding.physical_device.as_ptr(),
            device: binding.device.as_ptr(),
            queue_family_index: binding.queue_family,
            queue_index: binding.queue_index,
        };
        create((&raw const raw).cast())
    }

    fn images(
        list: &dyn Fn(u32, &mut u32, *mut sys::SwapchainImageBaseHeader) -> sys::Result,
        with_density_maps: bool,
    ) -> Result<Vec<NativeImage>> {
        images::list(list, with_density_maps)
    }
}

fn is_enable2(system: RawSystem<'_>) -> bool {
    system.instance.is_enabled(enable2::NAME)
}

fn vulkan(binding: &GraphicsBindingDescriptor) -> Result<&VulkanBinding> {
    match binding {
        GraphicsBindingDescriptor::Vulkan(binding) => Ok(binding),
        _ => Err(Error::invalid_argument(
            "this XR system was initialised for Vulkan, and needs a Vulkan binding",
        )),
    }
}

fn requirements(system: RawSystem<'_>) -> Result<InstanceDescriptor> {
    let (get, call) = if is_enable2(system) {
        (
            enable2::functions(system)?.get_vulkan_graphics_requirements2,
            "xrGetVulkanGraphicsRequirements2KHR",
        )
    } else {
        (
            enable1::functions(system)?.get_vulkan_graphics_requirements,
            "xrGetVulkanGraphicsRequirementsKHR",
        )
    };
    let mut versions = sys::GraphicsRequirementsVulkanKHR {
        ty: sys::GraphicsRequirementsVulkanKHR::TYPE,
        next: std::ptr::null_mut(),
        min_api_version_supported: Default::default(),
        max_api_version_supported: Default::default(),
    };
    // SAFETY: the instance is live, and `versions` has its type set.
    unsafe { get(system.instance.handle(), system.id, &mut versions) }.check(call)?;
    let mut descriptor = InstanceDescriptor::default();
    [descriptor.min_version, descriptor.max_tested_version] =
        [versions.min_api_version_supported, versions.max_api_version_supported]
            .map(|version| [version.major(), version.minor()]);
    descriptor.must_create_through_xr = is_enable2(system);
    Ok(descriptor)
}

/// # Safety
/// `instance` is a live `VkInstance`.
unsafe fn physical_device(system: RawSystem<'_>, instance: NativeHandle) -> Result<NativeHandle> {
    let get = if is_enable2(system) { enable2::physical_device } else { enable1::physical_device };
    // SAFETY: the caller vouches for the instance.
    let named = unsafe { get(system, instance) }?;
    if named.0 == 0 {
        let message = "the OpenXR runtime names no GPU that this Vulkan driver has; check that the headset's GPU has a driver";
        return Err(Error::new(ResultCode::GraphicsMismatch, message));
    }
    Ok(named)
}

/// # Safety
/// The handle is null or `vkGetInstanceProcAddr`, and `F` is a pointer type for that function.
pub(crate) unsafe fn vulkan_loader<F>(get_instance_proc_addr: NativeHandle) -> Option<F> {
    // SAFETY: an optional function pointer is laid out as a pointer that may be null.
    unsafe { std::mem::transmute_copy(&get_instance_proc_addr.as_ptr::<c_void>()) }
}

pub(crate) fn check_vulkan(result: vk::Result, call: &str) -> Result<()> {
    result.result().map_err(|error| {
        Error::new(ResultCode::Fail, format!("{call} failed with VK_{error:?}: {error}"))
    })
}
