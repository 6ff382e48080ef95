//! Meshes made in code.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Mat4, Vec2, Vec3};
use rpi::Vertex;

/// The point at `angle` about the Y axis. Zero is straight ahead, along -Z, and more is to the left.
pub(crate) fn around(angle: f32, radius: f32, height: f32) -> Vec3 {
    Vec3::new(-angle.sin() * radius, height, -angle.cos() * radius)
}

/// Triangles, counter-clockwise from the front.
#[derive(Clone, Default)]
pub(crate) struct Shape {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
}

impl Shape {
    /// A smooth surface through `point(u, v)`, for both from 0 to 1. From its front, `u` runs to
    /// the right and `v` upwards.
    pub(crate) fn surface(columns: u32, rows: u32, point: impl Fn(f32, f32) -> Vec3) -> Self {
        const STEP: f32 = 1e-3;
        Self::grid(columns, rows, |column, row| {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            // A pole has no width to take a slope from, so look just beside it.
            let inner = v.clamp(2.0 * STEP, 1.0 - 2.0 * STEP);
            let across = point(u + STEP, inner) - point(u - STEP, inner);
            let up = point(u, inner + STEP) - point(u, inner - STEP);
            let normal = across.normalize_or_zero().cross(up).normalize_or(Vec3::Y);
            Vertex::new(point(u, v).into(), normal.into(), [u, v])
        })
    }

    fn grid(columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> Vertex) -> Self {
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

    /// A profile of radii and heights, from the bottom up, turned about the Y axis. Gentle bends
    /// are smooth and sharp ones keep their edge. Textures repeat about once a metre.
    pub(crate) fn lathe(segments: u32, profile: &[[f32; 2]]) -> Self {
        let outward = |[a, b]: &[[f32; 2]; 2]| (Vec2::from(*a) - Vec2::from(*b)).perp().normalize();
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
                let uv = [turn * (widest * TAU).ceil(), along];
                Vertex::new(position.into(), around(turn * TAU, normal.x, normal.y).into(), uv)
            })
        });
        bands.collect()
    }

    pub(crate) fn sphere(radius: f32, segments: u32) -> Self {
        Self::surface(segments, segments.div_ceil(2), |u, v| {
            around(u * TAU, (v * PI).sin(), -(v * PI).cos()) * radius
        })
    }

    /// A ring about the Y axis.
    pub(crate) fn torus(radius: f32, thickness: f32, segments: u32) -> Self {
        Self::surface(segments, 10, |u, v| {
            around(u * TAU, radius + thickness * (v * TAU).cos(), thickness * (v * TAU).sin())
        })
    }

    /// A box whose edges are rounded off to `radius`.
    pub(crate) fn rounded_box(half_size: Vec3, radius: f32) -> Self {
        // Each eighth of a sphere moves out to its corner. The doubled seams become the faces.
        let eighths = |step: u32| (step - step / 4) as f32 / 12.0 * TAU;
        let middle = |step: u32| ((step / 4) as f32 + 0.5) / 4.0 * TAU;
        let direction = |turn: f32, rise: f32| around(turn, rise.sin(), -rise.cos());
        Self::grid(16, 7, |column, row| {
            let normal = direction(eighths(column), eighths(row));
            let corner = direction(middle(column), middle(row)).signum() * (half_size - radius);
            let position = corner + normal * radius;
            Vertex::new(position.into(), normal.into(), [position.x + position.z, position.y])
        })
        .with_caps(half_size, radius)
    }

    fn with_caps(self, half_size: Vec3, radius: f32) -> Self {
        let inner = (half_size - radius).with_y(half_size.y);
        let cap = |side: f32| {
            Self::surface(1, 1, |u, v| {
                Vec3::new(2.0 * u - 1.0, side, (1.0 - 2.0 * v) * side) * inner
            })
        };
        [self, cap(1.0), cap(-1.0)].into_iter().collect()
    }

    /// An open tube that tapers from one point to another.
    pub(crate) fn limb(from: Vec3, to: Vec3, [first, last]: [f32; 2], sides: u32) -> Self {
        let (direction, length) = (to - from).normalize_and_length();
        let turn = glam::Quat::from_rotation_arc(Vec3::Y, direction);
        Self::lathe(sides, &[[first, 0.0], [last, length]])
            .transformed(Mat4::from_rotation_translation(turn, from))
    }

    /// The twenty-faced ball, one unit in radius.
    pub(crate) fn icosahedron() -> Self {
        let belt = |step: u32| {
            let height = if step.is_multiple_of(2) { 0.447 } else { -0.447 };
            around(step as f32 / 10.0 * TAU, 0.894, height)
        };
        let points = (0..10).map(belt).chain([Vec3::Y, Vec3::NEG_Y]);
        let faces = (0..5).flat_map(|fifth| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|step| (2 * fifth + step) % 10);
            [a, c, 10, a, b, c, b, d, c, d, b, 11]
        });
        let vertex = |point: Vec3| Vertex::new(point.into(), point.into(), [point.x, point.y]);
        Self { vertices: points.map(vertex).collect(), indices: faces.collect() }
    }

    /// Gives each triangle its own corners, which face as it does.
    pub(crate) fn faceted(self) -> Self {
        let mut vertices: Vec<_> =
            self.indices.iter().map(|&index| self.vertices[index as usize]).collect();
        for triangle in vertices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position));
            let normal = (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Y);
            triangle.iter_mut().for_each(|corner| corner.normal = normal.into());
        }
        Self { indices: (0..vertices.len() as u32).collect(), vertices }
    }

    /// Facets it, and colours each triangle from its centre and normal.
    pub(crate) fn faceted_with(self, mut color: impl FnMut(Vec3, Vec3) -> Vec3) -> Self {
        let mut shape = self.faceted();
        for triangle in shape.vertices.as_chunks_mut::<3>().0 {
            let centre = triangle.iter().map(|corner| Vec3::from(corner.position)).sum::<Vec3>();
            let color = bytes(color(centre / 3.0, triangle[0].normal.into()));
            triangle.iter_mut().for_each(|corner| corner.color = color);
        }
        shape
    }

    /// Colours each vertex from its position and normal.
    pub(crate) fn painted(self, mut color: impl FnMut(Vec3, Vec3) -> Vec3) -> Self {
        self.edited(|vertex| {
            vertex.color = bytes(color(vertex.position.into(), vertex.normal.into()));
        })
    }

    /// Lays textures on it by position.
    pub(crate) fn mapped(self, uv: impl Fn(Vec3) -> Vec2) -> Self {
        self.edited(|vertex| vertex.uv = uv(vertex.position.into()).into())
    }

    /// `transform` must not mirror.
    pub(crate) fn transformed(self, transform: Mat4) -> Self {
        let turn = Mat3::from_mat4(transform).inverse().transpose();
        self.edited(|vertex| {
            vertex.position = transform.transform_point3(vertex.position.into()).into();
            vertex.normal = (turn * Vec3::from(vertex.normal)).normalize().into();
        })
    }

    pub(crate) fn moved(self, by: Vec3) -> Self {
        self.transformed(Mat4::from_translation(by))
    }

    pub(crate) fn edited(mut self, edit: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(edit);
        self
    }

    pub(crate) fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.vertices.extend(other.vertices);
    }
}

