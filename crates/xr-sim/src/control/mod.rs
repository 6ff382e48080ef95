//! The handle through which a test drives the simulator.

#[cfg(feature = "driver")]
mod driver;
#[cfg(all(feature = "openxr", not(target_os = "android")))]
mod entry;
mod inspect;
mod lifecycle;
mod user;

use std::sync::Arc;
use std::time::Duration;

use openxr_sys::pfn;
use parking_lot::Mutex;

pub use lifecycle::Loss;
pub use user::OriginChange;

use crate::replay::Recorder;
use crate::state::State;
use crate::{Call, Fault, FrameTiming, Headset, Pacing, Quirks, Recording, XrResult, api, slots};

/// A simulated headset with its runtime. Clones are handles to the same one, for any thread.
///
/// It lives until the last clone is dropped and its `XrInstance` is destroyed. Like the Khronos
/// loader it allows one instance at a time, and that instance one session.
///
/// Its methods may be called from a [`Fault`], a debug messenger or a logger, and under the
/// engine's queue lock. From a callback of the graphics driver, during a call that the simulator
/// made to that driver, they panic.
#[derive(Clone)]
pub struct Simulator(pub(crate) Arc<Lease>);

pub(crate) struct Lease {
    slot: usize,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(state) = slots::lock(self.slot) {
            state.finish();
        }
    }
}

impl std::fmt::Debug for Simulator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Simulator").field(&self.0.slot).finish()
    }
}

impl Simulator {
    /// A headset that is plugged in and worn, on a virtual clock.
    ///
    /// # Panics
    /// If 128 simulators are already alive in this process.
    pub fn new(headset: Headset) -> Self {
        Self::start(headset, true)
    }

    /// Like [`Simulator::new`], but it touches no graphics driver: the graphics bindings hand out
    /// made-up handles and accept any, and there are no pictures.
    pub fn without_gpu(headset: Headset) -> Self {
        Self::start(headset, false)
    }

    fn start(headset: Headset, has_gpu: bool) -> Self {
        let mut simulator = None;
        slots::claim(|slot| {
            let Self(lease) = simulator.insert(Self(Arc::new(Lease { slot })));
            State::new(slot, headset, has_gpu, Arc::downgrade(lease))
        });
        simulator.expect("at most 128 simulators can be alive at once")
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        let mut state = slots::lock(self.0.slot).expect(
            "a simulator cannot be used from a callback of the graphics driver that it is calling",
        );
        let outcome = work(&mut state);
        state.advance_session();
        state.finish();
        outcome
    }

    /// This simulator's `xrGetInstanceProcAddr`, to use in place of the loader's. Keep a clone of
    /// the simulator for as long as instances are to be created through it.
    pub fn entry_point(&self) -> pfn::GetInstanceProcAddr {
        api::entry_point(self.0.slot)
    }

    /// Whether it was made by [`Simulator::new`], and not [`Simulator::without_gpu`].
    pub fn has_gpu(&self) -> bool {
        self.with(|state| state.has_gpu)
    }

    /// Has a simulator without a GPU refuse a real graphics API from now on, so that no made-up
    /// handle reaches a driver. It then takes no Direct3D 12 device, no `vkGetInstanceProcAddr`, and
    /// no `VkInstance` but its own or a number below 4096. With a GPU this does nothing.
    #[doc(hidden)]
    pub fn refuse_real_devices(&self) {
        self.with(|state| state.refuses_real_devices = !state.has_gpu);
    }

    /// The headset as it is now.
    pub fn headset(&self) -> Headset {
        self.with(|state| state.headset.clone())
    }

    /// Changes the headset. A running session is told of each view whose hidden area changed.
    pub fn set_headset(&self, change: impl FnOnce(&mut Headset)) {
        let mut headset = self.headset();
        change(&mut headset);
        self.with(|state| {
            let before = std::mem::replace(&mut state.headset, headset);
            state.headset_changed(&before);
        });
    }

    /// Changes how the runtime behaves.
    pub fn set_quirks(&self, change: impl FnOnce(&mut Quirks)) {
        let mut quirks = self.with(|state| state.quirks.clone());
        change(&mut quirks);
        self.with(|state| state.quirks = quirks);
    }

    /// Chooses between the virtual clock and real time.
    pub fn set_pacing(&self, pacing: Pacing) {
        self.with(|state| state.clock.set_pacing(pacing));
    }

