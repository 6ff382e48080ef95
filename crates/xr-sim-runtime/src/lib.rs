//! The simulated headset as an installed OpenXR runtime, for any program that uses the Khronos
//! loader. Point the loader at the manifest beside this crate, and let it find the library:
//!
//! ```sh
//! cargo build -p xr-sim-runtime
//! export XR_RUNTIME_JSON=$PWD/crates/xr-sim-runtime/linux.json LD_LIBRARY_PATH=$PWD/target/debug
//! XR_SIM_SCALE=0.25 XR_SIM_FRAMES=30 XR_SIM_PICTURE=eyes.png hello_xr -g Vulkan2
//! ```
//!
//! Or from a test, for a program in any language:
//!
//! ```no_run
//! let status = std::process::Command::new("hello_xr")
//!     .args(["-g", "Vulkan2"])
//!     .env("XR_RUNTIME_JSON", "crates/xr-sim-runtime/linux.json")
//!     .env("LD_LIBRARY_PATH", "target/debug")
//!     .envs([("XR_SIM_FRAMES", "30"), ("XR_SIM_VIOLATIONS", "violations.txt")])
//!     .status()?;
//! assert!(status.success());
//! assert_eq!(std::fs::read_to_string("violations.txt")?, "");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | Variable | Meaning |
//! |---|---|
//! | `XR_SIM_HEADSET` | A preset's name or a headset file. The default is `quest2`. |
//! | `XR_SIM_SCALE` | Multiplies the recommended image size. |
//! | `XR_SIM_CLOCK` | `real`, the default, or `virtual`, which never waits. |
//! | `XR_SIM_HOSTILE` | A seed, from which the runtime does at random what the specification allows. |
//! | `XR_SIM_REPLAY` | A recording to play. |
//! | `XR_SIM_RECORD` | A file to write a recording to. |
//! | `XR_SIM_WINDOW` | `1` opens a window, whose mouse and keys act as the user. |
//! | `XR_SIM_FRAMES` | After this many frames the session is asked to exit. |
//! | `XR_SIM_PICTURE` | A PNG file for the views of that last frame, or else of the 30th. |
//! | `XR_SIM_VIOLATIONS` | A file that each violation is added to. They also go to standard error. |
//! | `XR_SIM_SCRIPT` | A file of commands to play. |
//! | `XR_SIM_ANSWERS` | A file that their answers are added to, in place of standard error. |
//! | `XR_SIM_SOCKET` | The path of a Unix socket to make, or on Windows of a named pipe, which takes the same commands. |

mod control;
mod logger;
mod picture;
mod resident;
mod settings;
#[cfg(any(windows, target_os = "linux"))]
mod window;

use std::sync::OnceLock;

use xr_sim::openxr_sys::{self as xr, NegotiateLoaderInfo, NegotiateRuntimeRequest};
use xr_sim::{Simulator, XrResult};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The loader's interface has no room for a value of ours, and takes one runtime per process.
static SIMULATOR: OnceLock<Option<Simulator>> = OnceLock::new();

fn start() -> Option<Simulator> {
    let started = std::panic::catch_unwind(settings::simulator).ok()?;
    started.inspect_err(|error| logger::report(error)).ok()
}

/// The loader's first call, which agrees on versions and fetches `xrGetInstanceProcAddr`.
///
/// # Safety
/// Each pointer must be null or point to its structure.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn xrNegotiateLoaderRuntimeInterface(
    loader: *const NegotiateLoaderInfo,
    request: *mut NegotiateRuntimeRequest,
) -> XrResult {
    // SAFETY: the caller's promise.
    let (Some(loader), Some(request)) = (unsafe { (loader.as_ref(), request.as_mut()) }) else {
        return XrResult::ERROR_INITIALIZATION_FAILED;
    };
    let interface = xr::CURRENT_LOADER_RUNTIME_VERSION as u32;
    let api = xr::Version::new(1, 1, xr::CURRENT_API_VERSION.patch()).min(loader.max_api_version);
    let agreed = loader.struct_type == NegotiateLoaderInfo::TYPE
        && loader.struct_size == size_of::<NegotiateLoaderInfo>()
        && request.struct_type == NegotiateRuntimeRequest::TYPE
        && request.struct_size == size_of::<NegotiateRuntimeRequest>()
        && (loader.min_interface_version..=loader.max_interface_version).contains(&interface)
        && loader.min_api_version <= api
        && api.major() == 1;
    let Some(simulator) = agreed.then(|| SIMULATOR.get_or_init(start).as_ref()).flatten() else {
        return XrResult::ERROR_INITIALIZATION_FAILED;
    };
    request.runtime_interface_version = interface;
    request.runtime_api_version = api;
    request.get_instance_proc_addr = Some(simulator.entry_point());
    XrResult::SUCCESS
}
