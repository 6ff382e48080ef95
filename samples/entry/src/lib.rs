//! The samples' entry point: the one place that names `xr-core`, the backends and the simulator.
//!
//! It reads the flags, builds the XR system that they ask for, and hands it to an engine as an
//! `XRSystemInterface`. It knows no renderer.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.
//!
//! ```no_run
//! use sample_launch::Launch;
//!
//! #[derive(clap::Args)]
//! struct OwnFlags {}
//!
//! fn run(launch: Launch, _: OwnFlags) -> anyhow::Result<()> {
//!     println!("XR is {}", if launch.xr.is_some() { "on" } else { "off" });
//!     Ok(())
//! }
//!
//! sample_entry::android_main!("example", run);
//!
//! fn main() -> std::process::ExitCode {
//!     sample_entry::main("example", run)
//! }
//! ```

pub mod activity;
#[cfg(target_os = "android")]
#[doc(hidden)]
pub mod android;
#[cfg(not(target_os = "android"))]
mod desktop;
#[cfg(not(target_os = "android"))]
mod puppet;
#[cfg(not(target_os = "android"))]
mod wiring;

#[cfg(target_os = "android")]
pub use android::main;
#[cfg(not(target_os = "android"))]
pub use {desktop::main, wiring::connect};

/// Makes the calling library an Android app that runs `$run`, as [`main`] does on a desktop.
#[macro_export]
macro_rules! android_main {
    ($name:expr, $run:expr) => {
        #[cfg(target_os = "android")]
        #[unsafe(no_mangle)]
        fn android_main(app: $crate::android::AndroidApp) {
            $crate::android::run_app(app, $name, $run);
        }
    };
}
