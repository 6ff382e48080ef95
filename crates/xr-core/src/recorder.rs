//! Saves each frame's tracking and input, for the simulator to play back.
//!
//! The file has a JSON object on each line. Poses are in the tracking space, before the engine's
//! world origin, so that an engine which moves that origin does so again by itself in a replay.

use crate::features::RecordedRoom;
use crate::tracking::{ActionTable, Root, SpaceLocator, SpaceTable};
use serde::Serialize;
use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};
use xr_interface::{
    ActionId, BodyJoints, Error, Event, FrameState, HandJoints, JointSource, Location, OutputFile,
    Pose, ReferenceSpace, Result, ResultCode, WorldOrigin,
};

const HEADER: &[u8] = b"{\"format\":\"xr-recording\",\"version\":1}\n";
/// The most that the simulator reads.
const SIZE_LIMIT: usize = 256 << 20;

/// What a frame was made from.
pub(crate) struct Sample<'a> {
    pub(crate) frame: &'a FrameState,
    pub(crate) spaces: &'a SpaceTable,
    pub(crate) locator: &'a SpaceLocator,
    pub(crate) actions: &'a ActionTable,
    pub(crate) recentered: Option<&'a Event>,
}

pub(crate) struct Recorder {
    path: PathBuf,
    /// Unbuffered, so that a crash loses at most the line being written. `None` once it has ended.
    file: Option<OutputFile>,
    line: Vec<u8>,
    written: usize,
    failure: Option<Error>,
    room: RecordedRoom,
}

