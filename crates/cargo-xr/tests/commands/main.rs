//! The commands, run as a user runs them.

mod apk;
#[cfg(feature = "info")]
mod info;
mod metadata;
mod new;
mod support;
mod windows;
