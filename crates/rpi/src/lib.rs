//! A data-driven render pipeline for XR and flat views, which does nothing twice and nothing unseen.
//!
//! - A [`Pipeline`] is a TOML file of passes and images. Order, render passes, loads, stores and
//!   transient images follow from it, and a [`PassRegistry`] adds a user's own [`Pass`]es.
//! - A [`Scene`] is plain data that says what to draw.
//! - A [`Renderer`] runs a pipeline for one, two or four views, as multiview or view by view, in
//!   one submit. Work that does not depend on the view runs once. It sees XR through
//!   `xr-interface` alone, and draws flat with none.
//!
//! ```
//! use rpi::{Cube, FrameOptions, Pipeline, Renderer, Scene, Settings};
//! use xr_interface::{Fov, GraphicsApi, Pose, View};
//!
//! let descriptor = rhi::DeviceDescriptor::new("example", GraphicsApi::Vulkan);
//! let (device, mut encoder) = rhi::open(&descriptor, None)?;
//! let mut renderer = Renderer::new(&device, &Pipeline::cubes(), Settings::default())?;
//!
//! let mut scene = Scene::default();
//! scene.cubes.push(Cube::new(Pose::at([0.0, 0.0, -2.0]), 1.0));
//! let mut options = FrameOptions::default();
//! options.capture = true;
//! let camera = View::new(Pose::IDENTITY, Fov::default());
//! renderer.render_flat(&mut encoder, &scene, camera, [64, 64], options)?;
//!
//! let picture = renderer.capture(&mut encoder)?.unwrap();
//! let middle = 4 * (32 * 64 + 32);
//! assert_eq!(picture.rgba[middle..middle + 4], [0, 0, 255, 255], "the +Z face is blue");
//! # Ok::<(), rpi::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod error;
mod graph;
mod pass;
mod passes;
mod renderer;
mod scene;
mod settings;
mod stats;
mod world;

pub use error::{Error, Result};
pub use graph::Pipeline;
pub use pass::{
    InputKind, Pass, PassContext, PassRegistry, PassSetup, PassType, PipelineCache, Prepare, Scope,
    Work,
};
pub use renderer::{LayerSource, Picture, Renderer};
pub use rhi::{Filter, Wrap};
pub use scene::{
    AlphaMode, Assets, Cone, Cube, Emitter, Label, Material, MaterialId, Mesh, MeshBuilder, MeshId,
    ModelId, MorphDelta, Object, PointLight, Scene, Sign, SkinWeights, Sky, Sun, Texture,
    TextureId, Vertex,
};
pub use settings::{FrameOptions, Mirror, Settings, Stereo};
pub use stats::{FrameStats, PassStats};
