//! Meshes made in code.

use super::{Mesh, Vertex};
use crate::{Result, error::ensure};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// The sides of a round mesh. Its outline is then within 0.3% of a circle.
const SEGMENTS: u32 = 48;

/// Plain solids and sheets, centred on the origin. Each fails unless its lengths are above 0.
impl Mesh {
    /// A box of this width, height and depth. A texture covers each face once.
    #[doc(alias = "box", alias = "cube")]
    pub fn cuboid(size: [f32; 3]) -> Result<Self> {
        check_lengths("a cuboid", &size)?;
        let half = Vec3::from(size) / 2.0;
        let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::Y));
        let faces = walls.into_iter().chain([(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)]);
        faces
            .map(|(normal, up)| MeshBuilder::face(normal, up, half))
            .collect::<MeshBuilder>()
            .into_mesh()
    }

    /// A ball. A texture wraps it as a map of the world does.
    pub fn sphere(radius: f32) -> Result<Self> {
        check_lengths("a sphere", &[radius])?;
        MeshBuilder::sphere(radius, SEGMENTS).into_mesh()
    }

    /// A closed cylinder about the Y axis.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self> {
        check_lengths("a cylinder", &[radius, height])?;
        let y = height / 2.0;
        MeshBuilder::lathe(SEGMENTS, &[[0.0, -y], [radius, -y], [radius, y], [0.0, y]]).into_mesh()
    }

    /// A level rectangle of this width and depth, which faces +Y.
    pub fn plane([width, depth]: [f32; 2]) -> Result<Self> {
        check_lengths("a plane", &[width, depth])?;
        MeshBuilder::face(Vec3::Y, Vec3::NEG_Z, Vec3::new(width, 0.0, depth) / 2.0).into_mesh()
    }

    /// An upright rectangle of this width and height, which faces +Z as a quad layer does.
    pub fn quad([width, height]: [f32; 2]) -> Result<Self> {
        check_lengths("a quad", &[width, height])?;
        MeshBuilder::face(Vec3::Z, Vec3::Y, Vec3::new(width, height, 0.0) / 2.0).into_mesh()
    }
}

fn check_lengths(what: &str, lengths: &[f32]) -> Result<()> {
    let are_sound = lengths.iter().all(|&length| length.is_finite() && length > 0.0);
    ensure!(are_sound, "the lengths of {what} must be above 0, not {lengths:?}");
    Ok(())
}

/// The point at `angle` about the Y axis, counter-clockwise from -Z.
fn around(angle: f32, radius: f32, height: f32) -> Vec3 {
    Vec3::new(-angle.sin() * radius, height, -angle.cos() * radius)
}

/// Triangles that are still being built into a [`Mesh`], counter-clockwise from the front.
/// Collecting shapes joins them.
#[derive(Clone, Debug, Default)]
#[expect(clippy::exhaustive_structs, reason = "these are the arguments of `Mesh::new`")]
pub struct MeshBuilder {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

impl MeshBuilder {
    /// `columns` by `rows` cells of two triangles, with corners counted from the bottom left.
    pub fn grid(columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> Vertex) -> Self {
        let mut shape = Self::default();
        for row in 0..=rows {
            for column in 0..=columns {
                let (here, above) = (shape.vertices.len() as u32, columns + 1);
                shape.vertices.push(vertex(column, row));
                if row < rows && column < columns {
                    let corners = [0, 1, above + 1, 0, above + 1, above];
                    shape.indices.extend(corners.map(|corner| here + corner));
                }
            }
        }
        shape
    }

    /// A smooth surface through `point(u, v)`, for both from 0 to 1. From its front, `u` runs to
    /// the right and `v` upwards, and a texture covers it once.
    pub fn surface<P: Into<[f32; 3]>>(
        columns: u32,
        rows: u32,
        point: impl Fn(f32, f32) -> P,
    ) -> Self {
        const STEP: f32 = 1e-3;
        let point = |u, v| Vec3::from(point(u, v).into());
        Self::grid(columns, rows, |column, row| {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            // A pole has no width to take a slope from, so look just beside it.
            let inner = v.clamp(2.0 * STEP, 1.0 - 2.0 * STEP);
            let across = point(u + STEP, inner) - point(u - STEP, inner);
            let up = point(u, inner + STEP) - point(u, inner - STEP);
            let normal = across.normalize_or_zero().cross(up).normalize_or(Vec3::Y);
            Vertex::new(point(u, v).into(), normal.into(), [u, 1.0 - v])
        })
    }

