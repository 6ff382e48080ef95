//! Tells an Android runtime which threads make the frames, so that it can give them priority.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_android_thread_settings>

use crate::{Check, Extension, RawInstance};
use openxr::{
    raw,
    sys::{self, AndroidThreadTypeKHR as ThreadType},
};
use std::ffi::CStr;
use xr_core::backend::{Setting, ThreadRole};
use xr_interface::Result;

#[derive(Default)]
pub(super) struct ThreadSettings(Option<raw::AndroidThreadSettingsKHR>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for ThreadSettings {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_KHR_android_thread_settings"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        self.0 = instance.extensions().khr_android_thread_settings;
        Ok(())
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let (Some(functions), Setting::Thread(role)) = (self.0, setting) else { return Ok(()) };
        let kind = if role == ThreadRole::Waiting {
            ThreadType::APPLICATION_MAIN
        } else {
            ThreadType::RENDERER_MAIN
        };
        // SAFETY: the session is live, and `gettid` has no preconditions.
        let result = unsafe {
            (functions.set_android_application_thread)(session, kind, libc::gettid() as u32)
        };
        result.check("xrSetAndroidApplicationThreadKHR").map(drop)
    }
}
