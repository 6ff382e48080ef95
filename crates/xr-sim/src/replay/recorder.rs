//! Writing a recording from the runtime's side, for a program that has no recorder of its own.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::file::{FORMAT, SIZE_LIMIT, VERSION};
use crate::state::State;
use crate::world::Motion;
use crate::{Device, FrameTiming, Hand, Pose, Reference, Tracking};

pub(crate) struct Recorder {
    out: Box<dyn Write + Send>,
    written: u64,
    /// The frame that was waited for last, and whether it had focus. Its input is known only once
    /// the application has synchronised its actions, which it may do until the next wait.
    pub unwritten: Option<(FrameTiming, bool)>,
    /// The display time and the local space of the frame before that.
    before: Option<(i64, Pose)>,
}

impl Recorder {
    pub(crate) fn new(out: Box<dyn Write + Send>) -> Self {
        Self { out, written: 0, unwritten: None, before: None }
    }

    fn write(&mut self, frame: &Value) -> io::Result<()> {
        let text = match self.written {
            0 => format!("{}\n{frame}\n", json!({ "format": FORMAT, "version": VERSION })),
            _ => format!("{frame}\n"),
        };
        self.written += text.len() as u64;
        if self.written > SIZE_LIMIT {
            return Err(io::Error::other("it has reached the limit of 256 MiB"));
        }
        self.out.write_all(text.as_bytes())?;
        self.out.flush()
    }
}

impl State {
    pub(crate) fn record_frame(&mut self) {
        let Some(mut recorder) = self.recorder.take() else { return };
        if let Some((timing, focused)) = recorder.unwritten.take() {
            let now = (timing.display_time, self.world.local.at(timing.display_time));
            let frame = self.describe(timing, focused, recorder.before.replace(now));
            if let Err(error) = recorder.write(&frame) {
                return self.unlogged.push((module_path!(), format!("recording stopped: {error}")));
            }
        }
        self.recorder = Some(recorder);
    }

    fn describe(&self, timing: FrameTiming, focused: bool, before: Option<(i64, Pose)>) -> Value {
        let (world, time) = (&self.world, timing.display_time);
        let from_room = world.stage.at(time).inverse();
        let pose = |in_room: Pose| numbers(from_room * in_room);
        let location =
            |motion: Motion| location(motion.relative_to(Motion::still(from_room.inverse())));

        let head = world.device(Device::Head, time).pose;
        let views = self.headset.views.iter().map(|view| {
            let fov = view.fov;
            json!({ "pose": pose(head * view.pose), "fov": [fov.left, fov.right, fov.down, fov.up] })
        });
        let spaces = [
            ("view", Reference::View),
            ("local", Reference::Local),
            ("local-floor", Reference::LocalFloor),
        ];
        let spaces = spaces.map(
            |(name, it)| json!({ "space": name, "location": location(world.reference(it, time)) }),
        );
        let actions = self.active_actions(time).into_iter().map(|it| {
            let location = it.motion.map(location);
            json!({ "action": it.name, "user": it.user, "value": it.value, "location": location })
        });
        let hands = [Hand::Left, Hand::Right].map(|hand| {
            let palm = world.device(hand.into(), time);
            let is_tracked = palm.tracking == Tracking::Tracked;
            let joints = world
                .hand_joints(hand)
                .filter(|_| is_tracked || palm.tracking == Tracking::Inferred);
            joints
                .map(|all| all.map(|(joint, radius)| (pose(palm.pose * joint), radius, is_tracked)))
        });
        let local = world.local.at(time);
        let moved = before.filter(|it| it.1 != local);
        let span = |nanoseconds: i64| nanoseconds.clamp(0, 1_000_000_000);
        json!({
            "delta": span(before.map_or(timing.period, |it| time.saturating_sub(it.0))),
            "period": span(timing.period),
            "render": timing.should_render,
            "focused": focused,
            "tracking_space": "stage",
            "recentered": moved.map(|it| json!({ "space": "local", "shift": numbers(it.1.inverse() * local) })),
            "views": views.collect::<Value>(),
            "spaces": spaces,
            "actions": actions.collect::<Value>(),
            "hands": hands,
            "bare": world.controllers.map(|it| it.is_put_down),
            "body": self.tracked_body(time).map(|joints| joints.map(|it| it.map(pose))),
        })
    }
}

fn numbers(Pose { position: [x, y, z], orientation: [i, j, k, w] }: Pose) -> [f32; 7] {
    [x, y, z, i, j, k, w]
}

fn location(motion: Motion) -> Value {
    let tracking = match motion.tracking {
        Tracking::Tracked => "tracked",
        Tracking::Inferred => "inferred",
        Tracking::OrientationOnly => "orientation-only",
        Tracking::Lost | Tracking::Garbage { .. } => "lost",
    };
    let (linear, angular) = (motion.linear.to_array(), motion.angular.to_array());
    json!({ "pose": numbers(motion.pose), "tracking": tracking, "linear": linear, "angular": angular })
}
