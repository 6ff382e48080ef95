use crate::{
    ChainPoint, Check, Extension, Graphics, RawInstance, Runtime, bindings,
    device::OpenXrDevice,
    enumerate, events,
    extensions::{Hooks, time_conversion::TimeConversion},
    raw::{Blank, CoreFunctions, fixed_text, load_function, text},
};
use openxr_sys::{self as sys, Handle, pfn};
use parking_lot::Mutex;
use std::{
    ffi::{CStr, CString},
    ptr,
    sync::{Arc, atomic::AtomicU64},
};
use xr_core::backend::{Device, Instance, RuntimeEvent};
use xr_interface::{Error, Result, ResultCode, SystemDescriptor, Time};

/// An `XrInstance`, destroyed with the last object that was made from it.
pub(crate) struct InstanceOwner {
    pub(crate) raw: RawInstance,
    pub(crate) hooks: Mutex<Hooks>,
    /// None of our own extensions chain onto a frame, so without a user's a frame skips the hooks.
    pub(crate) chains_frames: bool,
    pub(crate) layer_names: Vec<String>,
    /// The session whose events matter, or 0.
    pub(crate) current_session: AtomicU64,
    _runtime: Runtime,
}

impl InstanceOwner {
    pub(crate) fn new(
        runtime: Runtime,
        entry_point: pfn::GetInstanceProcAddr,
        serial: u64,
        descriptor: &SystemDescriptor,
        binding_extensions: &[&CStr],
        candidates: Vec<Box<dyn Extension>>,
    ) -> Result<Self> {
        let offered = offered_extensions(entry_point)?;
        let is_offered = |name: &CStr| offered.iter().any(|offered| offered.as_c_str() == name);
        let binding = binding_extensions.iter().find(|name| is_offered(name)).ok_or_else(|| {
            let api = descriptor.graphics_api;
            let message =
                format!("the OpenXR runtime does not support {api} (it lacks {binding_extensions:?}); use another graphics API");
            Error::new(ResultCode::Unimplemented, message)
        })?;

        let mut hooks = Hooks::new(candidates, &is_offered);
        let controllers =
            bindings::controller_extensions().filter_map(|name| CString::new(name).ok());
        let mut enabled: Vec<CString> =
            hooks.names().map(CStr::to_owned).chain(controllers).collect();
        enabled.retain(|name| is_offered(name));
        enabled.push((*binding).into());
        enabled.sort();
        enabled.dedup();

        let handle = match create(entry_point, descriptor, &enabled, &mut hooks) {
            Err(error) if error.code() == ResultCode::Unimplemented => {
                log::warn!(
                    "the runtime refused extensions that it lists, so all optional ones are left out: {error}"
                );
                enabled.retain(|name| {
                    name.as_c_str() == *binding
                        || name.as_c_str() == c"XR_KHR_android_create_instance"
                });
                hooks.retain_enabled(&|name| {
                    enabled.iter().any(|enabled| enabled.as_c_str() == name)
                });
                create(entry_point, descriptor, &enabled, &mut hooks)
            }
            result => result,
        }?;
        // SAFETY: the instance was just made.
        let core = unsafe { CoreFunctions::load_raw(entry_point, handle) }.inspect_err(|_| {
            // SAFETY: as above, with the function's own type. Left alive, it would block every retry.
            let _ = unsafe {
                load_function::<pfn::DestroyInstance>(entry_point, handle, c"xrDestroyInstance")
                    .map(|destroy| destroy(handle))
            };
        })?;

        let raw = RawInstance { handle, get_proc_addr: entry_point, enabled, serial, core };
        hooks.instance_created(&raw);
        Ok(Self {
            raw,
            hooks: Mutex::new(hooks),
            chains_frames: true,
            layer_names: installed_layers(entry_point).unwrap_or_default(),
            current_session: AtomicU64::new(0),
            _runtime: runtime,
        })
    }
}

impl Drop for InstanceOwner {
    fn drop(&mut self) {
        self.hooks.get_mut().instance_destroying(&self.raw);
        // SAFETY: every child holds this owner, so none is left and no call is under way.
        unsafe { (self.raw.core.destroy_instance)(self.raw.handle) }
            .log_failure("xrDestroyInstance");
    }
}

