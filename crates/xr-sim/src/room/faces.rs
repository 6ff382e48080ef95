//! A room as flat faces, which are what cameras see and what plane tracking reports.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::Vec3;

use super::{Label, Room};
use crate::Pose;
use crate::format::srgb_to_linear;

/// A rectangle in the XY plane of its pose, which is seen from +Z.
#[derive(Clone)]
pub(crate) struct Face {
    /// Its id and label, if it is reported.
    pub plane: Option<(u64, Label)>,
    pub pose: Pose,
    pub size: [f32; 2],
    pub outline: Arc<[[f32; 2]]>,
    color: Vec3,
    from_room: Pose,
}

impl Face {
    pub(crate) fn new(
        plane: Option<(u64, Label)>,
        pose: Pose,
        size: [f32; 2],
        color: [u8; 3],
    ) -> Self {
        let signs = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
        let outline = signs.map(|[x, y]| [x * size[0], y * size[1]]).into();
        // Each direction gets its own shade, so that edges show.
        let shade = 0.75 + (pose.rotation() * Vec3::Z).dot(Vec3::new(0.1, 0.25, 0.05));
        let color = Vec3::from(color.map(srgb_to_linear)) * shade;
        Self { plane, pose, size, outline, color, from_room: pose.inverse() }
    }
}

#[derive(Clone)]
pub(crate) struct Faces(pub Arc<[Face]>);

/// For each face of a box, top first: its yaw and pitch, the axis that it is across, and the axes
/// of its own X and Y.
const SIDES: [([f32; 2], [usize; 3]); 6] = [
    ([0.0, -FRAC_PI_2], [1, 0, 2]),
    ([0.0, FRAC_PI_2], [1, 0, 2]),
    ([0.0, 0.0], [2, 0, 1]),
    ([PI, 0.0], [2, 0, 1]),
    ([FRAC_PI_2, 0.0], [0, 2, 1]),
    ([-FRAC_PI_2, 0.0], [0, 2, 1]),
];

impl Faces {
    pub(crate) fn of(room: &Room) -> Self {
        // The faces of a box, which look out of it at a `side` of 1 and into it at -1.
        let faces = |centre: Pose, size: [f32; 3], side: f32| {
            SIDES.map(|([yaw, pitch], [across, x, y])| {
                let turned = centre * Pose::IDENTITY.facing(yaw, pitch);
                (turned * Pose::at([0.0, 0.0, side * size[across] / 2.0]), [size[x], size[y]])
            })
        };
        let walls = faces(Pose::at([0.0, room.size[1] / 2.0, 0.0]), room.size, -1.0);
        let walls = (0..).zip(walls).map(|(id, (pose, size))| {
            let (label, color) = match id {
                0 => (Label::Floor, [128, 124, 116]),
                1 => (Label::Ceiling, [240; 3]),
                _ => (Label::Wall, [214, 206, 190]),
            };
            Face::new(Some((id, label)), pose, size, color)
        });
        let furniture = (SIDES.len() as u64..).zip(&room.furniture).flat_map(|(id, piece)| {
            let centre = Pose::at(piece.position).facing(piece.yaw.to_radians(), 0.0);
            (0..).zip(faces(centre, piece.size, 1.0)).map(move |(side, (pose, size))| {
                let plane = piece.label.filter(|_| side == 0).map(|label| (id, label));
                Face::new(plane, pose, size, piece.color)
            })
        });
        Self(walls.chain(furniture).collect())
    }

    /// How far along a ray the nearest face is, and its linear colour.
    pub(crate) fn hit(&self, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let hits = self.0.iter().filter_map(|face| {
            let from = Vec3::from(face.from_room.transform_point(from.into()));
            let direction = face.from_room.rotation() * direction;
            let distance = -from.z / direction.z;
            let point = from + direction * distance;
            let is_hit = from.z > 0.0
                && direction.z < 0.0
                && point.x.abs() <= face.size[0] / 2.0
                && point.y.abs() <= face.size[1] / 2.0;
            is_hit.then_some((distance, face.color))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
