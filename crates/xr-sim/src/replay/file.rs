//! The recording file: a JSON object on each line, first a header and then one for each frame.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::hand::JOINT_COUNT;
use crate::headset::read_text;
use crate::room::Faces;
use crate::world::{BODY_JOINTS, Motion};
use crate::{FileError, Fov, Pose, Reference, Tracking};

pub(super) const FORMAT: &str = "xr-recording";
pub(super) const VERSION: u64 = 1;
pub(super) const SIZE_LIMIT: u64 = 256 << 20;

/// The tracking and input of a run, for [`Simulator::replay`](crate::Simulator::replay).
#[derive(Clone)]
pub struct Recording {
    pub(super) frames: Arc<[Frame]>,
    was_cut: bool,
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a recording of {} frames", self.frames.len())
    }
}

impl Recording {
    /// Reads a file of up to 256 MiB. One that a crash cut short is good up to the cut.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::parse(&read_text(path, SIZE_LIMIT)?, &path.display().to_string())
    }

    /// Reads the text of a recording. Errors name it as `origin`.
    pub fn parse(text: &str, origin: &str) -> Result<Self, FileError> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').split_inclusive('\n'));
        let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
        let (number, header) = lines.next().unwrap_or((1, ""));
        check_header(header).map_err(|why| FileError::new(origin, Some(number), why))?;

        let (mut frames, mut was_cut) = (Vec::new(), false);
        for (number, line) in lines {
            match serde_json::from_str(line) {
                Ok(frame) => frames.push(frame),
                // Only the last line can lack its end, and only an unfinished one is forgiven.
                Err(error) if !line.ends_with('\n') && !error.is_data() => {
                    log::warn!("{origin} is cut short in line {number}, and plays up to there");
                    was_cut = true;
                }
                Err(error) => {
                    let place = format!(" at line {} column {}", error.line(), error.column());
                    let why = error.to_string().replace(&place, "");
                    let why = format!("{why} (column {})", error.column());
                    return Err(FileError::new(origin, Some(number), why));
                }
            }
        }
        if frames.is_empty() {
            return Err(FileError::new(origin, None, "the recording has no whole frame"));
        }
        Ok(Self { frames: frames.into(), was_cut })
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// Whether its last line was unfinished, and left out.
    pub fn was_cut(&self) -> bool {
        self.was_cut
    }
}

fn check_header(line: &str) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u64,
    }
    match serde_json::from_str::<Header>(line).ok().filter(|header| header.format == FORMAT) {
        Some(Header { version: VERSION, .. }) => Ok(()),
        Some(Header { version, .. }) => {
            Err(format!("this is version {version}, and only version {VERSION} can be read"))
        }
        None => {
            Err(format!(r#"a recording begins with {{"format":"{FORMAT}","version":{VERSION}}}"#))
        }
    }
}

/// All poses are in the application's tracking space.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Frame {
    pub delta: Span,
    pub period: Span,
    pub render: bool,
    pub focused: bool,
    pub tracking_space: Space,
    pub recentered: Option<Recentered>,
    #[serde(default)]
    pub views: Vec<View>,
    #[serde(default)]
    pub spaces: Vec<Located>,
    #[serde(default)]
    pub actions: Vec<Action>,
    #[serde(default)]
    pub hands: [Option<Box<[Joint; JOINT_COUNT]>>; 2],
    /// Whether each hand's joints are known to be from a camera.
    #[serde(default)]
    pub bare: [bool; 2],
    pub body: Option<Box<[Option<SoundPose>; BODY_JOINTS]>>,
    /// Only in the frames in which it changes.
    pub room: Option<Faces>,
}

/// Nanoseconds.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct Span(pub i64);

impl TryFrom<i64> for Span {
    type Error = String;

    fn try_from(nanoseconds: i64) -> Result<Self, String> {
        let fits = (0..=1_000_000_000).contains(&nanoseconds);
        let cure = || format!("{nanoseconds} is not from 0 to 1000000000 nanoseconds");
        fits.then_some(Self(nanoseconds.max(1))).ok_or_else(cure)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "[f32; 7]")]
pub(crate) struct SoundPose(pub Pose);

impl TryFrom<[f32; 7]> for SoundPose {
    type Error = &'static str;

    fn try_from([x, y, z, orientation @ ..]: [f32; 7]) -> Result<Self, Self::Error> {
        let pose = Some(Pose { position: [x, y, z], orientation }).filter(|pose| pose.is_valid());
        pose.map(Self).ok_or("a pose is x, y and z, then a quaternion x, y, z, w of length 1")
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "[f32; 4]")]
pub(super) struct SoundFov(pub Fov);

impl TryFrom<[f32; 4]> for SoundFov {
    type Error = &'static str;

    fn try_from([left, right, down, up]: [f32; 4]) -> Result<Self, Self::Error> {
        let fov = Some(Fov { left, right, down, up }).filter(|fov| fov.is_valid());
        fov.map(Self).ok_or("`fov` is left, right, down and up in radians, each within pi / 2")
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Space {
    View,
    Local,
    LocalFloor,
    Stage,
}

impl From<Space> for Reference {
    fn from(space: Space) -> Self {
        match space {
            Space::View => Self::View,
            Space::Local => Self::Local,
            Space::LocalFloor => Self::LocalFloor,
            Space::Stage => Self::Stage,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recentered {
    /// The tracking space, unless it is given.
    pub space: Option<Space>,
    pub shift: Option<SoundPose>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct View {
    pub pose: SoundPose,
    pub fov: SoundFov,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Located {
    pub space: Space,
    pub location: Location,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Action {
    pub action: String,
    pub user: Option<String>,
    #[serde(default)]
    pub value: [f32; 2],
    pub location: Option<Location>,
}

impl Action {
    /// Within what OpenXR lets an action's value be.
    pub(super) fn bounded_value(&self) -> [f32; 2] {
        self.value.map(|part| part.clamp(-1.0, 1.0))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Location {
    pose: SoundPose,
    tracking: Quality,
    linear: Option<[f32; 3]>,
    angular: Option<[f32; 3]>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Quality {
    Tracked,
    Inferred,
    OrientationOnly,
    Lost,
}

impl From<Location> for Motion {
    fn from(location: Location) -> Self {
        Self {
            pose: location.pose.0,
            linear: location.linear.unwrap_or_default().into(),
            angular: location.angular.unwrap_or_default().into(),
            tracking: match location.tracking {
                Quality::Tracked => Tracking::Tracked,
                Quality::Inferred => Tracking::Inferred,
                Quality::OrientationOnly => Tracking::OrientationOnly,
                Quality::Lost => Tracking::Lost,
            },
        }
    }
}

/// Its pose, its radius, and whether it is tracked.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Joint(pub SoundPose, pub f32, pub bool);
