//! A glTF primitive as a mesh.

use glam::{Mat4, Vec3, Vec4};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::{Accessor, Index, validation::Checked};
use rpi::{Assets, ModelId, Shape, SkinWeights, Vertex};

use crate::document::{Document, known};
use crate::error::{Context, Error, Result, bail, ensure};
use crate::material::Surface;

/// A primitive among the assets, with what it takes to find its bounds in any pose.
pub(crate) struct Primitive {
    pub(crate) model: ModelId,
    pub(crate) drawn_vertices: usize,
    positions: Vec<Vec3>,
    skin: Vec<SkinWeights>,
}

impl Primitive {
    /// `None` for points and lines, which are not drawn.
    pub(crate) fn read(
        document: &Document,
        source: &mesh::Primitive,
        surface: Surface,
        assets: &mut Assets,
    ) -> Result<Option<Self>> {
        let mode = known("mode", source.mode)?;
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            return Ok(None);
        }
        let attributes = Attributes { document, source };
        let vertices = attributes.vertices(surface)?;
        let mut skin = attributes.skin(vertices.len())?;
        let indices = attributes.triangles(mode, vertices.len())?;
        let mut shape = Shape { vertices, indices };
        if attributes.find(Semantic::Normals).is_none() {
            document.limits.decoded_bytes.spend_on::<(Vertex, SkinWeights)>(shape.indices.len())?;
            if !skin.is_empty() {
                skin = shape.indices.iter().map(|&index| skin[index as usize]).collect();
            }
            shape = shape.faceted();
        }

        let positions = shape.vertices.iter().map(|vertex| vertex.position.into()).collect();
        let drawn_vertices = shape.indices.len().max(shape.vertices.len());
        let mut mesh = shape.into_mesh().map_err(Error::damaged)?;
        if !skin.is_empty() {
            mesh = mesh.with_skin(skin.clone()).map_err(Error::damaged)?;
        }
        let mesh = assets.add_mesh(mesh);
        let model = assets.add_model(mesh, surface.material).map_err(Error::damaged)?;
        Ok(Some(Self { model, drawn_vertices, positions, skin }))
    }

    /// The highest joint that moves any vertex, if it is skinned.
    pub(crate) fn last_joint(&self) -> Option<u32> {
        self.skin.iter().flat_map(|vertex| vertex.joints).max()
    }

    /// Where its vertices are, when `joints` move them or, with no joints, as they were made.
    pub(crate) fn points(&self, joints: Option<&[Mat4]>) -> impl Iterator<Item = Vec3> {
        self.positions.iter().enumerate().map(move |(index, &position)| {
            let Some(joints) = joints else { return position };
            let SkinWeights { joints: chosen, weights } = self.skin[index];
            let moved = chosen.map(|joint| joints[joint as usize].transform_point3(position));
            moved.into_iter().zip(weights).map(|(point, weight)| point * weight).sum()
        })
    }
}

struct Attributes<'a> {
    document: &'a Document,
    source: &'a mesh::Primitive,
}

impl Attributes<'_> {
    fn find(&self, semantic: Semantic) -> Option<Index<Accessor>> {
        self.source.attributes.get(&Checked::Valid(semantic)).copied()
    }

    /// A value for each of `count` vertices, or none if the primitive lacks the attribute.
    fn optional<T>(
        &self,
        semantic: Semantic,
        count: usize,
        read: impl FnOnce(Index<Accessor>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let name = semantic.to_string();
        let Some(accessor) = self.find(semantic) else { return Ok(Vec::new()) };
        let values = read(accessor).with_context(|| name.clone())?;
        ensure!(values.len() == count, "it has {} {name} for {count} positions", values.len());
        Ok(values)
    }

    fn vertices(&self, surface: Surface) -> Result<Vec<Vertex>> {
        let document = self.document;
        let positions = self.find(Semantic::Positions).context("it has no POSITION")?;
        let positions = document.floats(positions).context("POSITION")?;
        let count = positions.len();
        document.limits.decoded_bytes.spend_on::<(Vertex, Vec3)>(count)?;
        let normals = self.optional(Semantic::Normals, count, |index| document.floats(index))?;
        let uv_set = Semantic::TexCoords(surface.uv_set);
        let uvs = self.optional(uv_set, count, |index| document.floats::<2>(index))?;
        let colors = self.optional(Semantic::Colors(0), count, |index| {
            if document.width(index)? != 3 {
                return document.floats(index);
            }
            Ok(document.floats(index)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect())
        })?;

        let vertices = positions.into_iter().enumerate().map(|(index, position)| {
            let normal = normals.get(index).copied().unwrap_or_default();
            let uv = uvs.get(index).copied().unwrap_or_default();
            let uv = surface.uv_transform.transform_point2(uv.into());
            let mut vertex = Vertex::new(position, normal, uv.into());
            if let Some(color) = colors.get(index) {
                vertex.color = color.map(|channel| (channel * 255.0).round() as u8);
            }
            vertex
        });
        Ok(vertices.collect())
    }

    fn skin(&self, count: usize) -> Result<Vec<SkinWeights>> {
        let document = self.document;
        let joints = self.optional(Semantic::Joints(0), count, |index| document.integers(index))?;
        let weights = self.optional(Semantic::Weights(0), count, |index| document.floats(index))?;
        ensure!(joints.len() == weights.len(), "it needs both JOINTS_0 and WEIGHTS_0, or neither");
        document.limits.decoded_bytes.spend_on::<SkinWeights>(joints.len())?;
        Ok(joints.into_iter().zip(weights).map(tidy).collect())
    }

    fn triangles(&self, mode: Mode, vertices: usize) -> Result<Vec<u32>> {
        let order: Vec<u32> = match self.source.indices {
            Some(index) => self.document.integers::<1>(index).context("indices")?.into_flattened(),
            None => (0..vertices as u32).collect(),
        };
        if let Some(index) = order.iter().find(|&&index| index as usize >= vertices) {
            bail!("it has the index {index} but only {vertices} vertices");
        }
        if mode == Mode::Triangles {
            return Ok(order);
        }
        self.document.limits.decoded_bytes.spend_on::<[u32; 3]>(order.len())?;
        let triangles = order.array_windows().enumerate().map(|(place, &[a, b, c])| match mode {
            Mode::TriangleFan => [b, c, order[0]],
            _ if place % 2 == 1 => [a, c, b],
            _ => [a, b, c],
        });
        Ok(triangles.flatten().collect())
    }
}

/// Exporters leave weights that do not add up to one, and any index where a weight is zero.
fn tidy((joints, weights): ([u32; 4], [f32; 4])) -> SkinWeights {
    let sum: f32 = weights.iter().sum();
    let weights = if sum > 0.0 { Vec4::from(weights) / sum } else { Vec4::X }.to_array();
    let joints = std::array::from_fn(|slot| if weights[slot] == 0.0 { 0 } else { joints[slot] });
    SkinWeights { joints, weights }
}
