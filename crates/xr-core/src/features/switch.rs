//! What the features that an engine turns on and off have in common.

use super::Context;
use parking_lot::Mutex;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};
use xr_interface::{Availability, Result, ResultCode};

/// Frames to wait after each failure in a row. The last goes on for ever, since a user may allow a
/// feature at any time.
const PAUSES: [u8; 4] = [0, 4, 16, 64];

/// What an API and its feature share.
#[derive(Default)]
pub(super) struct Switch {
    wanted: AtomicBool,
    availability: Mutex<Availability>,
}

impl Switch {
    pub(super) fn set(&self, wanted: bool) {
        self.wanted.store(wanted, Ordering::Relaxed);
    }

    #[inline]
    pub(super) fn is_wanted(&self) -> bool {
        self.wanted.load(Ordering::Relaxed)
    }

    pub(super) fn availability(&self) -> Availability {
        *self.availability.lock()
    }

    /// Takes a session's having the service `S` as the answer, until it is tried.
    pub(super) fn start<S: ?Sized + 'static>(&self, context: &mut Context<'_>) {
        let offered = context.service::<S>().is_some();
        *self.availability.lock() =
            if offered { Availability::Available } else { Availability::Unsupported };
    }

    pub(super) fn note<T>(&self, result: &Result<T>) {
        *self.availability.lock() = match ResultCode::of(result) {
            ResultCode::Success => Availability::Available,
            ResultCode::PermissionDenied => Availability::Denied,
            ResultCode::Unimplemented => Availability::Unsupported,
            _ => return,
        };
    }
}

/// Spaces out the tries of something that keeps failing.
#[derive(Default)]
pub(super) struct Retry {
    failures: usize,
    frames_to_wait: u8,
}

impl Retry {
    /// Call it once a frame.
    pub(super) fn is_due(&mut self) -> bool {
        let is_due = self.frames_to_wait == 0;
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        is_due
    }

    pub(super) fn failed(&mut self) {
        self.frames_to_wait = PAUSES[self.failures];
        self.failures = (self.failures + 1).min(PAUSES.len() - 1);
    }
}

/// Reads a service on each frame while a switch is on.
#[derive(Default)]
pub(super) struct Sampler {
    pub(super) switch: Arc<Switch>,
    is_running: bool,
    retry: Retry,
}

impl Sampler {
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        !self.is_running && !self.switch.is_wanted()
    }

    /// `None` if it is off, or waits after a failure. `stop` runs once when it has been turned off.
    pub(super) fn sample<S: ?Sized + 'static, T>(
        &mut self,
        context: &mut Context<'_>,
        read: impl FnOnce(&mut S) -> Result<T>,
        stop: impl FnOnce(&mut S) -> Result<()>,
    ) -> Result<Option<T>> {
        self.is_running = self.switch.is_wanted();
        let Some(service) = context.service::<S>() else { return Ok(None) };
        if !self.is_running {
            self.retry = Retry::default();
            return stop(service).map(|()| None);
        }
        if !self.retry.is_due() {
            return Ok(None);
        }
        let result = read(service);
        self.switch.note(&result);
        match result {
            Ok(_) => self.retry = Retry::default(),
            Err(_) => self.retry.failed(),
        }
        result.map(Some)
    }
}
