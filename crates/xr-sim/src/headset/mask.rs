//! The area that a lens hides.

use glam::Vec2;

use crate::Fov;

/// Points round the edge of a view. A multiple of four, so that the corners are among them.
const RIM_POINTS: usize = 64;

/// The part of a view that cannot be seen through the lens.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HiddenArea {
    /// All that lies outside an ellipse, sized to hide this share of the image, from 0 to 1. It
    /// approximates a real lens's outline.
    Share(f32),
    /// This mesh, handed out unchecked. The visible mesh and the outline are then empty.
    Mesh(Mesh),
}

/// Triangles on the plane z = -1 of a view, where coordinates are tangents of angles.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
pub struct Mesh {
    /// x to the right and y up.
    pub vertices: Vec<[f32; 2]>,
    /// Three to a triangle.
    pub indices: Vec<u32>,
}

impl HiddenArea {
    /// The triangles that cover the hidden area of a view.
    pub fn hidden_mesh(&self, fov: Fov) -> Mesh {
        if let Self::Mesh(mesh) = self {
            return mesh.clone();
        }
        let Some(lens) = self.lens() else { return Mesh::default() };
        let points: Vec<Vec2> = lens.into_iter().chain(rim()).collect();
        let ring = (0..RIM_POINTS).flat_map(|this| {
            let next = (this + 1) % RIM_POINTS;
            [[this, RIM_POINTS + this, RIM_POINTS + next], [this, RIM_POINTS + next, next]]
        });
        let has_area = |&[a, b, c]: &[usize; 3]| {
            (points[b] - points[a]).perp_dot(points[c] - points[a]) > 1e-7
        };
        let indices = ring.filter(has_area).flatten().map(|index| index as u32).collect();
        Mesh { vertices: to_tangents(&points, fov), indices }
    }

    pub(crate) fn visible_mesh(&self, fov: Fov) -> Mesh {
        let Some(lens) = self.lens() else { return Mesh::default() };
        let fan = (1..RIM_POINTS as u32 - 1).flat_map(|index| [0, index, index + 1]);
        Mesh { vertices: to_tangents(&lens, fov), indices: fan.collect() }
    }

    pub(crate) fn outline(&self, fov: Fov) -> Mesh {
        let Some(lens) = self.lens() else { return Mesh::default() };
        Mesh { vertices: to_tangents(&lens, fov), indices: (0..RIM_POINTS as u32).collect() }
    }

    /// The visible outline, in a view that spans -1 to 1.
    fn lens(&self) -> Option<[Vec2; RIM_POINTS]> {
        let share = match *self {
            Self::Share(share) if share > 0.0 => share,
            _ => return None,
        };
        let lens = |radius: f32| rim().map(|point| point.clamp_length_max(radius));
        let (mut small, mut large) = (0.0, std::f32::consts::SQRT_2);
        for _ in 0..20 {
            let radius = f32::midpoint(small, large);
            if area(&lens(radius)) < 4.0 * (1.0 - share) {
                small = radius;
            } else {
                large = radius;
            }
        }
        Some(lens(large))
    }
}

/// The edge of the square from -1 to 1, anticlockwise.
fn rim() -> [Vec2; RIM_POINTS] {
    const PER_SIDE: usize = RIM_POINTS / 4;
    std::array::from_fn(|index| {
        let along = (index % PER_SIDE) as f32 / PER_SIDE as f32 * 2.0 - 1.0;
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][index / PER_SIDE].rotate(Vec2::new(1.0, along))
    })
}

fn area(polygon: &[Vec2]) -> f32 {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    edges.map(|(from, to)| from.perp_dot(*to)).sum::<f32>() / 2.0
}

fn to_tangents(points: &[Vec2], fov: Fov) -> Vec<[f32; 2]> {
    let [left, right, down, up] = fov.tangents();
    let (low, high) = (Vec2::new(left, down), Vec2::new(right, up));
    points.iter().map(|point| (low + (high - low) * (*point + 1.0) / 2.0).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Headset;

    /// Signed, so that a clockwise triangle would count against the share.
    fn share_covered(mesh: &Mesh, fov: Fov) -> f32 {
        let [left, right, down, up] = fov.tangents();
        let corner = |index: u32| Vec2::from(mesh.vertices[index as usize]);
        let (triangles, _) = mesh.indices.as_chunks::<3>();
        let covered: f32 = triangles.iter().map(|triangle| area(&triangle.map(corner))).sum();
        covered / ((right - left) * (up - down))
    }

    #[test]
    fn generated_meshes_split_each_view_by_the_stated_share() {
        for name in ["quest2", "quest3", "index", "pimax5k"] {
            for view in Headset::load(name).unwrap().views {
                let HiddenArea::Share(share) = view.hidden else { unreachable!() };
                let hidden = share_covered(&view.hidden.hidden_mesh(view.fov), view.fov);
                let visible = share_covered(&view.hidden.visible_mesh(view.fov), view.fov);
                assert!((hidden - share).abs() < 1e-4, "{name} hides {hidden}, not {share}");
                assert!((hidden + visible - 1.0).abs() < 1e-4, "{name} leaves a gap");
            }
        }
    }
}
