//! The commands of `cargo xr`, for the program and for this project's xtask. It has no stable API.
#![doc(hidden)]

pub mod android;
mod app;
pub mod cache;
pub mod cargo;
#[cfg(feature = "info")]
pub mod info;
pub mod new;
pub mod shell;
#[cfg(feature = "sim")]
pub mod sim;
pub mod windows;
