use crate::{Result, error::ensure};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rhi::Topology;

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
    /// Its place in the material's textures, from the top left.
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

/// How far a morph target moves a vertex, at a weight of one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphDelta {
    /// What is added to its position.
    pub position: [f32; 3],
    /// What is added to its normal.
    pub normal: [f32; 3],
}

impl MorphDelta {
    /// A delta from its parts.
    pub fn new(position: [f32; 3], normal: [f32; 3]) -> Self {
        Self { position, normal }
    }
}

/// Triangles, counter-clockwise from the front; or lines or points, which are a pixel wide and cast
/// no shadow.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) topology: Topology,
    /// In sets and in targets, each of which has an element for every vertex.
    pub(crate) skin: Vec<Vec<SkinWeights>>,
    pub(crate) targets: Vec<Vec<MorphDelta>>,
    /// The farthest that each target moves any vertex.
    pub(crate) target_reach: Vec<f32>,
    pub(crate) joint_count: usize,
    center: Vec3,
    radius: f32,
}

impl Mesh {
    /// A mesh with three indices for each triangle. It fails if there is no triangle, an index is
    /// out of range or a position is not finite.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self> {
        Self::of(Topology::Triangles, 3, "three indices for each triangle", vertices, indices)
    }

    /// A mesh with two indices for each line. It fails as [`new`](Self::new) does.
    pub fn lines(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self> {
        Self::of(Topology::Lines, 2, "two indices for each line", vertices, indices)
    }

    /// A mesh with an index for each point. It fails as [`new`](Self::new) does.
    pub fn points(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self> {
        Self::of(Topology::Points, 1, "an index for each point", vertices, indices)
    }

    fn of(
        topology: Topology,
        corners: usize,
        rule: &str,
        vertices: Vec<Vertex>,
        indices: Vec<u32>,
    ) -> Result<Self> {
        let count = indices.len();
        ensure!(
            count > 0 && count.is_multiple_of(corners),
            "a mesh needs {rule}, and this one has {count}"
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
        let (skin, targets, target_reach) = Default::default();
        Ok(Self {
            vertices,
            indices,
            topology,
            skin,
            targets,
            target_reach,
            joint_count: 0,
            center,
            radius,
        })
    }

    /// Adds weights, one set for each vertex. They are scaled to add up to one.
    pub fn with_skin(self, skin: Vec<SkinWeights>) -> Result<Self> {
        self.with_skin_sets(vec![skin])
    }

    /// As [`with_skin`](Self::with_skin), for more than four joints a vertex: each list adds four.
    pub fn with_skin_sets(mut self, mut sets: Vec<Vec<SkinWeights>>) -> Result<Self> {
        self.check_one_each("skin weights", &sets)?;
        self.joint_count = 0;
        for vertex in 0..self.vertices.len() {
            let weights = || sets.iter().flat_map(|set| set[vertex].weights);
            let sum: f32 = weights().sum();
            ensure!(
                sum.is_normal() && weights().all(|weight| weight >= 0.0),
                "skin weights must be finite, not negative and not all zero: {:?}",
                weights().collect::<Vec<_>>()
            );
            for SkinWeights { joints, weights } in sets.iter_mut().map(|set| &mut set[vertex]) {
                for (joint, weight) in joints.iter_mut().zip(weights) {
                    *weight /= sum;
                    // Exporters leave anything in the joints that have no weight.
                    if *weight == 0.0 {
                        *joint = 0;
                    }
                    self.joint_count = self.joint_count.max((*joint as usize).saturating_add(1));
                }
            }
        }
        Ok(Self { skin: sets, ..self })
    }

    /// Adds morph targets, each with a delta for every vertex. They apply before the skin, by the
    /// weights that [`Object::first_morph_weight`](crate::Object::first_morph_weight) names.
    #[doc(alias = "blend shapes")]
    pub fn with_morph_targets(self, targets: Vec<Vec<MorphDelta>>) -> Result<Self> {
        self.check_one_each("morph deltas", &targets)?;
        let length = |delta: &MorphDelta| Vec3::from(delta.position).length();
        let are_finite = targets.iter().flatten().all(|delta| length(delta).is_finite());
        ensure!(are_finite, "a morph target has a position that is not finite");
        let reach = targets.iter().map(|target| target.iter().map(length).fold(0.0, f32::max));
        Ok(Self { target_reach: reach.collect(), targets, ..self })
    }

    fn check_one_each<T>(&self, what: &str, lists: &[Vec<T>]) -> Result<()> {
        let count = self.vertices.len();
        for list in lists {
            ensure!(
                list.len() == count,
                "a mesh has {count} vertices but {what} for {}",
                list.len()
            );
        }
        Ok(())
    }

    /// The centre and radius of a sphere around the mesh in its bind pose.
    pub fn bounds(&self) -> ([f32; 3], f32) {
        (self.center.into(), self.radius)
    }
}