    /// A profile of radii and heights, from the bottom up, turned about the Y axis. Gentle bends
    /// are smooth and sharp ones keep their edge. Textures repeat about once a metre.
    pub fn lathe(segments: u32, profile: &[[f32; 2]]) -> Self {
        let outward =
            |[a, b]: &[[f32; 2]; 2]| (Vec2::from(*a) - Vec2::from(*b)).perp().normalize_or(Vec2::X);
        let normals: Vec<_> = profile.array_windows().map(outward).collect();
        let widest = profile.iter().map(|[radius, _]| *radius).fold(0.0, f32::max);
        let mut length = 0.0;
        let bands = profile.array_windows().enumerate().map(|(band, &[low, high])| {
            let (own, start) = (normals[band], length);
            length += Vec2::from(low).distance(high.into());
            let blend = |other: Option<&Vec2>| match other {
                Some(&other) if other.dot(own) > 0.75 => (own + other).normalize(),
                _ => own,
            };
            let ends = [
                (low, blend(normals[..band].last()), start),
                (high, blend(normals.get(band + 1)), length),
            ];
            Self::grid(segments, 1, |column, row| {
                let ([radius, height], normal, along) = ends[row as usize];
                let turn = column as f32 / segments as f32;
                let position = around(turn * TAU, radius, height);
                let uv = [turn * (widest * TAU).ceil(), -along];
                Vertex::new(position.into(), around(turn * TAU, normal.x, normal.y).into(), uv)
            })
        });
        bands.collect()
    }

    /// A ball with `segments` sides around its equator.
    pub fn sphere(radius: f32, segments: u32) -> Self {
        let rows = segments.div_ceil(2);
        Self::grid(segments, rows, |column, row| {
            let (u, v) = (column as f32 / segments as f32, row as f32 / rows as f32);
            let normal = around(u * TAU, (v * PI).sin(), -(v * PI).cos());
            Vertex::new((normal * radius).into(), normal.into(), [u, 1.0 - v])
        })
    }

    /// One side of the box that reaches from `-half` to `half`.
    fn face(normal: Vec3, up: Vec3, half: Vec3) -> Self {
        Self::grid(1, 1, |column, row| {
            let (u, v) = (column as f32, row as f32);
            let corner = normal + up.cross(normal) * (2.0 * u - 1.0) + up * (2.0 * v - 1.0);
            Vertex::new((corner * half).into(), normal.into(), [u, 1.0 - v])
        })
    }

    /// Gives each triangle its own corners, which face as it does.
    ///
    /// # Panics
    /// If an index names no vertex.
    #[must_use]
    pub fn faceted(self) -> Self {
        let mut vertices: Vec<_> =
            self.indices.iter().map(|&index| self.vertices[index as usize]).collect();
        for triangle in vertices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position));
            let normal = (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Y);
            triangle.iter_mut().for_each(|corner| corner.normal = normal.into());
        }
        Self { indices: (0..vertices.len() as u32).collect(), vertices }
    }

    /// Checks it, as [`Mesh::new`] does.
    pub fn into_mesh(self) -> Result<Mesh> {
        Mesh::new(self.vertices, self.indices)
    }

    /// Adds another shape's triangles.
    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.vertices.extend(other.vertices);
    }
}

impl FromIterator<Self> for MeshBuilder {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        parts.into_iter().for_each(|part| whole.append(part));
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_are_closed_and_face_outwards() -> Result<()> {
        for (name, mesh, volume) in [
            ("cuboid", Mesh::cuboid([2.0, 4.0, 6.0])?, 48.0),
            ("sphere", Mesh::sphere(2.0)?, 32.0 / 3.0 * PI),
            ("cylinder", Mesh::cylinder(1.0, 3.0)?, 3.0 * PI),
        ] {
            let point = |&index: &u32| Vec3::from(mesh.vertices[index as usize].position);
            let points: Vec<_> = mesh.indices.iter().map(point).collect();
            let cones = points.as_chunks().0.iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0);
            assert!((cones.sum::<f32>() / volume - 1.0).abs() < 0.01, "{name}");
            let outwards = |vertex: &Vertex| Vec3::from(vertex.normal).dot(vertex.position.into());
            assert!(mesh.vertices.iter().all(|vertex| outwards(vertex) > 0.99), "{name}");
        }
        Ok(())
    }

    #[test]
    fn a_length_that_is_not_above_zero_is_refused() {
        for length in [0.0, -1.0, f32::NAN, f32::INFINITY] {
            for outcome in [
                Mesh::cuboid([1.0, 1.0, length]),
                Mesh::sphere(length),
                Mesh::cylinder(1.0, length),
                Mesh::plane([length, 1.0]),
                Mesh::quad([1.0, length]),
            ] {
                assert!(outcome.unwrap_err().to_string().contains("must be above 0"));
            }
        }
    }
}
