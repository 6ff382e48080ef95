//! Turns what the runtime reports into each frame's state.

mod action_reader;
mod action_table;
mod clock;
mod events;
mod feature_spaces;
mod gestures;
mod hidden_area;
mod pool;
mod recentering;
mod settings;
mod spaces;
mod views;

pub(crate) use action_reader::ActionReader;
pub(crate) use action_table::{ActionPlan, ActionTable};
pub(crate) use pool::Pool;
pub(crate) use spaces::{Root, SpaceLocator, SpaceTable, checked};

use crate::{
    backend::{FrameTiming, Services, Session, Setting, ThreadRole},
    features::{Context, Features},
    lifecycle::{Connection, Shared},
    recorder::{Recorder, Sample},
    submission::Layout,
};
use clock::FrameClock;
use hidden_area::HiddenAreas;
use recentering::{Recentering, SpaceChanges};
use settings::RequestedSettings;
use std::{hint::cold_path, sync::Arc};
use views::ViewTracker;
use xr_interface::{
    BlendMode, FrameId, FrameState, Hand, HandJoints, LatchMargin, ReferenceSpace, SystemInfo,
    Time, WorldOrigin,
};

/// The tracking side of a session. Fields drop in order, children first.
pub(crate) struct TrackedSession {
    pub(crate) services: Services,
    pub(crate) locator: SpaceLocator,
    pub(crate) actions: ActionReader,
    pub(crate) layout: Layout,
    pub(crate) info: Arc<SystemInfo>,
    pub(crate) session: Arc<dyn Session>,
}

impl TrackedSession {
    fn context<'a>(&'a mut self, shared: &'a Shared) -> Context<'a> {
        Context::new(Some((self.session.as_ref(), &self.info, &mut self.services)), shared)
    }
}

/// What the engine has declared, and the runtime objects that serve it now.
#[derive(Default)]
pub(crate) struct Tracker {
    pub(crate) session: Option<TrackedSession>,
    pub(crate) connection: Option<Connection>,
    pub(crate) actions: ActionTable,
    pub(crate) spaces: SpaceTable,
    pub(crate) origin: WorldOrigin,
    pub(crate) settings: RequestedSettings,
    pub(crate) features: Features,
    pub(crate) hidden_areas: HiddenAreas,
    pub(crate) clock: FrameClock,
    /// Events have been fetched since the last frame, so `wait_frame` need not.
    pub(crate) has_polled: bool,
    pub(crate) recorder: Option<Recorder>,
    thread_registered: bool,
    views: ViewTracker,
    recentering: Recentering,
    space_changes: SpaceChanges,
    pool: Pool<FrameState>,
    last_frame: FrameId,
}

impl Tracker {
    pub(crate) fn attach(&mut self, session: TrackedSession) {
        self.session = Some(session);
        self.spaces.invalidate_plan();
        self.hidden_areas.invalidate();
        self.clock.restart();
        (self.recentering, self.space_changes) = Default::default();
    }

    /// A runtime may forget all that it was told while the session was stopped.
    pub(crate) fn session_beginning(&mut self) {
        self.clock.restart();
        self.features.session_begun();
        self.thread_registered = false;
    }

