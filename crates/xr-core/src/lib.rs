//! The XR system: backend selection, lifecycle and recovery, frame order, actions and timing.
//!
//! [`XRSystem`] implements `xr_interface::XRSystemInterface` over any [`backend`]. Only a program's
//! entry point names this crate: it registers the backends that it was built with, lets `-xr=` pick
//! one, and hands the system to the engine.
//!
//! ```
//! use std::sync::Arc;
//! use xr_core::{Config, Registry, XRSystem};
//! use xr_interface::XRSystemInterface;
//!
//! let registry = Registry::default();
//! // registry.register(openxr_vk::factory("openxr", openxr_vk::Runtime::installed()));
//! let system = XRSystem::from_args(registry, ["game", "--level", "3"], Config::default())?;
//! let xr = system.map(|system| Arc::new(system) as Arc<dyn XRSystemInterface>);
//! assert!(xr.is_none(), "without -xr, XR is off");
//! # Ok::<(), xr_interface::Error>(())
//! ```

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod action_map;
pub mod backend;
mod config;
mod features;
mod lifecycle;
mod recorder;
mod registry;
mod submission;
mod system;
mod tracking;

pub use action_map::{parse_action_map, read_action_map, write_action_map};
pub use config::Config;
pub use features::{Context, Feature};
pub use registry::{Registry, backend_from_args};
pub use system::XRSystem;
