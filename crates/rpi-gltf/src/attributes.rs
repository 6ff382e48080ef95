//! The lists that a primitive is made of.

use glam::Vec3;
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::{Accessor, Index, validation::Checked};
use rpi::{MorphDelta, SkinWeights, Vertex};

use crate::document::Document;
use crate::error::{Context, Result, bail, ensure};
use crate::material::Surface;

pub(crate) struct Attributes<'a> {
    pub(crate) document: &'a Document,
    pub(crate) source: &'a mesh::Primitive,
}

impl Attributes<'_> {
    pub(crate) fn find(&self, semantic: Semantic) -> Option<Index<Accessor>> {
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

    pub(crate) fn vertices(&self, surface: Surface) -> Result<Vec<Vertex>> {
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

    /// Each set of four joints a vertex. A vertex's weights add up to one over all of them.
    pub(crate) fn skin(&self, count: usize) -> Result<Vec<Vec<SkinWeights>>> {
        let (document, mut sets) = (self.document, Vec::new());
        for set in 0.. {
            let joints =
                self.optional(Semantic::Joints(set), count, |index| document.integers(index))?;
            let weights =
                self.optional(Semantic::Weights(set), count, |index| document.floats(index))?;
            ensure!(
                joints.len() == weights.len(),
                "it needs both JOINTS_{set} and WEIGHTS_{set}, or neither"
            );
            if joints.is_empty() {
                break;
            }
            document.limits.decoded_bytes.spend_on::<SkinWeights>(count)?;
            sets.push(
                joints
                    .into_iter()
                    .zip(weights)
                    .map(|(joints, weights)| SkinWeights { joints, weights })
                    .collect(),
            );
        }
        (0..count).for_each(|vertex| tidy(&mut sets, vertex));
        Ok(sets)
    }

    pub(crate) fn targets(&self, count: usize) -> Result<Vec<Vec<MorphDelta>>> {
        let offsets = |name, accessor: Option<Index<Accessor>>| {
            let Some(accessor) = accessor else { return Ok(Vec::new()) };
            let offsets = self.document.floats::<3>(accessor).context(name)?;
            ensure!(
                offsets.len() == count,
                "it has {} {name} for {count} positions",
                offsets.len()
            );
            Ok(offsets)
        };
        let read = |target: &mesh::MorphTarget| {
            self.document.limits.decoded_bytes.spend_on::<[MorphDelta; 2]>(count)?;
            let lists =
                [offsets("POSITION", target.positions)?, offsets("NORMAL", target.normals)?];
            let delta = |vertex| {
                let [position, normal] =
                    lists.each_ref().map(|list| list.get(vertex).copied().unwrap_or_default());
                MorphDelta::new(position, normal)
            };
            Ok((0..count).map(delta).collect())
        };
        let targets = self.source.targets.iter().flatten().enumerate();
        targets
            .map(|(number, target)| read(target).with_context(|| format!("morph target {number}")))
            .collect()
    }

    /// Three indices for each triangle, two for each line or one for each point.
    pub(crate) fn indices(&self, mode: Mode, vertices: usize) -> Result<Vec<u32>> {
        let order: Vec<u32> = match self.source.indices {
            Some(index) => self.document.integers::<1>(index).context("indices")?.into_flattened(),
            None => (0..vertices as u32).collect(),
        };
        if let Some(index) = order.iter().find(|&&index| index as usize >= vertices) {
            bail!("it has the index {index} but only {vertices} vertices");
        }
        if matches!(mode, Mode::Points | Mode::Lines | Mode::Triangles) {
            return Ok(order);
        }
        self.document.limits.decoded_bytes.spend_on::<[u32; 3]>(order.len())?;
        if matches!(mode, Mode::LineStrip | Mode::LineLoop) {
            let closing = (mode == Mode::LineLoop).then(|| [order[order.len() - 1], order[0]]);
            return Ok(order.array_windows::<2>().copied().chain(closing).flatten().collect());
        }
        let triangles = order.array_windows().enumerate().map(|(place, &[a, b, c])| match mode {
            Mode::TriangleFan => [b, c, order[0]],
            _ if place % 2 == 1 => [a, c, b],
            _ => [a, b, c],
        });
        Ok(triangles.flatten().collect())
    }
}

/// Exporters leave weights that do not add up to one, and any index where a weight is zero.
fn tidy(sets: &mut [Vec<SkinWeights>], vertex: usize) {
    let sum: f32 = sets.iter().flat_map(|set| set[vertex].weights).sum();
    for (number, set) in sets.iter_mut().enumerate() {
        let SkinWeights { joints, weights } = &mut set[vertex];
        for slot in 0..4 {
            let is_first = (number, slot) == (0, 0);
            weights[slot] = if sum > 0.0 { weights[slot] / sum } else { is_first.into() };
            joints[slot] *= u32::from(weights[slot] != 0.0);
        }
    }
}