impl Recorder {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let file = OutputFile::create(path).and_then(|mut it| it.write_all(HEADER).map(|()| it));
        let file = Some(file.map_err(|cause| {
            Error::invalid_argument(format!("cannot record to {}: {cause}", path.display()))
        })?);
        Ok(Self {
            path: path.into(),
            file,
            line: Vec::new(),
            written: HEADER.len(),
            failure: None,
            room: RecordedRoom::default(),
        })
    }

    /// A failure ends the recording, and costs the engine nothing else.
    #[inline(never)]
    pub(crate) fn record(&mut self, sample: &Sample) {
        if let Err(cause) = self.write(sample) {
            let mut message =
                format!("the recording {} is cut short: {cause}", self.path.display());
            if let Some(partial) = self.file.take().and_then(OutputFile::keep_unfinished) {
                message += &format!("; the older file stays, beside {}", partial.display());
            }
            log::error!("{message}");
            self.failure = Some(Error::new(ResultCode::Fail, message));
        }
    }

    fn write(&mut self, sample: &Sample) -> io::Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        self.line.clear();
        let line = Line { room: self.room.change(sample.frame), ..Line::new(sample) };
        serde_json::to_writer(&mut self.line, &line)?;
        self.line.push(b'\n');
        self.written += self.line.len();
        if self.written > SIZE_LIMIT {
            return Err(io::Error::other("it has reached the limit of 256 MiB"));
        }
        file.write_all(&self.line)
    }

    pub(crate) fn finish(&mut self) -> Result<()> {
        let path = self.path.display();
        match self.file.take() {
            Some(file) if file.replaces_a_file() && self.written == HEADER.len() => {
                log::info!("no frame was recorded, so {path} stays as it was");
                Ok(())
            }
            Some(file) => file.finish().map_err(|cause| {
                Error::new(ResultCode::Fail, format!("cannot record to {path}: {cause}"))
            }),
            None => self.failure.take().map_or(Ok(()), Err),
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let (None, Err(error)) = (self.failure.take(), self.finish()) {
            log::error!("{error}");
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    delta: u128,
    period: u128,
    render: bool,
    focused: bool,
    tracking_space: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    recentered: Option<Recentered>,
    views: Vec<View>,
    spaces: Vec<Space>,
    actions: Vec<Action<'a>>,
    hands: [Option<Vec<Joint>>; 2],
    #[serde(skip_serializing_if = "is_neither")]
    bare: [bool; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<Vec<Option<[f32; 7]>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    room: Option<&'a RecordedRoom>,
}

#[derive(Serialize)]
struct Recentered {
    shift: Option<[f32; 7]>,
}

#[derive(Serialize)]
struct View {
    pose: [f32; 7],
    fov: [f32; 4],
}

#[derive(Serialize)]
struct Space {
    space: &'static str,
    location: Place,
}

#[derive(Serialize)]
struct Action<'a> {
    action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<&'a str>,
    #[serde(skip_serializing_if = "is_at_rest")]
    value: [f32; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Place>,
}

#[derive(Serialize)]
struct Place {
    pose: [f32; 7],
    tracking: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    linear: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    angular: Option<[f32; 3]>,
}

/// Its pose, its radius, and whether it is tracked.
#[derive(Serialize)]
struct Joint([f32; 7], f32, bool);

impl<'a> Line<'a> {
    fn new(&Sample { frame, spaces, locator, actions, recentered }: &Sample<'a>) -> Self {
        let to_tracking = locator.runtime_origin(WorldOrigin::default());
        // Views that have never been located have no field of view.
        let views = frame.views.iter().filter(|view| view.fov.is_sound()).map(|view| View {
            pose: numbers(to_tracking.to_world(view.runtime_pose)),
            fov: [view.fov.left, view.fov.right, view.fov.down, view.fov.up],
        });
        let mut line = Self {
            delta: frame.delta.as_nanos(),
            period: frame.display_period.as_nanos(),
            render: frame.should_render,
            focused: frame.focused,
            tracking_space: name(locator.tracking_space()),
            recentered: match recentered {
                Some(Event::Recentered { shift, .. }) => {
                    Some(Recentered { shift: shift.map(numbers) })
                }
                _ => None,
            },
            views: views.collect(),
            spaces: Vec::new(),
            actions: Vec::new(),
            hands: frame.hands.each_ref().map(|hand| Some(joints(hand.as_ref()?, frame.origin))),
            bare: frame
                .hands
                .each_ref()
                .map(|it| it.is_some_and(|it| it.source == JointSource::Camera)),
            body: frame.data::<BodyJoints>().map(|body| {
                let pose = |it: &Location| it.is_valid().then(|| frame.origin.to_tracking(it.pose));
                body.locations().iter().map(|joint| pose(joint).map(numbers)).collect()
            }),
            room: None,
        };
        let mut add_action = |id, value, location| {
            let (action, user) = actions.name(id);
            line.actions.push(Action { action, user, value, location });
        };
        for (index, state) in (0..).zip(&frame.actions).filter(|(_, state)| state.active) {
            add_action(ActionId::new(index), state.value.into(), None);
        }
        for (root, location) in spaces.roots(locator) {
            match root {
                Root::Reference(space) => {
                    line.spaces.push(Space { space: name(space), location: place(location) });
                }
                Root::Action(id) if location.orientation_valid => {
                    add_action(id, [0.0; 2], Some(place(location)));
                }
                Root::Action(_) | Root::Feature(_) => {}
            }
        }
        line
    }
}

fn is_at_rest(value: &[f32; 2]) -> bool {
    *value == [0.0; 2]
}

fn is_neither(hands: &[bool; 2]) -> bool {
    *hands == [false; 2]
}

pub(crate) fn numbers(Pose { position: [x, y, z], orientation: [i, j, k, w] }: Pose) -> [f32; 7] {
    [x, y, z, i, j, k, w]
}

fn name(space: ReferenceSpace) -> &'static str {
    match space {
        ReferenceSpace::View => "view",
        ReferenceSpace::Local => "local",
        ReferenceSpace::LocalFloor => "local-floor",
        _ => "stage",
    }
}

fn place(location: Location) -> Place {
    let tracking = match (location.orientation_valid, location.position_valid) {
        (true, true) if location.is_tracked() => "tracked",
        (true, true) => "inferred",
        (true, false) => "orientation-only",
        (false, _) => "lost",
    };
    let (linear, angular) = (location.linear_velocity, location.angular_velocity);
    Place { pose: numbers(location.pose), tracking, linear, angular }
}

fn joints(hand: &HandJoints, origin: WorldOrigin) -> Vec<Joint> {
    let joints = hand.joints.iter();
    joints
        .map(|it| Joint(numbers(origin.to_tracking(it.pose)), it.radius / origin.scale, it.tracked))
        .collect()
}
