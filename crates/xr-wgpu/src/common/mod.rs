//! All that names a type of wgpu. It is compiled once for each version.

mod blit;
mod cameras;
mod config;
#[cfg(windows)]
mod d3d12;
mod formats;
mod gpu;
mod graphics;
mod health;
mod mirror;
mod occluder;
mod run;
mod screen;
mod target;
mod texture;
mod vulkan;

use super::wgpu;

pub use self::config::Config;
pub use self::gpu::{Gpu, GpuDescriptor};
pub use self::graphics::Graphics;
#[doc(hidden)]
pub use self::occluder::Occluder;
pub use self::run::{App, run};
pub use self::target::{Layout, Target};
pub use self::texture::XRTexture;
