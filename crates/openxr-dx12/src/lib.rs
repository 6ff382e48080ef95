//! The OpenXR backend for Direct3D 12, through `XR_KHR_D3D12_enable`. Off Windows it is empty.
//!
//! ```
//! # #[cfg(windows)] {
//! let mut registry = xr_core::Registry::default();
//! registry.register(openxr_dx12::factory("openxr", openxr_dx12::Runtime::installed()));
//! # }
//! ```

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

#[cfg(windows)]
mod binding;
#[cfg(windows)]
mod images;

#[cfg(windows)]
pub use binding::D3D12;
pub use openxr_common::{OpenXrFactory, Runtime};

/// The backend that `-xr=name` picks when the engine runs on Direct3D 12.
#[cfg(windows)]
pub fn factory(name: &str, runtime: Runtime) -> OpenXrFactory<D3D12> {
    OpenXrFactory::new(name, runtime, D3D12)
}
