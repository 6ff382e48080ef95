//! XR for renderers on wgpu, over Vulkan and Direct3D 12.
//!
//! wgpu's types do not cross its major versions, so this crate has a module for each: `wgpu30` with
//! the cargo feature `wgpu-30`, and `wgpu31` with `wgpu-31`. They have the same items, and each
//! re-exports its `wgpu`. Enter at the level that suits the engine:
//!
//! | Level | You get | You keep |
//! |---|---|---|
//! | `run` and `App` | a window, the loop and the flags | the game and its passes |
//! | `Graphics`, with an [`xr_driver::Driver`] | targets, depth, layers, the mirror, recovery | the loop and its threads |
//! | `Gpu` and `XRTexture` | a device made through XR, and its images as textures | every frame call |
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]
#![cfg_attr(
    not(any(feature = "wgpu-30", feature = "wgpu-31")),
    allow(dead_code, unused_imports, reason = "no version of wgpu is chosen")
)]

/// Shows a type by its name and some fields, where the others are closures or a user's own.
macro_rules! debug_by_fields {
    ($type:ident $(<$generic:ident>)? { $($field:ident),* }) => {
        impl$(<$generic>)? std::fmt::Debug for $type$(<$generic>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let mut shown = formatter.debug_struct(stringify!($type));
                shown$(.field(stringify!($field), &self.$field))*.finish_non_exhaustive()
            }
        }
    };
}

mod app;
mod validation;
mod vulkan;
#[cfg(feature = "wgpu-30")]
pub mod wgpu30;
#[cfg(feature = "wgpu-31")]
pub mod wgpu31;
mod window;

pub use app::{Setup, Tick};
pub use validation::Validation;
pub use window::MirrorWindow;
