//! A glTF primitive as a mesh.

use glam::{Mat4, Vec3};
use gltf::json::mesh::{self, Mode, Semantic};
use rpi::{Assets, Mesh, MeshBuilder, ModelId, MorphDelta, SkinWeights, Vertex};

use crate::attributes::Attributes;
use crate::document::{Document, known};
use crate::error::{Error, Result};
use crate::material::Materials;

/// A primitive among the assets, with what it takes to find its bounds in any pose.
pub(crate) struct Primitive {
    pub(crate) model: ModelId,
    pub(crate) drawn_vertices: usize,
    /// The highest joint that moves any vertex, if it is skinned.
    pub(crate) last_joint: Option<u32>,
    positions: Vec<Vec3>,
    skin: Vec<Vec<SkinWeights>>,
    pub(crate) targets: Vec<Vec<MorphDelta>>,
}

impl Primitive {
    /// `None` if it has no positions, which glTF allows.
    pub(crate) fn read(
        document: &Document,
        source: &mesh::Primitive,
        materials: &mut Materials,
        assets: &mut Assets,
    ) -> Result<Option<Self>> {
        let (attributes, mode) = (Attributes { document, source }, known("mode", source.mode)?);
        if attributes.find(Semantic::Positions).is_none() {
            document.omit("its primitives that have no POSITION");
            return Ok(None);
        }
        let is_solid = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let has_normals = attributes.find(Semantic::Normals).is_some();
        let surface =
            materials.surface(document, source.material, is_solid || has_normals, assets)?;
        let material = source.material.map(|index| document.get("material", index)).transpose()?;
        if attributes.find(Semantic::Tangents).is_some()
            && material.is_some_and(|material| material.normal_texture.is_some())
        {
            document.omit("its TANGENT, which is worked out from the texture coordinates instead");
        }
        let vertices = attributes.vertices(surface)?;
        let count = vertices.len();
        let (mut skin, mut targets) = (attributes.skin(count)?, attributes.targets(count)?);
        let mut shape = MeshBuilder { vertices, indices: attributes.indices(mode, count)? };
        if is_solid && !has_normals {
            let elements = shape.indices.len().saturating_mul(1 + skin.len() + targets.len());
            document.limits.decoded_bytes.spend_on::<(Vertex, SkinWeights)>(elements)?;
            skin.iter_mut().for_each(|set| *set = by_corner(set, &shape));
            targets.iter_mut().for_each(|target| *target = by_corner(target, &shape));
            shape = shape.faceted();
            targets.iter_mut().for_each(|target| turn_facets(target, &shape));
        }

        let MeshBuilder { vertices, indices } = shape;
        let positions = vertices.iter().map(|vertex| vertex.position.into()).collect();
        let drawn_vertices = indices.len().max(vertices.len());
        let mut mesh = match mode {
            Mode::Points => Mesh::points(vertices, indices),
            Mode::Lines | Mode::LineLoop | Mode::LineStrip => Mesh::lines(vertices, indices),
            Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => {
                Mesh::new(vertices, indices)
            }
        };
        if !skin.is_empty() {
            mesh = mesh.and_then(|mesh| mesh.with_skin_sets(skin.clone()));
        }
        let mesh = mesh.and_then(|mesh| mesh.with_morph_targets(targets.clone()));
        let mesh = assets.add_mesh(mesh.map_err(Error::damaged)?);
        let model = assets.add_model(mesh, surface.material).map_err(Error::damaged)?;
        let last_joint = skin.iter().flatten().flat_map(|vertex| vertex.joints).max();
        Ok(Some(Self { model, drawn_vertices, last_joint, positions, skin, targets }))
    }

    /// Where its vertices are, once `weights` have morphed them and any `joints` have moved them.
    pub(crate) fn points(
        &self,
        weights: &[f32],
        joints: Option<&[Mat4]>,
    ) -> impl Iterator<Item = Vec3> {
        self.positions.iter().enumerate().map(move |(index, &position)| {
            let deltas = self.targets.iter().zip(weights);
            let position = position
                + deltas
                    .map(|(target, weight)| Vec3::from(target[index].position) * weight)
                    .sum::<Vec3>();
            let Some(joints) = joints else { return position };
            let shares = self
                .skin
                .iter()
                .flat_map(|set| set[index].joints.into_iter().zip(set[index].weights));
            shares
                .map(|(joint, weight)| joints[joint as usize].transform_point3(position) * weight)
                .sum()
        })
    }
}

fn by_corner<T: Copy>(by_vertex: &[T], shape: &MeshBuilder) -> Vec<T> {
    shape.indices.iter().map(|&index| by_vertex[index as usize]).collect()
}

/// Gives a target the normals that the facets have once it has moved them.
fn turn_facets(target: &mut [MorphDelta], facets: &MeshBuilder) {
    let mut moved = facets.clone();
    for (vertex, delta) in moved.vertices.iter_mut().zip(&*target) {
        vertex.position = (Vec3::from(vertex.position) + Vec3::from(delta.position)).into();
    }
    for ((delta, after), before) in
        target.iter_mut().zip(moved.faceted().vertices).zip(&facets.vertices)
    {
        delta.normal = (Vec3::from(after.normal) - Vec3::from(before.normal)).into();
    }
}
