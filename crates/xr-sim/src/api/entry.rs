//! `xrGetInstanceProcAddr` and the calls that come before an instance, once for each slot.

use std::ffi::c_char;

use openxr_sys::pfn;

use super::args::FromRaw;
use super::prelude::*;
use super::{Call, dispatch, instance};
use crate::slots::SLOT_COUNT;

/// Forgets a function's signature, as `xrGetInstanceProcAddr` must.
macro_rules! erase {
    ($name:ident, $function:expr) => {
        // SAFETY: the application casts it back to the type that goes with its name.
        unsafe { std::mem::transmute::<pfn::$name, pfn::VoidFunction>($function) }
    };
}
pub(super) use erase;

struct Entries {
    get_instance_proc_addr: pfn::GetInstanceProcAddr,
    initialize_loader: pfn::InitializeLoaderKHR,
    enumerate_layers: pfn::EnumerateApiLayerProperties,
    enumerate_extensions: pfn::EnumerateInstanceExtensionProperties,
    create_instance: pfn::CreateInstance,
}

/// Defines `$thunk::<SLOT>`, which only passes its slot on to the one copy of `$shared`.
macro_rules! thunk {
    ($thunk:ident => $shared:ident($($arg:ident: $ty:ty),*)) => {
        unsafe extern "system" fn $thunk<const SLOT: usize>($($arg: $ty),*) -> XrResult {
            // SAFETY: the application follows OpenXR's valid usage.
            unsafe { $shared(SLOT, $($arg),*) }
        }
    };
}

thunk!(proc_addr_for => proc_addr(
    instance: xr::Instance, name: *const c_char, function: *mut Option<pfn::VoidFunction>));
thunk!(loader_for => loader(info: *const xr::LoaderInitInfoBaseHeaderKHR));
thunk!(layers_for => layers(capacity: u32, count: *mut u32, items: *mut xr::ApiLayerProperties));
thunk!(extensions_for => extensions(
    layer: *const c_char, capacity: u32, count: *mut u32, items: *mut xr::ExtensionProperties));
thunk!(create_for => create(info: *const xr::InstanceCreateInfo, instance: *mut xr::Instance));

const fn entries<const SLOT: usize>() -> Entries {
    Entries {
        get_instance_proc_addr: proc_addr_for::<SLOT>,
        initialize_loader: loader_for::<SLOT>,
        enumerate_layers: layers_for::<SLOT>,
        enumerate_extensions: extensions_for::<SLOT>,
        create_instance: create_for::<SLOT>,
    }
}

macro_rules! rows {
    ($($row:literal)*) => { [$(rows!($row; 0 1 2 3 4 5 6 7)),*] };
    ($row:literal; $($column:literal)*) => { [$(entries::<{ $row * 8 + $column }>()),*] };
}

#[allow(clippy::erasing_op, clippy::identity_op, reason = "one formula gives every slot")]
static ENTRIES: [[Entries; 8]; SLOT_COUNT / 8] = rows!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

pub(crate) fn entry_point(slot: usize) -> pfn::GetInstanceProcAddr {
    ENTRIES.as_flattened()[slot].get_instance_proc_addr
}

unsafe fn proc_addr(
    slot: usize,
    instance: xr::Instance,
    name: *const c_char,
    function: *mut Option<pfn::VoidFunction>,
) -> XrResult {
    // SAFETY: these are the call's own arguments.
    let (name, mut function) = unsafe { (In::from_raw(name), Out::from_raw(function)) };
    // Whatever the failure, an injected one too, the answer must be null.
    if let Ok(function) = function.place() {
        *function = None;
    }
    let has_instance = instance != xr::Instance::NULL;
    let body = &mut |cx: &mut Context| {
        *function.place()? = Some(look_up(cx, name.text()?, has_instance)?);
        SUCCESS
    };
    if has_instance {
        dispatch::on_handle(Call::GetInstanceProcAddr, instance, body)
    } else {
        dispatch::on_slot(Call::GetInstanceProcAddr, slot, body)
    }
}

/// Loaders probe for functions, so no refusal here is a violation.
fn look_up(state: &State, name: &str, has_instance: bool) -> Checked<pfn::VoidFunction> {
    if let Some(instance) = state.instance.as_ref().filter(|_| has_instance)
        && let Some(function) = state.custom.function(name, &instance.extensions)
    {
        return Ok(function);
    }
    let entries = &ENTRIES.as_flattened()[state.slot];
    let call = Call::ALL.iter().copied().find(|call| call.name() == name);
    let function = match call.filter(|call| !state.quirks.withheld_functions.contains(call)) {
        Some(Call::InitializeLoaderKHR) => {
            Some(erase!(InitializeLoaderKHR, entries.initialize_loader))
        }
        Some(Call::EnumerateApiLayerProperties) => {
            Some(erase!(EnumerateApiLayerProperties, entries.enumerate_layers))
        }
        Some(Call::EnumerateInstanceExtensionProperties) => {
            Some(erase!(EnumerateInstanceExtensionProperties, entries.enumerate_extensions))
        }
        Some(Call::CreateInstance) => Some(erase!(CreateInstance, entries.create_instance)),
        _ if !has_instance => return Err(XrResult::ERROR_HANDLE_INVALID.into()),
        Some(Call::GetInstanceProcAddr) => {
            Some(erase!(GetInstanceProcAddr, entries.get_instance_proc_addr))
        }
        Some(call) if call.extension().is_none_or(|it| state.has(it)) => call.function(),
        _ => None,
    };
    function.ok_or(XrResult::ERROR_FUNCTION_UNSUPPORTED.into())
}

unsafe fn loader(slot: usize, info: *const xr::LoaderInitInfoBaseHeaderKHR) -> XrResult {
    dispatch::on_slot(Call::InitializeLoaderKHR, slot, &mut |cx| {
        require!(!info.is_null(), ERROR_VALIDATION_FAILURE, "`loaderInitInfo` is null");
        cx.conditions.loader_initialized = true;
        SUCCESS
    })
}

unsafe fn layers(
    slot: usize,
    capacity: u32,
    count: *mut u32,
    items: *mut xr::ApiLayerProperties,
) -> XrResult {
    dispatch::on_slot(Call::EnumerateApiLayerProperties, slot, &mut |_| {
        // SAFETY: these are the call's own arguments.
        unsafe { Buffer::from_raw((capacity, count, items)) }.copy(&[])
    })
}

unsafe fn extensions(
    slot: usize,
    layer: *const c_char,
    capacity: u32,
    count: *mut u32,
    items: *mut xr::ExtensionProperties,
) -> XrResult {
    dispatch::on_slot(Call::EnumerateInstanceExtensionProperties, slot, &mut |cx| {
        // SAFETY: these are the call's own arguments.
        let (layer, out) =
            unsafe { (In::from_raw(layer), Buffer::from_raw((capacity, count, items))) };
        instance::enumerate_extensions(cx, layer, out)
    })
}

unsafe fn create(
    slot: usize,
    info: *const xr::InstanceCreateInfo,
    instance: *mut xr::Instance,
) -> XrResult {
    dispatch::on_slot(Call::CreateInstance, slot, &mut |cx| {
        // SAFETY: these are the call's own arguments.
        let (info, out) = unsafe { (In::from_raw(info), Out::from_raw(instance)) };
        instance::create(cx, info, out)
    })
}
