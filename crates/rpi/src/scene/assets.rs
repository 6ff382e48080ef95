use super::{Material, Mesh, Texture};
use crate::{Result, error::ensure};
use std::sync::Arc;

/// A mesh in [`Assets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(crate) u32);

/// A texture in [`Assets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub(crate) u32);

/// A material in [`Assets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub(crate) u32);

/// A mesh paired with a material, in [`Assets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(pub(crate) u32);

/// The things that a scene's objects are made of. A clone shares their data and keeps their ids.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub(crate) meshes: Vec<Arc<Mesh>>,
    pub(crate) textures: Vec<Arc<Texture>>,
    pub(crate) materials: Vec<Material>,
    pub(crate) models: Vec<(MeshId, MaterialId)>,
}

impl Assets {
    /// Adds a mesh and a material, and pairs them. It fails as [`add_material`](Self::add_material)
    /// does.
    pub fn add(&mut self, mesh: Mesh, material: Material) -> Result<ModelId> {
        let material = self.add_material(material)?;
        let mesh = self.add_mesh(mesh);
        self.add_model(mesh, material)
    }

    /// Adds a mesh.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        MeshId(push(&mut self.meshes, Arc::new(mesh)))
    }

    /// Adds a texture.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        TextureId(push(&mut self.textures, Arc::new(texture)))
    }

    /// Adds a material. It fails if the material names a texture of other assets.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        for texture in material.textures().into_iter().flatten() {
            ensure!(
                (texture.0 as usize) < self.textures.len(),
                "add_material: {texture:?} belongs to other assets"
            );
        }
        Ok(MaterialId(push(&mut self.materials, material)))
    }

    /// Pairs a mesh with a material. It fails if either belongs to other assets.
    pub fn add_model(&mut self, mesh: MeshId, material: MaterialId) -> Result<ModelId> {
        ensure!(
            (mesh.0 as usize) < self.meshes.len() && (material.0 as usize) < self.materials.len(),
            "add_model: {mesh:?} or {material:?} belongs to other assets"
        );
        Ok(ModelId(push(&mut self.models, (mesh, material))))
    }

    /// The mesh of a model.
    pub fn mesh_of(&self, model: ModelId) -> Option<&Mesh> {
        let (mesh, _) = self.models.get(model.0 as usize)?;
        Some(&self.meshes[mesh.0 as usize])
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
