//! A data-driven render pipeline for XR and flat views.

// Until the renderer that reads the scene's data is in place.
#![allow(dead_code)]

mod error;
mod scene;

pub use error::{Error, Result};
pub use scene::{
    AlphaMode, Assets, Cube, Emitter, Label, Material, MaterialId, Mesh, MeshId, ModelId, Object,
    PointLight, Scene, SkinWeights, Sky, Sun, Texture, TextureId, Vertex,
};