fn offered_extensions(entry_point: pfn::GetInstanceProcAddr) -> Result<Vec<CString>> {
    // SAFETY: it needs no instance, and this is its type.
    let list: pfn::EnumerateInstanceExtensionProperties = unsafe {
        load_function(entry_point, sys::Instance::NULL, c"xrEnumerateInstanceExtensionProperties")
    }?;
    let blank = sys::ExtensionProperties::blank();
    // SAFETY: `enumerate` passes a buffer of that capacity.
    let offered = enumerate(
        "xrEnumerateInstanceExtensionProperties",
        blank,
        |capacity, count, items| unsafe { list(ptr::null(), capacity, count, items) },
    )?;
    Ok(offered
        .iter()
        .filter_map(|extension| CString::new(text(&extension.extension_name)).ok())
        .collect())
}

fn installed_layers(entry_point: pfn::GetInstanceProcAddr) -> Result<Vec<String>> {
    // SAFETY: it needs no instance, and this is its type.
    let list: pfn::EnumerateApiLayerProperties = unsafe {
        load_function(entry_point, sys::Instance::NULL, c"xrEnumerateApiLayerProperties")
    }?;
    let blank = sys::ApiLayerProperties::blank();
    // SAFETY: `enumerate` passes a buffer of that capacity.
    let layers =
        enumerate("xrEnumerateApiLayerProperties", blank, |capacity, count, items| unsafe {
            list(capacity, count, items)
        })?;
    Ok(layers.iter().map(|layer| text(&layer.layer_name)).collect())
}

fn create(
    entry_point: pfn::GetInstanceProcAddr,
    descriptor: &SystemDescriptor,
    extensions: &[CString],
    hooks: &mut Hooks,
) -> Result<sys::Instance> {
    // SAFETY: it needs no instance, and this is its type.
    let create: pfn::CreateInstance =
        unsafe { load_function(entry_point, sys::Instance::NULL, c"xrCreateInstance") }?;
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    // OpenXR refuses an empty name.
    let name =
        Some(descriptor.application_name.trim_start_matches('\0')).filter(|name| !name.is_empty());
    let info = sys::InstanceCreateInfo {
        next: hooks.chain(ChainPoint::Instance, ptr::null()),
        application_info: sys::ApplicationInfo {
            application_name: fixed_text(name.unwrap_or("XR application")),
            application_version: 1,
            engine_name: fixed_text(&descriptor.engine_name),
            engine_version: 1,
            api_version: sys::Version::new(1, 0, 34),
        },
        enabled_extension_count: names.len() as u32,
        enabled_extension_names: names.as_ptr(),
        ..Blank::blank()
    };
    let mut handle = sys::Instance::NULL;
    // SAFETY: `info`, the names and the hooks' chain outlive the call.
    unsafe { create(&info, &mut handle) }.check("xrCreateInstance")?;
    Ok(handle)
}

pub(crate) struct OpenXrInstance<G> {
    owner: Arc<InstanceOwner>,
    graphics: Arc<G>,
    max_views: usize,
    events: events::EventBuffer,
}

impl<G> OpenXrInstance<G> {
    pub(crate) fn new(owner: InstanceOwner, graphics: Arc<G>, max_views: usize) -> Self {
        Self { owner: Arc::new(owner), graphics, max_views, events: Default::default() }
    }
}

impl<G: Graphics> Instance for OpenXrInstance<G> {
    fn find_device(&mut self) -> Result<Arc<dyn Device>> {
        Ok(Arc::new(OpenXrDevice::find(self.owner.clone(), self.graphics.clone(), self.max_views)?))
    }

    fn poll_event(&mut self) -> Result<Option<RuntimeEvent>> {
        events::poll(&self.owner, &mut self.events)
    }

    fn now(&self) -> Result<Option<Time>> {
        let conversion = self.owner.hooks.lock().find::<TimeConversion>().copied();
        conversion.map_or(Ok(None), |conversion| conversion.now(&self.owner.raw))
    }
}
