//! The OpenXR backend for Vulkan.
//!
//! It binds through `XR_KHR_vulkan_enable2`, and through `XR_KHR_vulkan_enable` where that is all
//! there is or the engine prefers to keep its device. The engine makes the same calls for both.
//!
//! ```
//! use openxr_vk::Runtime;
//! use xr_core::{Config, Registry, XRSystem};
//!
//! let mut registry = Registry::default();
//! registry.register(openxr_vk::factory("openxr", Runtime::installed()));
//! let system = XRSystem::from_args(registry, ["game", "-xr=openxr"], Config::default())?;
//! assert!(system.is_some());
//! # Ok::<(), xr_interface::Error>(())
//! ```

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod binding;
mod enable1;
mod enable2;
mod images;

pub use binding::Vulkan;
pub use openxr_common::{OpenXrFactory, Runtime};

/// The backend that `-xr=name` picks when the engine runs on Vulkan.
pub fn factory(name: &str, runtime: Runtime) -> OpenXrFactory<Vulkan> {
    OpenXrFactory::new(name, runtime, Vulkan::default())
}
