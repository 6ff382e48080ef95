use crate::{Result, error::ensure};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(
    clippy::exhaustive_structs,
    reason = "users cast bytes to it; more would be a second stream"
)]
pub struct Vertex {
    /// Its place in the mesh's frame.
    pub position: [f32; 3],
    /// The way that the surface faces.
    pub normal: [f32; 3],
    /// Its place in the material's textures, from the top left. Textures repeat.
    pub uv: [f32; 2],
    /// Linear RGBA that multiplies the base colour.
    pub color: [u8; 4],
}

impl Vertex {
    /// A white vertex.
    pub fn new(position: [f32; 3], normal: [f32; 3], uv: [f32; 2]) -> Self {
        Self { position, normal, uv, color: [255; 4] }
    }
}

/// The joints that move a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(clippy::exhaustive_structs, reason = "more joints would be a second set, as in glTF")]
pub struct SkinWeights {
    /// Counted from the object's [`first_joint`](crate::Object::first_joint).
    pub joints: [u32; 4],
    /// The share of each joint.
    pub weights: [f32; 4],
}

/// Triangles, counter-clockwise from the front.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) skin: Vec<SkinWeights>,
    pub(crate) joint_count: usize,
    center: Vec3,
    radius: f32,
}

impl Mesh {
    /// A mesh with three indices for each triangle. It fails if there is no triangle, an index is
    /// out of range or a position is not finite.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self> {
        ensure!(
            !indices.is_empty() && indices.len().is_multiple_of(3),
            "a mesh needs three indices for each triangle, and this one has {}",
            indices.len()
        );
        let highest = indices.iter().copied().max().unwrap_or(0);
        ensure!(
            (highest as usize) < vertices.len(),
            "a mesh has the index {highest} but only {} vertices",
            vertices.len()
        );
        let positions = || vertices.iter().map(|vertex| Vec3::from(vertex.position));
        ensure!(positions().all(Vec3::is_finite), "a mesh has a position that is not finite");
        let center =
            positions().fold(Vec3::MAX, Vec3::min).midpoint(positions().fold(Vec3::MIN, Vec3::max));
        let radius = positions().map(|position| position.distance(center)).fold(0.0, f32::max);
        Ok(Self { vertices, indices, skin: Vec::new(), joint_count: 0, center, radius })
    }

    /// Adds weights, one set for each vertex. They are scaled to add up to one.
    pub fn with_skin(mut self, mut skin: Vec<SkinWeights>) -> Result<Self> {
        ensure!(
            skin.len() == self.vertices.len(),
            "a mesh has {} vertices but skin weights for {}",
            self.vertices.len(),
            skin.len()
        );
        for SkinWeights { joints, weights } in &mut skin {
            let sum: f32 = weights.iter().sum();
            ensure!(
                sum.is_normal() && weights.iter().all(|&weight| weight >= 0.0),
                "skin weights must be finite, not negative and not all zero: {weights:?}"
            );
            for (joint, weight) in joints.iter_mut().zip(weights) {
                *weight /= sum;
                // Exporters leave anything in the joints that have no weight.
                if *weight == 0.0 {
                    *joint = 0;
                }
                self.joint_count = self.joint_count.max((*joint as usize).saturating_add(1));
            }
        }
        Ok(Self { skin, ..self })
    }

    /// The centre and radius of a sphere around the mesh in its bind pose.
    pub fn bounds(&self) -> ([f32; 3], f32) {
        (self.center.into(), self.radius)
    }
}
