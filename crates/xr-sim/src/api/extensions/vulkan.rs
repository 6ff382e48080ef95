//! `XR_KHR_vulkan_enable` and `XR_KHR_vulkan_enable2`.

use std::ffi::{CStr, CString, c_char};
use std::sync::LazyLock;

use ash::vk::{self, Handle as _};
use xr::platform::{VkDevice, VkInstance, VkPhysicalDevice, VkResult};

use crate::api::args::array;
use crate::api::prelude::*;
use crate::gpu::{Api, Gpu, NoGpu, vulkan};
use crate::slots;

pub(super) const ENABLE: Descriptor = Descriptor::new("XR_KHR_vulkan_enable", 9);
pub(super) const ENABLE2: Descriptor = Descriptor::new("XR_KHR_vulkan_enable2", 3);

typed! {
    GraphicsBindingVulkanKHR GraphicsRequirementsVulkanKHR SwapchainImageVulkanKHR
    VulkanDeviceCreateInfoKHR VulkanGraphicsDeviceGetInfoKHR VulkanInstanceCreateInfoKHR
}

/// With no GPU, an adapter's handle is this plus its number.
const MADE_UP_ADAPTERS: u64 = 0xada0_0000;

/// A real `VkInstance` is a pointer, and no system maps the first page.
const LOWEST_ADDRESS: u64 = 4096;

pub(super) fn refuse_real_device() -> crate::api::Refusal {
    violation!(ERROR_RUNTIME_FAILURE, "this simulator has no GPU: make it with `Simulator::new`")
}

/// How far an instance has got in agreeing on a Vulkan device.
#[derive(Default)]
struct Negotiation {
    asked_requirements: bool,
    /// The way into Vulkan: the application's under enable2, and otherwise the system's loader.
    entry: Option<ash::Entry>,
    /// What was last said to be the right adapter.
    named: Option<Named>,
    instances: Vec<u64>,
    devices: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Named {
    instance: u64,
    adapter: u64,
    /// The setting behind the answer, to notice that the headset has since moved.
    setting: Option<usize>,
    by_enable2: bool,
}

impl Stored for Negotiation {}

fn negotiation_mut(state: &mut State) -> Checked<&mut Negotiation> {
    Ok(state.instance_mut()?.storage.get_or_default())
}

fn negotiated(state: &State) -> Checked<&Negotiation> {
    static NOT_BEGUN: LazyLock<Negotiation> = LazyLock::new(Negotiation::default);
    Ok(state.instance()?.storage.get().unwrap_or(&NOT_BEGUN))
}

impl Negotiation {
    fn instance(&mut self, handle: u64) -> Checked<ash::Instance> {
        if self.entry.is_none() {
            self.entry = Some(vulkan::load()?);
        }
        self.loaded_instance(handle)
    }

    fn loaded_instance(&self, handle: u64) -> Checked<ash::Instance> {
        let entry = self.entry.as_ref().ok_or(XrResult::ERROR_RUNTIME_FAILURE)?;
        // SAFETY: the application passed this as a live instance of that loader.
        Ok(unsafe { ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handle)) })
    }

    /// Only the latest few are kept, so that memory stays flat however often devices are rebuilt.
    fn remember(list: &mut Vec<u64>, handle: u64) {
        list.truncate(15);
        list.insert(0, handle);
    }
}

pub(in crate::api) fn requirements(
    state: &mut State,
    _: xr::Instance,
    system: xr::SystemId,
    mut out: Out<xr::GraphicsRequirementsVulkanKHR>,
) -> Outcome {
    state.check_system(system)?;
    let out = out.get()?;
    [out.min_api_version_supported, out.max_api_version_supported] =
        state.quirks.vulkan_versions.map(|(major, minor)| xr::Version::new(major, minor, 0));
    negotiation_mut(state)?.asked_requirements = true;
    SUCCESS
}

pub(in crate::api) fn instance_extensions(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    out: Buffer<c_char>,
) -> Outcome {
    state.check_system(system)?;
    out.text(&state.quirks.vulkan_instance_extensions.join(" "))
}

pub(in crate::api) fn device_extensions(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    out: Buffer<c_char>,
) -> Outcome {
    state.check_system(system)?;
    out.text(&state.quirks.vulkan_device_extensions.join(" "))
}

