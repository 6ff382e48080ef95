//! What a host hands over to be drawn. None of it holds a GPU object, so it outlives a device.

mod assets;
mod builder;
mod effects;
mod light;
mod material;
mod mesh;

pub use assets::{Assets, MaterialId, MeshId, ModelId, TextureId};
pub use builder::MeshBuilder;
pub use effects::{Emitter, Label, Sign};
pub use light::{Cone, PointLight, Sky, Sun};
pub use material::{AlphaMode, Material, Texture};
pub use mesh::{Mesh, MorphDelta, SkinWeights, Vertex};

use std::sync::Arc;
use xr_interface::{Matrix, Pose, SpaceId};

/// All that one frame shows. Colours are linear RGB, and everything is placed in the world.
///
/// A host refills it for each frame or keeps it and edits it; with two threads, it passes two of
/// them back and forth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The meshes, materials and textures that [`objects`](Self::objects) name. The renderer
    /// uploads them when this is another `Arc` than in the last frame.
    pub assets: Arc<Assets>,
    /// What shows where nothing is drawn, in a pipeline with no sky.
    pub background: [f32; 3],
    /// Keeps the sky or the background while the real world is on, which then shows only through
    /// [holes](Material::hole).
    pub opaque_background: bool,
    /// What `CubePass` draws.
    pub cubes: Vec<Cube>,
    /// What the forward, transparent and shadow passes draw.
    pub objects: Vec<Object>,
    /// The joints of every skinned object, each from the bind pose to its object's own frame.
    pub joints: Vec<Matrix>,
    /// The weights of every morphed object, one for each of its mesh's targets.
    pub morph_weights: Vec<f32>,
    /// The light that casts shadows.
    pub sun: Sun,
    /// Lights that cast none. The first [`PointLight::MAX`] shine.
    pub lights: Vec<PointLight>,
    /// The sky, which also lights the scene.
    pub sky: Sky,
    /// Sources of particles.
    pub emitters: Vec<Emitter>,
    /// Text, drawn over everything else unless it is [in the scene](Label::in_scene).
    pub labels: Vec<Label>,
    /// What light is multiplied by before tone mapping.
    pub exposure: f32,
    /// The scene's clock in seconds. Particles and clouds are a function of it.
    pub time: f32,
}

impl Scene {
    /// Empties every list and keeps its memory. Assets, sun, sky and settings stay.
    pub fn clear(&mut self) {
        self.cubes.clear();
        self.objects.clear();
        self.joints.clear();
        self.morph_weights.clear();
        self.lights.clear();
        self.emitters.clear();
        self.labels.clear();
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            assets: Arc::default(),
            background: [0.0; 3],
            opaque_background: false,
            cubes: Vec::new(),
            objects: Vec::new(),
            joints: Vec::new(),
            morph_weights: Vec::new(),
            sun: Sun::default(),
            lights: Vec::new(),
            sky: Sky::default(),
            emitters: Vec::new(),
            labels: Vec::new(),
            exposure: 1.0,
            time: 0.0,
        }
    }
}

/// An unlit cube with a colour for each face.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cube {
    /// Its centre.
    pub pose: Pose,
    /// The length of an edge.
    pub size: f32,
    /// What the colours of the faces are multiplied by.
    pub color: [f32; 3],
    /// The space that late latching moves it with.
    pub attached_to: Option<SpaceId>,
}

impl Cube {
    /// The colours of the faces +X, -X, +Y, -Y, +Z and -Z: red, cyan, green, magenta, blue, yellow.
    pub const FACE_COLORS: [[f32; 3]; 6] = [
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 1.0],
        [0.0, 1.0, 0.0],
        [1.0, 0.0, 1.0],
        [0.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
    ];

    /// A cube in its plain colours, attached to nothing.
    pub fn new(pose: Pose, size: f32) -> Self {
        Self { pose, size, color: [1.0; 3], attached_to: None }
    }
}

/// A model in the world. Objects of one model share instanced draws, thousands to each.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its mesh and material. An id that [`Scene::assets`] does not know draws nothing.
    pub model: ModelId,
    /// From the mesh's frame to the world. It may stretch and mirror; the last row is ignored.
    pub transform: Matrix,
    /// What the material's base colour and emission are multiplied by.
    pub color: [f32; 3],
    /// Whether the shadow pass draws it.
    pub casts_shadow: bool,
    /// For a skinned mesh: where its joints start in [`Scene::joints`]. `None` is the bind pose.
    pub first_joint: Option<u32>,
    /// For a mesh with morph targets: where its weights start in [`Scene::morph_weights`]. `None` is
    /// the mesh as it was made.
    pub first_morph_weight: Option<u32>,
    /// The space that late latching moves it with.
    pub attached_to: Option<SpaceId>,
    /// For [motion vectors](crate::Settings::space_warp): the objects of one model and one identity
    /// are paired in order with those of the frame before. Set it where objects come and go.
    pub identity: u32,
}

impl Object {
    /// An untinted object that casts a shadow.
    pub fn new(model: ModelId, transform: Matrix) -> Self {
        Self {
            model,
            transform,
            color: [1.0; 3],
            casts_shadow: true,
            identity: 0,
            first_joint: None,
            first_morph_weight: None,
            attached_to: None,
        }
    }
}
