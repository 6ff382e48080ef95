use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, ThreadId},
};
use xr_interface::{FrameId, FrameState, Time};

/// A frame that the runtime has heard of and that has not been ended.
#[derive(Debug)]
pub(crate) struct OpenFrame {
    pub(crate) id: FrameId,
    /// Kept while the runtime shows frames, so that it can be given one even if the token is dropped.
    pub(crate) seen_state: Option<Arc<FrameState>>,
    /// `None` if the runtime gave no time that it would take back.
    pub(crate) display_time: Option<Time>,
    /// A call that frames need failed while this one was open.
    pub(crate) had_error: bool,
    dropped: bool,
    /// The thread that waited for it, or since then has begun it.
    thread: ThreadId,
}

/// The id of the frame that is begun, which each call for a frame checks without a lock.
#[derive(Clone, Debug, Default)]
pub(crate) struct BegunId(Arc<AtomicU64>);

impl BegunId {
    #[inline]
    pub(crate) fn get(&self) -> Option<FrameId> {
        // The first frame is 1.
        Some(FrameId(self.0.load(Ordering::Acquire))).filter(|id| id.0 != 0)
    }
}

/// Keeps wait, begin and end in order. At most one frame is waited for, and one begun.
#[derive(Debug, Default)]
pub(crate) struct FrameOrder {
    waiting: bool,
    wait_had_error: bool,
    waited: Option<OpenFrame>,
    begun: Option<OpenFrame>,
    pub(super) begun_id: BegunId,
}

impl FrameOrder {
    pub(crate) fn try_start_wait(&mut self) -> bool {
        let free = !self.waiting && self.waited.is_none();
        if free {
            (self.waiting, self.wait_had_error) = (true, false);
        }
        free
    }

    pub(crate) fn finish_wait(&mut self) {
        self.waiting = false;
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.waiting
    }

    pub(crate) fn set_waited(
        &mut self,
        state: &Arc<FrameState>,
        display_time: Option<Time>,
        is_seen: bool,
    ) {
        let (id, seen_state) = (state.id, is_seen.then(|| state.clone()));
        self.waited = Some(OpenFrame {
            id,
            seen_state,
            display_time,
            had_error: self.wait_had_error,
            dropped: false,
            thread: this_thread(),
        });
    }

    pub(crate) fn waited(&self) -> Option<&OpenFrame> {
        self.waited.as_ref()
    }

    fn begun(&self) -> Option<&OpenFrame> {
        self.begun.as_ref()
    }

    /// The frame that is being simulated, unless the caller is drawing the one before it instead.
    pub(crate) fn simulated_by_caller(&self) -> Option<FrameId> {
        let is_callers = |frame: &OpenFrame| frame.thread == this_thread();
        let waited = self
            .waited()
            .filter(|waited| is_callers(waited) || !self.begun().is_some_and(is_callers));
        waited.map(|frame| frame.id)
    }

    pub(crate) fn waited_was_dropped(&self) -> bool {
        self.waited().is_some_and(|frame| frame.dropped)
    }

    /// Whether the engine still holds the token of a begun frame.
    pub(crate) fn is_drawing(&self) -> bool {
        self.begun().is_some_and(|frame| !frame.dropped)
    }

    /// Whether a dropped frame can be settled now without disturbing one that is being drawn.
    pub(crate) fn needs_settling(&self) -> bool {
        !self.is_drawing() && (self.begun.is_some() || self.waited_was_dropped())
    }

    pub(crate) fn mark_begun(&mut self) {
        let frame = self.waited.take().map(|frame| OpenFrame { thread: this_thread(), ..frame });
        self.replace_begun(frame);
    }

    pub(crate) fn take_begun(&mut self) -> Option<OpenFrame> {
        self.replace_begun(None)
    }

    fn replace_begun(&mut self, frame: Option<OpenFrame>) -> Option<OpenFrame> {
        self.begun_id.0.store(frame.as_ref().map_or(0, |frame| frame.id.0), Ordering::Release);
        std::mem::replace(&mut self.begun, frame)
    }

    pub(crate) fn mark_dropped(&mut self, id: FrameId) {
        for frame in self.waited.iter_mut().chain(&mut self.begun) {
            frame.dropped |= frame.id == id;
        }
    }

    /// Holds a failure against every frame that is under way, on either half.
    pub(super) fn mark_error(&mut self) {
        self.wait_had_error = true;
        for frame in self.waited.iter_mut().chain(&mut self.begun) {
            frame.had_error = true;
        }
    }

    /// Makes every token stale.
    pub(crate) fn forget_frames(&mut self) {
        self.waited = None;
        self.replace_begun(None);
    }
}

fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|id| *id)
}
