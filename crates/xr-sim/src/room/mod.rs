//! The real room: its walls and furniture, and the file that holds them.

mod faces;

pub(crate) use faces::{Face, Faces};

use std::path::Path;

use serde::Deserialize;

use crate::headset::read_text;
use crate::{FileError, Simulator};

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
        Self::parse(include_str!("../../rooms/furnished.toml"), "furnished").expect("it is tested")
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
