//! The commands, run as a user runs them.

mod apk;
#[cfg(feature = "info")]
mod info;
mod metadata;
mod new;
#[cfg(all(feature = "sim", target_os = "linux"))]
mod sim;
mod support;
mod windows;
