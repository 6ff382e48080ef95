//! An OpenXR API layer that measures a program's CPU time per frame, so that programs which are not
//! ours are measured unmodified, and all in the same way.
//!
//! A frame runs from one `xrWaitFrame` to the next. After `FRAME_PROBE_FRAMES` of them, it writes a
//! line for each to `FRAME_PROBE_OUTPUT` and ends the process. A line holds the nanoseconds of CPU
//! time that the waiting thread and the whole process had used when the frame began.
#![cfg(unix)]

use openxr_sys::{self as sys, pfn};
use std::{
    ffi::{CStr, c_char},
    sync::{LazyLock, Mutex},
};

/// The loader allows one instance at a time, and function pointers carry no context.
static NEXT_GET_PROC_ADDR: Mutex<Option<pfn::GetInstanceProcAddr>> = Mutex::new(None);
static NEXT_WAIT_FRAME: Mutex<Option<pfn::WaitFrame>> = Mutex::new(None);
static SAMPLES: Mutex<Vec<[i64; 2]>> = Mutex::new(Vec::new());
static FRAMES: LazyLock<usize> =
    LazyLock::new(|| setting("FRAME_PROBE_FRAMES").parse().expect("a frame count"));

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("the frame probe needs {name}"))
}

/// The loader's way in.
///
/// # Safety
/// `request` is valid for writing.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn xrNegotiateLoaderApiLayerInterface(
    _: *const sys::NegotiateLoaderInfo,
    _: *const c_char,
    request: *mut sys::NegotiateApiLayerRequest,
) -> sys::Result {
    // SAFETY: the caller vouches for it.
    let request = unsafe { &mut *request };
    request.layer_interface_version = 1;
    request.layer_api_version = sys::CURRENT_API_VERSION;
    request.get_instance_proc_addr = Some(get_proc_addr);
    request.create_api_layer_instance = Some(create_instance);
    sys::Result::SUCCESS
}

unsafe extern "system" fn create_instance(
    info: *const sys::InstanceCreateInfo,
    layers: *const sys::ApiLayerCreateInfo,
    instance: *mut sys::Instance,
) -> sys::Result {
    // SAFETY: the loader passes a list of layers that starts with this one's entry.
    unsafe {
        let own = *(*layers).next_info;
        *NEXT_GET_PROC_ADDR.lock().unwrap() = own.next_get_instance_proc_addr;
        let rest = sys::ApiLayerCreateInfo { next_info: own.next, ..*layers };
        own.next_create_api_layer_instance.unwrap()(info, &rest, instance)
    }
}

unsafe extern "system" fn get_proc_addr(
    instance: sys::Instance,
    name: *const c_char,
    function: *mut Option<pfn::VoidFunction>,
) -> sys::Result {
    let next = NEXT_GET_PROC_ADDR.lock().unwrap().unwrap();
    // SAFETY: the arguments are the caller's, and the function that is swapped has the type of its name.
    unsafe {
        let result = next(instance, name, function);
        if CStr::from_ptr(name) == c"xrWaitFrame" {
            *NEXT_WAIT_FRAME.lock().unwrap() =
                function.cast::<Option<pfn::WaitFrame>>().replace(Some(wait_frame));
        }
        result
    }
}

unsafe extern "system" fn wait_frame(
    session: sys::Session,
    info: *const sys::FrameWaitInfo,
    state: *mut sys::FrameState,
) -> sys::Result {
    let mut samples = SAMPLES.lock().unwrap();
    samples.push([libc::CLOCK_THREAD_CPUTIME_ID, libc::CLOCK_PROCESS_CPUTIME_ID].map(nanoseconds));
    if samples.len() > *FRAMES {
        let lines: String =
            samples.iter().map(|[thread, process]| format!("{thread} {process}\n")).collect();
        std::fs::write(setting("FRAME_PROBE_OUTPUT"), lines)
            .expect("the probe's output can be written");
        // SAFETY: it has no preconditions. `exit` would run the drivers' destructors under their threads.
        unsafe { libc::_exit(0) };
    }
    drop(samples);
    let next = NEXT_WAIT_FRAME.lock().unwrap().unwrap();
    // SAFETY: the arguments are the caller's.
    unsafe { next(session, info, state) }
}

fn nanoseconds(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a local.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