fn name_adapter(
    state: &mut State,
    instance: u64,
    by_enable2: bool,
    out: Out<VkPhysicalDevice>,
) -> Outcome {
    let (has_gpu, setting) = (state.has_gpu, state.quirks.adapter);
    let (refuses, is_real) =
        (state.refuses_real_devices, !by_enable2 && instance >= LOWEST_ADDRESS);
    let negotiation = negotiation_mut(state)?;
    let adapter = if has_gpu {
        require!(instance != 0, ERROR_VALIDATION_FAILURE, "the VkInstance is null");
        vulkan::adapter(&negotiation.instance(instance)?, setting)?.as_raw()
    } else {
        if is_real && refuses {
            return Err(refuse_real_device());
        }
        MADE_UP_ADAPTERS + setting.unwrap_or(0) as u64
    };
    negotiation.named = Some(Named { instance, adapter, setting, by_enable2 });
    out.set(adapter as _)
}

pub(in crate::api) fn graphics_device(
    state: &mut State,
    _: xr::Instance,
    system: xr::SystemId,
    instance: VkInstance,
    out: Out<VkPhysicalDevice>,
) -> Outcome {
    state.check_system(system)?;
    name_adapter(state, instance as u64, false, out)
}

pub(in crate::api) fn graphics_device2(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::VulkanGraphicsDeviceGetInfoKHR>,
    out: Out<VkPhysicalDevice>,
) -> Outcome {
    let info = info.get()?;
    state.check_system(info.system_id)?;
    let instance = info.vulkan_instance as u64;
    require!(
        negotiated(state)?.instances.contains(&instance),
        ERROR_VALIDATION_FAILURE,
        "the VkInstance did not come from this XrInstance's xrCreateVulkanInstanceKHR"
    );
    name_adapter(state, instance, true, out)
}

/// The application's Vulkan extensions, with the runtime's added.
///
/// # Safety
/// `names` and `count` must be a pair from a structure that this call was given.
unsafe fn merged(
    names: *const *const c_char,
    count: u32,
    ours: &[String],
) -> Checked<Vec<CString>> {
    // SAFETY: the caller's promise.
    let theirs = unsafe { array(names, count) }?;
    require!(!theirs.contains(&std::ptr::null()), ERROR_VALIDATION_FAILURE, "a name is null");
    // SAFETY: each is a string, by Vulkan's valid usage.
    let theirs = theirs.iter().map(|&name| unsafe { CStr::from_ptr(name) }.to_owned());
    let ours = ours.iter().filter_map(|name| CString::new(name.as_str()).ok());
    let mut all: Vec<_> = theirs.chain(ours).collect();
    all.sort();
    all.dedup();
    Ok(all)
}

