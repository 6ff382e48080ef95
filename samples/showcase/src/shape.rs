//! The garden's own ways to make and dress a shape.

use std::f32::consts::TAU;

use glam::{Mat3, Mat4, Vec2, Vec3};
use rpi::{MeshBuilder, Vertex};

/// The point at `angle` about the Y axis. Zero is straight ahead, along -Z, and more is to the left.
pub(crate) fn around(angle: f32, radius: f32, height: f32) -> Vec3 {
    Vec3::new(-angle.sin() * radius, height, -angle.cos() * radius)
}

/// What the garden adds to [`MeshBuilder`].
pub(crate) trait Modelling {
    /// A ring about the Y axis.
    fn torus(radius: f32, thickness: f32, segments: u32) -> Self;
    /// A box whose edges are rounded off to `radius`.
    fn rounded_box(half_size: Vec3, radius: f32) -> Self;
    /// An open tube that tapers from one point to another.
    fn limb(from: Vec3, to: Vec3, radii: [f32; 2], sides: u32) -> Self;
    /// The twenty-faced ball, one unit in radius.
    fn icosahedron() -> Self;
    /// Facets it, and colours each triangle from its centre and normal.
    fn faceted_with(self, color: impl FnMut(Vec3, Vec3) -> Vec3) -> Self;
    /// Colours each vertex from its position and normal.
    fn painted(self, color: impl FnMut(Vec3, Vec3) -> Vec3) -> Self;
    /// Lays textures on it by position.
    fn mapped(self, uv: impl Fn(Vec3) -> Vec2) -> Self;
    /// `transform` must not mirror.
    fn transformed(self, transform: Mat4) -> Self;
    fn moved(self, by: Vec3) -> Self;
    fn edited(self, edit: impl FnMut(&mut Vertex)) -> Self;
}

impl Modelling for MeshBuilder {
    fn torus(radius: f32, thickness: f32, segments: u32) -> Self {
        Self::surface(segments, 10, |u, v| {
            around(u * TAU, radius + thickness * (v * TAU).cos(), thickness * (v * TAU).sin())
        })
    }

    fn rounded_box(half_size: Vec3, radius: f32) -> Self {
        // Each eighth of a sphere moves out to its corner. The doubled seams become the faces.
        let eighths = |step: u32| (step - step / 4) as f32 / 12.0 * TAU;
        let middle = |step: u32| ((step / 4) as f32 + 0.5) / 4.0 * TAU;
        let direction = |turn: f32, rise: f32| around(turn, rise.sin(), -rise.cos());
        let sides = Self::grid(16, 7, |column, row| {
            let normal = direction(eighths(column), eighths(row));
            let corner = direction(middle(column), middle(row)).signum() * (half_size - radius);
            let position = corner + normal * radius;
            Vertex::new(position.into(), normal.into(), [position.x + position.z, position.y])
        });
        let inner = (half_size - radius).with_y(half_size.y);
        let cap = |side: f32| {
            Self::surface(1, 1, |u, v| {
                Vec3::new(2.0 * u - 1.0, side, (1.0 - 2.0 * v) * side) * inner
            })
        };
        [sides, cap(1.0), cap(-1.0)].into_iter().collect()
    }

    fn limb(from: Vec3, to: Vec3, [first, last]: [f32; 2], sides: u32) -> Self {
        let (direction, length) = (to - from).normalize_and_length();
        let turn = glam::Quat::from_rotation_arc(Vec3::Y, direction);
        Self::lathe(sides, &[[first, 0.0], [last, length]])
            .transformed(Mat4::from_rotation_translation(turn, from))
    }

    fn icosahedron() -> Self {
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

    fn faceted_with(self, mut color: impl FnMut(Vec3, Vec3) -> Vec3) -> Self {
        let mut shape = self.faceted();
        for triangle in shape.vertices.as_chunks_mut::<3>().0 {
            let centre = triangle.iter().map(|corner| Vec3::from(corner.position)).sum::<Vec3>();
            let color = bytes(color(centre / 3.0, triangle[0].normal.into()));
            triangle.iter_mut().for_each(|corner| corner.color = color);
        }
        shape
    }

    fn painted(self, mut color: impl FnMut(Vec3, Vec3) -> Vec3) -> Self {
        self.edited(|vertex| {
            vertex.color = bytes(color(vertex.position.into(), vertex.normal.into()));
        })
    }

    fn mapped(self, uv: impl Fn(Vec3) -> Vec2) -> Self {
        self.edited(|vertex| vertex.uv = uv(vertex.position.into()).into())
    }

    fn transformed(self, transform: Mat4) -> Self {
        let turn = Mat3::from_mat4(transform).inverse().transpose();
        self.edited(|vertex| {
            vertex.position = transform.transform_point3(vertex.position.into()).into();
            vertex.normal = (turn * Vec3::from(vertex.normal)).normalize().into();
        })
    }

    fn moved(self, by: Vec3) -> Self {
        self.transformed(Mat4::from_translation(by))
    }

    fn edited(mut self, edit: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(edit);
        self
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
        for (name, shape, volume) in [
            ("box", MeshBuilder::rounded_box(Vec3::new(1.0, 2.0, 3.0), 0.01), 48.0),
            ("icosahedron", MeshBuilder::icosahedron(), 2.536),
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
