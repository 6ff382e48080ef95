use crate::{Availability, Hand, HandJoint, Location, Pending, Pose};
use std::sync::Arc;

/// The runtime's own models of the user's controllers and hands. Where it has none, draw your own.
#[doc(alias("XR_EXT_interaction_render_model", "XR_FB_render_model"))]
pub trait XRModels: Send + Sync {
    /// Whether there are models of controllers.
    fn availability(&self) -> Availability;

    /// Starts or stops giving each focused frame [`DeviceModels`] as its
    /// [data](crate::FrameState::data). Files are fetched on a thread of their own.
    fn set_tracking(&self, enabled: bool);

    /// Fetches the mesh of a hand, while frames run.
    #[doc(alias = "xrGetHandMeshFB")]
    fn hand_mesh(&self, hand: Hand) -> Pending<HandMesh>;
}

/// The devices to draw in one frame.
#[derive(Clone, Debug)]
pub struct DeviceModels(Arc<Vec<DeviceModel>>);

impl DeviceModels {
    /// For implementations.
    pub fn new(models: Arc<Vec<DeviceModel>>) -> Self {
        Self(models)
    }
}

impl std::ops::Deref for DeviceModels {
    type Target = [DeviceModel];

    fn deref(&self) -> &[DeviceModel] {
        &self.0
    }
}

/// A controller or another device, in one frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceModel {
    /// Its file. Load it again only when this is [another](Arc::ptr_eq).
    pub file: Arc<ModelFile>,
    /// The hand that holds it.
    pub hand: Option<Hand>,
    /// Where to draw it, in the world. With `None` it is drawn at its hand's grip pose.
    pub location: Option<Location>,
    /// For each of the file's [nodes](ModelFile::nodes): its pose within its parent in metres, in
    /// place of the file's, or `None` if it and its children are hidden.
    pub nodes: Vec<Option<Pose>>,
}

impl DeviceModel {
    /// For implementations: one that is drawn at its hand's grip, with no moving node.
    pub fn new(file: Arc<ModelFile>, hand: Option<Hand>) -> Self {
        Self { file, hand, location: None, nodes: Vec::new() }
    }
}

impl Clone for DeviceModel {
    fn clone(&self) -> Self {
        Self { file: self.file.clone(), nodes: self.nodes.clone(), ..*self }
    }

    // Unlike the derived one, this keeps the list's memory.
    fn clone_from(&mut self, other: &Self) {
        self.nodes.clone_from(&other.nodes);
        (self.file, self.hand, self.location) = (other.file.clone(), other.hand, other.location);
    }
}

/// A model as the runtime gives it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ModelFile {
    /// A binary glTF file, in metres. Meta's may require `KHR_texture_basisu`.
    pub gltf: Vec<u8>,
    /// The names of the nodes that move, such as buttons.
    pub nodes: Vec<String>,
}

/// A hand's skin, in metres. A joint moves its vertices by its pose times the inverse of its bind pose.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HandMesh {
    /// Where each joint is in the mesh, in the order of [`HandJoint::ALL`].
    pub bind_poses: [Pose; HandJoint::COUNT],
    /// The vertices.
    pub vertices: Vec<HandVertex>,
    /// Three for each triangle, each below the number of vertices.
    pub indices: Vec<u32>,
}

/// A vertex of a [`HandMesh`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HandVertex {
    /// Where it is.
    pub position: [f32; 3],
    /// The way that the skin faces.
    pub normal: [f32; 3],
    /// Its place in a texture.
    pub uv: [f32; 2],
    /// The joints that move it, each below [`HandJoint::COUNT`].
    pub joints: [u32; 4],
    /// The share of each.
    pub weights: [f32; 4],
}