    /// The state of the frame that was just waited for, and the time to end it with.
    pub(crate) fn sample(
        &mut self,
        timing: FrameTiming,
        shared: &Shared,
    ) -> Option<(Arc<FrameState>, Option<Time>)> {
        let tracked = self.session.as_mut()?;
        let tick = self.clock.tick(timing);
        let time = shared.frame_call(tick.verdict).ok();
        self.last_frame.0 += 1;
        self.has_polled = false;
        if !std::mem::replace(&mut self.thread_registered, true) {
            cold_path();
            let _ =
                shared.optional_call(tracked.session.apply(Setting::Thread(ThreadRole::Waiting)));
        }
        let recentered = time.and_then(|time| self.recentering.take_due(time));
        if let Some(event) = &recentered {
            cold_path();
            shared.push_event(event.clone());
        }
        while let Some(event) = time.and_then(|time| self.space_changes.take_due(time)) {
            cold_path();
            shared.push_event(event);
        }
        let focused = shared.lock().is_focused();

        let state = self.pool.fill(|frame| {
            frame.id = self.last_frame;
            frame.display_time = tick.display_time.unwrap_or_default();
            frame.display_period = tick.period;
            frame.delta = tick.delta;
            frame.missed_frames = self.clock.missed_frames();
            frame.blend_mode = self.settings.blend_mode(&tracked.info);
            frame.see_through = frame.blend_mode != BlendMode::Opaque;
            frame.hidden_area_revision = self.hidden_areas.revision();
            if frame.groups != tracked.layout.groups {
                cold_path();
                frame.groups.clone_from(&tracked.layout.groups);
            }
            let hands_at = time.filter(|_| self.settings.hand_tracking && focused);
            locate_hands(&mut tracked.locator, hands_at, shared, frame);
            tracked.actions.gestures.update(&frame.hands, tick.delta);
            frame.focused = tracked.actions.update(&mut self.actions, focused, shared);
            if !frame.focused {
                frame.hands = [None, None];
            }
            // One copy, where `clone_into` would copy each field.
            frame.actions.resize(self.actions.states().len(), Default::default());
            frame.actions.copy_from_slice(self.actions.states());

            self.spaces.locate(tracked, &mut self.features, time, shared);
            self.spaces.measure_floor(&mut tracked.locator);
            frame.origin = self.origin;
            frame.runtime_origin = tracked.locator.runtime_origin(self.origin);
            frame.seated = tracked.locator.tracking_space() == ReferenceSpace::Local;
            self.spaces.write_all(&tracked.locator, frame);

            let drawable = self.views.locate(tracked, time, shared);
            self.views.write(&tracked.layout, frame);
            frame.should_render = timing.should_render && drawable;

            move_hands_to_world(frame);
            self.features.sample(&mut tracked.context(shared), frame);
            if let Some(style) = self.settings.view_style {
                frame.set_data(style);
            }
        });
        if let Some(recorder) = &mut self.recorder {
            cold_path();
            recorder.record(&Sample {
                frame: &state,
                spaces: &self.spaces,
                locator: &tracked.locator,
                actions: &self.actions,
                recentered: recentered.as_ref(),
            });
        }
        Some((state, tick.display_time))
    }

    /// A later sample of `frame`, unless its views would move beyond `margin`.
    pub(crate) fn resample(
        &mut self,
        frame: &FrameState,
        margin: LatchMargin,
        shared: &Shared,
    ) -> Option<Arc<FrameState>> {
        let tracked = self.session.as_mut()?;
        let time = Some(frame.display_time);
        // The views come last, so that they are the freshest.
        self.spaces.locate(tracked, &mut self.features, time, shared);
        let mut drawable = false;
        let state = self.pool.fill(|later| {
            later.copy_from(frame);
            self.spaces.rewrite_known(&tracked.locator, later);
            locate_hands(
                &mut tracked.locator,
                time.filter(|_| frame.hands != [None; 2]),
                shared,
                later,
            );
            move_hands_to_world(later);
            // The frame was recorded with the hands that it had, so none may come or go.
            for (later, first) in later.hands.iter_mut().zip(&frame.hands) {
                *later = first.map(|first| later.unwrap_or(first));
            }
            drawable = self.views.relocate(tracked, later, shared);
        });
        let within_margin = state.views.iter().zip(&frame.views).all(|(later, first)| {
            later.pose.angle(first.pose) <= margin.angle
                && later.pose.distance(first.pose) <= margin.distance
        });
        (drawable && within_margin).then_some(state)
    }
}

/// Leaves them in metres, in the runtime's space.
#[inline]
fn locate_hands(
    locator: &mut SpaceLocator,
    time: Option<Time>,
    shared: &Shared,
    frame: &mut FrameState,
) {
    let Some(time) = time else {
        frame.hands = [None, None];
        return;
    };
    for (slot, hand) in frame.hands.iter_mut().zip(Hand::BOTH) {
        locate_hand(locator, hand, time, shared, slot);
    }
}

#[inline(never)]
fn locate_hand(
    locator: &mut SpaceLocator,
    hand: Hand,
    time: Time,
    shared: &Shared,
    slot: &mut Option<HandJoints>,
) {
    let located = shared.optional_call(locator.space.locate_hand(hand, time)).ok().flatten();
    *slot = located
        .filter(|hand| hand.joints.iter().all(|it| it.pose.is_sound() && it.radius.is_finite()));
}

fn move_hands_to_world(frame: &mut FrameState) {
    for joint in frame.hands.iter_mut().flatten().flat_map(|hand| &mut hand.joints) {
        joint.pose = frame.runtime_origin.to_world(joint.pose);
        joint.radius *= frame.runtime_origin.scale;
    }
}
