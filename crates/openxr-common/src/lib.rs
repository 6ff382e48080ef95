//! All OpenXR logic, once, for every graphics API.
//!
//! Programs use it through `openxr-vk` or `openxr-dx12`, which re-export [`Runtime`] and
//! [`OpenXrFactory`]. Depend on it directly to add an [`Extension`] that is not wrapped here.
//!
//! It asks for OpenXR 1.1, and does with 1.0 and extensions where a runtime refuses that or claims
//! it falsely. It is built on the [`openxr`] crate's entry point and function tables, which
//! [`RawInstance`] lends to an extension.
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
mod environment_depth;
mod extensions;
mod factory;
mod graphics;
mod hooks;
mod input;
mod instance;
mod owners;
mod raw;
mod runtime;
mod session;
mod space;
mod swapchain;

pub use convert::xr_pose;
pub use factory::OpenXrFactory;
pub use hooks::{ChainPoint, Compose, Extension, FrameBuilder, FramePoint, RawEvent};
pub use openxr::{self, sys};
pub use raw::{Check, Locator, RawInstance, RawSession, RawSystem, enumerate};
pub use runtime::Runtime;

// For openxr-vk and openxr-dx12 alone, which are released together with this crate.
#[doc(hidden)]
pub use graphics::{Graphics, NativeImage};
