use super::{ExtensionChoice, refusals};
use crate::{
    Check, RawInstance, Runtime, bindings, enumerate,
    hooks::Hooks,
    owners::InstanceOwner,
    raw::{Blank, describe, fixed_text, load_function, text},
};
use openxr::{
    Entry,
    sys::{self, Handle, pfn},
};
use std::{
    ffi::{CStr, CString},
    ptr,
};
use xr_interface::{Error, Result, ResultCode, SystemDescriptor};

/// What every try at making one instance shares.
pub(crate) struct InstanceRequest<'a> {
    pub(crate) runtime: Runtime,
    pub(crate) entry: Entry,
    pub(crate) descriptor: &'a SystemDescriptor,
    pub(crate) hooks: Hooks,
    pub(crate) choice: ExtensionChoice,
}

impl InstanceRequest<'_> {
    /// Makes an instance with the first of `bindings` on offer, and all else that is offered and wanted.
    pub(crate) fn create(mut self, bindings: &[&CStr], serial: u64) -> Result<InstanceOwner> {
        let mut offered = self.offered_extensions()?;
        offered.retain(|name| self.choice.allows(name));
        let is_offered = |name: &CStr| contains(&offered, name);
        let binding = bindings.iter().copied().find(|name| is_offered(name)).ok_or_else(|| {
            let api = self.descriptor.graphics_api;
            let message =
                format!("the OpenXR runtime does not support {api} (it lacks {bindings:?}); use another graphics API");
            Error::new(ResultCode::Unimplemented, message)
        })?;
        let required: Vec<CString> = self
            .runtime
            .platform_extension()
            .into_iter()
            .chain([binding])
            .map(CStr::to_owned)
            .collect();

        self.hooks.retain_within(&is_offered);
        let controllers =
            bindings::controller_extensions().filter_map(|name| CString::new(name).ok());
        let mut optional: Vec<_> = self
            .hooks
            .names()
            .map(CStr::to_owned)
            .chain(controllers)
            .chain(self.choice.wanted())
            .collect();
        optional.retain(|name| is_offered(name) && !required.contains(name));
        optional.sort();
        optional.dedup();

        let mut enabled = [&required[..], &optional].concat();
        let mut is_1_1 = self.choice.allows_1_1();
        let mut made = self.try_create(&enabled, is_1_1);
        // Not every runtime that lacks 1.1 says so with the code that is meant for it.
        if is_1_1 && made.as_ref().is_err_and(is_refusal) {
            is_1_1 = false;
            made = self.try_create(&enabled, is_1_1);
        }
        let handle = match made {
            Err(error) if is_refusal(&error) => {
                let refused =
                    refusals::find(&required, &optional, |names| self.is_accepted(names))?;
                if !refused.is_empty() {
                    log::warn!(
                        "doing without {refused:?}, which the runtime lists but refuses: {error}"
                    );
                }
                enabled.retain(|name| !refused.contains(name));
                self.try_create(&enabled, is_1_1)
            }
            result => result,
        }?;
        enabled.sort();
        self.hooks.retain_within(&|name| contains(&enabled, name));
        // SAFETY: the instance was just made with these, and its owner destroys it.
        let raw =
            unsafe { RawInstance::load(self.get_proc_addr(), handle, enabled, is_1_1, serial) };
        let raw = raw.inspect_err(|_| self.destroy(handle))?;
        Ok(InstanceOwner::new(raw, self.hooks, self.runtime))
    }

    pub(crate) fn installed_layers(&self) -> Result<Vec<String>> {
        const CALL: &CStr = c"xrEnumerateApiLayerProperties";
        // SAFETY: it needs no instance, and this is its type.
        let list: pfn::EnumerateApiLayerProperties =
            unsafe { load_function(self.get_proc_addr(), sys::Instance::NULL, CALL) }?;
        let blank = sys::ApiLayerProperties::blank();
        // SAFETY: `enumerate` passes a buffer of that capacity.
        let layers = enumerate(&CALL.to_string_lossy(), blank, |capacity, count, items| unsafe {
            list(capacity, count, items)
        })?;
        Ok(layers.iter().map(|layer| text(&layer.layer_name)).collect())
    }

    fn get_proc_addr(&self) -> pfn::GetInstanceProcAddr {
        self.entry.fp().get_instance_proc_addr
    }

    fn offered_extensions(&self) -> Result<Vec<CString>> {
        let list = self.entry.fp().enumerate_instance_extension_properties;
        let blank = sys::ExtensionProperties::blank();
        // SAFETY: `enumerate` passes a buffer of that capacity.
        let offered = enumerate(
            "xrEnumerateInstanceExtensionProperties",
            blank,
            |capacity, count, items| unsafe { list(ptr::null(), capacity, count, items) },
        )?;
        Ok(offered.iter().filter_map(|it| CString::new(text(&it.extension_name)).ok()).collect())
    }

    fn is_accepted(&mut self, extensions: &[CString]) -> Result<bool> {
        match self.try_create(extensions, false) {
            Err(error) if is_refusal(&error) => Ok(false),
            result => result.map(|handle| self.destroy(handle)).map(|()| true),
        }
    }

    fn try_create(&mut self, extensions: &[CString], is_1_1: bool) -> Result<sys::Instance> {
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        // OpenXR refuses an empty name.
        let name = self.descriptor.application_name.trim_start_matches('\0');
        let info = sys::InstanceCreateInfo {
            next: self.hooks.instance_chain(&|name| contains(extensions, name)),
            application_info: sys::ApplicationInfo {
                application_name: fixed_text(if name.is_empty() { "XR application" } else { name }),
                application_version: 1,
                engine_name: fixed_text(&self.descriptor.engine_name),
                engine_version: 1,
                api_version: sys::Version::new(1, is_1_1.into(), 34),
            },
            enabled_extension_count: names.len() as u32,
            enabled_extension_names: names.as_ptr(),
            ..Blank::blank()
        };
        // SAFETY: `info`, the names and the hooks' chain outlive the call.
        unsafe { self.runtime.platform().create_instance(&self.entry, info) }
            .map_err(|result| describe(result, "xrCreateInstance"))
    }

    /// For an instance that has no owner. Left alive, it would block every retry.
    fn destroy(&self, handle: sys::Instance) {
        // SAFETY: the instance is live and unused, and this is the function's type.
        let _ = unsafe {
            load_function::<pfn::DestroyInstance>(
                self.get_proc_addr(),
                handle,
                c"xrDestroyInstance",
            )
            .map(|destroy| destroy(handle).log_failure("xrDestroyInstance"))
        };
    }
}

fn contains(names: &[CString], name: &CStr) -> bool {
    names.iter().any(|other| other.as_c_str() == name)
}

/// Runtimes refuse with any code, but some codes say that there is no runtime to refuse.
fn is_refusal(error: &Error) -> bool {
    matches!(error.code(), ResultCode::Unimplemented | ResultCode::Fail)
}
