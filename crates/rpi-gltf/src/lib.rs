//! glTF 2.0 models for [`rpi`]: `.glb` and `.gltf`, with textures, skins, morph targets, lights
//! and animations.
//!
//! ```no_run
//! use xr_interface::Pose;
//!
//! let mut assets = rpi::Assets::default();
//! let mut fox = rpi_gltf::Model::load("fox.glb", &mut assets)?;
//! fox.play("Run")?;
//! let mut scene = rpi::Scene::default();
//! scene.assets = assets.into();
//!
//! // In each frame:
//! scene.clear();
//! fox.draw(Pose::at([0.0, 0.0, -2.0]).matrix(), &mut scene);
//! # Ok::<(), rpi_gltf::Error>(())
//! ```
//!
//! A file is not trusted: a damaged one is an [`Error`] that names the fault, and one that describes
//! a vast model is refused before memory is taken for it.
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod accessor;
mod animation;
mod attributes;
mod document;
mod error;
mod json;
mod light;
mod limits;
mod loader;
mod material;
mod model;
mod nodes;
mod primitive;
#[cfg(test)]
mod tests;

pub use error::{Error, ErrorKind, Result};
pub use model::Model;
