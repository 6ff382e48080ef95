//! An XR program's entry point: the one place that names `xr-core`, the backends and the simulator.
//!
//! It reads the flags, builds the XR system that they ask for, and hands it to an engine in a
//! [`Launch`]. It knows no renderer.
//!
//! ```no_run
//! use xr_launch::{Launch, NoFlags};
//!
//! fn run(launch: Launch, _: NoFlags) -> anyhow::Result<()> {
//!     println!("XR is {}", if launch.xr.is_some() { "on" } else { "off" });
//!     Ok(())
//! }
//!
//! // In main.rs:
//! xr_launch::main!("example", run);
//! // In lib.rs, for a standalone headset:
//! xr_launch::android_main!("example", run);
//! ```
//!
//! On a desktop, tests run the same game on the simulator with `Playtest`, an engine of their own
//! with `join`, and XR alone, with no GPU, with `Headless`.
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

#[doc(hidden)]
pub mod activity;
#[cfg(target_os = "android")]
mod android;
#[cfg(not(target_os = "android"))]
mod desktop;
mod flags;
#[cfg(not(target_os = "android"))]
mod interrupt;
mod modules;
#[cfg(target_os = "android")]
mod permissions;
#[cfg(not(target_os = "android"))]
mod testing;
#[cfg(not(target_os = "android"))]
mod wiring;

#[cfg(target_os = "android")]
#[doc(hidden)]
pub use android::{AndroidApp, run_app, run_main};
#[cfg(not(target_os = "android"))]
pub use desktop::connect_by_flags;
#[cfg(not(target_os = "android"))]
#[doc(hidden)]
pub use desktop::run_main;
pub use flags::{NoFlags, parse_arguments};
pub use modules::Modules;
#[cfg(not(target_os = "android"))]
pub use testing::{Headless, Playtest, join, join_with};
#[cfg(not(target_os = "android"))]
pub use wiring::{connect, connect_with};
pub use xr_driver::{BadInput, Launch, Options, Profile};
#[cfg(not(target_os = "android"))]
pub use xr_sim;

/// Writes `fn main` for the program `$name`, which calls `$run`.
///
/// `$run` is a `fn(Launch, A) -> anyhow::Result<()>`, where `A` is the program's own flags as
/// `clap::Args`, or [`NoFlags`]. An optional `|modules: &mut Modules, flags: &A|` adds extensions
/// and features.
///
/// `main` starts the log, which `RUST_LOG` filters. Ctrl-C, `SIGTERM`, `SIGHUP` and closing the
/// console ask the engine to quit, and a second Ctrl-C ends the process.
/// The exit status is 0, 1 for a failed run or a broken rule of OpenXR on
/// the simulator, or 2 for bad usage or a [`BadInput`].
#[macro_export]
macro_rules! main {
    ($name:expr, $run:expr $(,)?) => {
        $crate::main!($name, $run, |_, _| ());
    };
    ($name:expr, $run:expr, $add_modules:expr $(,)?) => {
        fn main() -> ::std::process::ExitCode {
            $crate::run_main($name, $run, $add_modules)
        }
    };
}

/// Makes the calling library an Android app, from the same arguments as [`main!`] takes. On other
/// systems it writes nothing.
///
/// The app takes its flags from the system property `debug.NAME.args`, and asks for those
/// permissions of its manifest that the user must grant.
#[macro_export]
macro_rules! android_main {
    ($name:expr, $run:expr $(,)?) => {
        $crate::android_main!($name, $run, |_, _| ());
    };
    ($name:expr, $run:expr, $add_modules:expr $(,)?) => {
        #[cfg(target_os = "android")]
        #[unsafe(no_mangle)]
        fn android_main(app: $crate::AndroidApp) {
            $crate::run_app(app, $name, option_env!("CARGO_XR_ASSETS"), $run, $add_modules);
        }
    };
}