fn pointers(names: &[CString]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

/// A failure of Vulkan's is reported beside the call's success.
fn report(made: Result<u64, vk::Result>, list: &mut Vec<u64>, result: &mut VkResult) -> u64 {
    *result = made.err().unwrap_or(vk::Result::SUCCESS).as_raw();
    made.inspect(|&handle| Negotiation::remember(list, handle)).unwrap_or(0)
}

pub(in crate::api) fn create_instance(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::VulkanInstanceCreateInfoKHR>,
    mut out: Out<VkInstance>,
    mut result: Out<VkResult>,
) -> Outcome {
    let (info, out, result) = (info.get()?, out.place()?, result.place()?);
    state.check_system(info.system_id)?;
    let made = if state.has_gpu {
        let Some(get_proc_addr) = info.pfn_get_instance_proc_addr else {
            return Err(violation!(ERROR_VALIDATION_FAILURE, "`pfnGetInstanceProcAddr` is null"));
        };
        // SAFETY: the structure holds Vulkan's own function and structures, which the application
        // has filled in by Vulkan's rules. Only the list of extensions is changed.
        unsafe {
            let get_instance_proc_addr = std::mem::transmute::<
                xr::platform::VkGetInstanceProcAddr,
                vk::PFN_vkGetInstanceProcAddr,
            >(get_proc_addr);
            let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
            let given: vk::InstanceCreateInfo =
                *In::member(info.vulkan_create_info.cast()).value()?;
            let ours = &state.quirks.vulkan_instance_extensions;
            let names =
                merged(given.pp_enabled_extension_names, given.enabled_extension_count, ours)?;
            let allocator = info.vulkan_allocator.cast::<vk::AllocationCallbacks>().as_ref();
            let made =
                entry.create_instance(&given.enabled_extension_names(&pointers(&names)), allocator);
            negotiation_mut(state)?.entry = Some(entry);
            made.map(|instance| instance.handle().as_raw())
        }
    } else if state.refuses_real_devices && info.pfn_get_instance_proc_addr.is_some() {
        return Err(refuse_real_device());
    } else {
        Ok(slots::new_handle(state.slot))
    };
    *out = report(made, &mut negotiation_mut(state)?.instances, result) as _;
    SUCCESS
}

pub(in crate::api) fn create_device(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::VulkanDeviceCreateInfoKHR>,
    mut out: Out<VkDevice>,
    mut result: Out<VkResult>,
) -> Outcome {
    let (info, out, result) = (info.get()?, out.place()?, result.place()?);
    state.check_system(info.system_id)?;
    let negotiation = negotiated(state)?;
    let adapter = info.vulkan_physical_device as u64;
    let Some(named) = negotiation.named.filter(|named| named.adapter == adapter) else {
        return Err(violation!(
            ERROR_HANDLE_INVALID,
            "the VkPhysicalDevice is not the one that xrGetVulkanGraphicsDevice2KHR named"
        ));
    };
    let made = if state.has_gpu {
        let instance = negotiation.loaded_instance(named.instance)?;
        // SAFETY: as for an instance; and the adapter is one of this instance's.
        unsafe {
            let given: vk::DeviceCreateInfo =
                *In::member(info.vulkan_create_info.cast()).value()?;
            let ours = &state.quirks.vulkan_device_extensions;
            let names =
                merged(given.pp_enabled_extension_names, given.enabled_extension_count, ours)?;
            let made = instance.create_device(
                vk::PhysicalDevice::from_raw(adapter),
                &given.enabled_extension_names(&pointers(&names)),
                info.vulkan_allocator.cast::<vk::AllocationCallbacks>().as_ref(),
            );
            made.map(|device| device.handle().as_raw())
        }
    } else {
        Ok(slots::new_handle(state.slot))
    };
    *out = report(made, &mut negotiation_mut(state)?.devices, result) as _;
    SUCCESS
}

pub(in crate::api) fn bind(
    state: &State,
    binding: &xr::GraphicsBindingVulkanKHR,
) -> Checked<Box<dyn Gpu>> {
    let negotiation = negotiated(state)?;
    require!(
        negotiation.asked_requirements,
        ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING,
        "the Vulkan graphics requirements have not been asked for"
    );
    let (instance, adapter) = (binding.instance as u64, binding.physical_device as u64);
    let is_bound = |named: &Named| (named.instance, named.adapter) == (instance, adapter);
    let Some(named) = negotiation.named.filter(is_bound) else {
        return Err(violation!(
            ERROR_GRAPHICS_DEVICE_INVALID,
            "the VkPhysicalDevice is not the one that the runtime named for this VkInstance"
        ));
    };
    if named.setting.unwrap_or(0) != state.quirks.adapter.unwrap_or(0) {
        return Err(violation!(
            ERROR_GRAPHICS_DEVICE_INVALID,
            "the headset has moved to another adapter; ask for the graphics device again"
        ));
    }
    let device = binding.device as u64;
    require!(
        !named.by_enable2 || negotiation.devices.contains(&device),
        ERROR_GRAPHICS_DEVICE_INVALID,
        "the VkDevice did not come from this XrInstance's xrCreateVulkanDeviceKHR"
    );
    if !state.has_gpu {
        return Ok(Box::new(NoGpu { api: Api::Vulkan, slot: state.slot }));
    }
    require!(device != 0, ERROR_GRAPHICS_DEVICE_INVALID, "the VkDevice is null");
    let instance = negotiation.loaded_instance(instance)?;
    let (adapter, device) = (vk::PhysicalDevice::from_raw(adapter), vk::Device::from_raw(device));
    let queue = (binding.queue_family_index, binding.queue_index);
    // SAFETY: the binding promises live handles that outlast the session, and a queue of theirs.
    match unsafe { vulkan::Device::adopt(instance, adapter, device, queue) } {
        Some(device) => Ok(Box::new(device)),
        None => Err(violation!(ERROR_GRAPHICS_DEVICE_INVALID, "{queue:?} is no graphics queue")),
    }
}
