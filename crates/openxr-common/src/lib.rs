//! All OpenXR logic, once, for every graphics API.
//!
//! Programs use it through `openxr-vk` or `openxr-dx12`, which re-export [`Runtime`] and
//! [`OpenXrFactory`]. Depend on it directly to add an [`Extension`] that is not wrapped here.
//!
//! It asks for OpenXR 1.0 and gets all else from extensions, because runtimes both refuse 1.1 and
//! claim it falsely. It is built on `openxr-sys` alone: the safe wrapper drops the positive results
//! that recovery depends on, and allocates on every frame.
//!
//! ```
//! use openxr_common::{Extension, RawInstance, sys};
//! use std::ffi::CStr;
//!
//! /// Logs each session's handle, the ones made after a loss too.
//! struct SessionLog;
//!
//! // SAFETY: it adds nothing to any structure chain.
//! unsafe impl Extension for SessionLog {
//!     fn names(&self) -> &[&'static CStr] {
//!         &[]
//!     }
//!
//!     fn session_created(&mut self, _: &RawInstance, session: sys::Session) -> xr_interface::Result<()> {
//!         log::info!("{session:?}");
//!         Ok(())
//!     }
//! }
//! ```

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod bindings;
mod composition;
mod convert;
mod device;
mod events;
mod extensions;
mod factory;
mod graphics;
mod input;
mod instance;
mod raw;
mod runtime;
mod session;
mod space;
mod swapchain;

pub use events::RawEvent;
pub use extensions::{ChainPoint, Extension};
pub use factory::OpenXrFactory;
pub use graphics::RawSystem;
pub use openxr_sys as sys;
pub use raw::{Check, RawInstance, enumerate};
pub use runtime::Runtime;

// For openxr-vk and openxr-dx12 alone, which are released together with this crate.
#[doc(hidden)]
pub use graphics::{Graphics, NativeImage};
