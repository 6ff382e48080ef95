//! All that one simulator knows.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use crate::api::{Instance, Session, Storage};
use crate::clock::Clock;
use crate::compositor::Capture;
use crate::control::Lease;
use crate::custom::Custom;
use crate::fault::Faults;
use crate::hostile::Hostile;
use crate::replay::{Recorder, Replay};
use crate::world::World;
use crate::{Call, Frame, FrameTiming, Haptic, Headset, LoggedCall, Quirks, Violation, XrResult};

/// Violations and haptics past this many are dropped, so that memory stays flat in a long run.
pub(crate) const HISTORY_LIMIT: usize = 1024;

pub(crate) type FrameRewrite = Arc<parking_lot::Mutex<dyn FnMut(&mut FrameTiming) + Send>>;

pub(crate) struct State {
    pub slot: usize,
    /// Lower handles in this slot were an earlier simulator's.
    pub first_handle: u64,
    pub lease: Weak<Lease>,
    /// Calls that have let go of the lock and will be back.
    pub visitors: usize,
    pub headset: Headset,
    pub quirks: Quirks,
    pub has_gpu: bool,
    pub refuses_real_devices: bool,
    pub clock: Clock,
    pub world: World,
    pub conditions: Conditions,
    pub custom: Custom,
    pub faults: Faults,
    pub hostile: Option<Hostile>,
    pub frame_rewrite: Option<FrameRewrite>,
    /// `xrWaitFrame` blocks while this many frames have been waited for.
    pub frame_limit: Option<u64>,
    /// How many calls are blocked by that.
    pub held_waits: usize,
    pub replay: Option<Replay>,
    pub recorder: Option<Recorder>,
    pub instance: Option<Instance>,
    pub session: Option<Session>,
    /// What extensions keep from one instance to the next.
    pub storage: Storage,
    pub queue: QueueUse,
    pub seen: Seen,
    /// Targets and warnings to log once the lock is let go, because a logger may use the simulator.
    pub unlogged: Vec<(&'static str, String)>,
}

/// What the user and the runtime are doing, which drives the session's state.
pub(crate) struct Conditions {
    pub runtime_up: bool,
    pub loader_initialized: bool,
    pub plugged_in: bool,
    pub worn: bool,
    pub held_idle: bool,
    pub visible: bool,
    pub focused: bool,
    pub permitted: bool,
}

/// Who is using the graphics queue.
#[derive(Default)]
pub(crate) struct QueueUse {
    pub runtime: Vec<Call>,
    pub application: usize,
}

/// What the application has done.
pub(crate) struct Seen {
    pub violations: Vec<Violation>,
    pub call_counts: [u64; Call::ALL.len()],
    pub call_log: Option<Vec<LoggedCall>>,
    pub frames_waited: u64,
    pub frames_ended: u64,
    pub last_frame: Frame,
    pub frame_log: Option<Vec<Frame>>,
    pub keeps_pictures: bool,
    /// A window of this height shows the frames, and needs neither depth nor every pixel.
    pub preview_rows: Option<u32>,
    pub capture: Option<Arc<Capture>>,
    pub capture_before: Option<Arc<Capture>>,
    pub haptics: VecDeque<Haptic>,
    /// A cell, since the calls that read input share the state.
    pub inputs_read: Cell<u64>,
}

impl State {
    pub(crate) fn new(slot: usize, headset: Headset, has_gpu: bool, lease: Weak<Lease>) -> Self {
        Self {
            slot,
            first_handle: crate::slots::new_handle(slot),
            lease,
            visitors: 0,
            quirks: headset.runtime.map(Quirks::of).unwrap_or_default(),
            headset,
            has_gpu,
            refuses_real_devices: false,
            clock: Clock::new(),
            world: World::new(),
            conditions: Conditions {
                runtime_up: true,
                loader_initialized: false,
                plugged_in: true,
                worn: true,
                held_idle: false,
                visible: true,
                focused: true,
                permitted: true,
            },
            custom: Custom::default(),
            faults: Faults::default(),
            hostile: None,
            frame_rewrite: None,
            frame_limit: None,
            held_waits: 0,
            replay: None,
            recorder: None,
            instance: None,
            session: None,
            storage: Storage::default(),
            queue: QueueUse { runtime: Vec::with_capacity(4), application: 0 },
            unlogged: Vec::new(),
            seen: Seen {
                violations: Vec::new(),
                call_counts: [0; Call::ALL.len()],
                call_log: None,
                frames_waited: 0,
                frames_ended: 0,
                last_frame: Frame::default(),
                frame_log: None,
                keeps_pictures: false,
                preview_rows: None,
                capture: None,
                capture_before: None,
                haptics: VecDeque::with_capacity(HISTORY_LIMIT),
                inputs_read: Cell::new(0),
            },
        }
    }

    pub(crate) fn keep_violation(&mut self, call: Call, result: XrResult, explanation: String) {
        let violation = Violation { call, result, frame: self.seen.frames_waited, explanation };
        if self.seen.violations.len() < HISTORY_LIMIT {
            self.unlogged.push((Violation::LOG_TARGET, violation.to_string()));
            self.seen.violations.push(violation);
        }
    }

    /// For a mistake that the conformance suite has every runtime let pass.
    pub(crate) fn tolerate(&mut self, call: Call, explanation: String) {
        self.keep_violation(call, XrResult::SUCCESS, explanation);
    }

    pub(crate) fn has_reached_frame_limit(&self) -> bool {
        self.frame_limit.is_some_and(|limit| self.seen.frames_waited >= limit)
    }

    /// The time between refreshes, in nanoseconds.
    pub(crate) fn period(&self) -> i64 {
        ((1e9 / f64::from(self.refresh_rate())).round() as i64).clamp(1, 1_000_000_000)
    }

    /// The display time of the frame that comes `frames` after the next one to be waited for.
    pub(crate) fn upcoming_display_time(&self, frames: u32) -> i64 {
        self.clock.now().saturating_add(self.period() * (i64::from(frames) + 2))
    }
}