impl FromIterator<Self> for Shape {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        parts.into_iter().for_each(|part| whole.append(part));
        whole
    }
}

/// An opaque colour, from 0 to 1 in each channel.
pub(crate) fn bytes(color: Vec3) -> [u8; 4] {
    color.extend(1.0).to_array().map(|channel| (channel * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_face_outwards_and_are_closed() {
        let cylinder = [[0.0, -1.0], [1.0, -1.0], [1.0, 1.0], [0.0, 1.0]];
        for (name, shape, volume) in [
            ("sphere", Shape::sphere(1.0, 64), 4.0 / 3.0 * PI),
            ("lathe", Shape::lathe(64, &cylinder), TAU),
            ("box", Shape::rounded_box(Vec3::new(1.0, 2.0, 3.0), 0.01), 48.0),
            ("icosahedron", Shape::icosahedron(), 2.536),
        ] {
            let points: Vec<_> = (shape.indices.iter())
                .map(|&index| Vec3::from(shape.vertices[index as usize].position))
                .collect();
            let cones = points.as_chunks().0.iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0);
            assert!((cones.sum::<f32>() / volume - 1.0).abs() < 0.01, "{name}");
            let outwards = |vertex: &Vertex| Vec3::from(vertex.normal).dot(vertex.position.into());
            assert!(shape.vertices.iter().all(|vertex| outwards(vertex) > 0.5), "{name}");
        }
    }
}
