//! Where the cubes should be seen, by casting a ray for each pixel. This shares no maths with the
//! product, and no matrix or clip-space convention enters into it.

use anyhow::{Result, ensure};
use glam::{Affine3A, EulerRot, Quat, Vec3};
use xr_lab::picture::RgbaImage;

/// How far from an edge a pixel must be to be judged.
const MARGIN: f32 = 1.5;
/// The faces +X, -X, +Y, -Y, +Z and -Z.
const FACE_COLOURS: [[u8; 3]; 6] =
    [[255, 0, 0], [0, 255, 255], [0, 255, 0], [255, 0, 255], [0, 0, 255], [255, 255, 0]];
const NAMES: [&str; 6] = ["front", "local", "local floor", "stage", "left hand", "right hand"];

pub(crate) fn affine(position: [f32; 3], orientation: [f32; 4]) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_array(orientation), position.into())
}

fn turned(position: [f32; 3], [yaw, pitch, roll]: [f32; 3]) -> Affine3A {
    affine(position, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll).into())
}

/// A view of the room.
#[derive(Clone, Copy)]
pub(crate) struct Eye {
    pub(crate) on_head: Affine3A,
    /// Left, right, down and up.
    pub(crate) tangents: [f32; 4],
}

impl Eye {
    pub(crate) fn all_of(headset: &xr_sim::Headset) -> Vec<Self> {
        let eye = |view: &xr_sim::View| Self {
            on_head: affine(view.pose.position, view.pose.orientation),
            tangents: view.fov.tangents(),
        };
        headset.views.iter().map(eye).collect()
    }
}

/// The user and the spaces, seen from the stage.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub(crate) head: Affine3A,
    pub(crate) local: Affine3A,
    pub(crate) hands: [Affine3A; 2],
    pub(crate) squeeze: [f32; 2],
}

impl Room {
    /// As the simulator starts.
    pub(crate) fn at_start() -> Self {
        let head = turned([0.0, 1.6, 0.0], [0.0; 3]);
        let hands = [-0.2, 0.2].map(|x| turned([x, 1.3, -0.45], [0.0; 3]));
        Self { head, local: head, hands, squeeze: [0.0; 2] }
    }

    /// The user has recentred, stepped back and tilted their head, and sees all six cubes. Nothing
    /// about it is symmetric, so a mirrored or upturned picture cannot pass.
    pub(crate) fn with_every_cube_in_view() -> Self {
        Self {
            head: turned([0.1, 1.5, 1.9], [0.1, -0.3, 0.1]),
            local: turned([-0.8, 1.6, 0.2], [0.5, 0.0, 0.0]),
            hands: [
                turned([-0.2, 1.25, 1.35], [0.6, 0.5, 0.0]),
                turned([0.3, 1.45, 1.35], [0.4, -0.6, 0.2]),
            ],
            squeeze: [0.0; 2],
        }
    }

    /// From the room to each cube, scaled so that its faces are at -1 and 1.
    fn cubes(&self) -> [Affine3A; 6] {
        let mut floor = self.local;
        floor.translation.y = 0.0;
        let hand = |hand: usize| (self.hands[hand], 0.1 - 0.05 * self.squeeze[hand]);
        [
            (self.head * Affine3A::from_translation(Vec3::NEG_Z * 2.0), 0.25),
            (self.local, 0.25),
            (floor, 0.2),
            (Affine3A::IDENTITY, 0.25),
            hand(0),
            hand(1),
        ]
        .map(|(pose, edge)| (pose * Affine3A::from_scale(Vec3::splat(edge / 2.0))).inverse())
    }

    /// Fails unless `picture` shows each cube's faces where `eye` would see them, and no cube
    /// anywhere else. Returns the names of the cubes that it found.
    pub(crate) fn check(&self, picture: &RgbaImage, eye: Eye) -> Result<Vec<&'static str>> {
        let (cubes, pose) = (self.cubes(), self.head * eye.on_head);
        let [left, right, down, up] = eye.tangents;
        let seen_at = |x: f32, y: f32| {
            let across = left + (right - left) * x / picture.width() as f32;
            let upward = up + (down - up) * y / picture.height() as f32;
            let direction = pose.transform_vector3(Vec3::new(across, upward, -1.0));
            nearest_face(&cubes, pose.translation.into(), direction)
        };

        let (mut expected, mut wrong, mut strays) = ([0; 6], [0; 6], 0);
        for (x, y, pixel) in picture.enumerate_pixels() {
            let (x, y) = (x as f32 + 0.5, y as f32 + 0.5);
            let shown = FACE_COLOURS.iter().position(|colour| {
                colour.iter().zip(pixel.0).all(|(&wanted, got)| wanted.abs_diff(got) < 60)
            });
            let here = seen_at(x, y);
            let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
            let is_clear_of_edges =
                || corners.iter().all(|[dx, dy]| seen_at(x + dx * MARGIN, y + dy * MARGIN) == here);
            match here {
                Some((cube, face)) if is_clear_of_edges() => {
                    expected[cube] += 1;
                    wrong[cube] += u32::from(shown != Some(face));
                }
                None if shown.is_some() && is_clear_of_edges() => strays += 1,
                _ => {}
            }
        }

        for (cube, name) in NAMES.iter().enumerate() {
            let (wrong, expected) = (wrong[cube], expected[cube]);
            ensure!(wrong == 0, "{wrong} of the {name} cube's {expected} pixels are wrong");
        }
        // The tip of a corner can slip between the four rays around a pixel.
        ensure!(strays <= 4, "{strays} pixels show a cube where there is none");
        Ok(NAMES.into_iter().zip(expected).filter(|&(_, it)| it >= 4).map(|it| it.0).collect())
    }

    /// Like [`Room::check`], and all six cubes must be found.
    pub(crate) fn check_every_cube(&self, picture: &RgbaImage, eye: Eye) -> Result<()> {
        let found = self.check(picture, eye)?;
        ensure!(found == NAMES, "only these cubes are in view: {found:?}");
        Ok(())
    }
}

/// The cube and face that a ray meets first. A cube is not seen from inside.
fn nearest_face(cubes: &[Affine3A], origin: Vec3, direction: Vec3) -> Option<(usize, usize)> {
    let hit = |(index, cube): (usize, &Affine3A)| {
        let (origin, direction) =
            (cube.transform_point3(origin), cube.transform_vector3(direction));
        let (low, high) = ((-1.0 - origin) / direction, (1.0 - origin) / direction);
        let (entries, exit) = (low.min(high), low.max(high).min_element());
        let axis = entries.max_position();
        let face = 2 * axis + usize::from(direction[axis] > 0.0);
        (entries[axis] > 0.0 && entries[axis] < exit).then_some((entries[axis], (index, face)))
    };
    cubes.iter().enumerate().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0)).map(|hit| hit.1)
}
