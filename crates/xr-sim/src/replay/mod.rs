//! Playing a recording, one of its frames for each `xrWaitFrame`.
//!
//! The room becomes the recorded tracking space. Actions are matched by name and bypass bindings,
//! so a recording plays the same whichever controllers it was made with.

mod file;
mod mismatch;
mod recorder;

pub use file::Recording;
pub(crate) use file::SoundPose;
pub(crate) use recorder::Recorder;

use file::{Frame, Joint, Space};

use crate::api::Event;
use crate::state::State;
use crate::world::{Body, EYE_HEIGHT, Motion, World};
use crate::{Device, FrameTiming, Hand, Headset, Pose, Reference, Tracking};

pub(crate) struct Replay {
    recording: Recording,
    /// How many frames have been handed out.
    played: usize,
    display_time: i64,
    pub warnings: Vec<String>,
}

impl Replay {
    pub(crate) fn frames_left(&self) -> usize {
        self.recording.frames.len().saturating_sub(self.played)
    }

    fn current(&self) -> Option<&Frame> {
        self.recording.frames.get(self.played.checked_sub(1)?)
    }

    fn next(&self) -> Option<&Frame> {
        self.recording.frames.get(self.played)
    }

    /// The time from the last frame to the next.
    pub(crate) fn step(&self) -> Option<i64> {
        self.next().map(|frame| frame.delta.0)
    }

    pub(crate) fn is_focused(&self) -> bool {
        self.current().is_some_and(|frame| frame.focused)
    }

    /// An action that was active in this frame. Without a user, any user's will do.
    fn action(&self, set: &str, name: &str, user: Option<&str>) -> Option<&file::Action> {
        let actions = &self.current()?.actions;
        let named = || actions.iter().filter(|it| it.action.split_once('/') == Some((set, name)));
        named().find(|it| it.user.as_deref() == user).or(named().find(|_| user.is_none()))
    }

    pub(crate) fn value(&self, set: &str, name: &str, user: Option<&str>) -> Option<[f32; 2]> {
        self.action(set, name, user).map(file::Action::bounded_value)
    }

    pub(crate) fn locate(&self, set: &str, name: &str, user: Option<&str>, time: i64) -> Motion {
        let location = self.action(set, name, user).and_then(|action| action.location);
        location.map_or(Motion::lost(), |it| {
            Body { motion: it.into(), since: self.display_time, has_arrived: false }.at(time)
        })
    }
}

impl State {
    pub(crate) fn start_replay(&mut self, recording: Recording) {
        // The hidden area is fetched before the first frame, and depends on the field of view.
        if let Some(frame) = recording.frames.iter().find(|frame| !frame.views.is_empty()) {
            place_head(&mut self.world, &mut self.headset, frame, self.clock.now());
        }
        // An application takes some frames to find the room, as it did when it was recorded.
        let room = recording.frames.iter().find_map(|frame| frame.room.clone());
        self.world.room = room.or(self.world.room.take());
        self.quirks.frames_to_synchronize = 0;
        self.replay = Some(Replay { recording, played: 0, display_time: 0, warnings: Vec::new() });
        self.announce_next_frame();
    }

    /// Moves on to the next recorded frame. Past the last, the session is asked to exit.
    pub(crate) fn play_frame(&mut self, timing: &mut FrameTiming) {
        let first = self.replay.as_ref().filter(|replay| replay.played == 0);
        let mismatches = first.map(|replay| self.mismatches(&replay.recording));
        let Some(replay) = &mut self.replay else { return };
        for mismatch in mismatches.into_iter().flatten() {
            self.unlogged.push((module_path!(), format!("replaying: {mismatch}")));
            replay.warnings.push(mismatch);
        }
        if let Some(step) = replay.step().filter(|_| replay.played > 0) {
            // Not the clock's time, which under real pacing skips when the application is late.
            timing.display_time = replay.display_time.saturating_add(step);
        }
        replay.display_time = timing.display_time;
        replay.played += 1;
        match replay.current() {
            Some(frame) => {
                (timing.period, timing.should_render) = (frame.period.0, frame.render);
                place_origins(&mut self.world, frame, timing.display_time);
                place_head(&mut self.world, &mut self.headset, frame, timing.display_time);
                place_hands(&mut self.world, frame);
                let joint = |index: usize| Some(frame.body.as_ref()?[index]?.0);
                self.world.recorded_body = Some(std::array::from_fn(joint));
                if let Some(room) = frame.room.clone() {
                    self.enter_room(room);
                }
                self.announce_next_frame();
            }
            None => {
                timing.should_render = false;
                self.session.iter_mut().for_each(|session| session.exit_requested = true);
            }
        }
        self.advance_session();
    }

