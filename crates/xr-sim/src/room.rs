//! The real room: its walls and furniture, as a file holds them and as faces for cameras to see.

use std::f32::consts::{FRAC_PI_2, PI};
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;

use crate::format::srgb_to_linear;
use crate::headset::read_text;
use crate::replay::SoundPose;
use crate::state::State;
use crate::world::World;
use crate::{FileError, Pose, Simulator};

const SIZE_LIMIT: u64 = 1 << 20;
/// Each piece is tested against the ray of each pixel.
const MAX_FURNITURE: usize = 256;
const MAX_METRES: f32 = 1000.0;

/// A box-shaped room about the origin, whose floor is at height 0. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Room {
    /// Its width, height and depth.
    pub size: [f32; 3],
    /// What stands in it. A piece is known by its place in this list.
    pub furniture: Vec<Furniture>,
}

/// A box in a [`Room`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Furniture {
    /// What its top is reported as. Without a label it is only seen, as a table's leg is.
    pub label: Option<Label>,
    /// Its centre.
    #[serde(deserialize_with = "position")]
    pub position: [f32; 3],
    /// Its width, height and depth.
    #[serde(deserialize_with = "size")]
    pub size: [f32; 3],
    /// How far it is turned to the left, in degrees.
    #[serde(default, deserialize_with = "angle")]
    pub yaw: f32,
    /// Its sRGB colour.
    #[serde(default = "grey")]
    pub color: [u8; 3],
}

/// What the runtime calls a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Label {
    Other,
    Floor,
    Wall,
    Ceiling,
    Table,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RoomFile {
    #[serde(rename = "version", deserialize_with = "version")]
    _version: i64,
    #[serde(deserialize_with = "size")]
    size: [f32; 3],
    #[serde(default, deserialize_with = "furniture")]
    furniture: Vec<Furniture>,
}

/// Each rule is a function that reads a value, so that a mistake gets its line.
macro_rules! rules {
    ($($name:ident: $type:ty = $holds:expr, $rule:literal;)*) => {$(
        fn $name<'de, D: serde::Deserializer<'de>>(from: D) -> Result<$type, D::Error> {
            let holds: fn(&$type) -> bool = $holds;
            let value = Some(<$type>::deserialize(from)?).filter(holds);
            value.ok_or_else(|| serde::de::Error::custom(format_args!($rule)))
        }
    )*};
}

rules! {
    version: i64 = |it| *it == 1, "only version 1 can be read";
    position: [f32; 3] = |it| it.iter().all(|it| it.abs() <= MAX_METRES),
        "a position is within {MAX_METRES} metres of the origin";
    size: [f32; 3] = |it| it.iter().all(|it| *it > 0.0 && *it <= MAX_METRES),
        "each side is above 0 and at most {MAX_METRES} metres";
    angle: f32 = |it| it.is_finite(), "an angle is a finite number of degrees";
    furniture: Vec<Furniture> = |it| it.len() <= MAX_FURNITURE,
        "a room has at most {MAX_FURNITURE} pieces of furniture";
}

fn grey() -> [u8; 3] {
    [140; 3]
}

impl Furniture {
    /// A grey box whose top is reported with this label.
    pub fn new(label: Label, position: [f32; 3], size: [f32; 3]) -> Self {
        Self { label: Some(label), position, size, yaw: 0.0, color: grey() }
    }
}

impl Room {
    /// 4 by 5 metres, with a cabinet, and first of all a table: 1.4 by 0.8 metres and 0.75 high,
    /// centred 1.2 metres ahead of the user.
    pub fn furnished() -> Self {
        Self::parse(include_str!("../rooms/furnished.toml"), "furnished").expect("it is tested")
    }

    /// Reads a room file of up to 1 MiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::parse(&read_text(path, SIZE_LIMIT)?, &path.display().to_string())
    }

    /// Reads the text of a room file. Errors name it as `origin`.
    pub fn parse(text: &str, origin: &str) -> Result<Self, FileError> {
        let RoomFile { size, furniture, .. } = toml::from_str(text).map_err(|error| {
            let line = error.span().and_then(|at| Some(text.get(..at.start)?.split('\n').count()));
            FileError::new(origin, line, error.message())
        })?;
        Ok(Self { size, furniture })
    }
}

impl Simulator {
    /// Puts the user in a room, or changes it. Passthrough then shows it, and plane tracking finds
    /// it. An application that tracks planes before there is one gets [`Room::furnished`].
    pub fn set_room(&self, room: &Room) {
        self.with(|state| state.enter_room(Faces::of(room)));
    }
}

impl State {
    pub(crate) fn enter_room(&mut self, faces: Faces) {
        self.world.room = Some(faces);
        self.real_things_changed();
    }
}

impl World {
    /// For a sensor that needs a room.
    pub(crate) fn furnish(&mut self) {
        self.room.get_or_insert_with(|| Faces::of(&Room::furnished()));
    }
}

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
    fn new(plane: Option<(u64, Label)>, pose: Pose, size: [f32; 2], color: [u8; 3]) -> Self {
        let signs = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
        let outline = signs.map(|[x, y]| [x * size[0], y * size[1]]).into();
        // Each direction gets its own shade, so that edges show.
        let shade = 0.75 + (pose.rotation() * Vec3::Z).dot(Vec3::new(0.1, 0.25, 0.05));
        let color = Vec3::from(color.map(srgb_to_linear)) * shade;
        Self { plane, pose, size, outline, color, from_room: pose.inverse() }
    }
}

#[derive(Clone, Deserialize)]
#[serde(from = "Vec<RecordedSurface>")]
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
    fn of(room: &Room) -> Self {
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordedSurface {
    id: u64,
    label: Label,
    pose: SoundPose,
    size: [f32; 2],
    outline: Vec<[f32; 2]>,
}

impl From<Vec<RecordedSurface>> for Faces {
    fn from(surfaces: Vec<RecordedSurface>) -> Self {
        let face = |it: RecordedSurface| Face {
            outline: it.outline.into(),
            ..Face::new(Some((it.id, it.label)), it.pose.0, it.size, [180; 3])
        };
        Self(surfaces.into_iter().map(face).collect())
    }
}