    /// Has `xrWaitFrame` block while [`Simulator::frames_waited`] is at `limit`, until the limit is
    /// raised or lifted or the session is lost. A test so steps an engine that has its own thread.
    pub fn limit_frames(&self, limit: Option<u64>) {
        self.with(|state| state.frame_limit = limit);
    }

    /// Whether an `xrWaitFrame` is blocked by [`Simulator::limit_frames`], and will stay so.
    pub fn is_at_frame_limit(&self) -> bool {
        self.with(|state| {
            state.held_waits > 0 && state.has_reached_frame_limit() && state.is_running()
        })
    }

    /// The runtime's time, in nanoseconds. A frame is displayed one period after its wait returns.
    pub fn now(&self) -> i64 {
        self.with(|state| state.clock.now())
    }

    /// Jumps ahead, as when the application misses frames.
    pub fn skip_time(&self, duration: Duration) {
        self.with(|state| state.clock.skip(duration.as_nanos().try_into().unwrap_or(i64::MAX)));
    }

    /// Plays a recording, one of its frames for each `xrWaitFrame`: its times, focus, views, poses
    /// and actions take the place of the user's. After the last, the session is asked to exit.
    ///
    /// Call it before the session begins, for the frames to line up with those of the recorded run.
    pub fn replay(&self, recording: Recording) {
        self.with(|state| state.start_replay(recording));
    }

    /// Writes a recording of what the application is told from now on, a line for each frame, up to
    /// 256 MiB. A frame's line is written when the next is waited for, or its session ends.
    pub fn record(&self, out: impl std::io::Write + Send + 'static) {
        self.with(|state| state.recorder = Some(Recorder::new(Box::new(out))));
    }

    /// How many frames of the recording have yet to be played.
    pub fn replay_frames_left(&self) -> usize {
        self.with(|state| state.replay.as_ref().map_or(0, |replay| replay.frames_left()))
    }

    /// What the recording holds that cannot be used, such as an action that the application does not
    /// have. It is found, and logged, when the first frame is played. The rest plays all the same.
    pub fn replay_warnings(&self) -> Vec<String> {
        self.with(|state| state.replay.iter().flat_map(|replay| replay.warnings.clone()).collect())
    }

    /// Arms a fault. Any number can be armed at once.
    pub fn inject(&self, fault: Fault) {
        if !fault.is_spent() {
            self.with(|state| state.faults.armed.push(fault));
        }
    }

    /// Disarms every fault, and ends [`Simulator::rewrite_frames`]. What was lost stays lost.
    pub fn clear_faults(&self) {
        self.with(|state| (std::mem::take(&mut state.faults.armed), state.frame_rewrite.take()));
    }

    /// How many times a fault has struck.
    pub fn faults_struck(&self) -> u64 {
        self.with(|state| state.faults.strikes)
    }

    /// Passes each answer of `xrWaitFrame` through `rewrite`, which may use the simulator.
    ///
    /// ```
    /// # let sim = xr_sim::Simulator::without_gpu(xr_sim::Headset::quest2());
    /// sim.rewrite_frames(|frame| frame.should_render &= frame.index % 3 != 0);
    /// ```
    pub fn rewrite_frames(&self, rewrite: impl FnMut(&mut FrameTiming) + Send + 'static) {
        self.with(|state| state.frame_rewrite.replace(Arc::new(Mutex::new(rewrite))));
    }

    /// Runs `submit` as the application's use of the graphics queue. If a call that may use the
    /// queue overlaps it, that is a violation. [`Fault::delay`] makes those calls long enough to
    /// collide with.
    pub fn use_queue<T>(&self, submit: impl FnOnce() -> T) -> T {
        struct Use<'a>(&'a Simulator);
        impl Drop for Use<'_> {
            fn drop(&mut self) {
                self.0.with(|state| state.queue.application -= 1);
            }
        }
        self.with(|state| {
            state.queue.application += 1;
            if let Some(&call) = state.queue.runtime.first() {
                let why = "the application used the queue during this call";
                state.keep_violation(call, XrResult::SUCCESS, why.to_owned());
            }
        });
        let _in_use = Use(self);
        submit()
    }

    /// The call in which the runtime holds the graphics queue right now.
    pub fn queue_holder(&self) -> Option<Call> {
        self.with(|state| state.queue.runtime.first().copied())
    }
}