    /// Events go out a frame early, because an application polls before it waits.
    fn announce_next_frame(&mut self) {
        let Some(replay) = &self.replay else { return };
        let Some(next) = replay.next() else { return };
        self.conditions.focused = next.focused;
        if let Some(recentered) = &next.recentered {
            let time = replay.display_time.saturating_add(next.delta.0);
            let moves_floor = recentered.space == Some(Space::Local);
            self.send(Event::OriginMoves {
                reference: recentered.space.unwrap_or(next.tracking_space).into(),
                time,
                shift: recentered.shift.map(|shift| shift.0),
            });
            if moves_floor {
                self.send(Event::OriginMoves {
                    reference: Reference::LocalFloor,
                    time,
                    shift: None,
                });
            }
        }
    }
}

fn recorded(frame: &Frame, space: Space) -> Option<Motion> {
    if space == frame.tracking_space {
        return Some(Motion::default());
    }
    frame.spaces.iter().find(|it| it.space == space).map(|it| it.location.into())
}

/// A space that was not recorded stands where it would for a user at the origin.
fn place_origins(world: &mut World, frame: &Frame, time: i64) {
    let floor = if frame.tracking_space == Space::Local { -EYE_HEIGHT } else { 0.0 };
    let at_height = |height| Motion { pose: Pose::at([0.0, height, 0.0]), ..Motion::default() };
    let local = recorded(frame, Space::Local).unwrap_or(at_height(floor + EYE_HEIGHT));
    let stage = recorded(frame, Space::Stage).unwrap_or(at_height(floor));
    world.local.move_to(local.pose, time);
    world.stage.move_to(stage.pose, time);
    world.stage_tracking = stage.tracking;
    world.local_floor = recorded(frame, Space::LocalFloor).map(|floor| floor.pose);
}

/// The headset takes on the recorded views, unless only one of the two is monoscopic.
fn place_head(world: &mut World, headset: &mut Headset, frame: &Frame, time: i64) {
    let between_eyes = || {
        let (left, right) =
            (frame.views.first()?.pose.0, frame.views.iter().take(2).next_back()?.pose.0);
        let middle = left.translation().midpoint(right.translation());
        let pose = Pose::new(middle, left.rotation().lerp(right.rotation(), 0.5));
        Some(Motion { pose, ..Motion::default() })
    };
    let motion = recorded(frame, Space::View).or_else(between_eyes).unwrap_or(Motion::lost());
    *world.body(Device::Head) = Body { motion, since: time, has_arrived: false };
    if (headset.views.len() == 1) == (frame.views.len() == 1) {
        for (view, recorded) in headset.views.iter_mut().zip(&frame.views) {
            view.pose = motion.pose.inverse() * recorded.pose.0;
            view.fov = recorded.fov.0;
        }
    }
}

fn place_hands(world: &mut World, frame: &Frame) {
    for hand in [Hand::Left, Hand::Right] {
        world.controllers[hand as usize].is_put_down = frame.bare[hand as usize];
        let joints = frame.hands[hand as usize].as_deref();
        world.joints[hand as usize] = joints.map(|joints| {
            let Joint(palm, _, tracked) = joints[0];
            let tracking = if tracked { Tracking::Tracked } else { Tracking::Inferred };
            world.body(hand.into()).motion = Motion { pose: palm.0, tracking, ..Motion::default() };
            joints.map(|Joint(pose, radius, _)| (palm.0.inverse() * pose.0, radius))
        });
    }
}
