//! What Android's loader and runtimes need to know: the Java VM, the activity and our threads.

use super::{ChainPoint, Extension};
use crate::{
    Check, RawInstance, Runtime,
    raw::{extension_functions, load_function},
};
use openxr_sys::{self as sys, AndroidThreadTypeKHR as ThreadType, Handle, pfn};
use std::{
    ffi::{CStr, c_void},
    ptr,
};
use xr_core::backend::{Setting, ThreadRole};
use xr_interface::{NativeHandle, Result};

/// The `JavaVM`, and a global reference to the activity.
#[derive(Clone, Copy)]
pub(crate) struct Activity {
    vm: NativeHandle,
    object: NativeHandle,
}

impl Activity {
    pub(crate) fn new(vm: *mut c_void, activity: *mut c_void) -> Self {
        Self { vm: NativeHandle::from_ptr(vm), object: NativeHandle::from_ptr(activity) }
    }
}

/// Initialises the loader, which must come before any other call, and again for each new activity.
pub(crate) fn start(
    runtime: &Runtime,
    entry_point: pfn::GetInstanceProcAddr,
) -> Result<Vec<Box<dyn Extension>>> {
    let Some(activity) = runtime.android else { return Ok(Vec::new()) };
    // SAFETY: it needs no instance, and this is its type.
    let initialize: pfn::InitializeLoaderKHR =
        unsafe { load_function(entry_point, sys::Instance::NULL, c"xrInitializeLoaderKHR") }?;
    let info = sys::LoaderInitInfoAndroidKHR {
        ty: sys::LoaderInitInfoAndroidKHR::TYPE,
        next: ptr::null(),
        application_vm: activity.vm.as_ptr(),
        application_context: activity.object.as_ptr(),
    };
    // SAFETY: `Runtime::android`'s caller vouches for both pointers, and `info` starts with the header.
    unsafe { initialize((&raw const info).cast()) }.check("xrInitializeLoaderKHR")?;
    let create_instance = CreateInstance(sys::InstanceCreateInfoAndroidKHR {
        ty: sys::InstanceCreateInfoAndroidKHR::TYPE,
        next: ptr::null(),
        application_vm: activity.vm.as_ptr(),
        application_activity: activity.object.as_ptr(),
    });
    Ok(vec![Box::new(create_instance), Box::new(ThreadSettings(None))])
}

struct CreateInstance(sys::InstanceCreateInfoAndroidKHR);

// SAFETY: a `JavaVM` and a global reference may be used on any thread.
unsafe impl Send for CreateInstance {}

// SAFETY: the chained structure ends in `next`, and stays in this boxed value.
unsafe impl Extension for CreateInstance {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_KHR_android_create_instance"]
    }

    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        if !matches!(point, ChainPoint::Instance) {
            return next;
        }
        self.0.next = next;
        (&raw const self.0).cast()
    }
}

extension_functions!(Functions {
    set_thread: SetAndroidApplicationThreadKHR = c"xrSetAndroidApplicationThreadKHR",
});

struct ThreadSettings(Option<Functions>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for ThreadSettings {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_KHR_android_thread_settings"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.0 = Some(functions))
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let (Some(functions), Setting::Thread(role)) = (self.0, setting) else { return Ok(()) };
        let kind = if role == ThreadRole::Waiting {
            ThreadType::APPLICATION_MAIN
        } else {
            ThreadType::RENDERER_MAIN
        };
        // SAFETY: the session is live, and `gettid` has no preconditions.
        let result = unsafe { (functions.set_thread)(session, kind, libc::gettid() as u32) };
        result.check("xrSetAndroidApplicationThreadKHR").map(drop)
    }
}
