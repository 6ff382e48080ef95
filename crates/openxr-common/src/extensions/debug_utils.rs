//! Sends the messages of the runtime, the loader and API layers to `log`.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_debug_utils>

use crate::{Check, Extension, RawInstance, raw::Blank};
use openxr::sys::{
    self as sys, DebugUtilsMessageSeverityFlagsEXT as Severity,
    DebugUtilsMessageTypeFlagsEXT as Kind, Handle,
};
use std::ffi::{CStr, c_char, c_void};
use xr_interface::Result;

#[derive(Default)]
pub(super) struct DebugUtils {
    messenger: Option<(openxr::raw::DebugUtilsEXT, sys::DebugUtilsMessengerEXT)>,
}

// SAFETY: it chains nothing, and gives up its messenger with the instance.
unsafe impl Extension for DebugUtils {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_debug_utils"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        let Some(functions) = instance.extensions().ext_debug_utils else { return Ok(()) };
        let chatter =
            if log::log_enabled!(log::Level::Debug) { Severity::INFO } else { Severity::EMPTY };
        let info = sys::DebugUtilsMessengerCreateInfoEXT {
            message_severities: Severity::ERROR | Severity::WARNING | chatter,
            message_types: Kind::GENERAL | Kind::VALIDATION | Kind::PERFORMANCE | Kind::CONFORMANCE,
            user_callback: Some(log_message),
            ..Blank::blank()
        };
        let mut messenger = sys::DebugUtilsMessengerEXT::NULL;
        // SAFETY: the instance is live, and the callback needs no data.
        unsafe { (functions.create_debug_utils_messenger)(instance.handle, &info, &mut messenger) }
            .check("xrCreateDebugUtilsMessengerEXT")?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }

    fn instance_destroying(&mut self, _: &RawInstance) {
        if let Some((functions, messenger)) = self.messenger.take() {
            // SAFETY: the messenger is live, and no other call is under way.
            unsafe { (functions.destroy_debug_utils_messenger)(messenger) }
                .log_failure("xrDestroyDebugUtilsMessengerEXT");
        }
    }
}

unsafe extern "system" fn log_message(
    severity: Severity,
    _: Kind,
    data: *const sys::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> sys::Bool32 {
    let level = match severity {
        Severity::ERROR => log::Level::Error,
        Severity::WARNING => log::Level::Warn,
        _ => log::Level::Debug,
    };
    let text = |text: *const c_char| {
        let text = if text.is_null() { c"".as_ptr() } else { text };
        // SAFETY: a string of the data is terminated, and lasts for this call.
        unsafe { CStr::from_ptr(text) }.to_string_lossy()
    };
    // SAFETY: the data is null or valid for this call.
    if let Some(data) = unsafe { data.as_ref() } {
        log::log!(
            level,
            "[{}] {}: {}",
            text(data.message_id),
            text(data.function_name),
            text(data.message)
        );
    }
    sys::FALSE
}
