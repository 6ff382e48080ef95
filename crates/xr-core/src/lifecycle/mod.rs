//! Where XR stands, and what must happen next. Nothing here holds a session.

mod connection;
mod frame_order;
mod retry;
mod search;
mod status;
mod watchdog;

pub(crate) use connection::Connection;
pub(crate) use status::{LifecycleStep, Status, Teardown};
pub(crate) use watchdog::{Activity, Watchdog, Watched};

use crate::Config;
use frame_order::{BegunId, FrameOrder};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use xr_interface::{Error, Event, FrameId, Result, provider::FrameKeeper};

/// How long `wait_frame` waits for the previous frame to be begun.
const BEGIN_TIMEOUT: Duration = Duration::from_millis(100);

/// The state that both halves and every token share. Its lock is the innermost, and is never held
/// across a call to the runtime.
pub(crate) struct Shared {
    status: Mutex<Status>,
    changed: Condvar,
    pub(crate) begun: BegunId,
}

impl Shared {
    pub(crate) fn new(config: Config) -> Self {
        let status = Status::new(config);
        let begun = status.frames.begun_id.clone();
        Self { status: Mutex::new(status), changed: Condvar::new(), begun }
    }

    /// For reading, and for changes that no blocked thread waits on.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock()
    }

    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut Status) -> R) -> R {
        let result = change(&mut self.status.lock());
        self.changed.notify_all();
        result
    }

    pub(crate) fn push_event(&self, event: Event) {
        self.lock().push_event(event);
    }

    /// Passes on the result of a call that a frame cannot do without.
    pub(crate) fn frame_call<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.report(error, Status::frame_failed))
    }

    /// Passes on the result of a call whose failure costs only a feature.
    pub(crate) fn optional_call<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.report(error, Status::call_failed))
    }

    #[cold]
    fn report(&self, error: &Error, how: fn(&mut Status, &Error)) {
        self.update(|status| how(status, error));
    }

    /// Claims the right to wait for a frame, if it is free now.
    pub(crate) fn try_claim_wait(&self) -> Option<WaitClaim<'_>> {
        let mut status = self.lock();
        (status.gives_frames() && status.frames.try_start_wait()).then(|| WaitClaim(self))
    }

    /// Claims the right to wait for a frame, once the previous one has been begun.
    #[cold]
    pub(crate) fn claim_wait(&self) -> Option<WaitClaim<'_>> {
        let mut status = self.lock();
        let mut deadline = None;
        while status.gives_frames() && !status.frames.waited_was_dropped() {
            if status.frames.try_start_wait() {
                return Some(WaitClaim(self));
            }
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + BEGIN_TIMEOUT);
            if self.changed.wait_until(&mut status, deadline).timed_out() {
                break;
            }
        }
        None
    }

    /// Blocks until the waiting half is out of the runtime, and says whether it is.
    pub(crate) fn await_wait_end(&self, timeout: Duration) -> bool {
        let mut status = self.lock();
        self.changed.wait_while_for(&mut status, |status| status.frames.is_waiting(), timeout);
        !status.frames.is_waiting()
    }
}

impl FrameKeeper for Shared {
    fn abandon(&self, frame: FrameId) {
        self.update(|status| status.frames.mark_dropped(frame));
    }
}

/// While this lives the session is neither ended nor destroyed.
pub(crate) struct WaitClaim<'a>(&'a Shared);

impl WaitClaim<'_> {
    /// Gives up the claim together with a last change, under one lock.
    pub(crate) fn end<R>(self, change: impl FnOnce(&mut Status) -> R) -> R {
        let shared = std::mem::ManuallyDrop::new(self).0;
        shared.update(|status| {
            status.frames.finish_wait();
            change(status)
        })
    }
}

impl Drop for WaitClaim<'_> {
    fn drop(&mut self) {
        self.0.update(|status| {
            status.frames.finish_wait();
            // The runtime may have given a frame that no token stands for, and would block on it.
            if std::thread::panicking() {
                status.rebuild(Teardown::Session);
            }
        });
    }
}
