use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Requests to an engine from Ctrl-C, its window or its Android activity. Any thread may make them.
#[derive(Debug, Default)]
pub struct Signals {
    quit: AtomicBool,
    paused: AtomicBool,
    outlives_xr: AtomicBool,
    /// XR is ending because the program switched it off.
    pub(crate) switching_xr_off: AtomicBool,
    sleepers: Mutex<()>,
    changed: Condvar,
}

impl Signals {
    /// Asks the engine to leave XR in good order and return.
    pub fn quit(&self) {
        self.set(&self.quit, true);
    }

    /// Whether the engine has been asked to quit.
    pub fn should_quit(&self) -> bool {
        self.quit.load(Ordering::Relaxed)
    }

    /// Says whether the application is in the background. An engine still follows XR there, since
    /// only the runtime starts and stops a session, but does nothing else.
    pub fn set_paused(&self, paused: bool) {
        self.set(&self.paused, paused);
    }

    /// Whether the application is in the background.
    pub fn is_paused(&self) -> bool {
        self.paused.load(Ordering::Relaxed)
    }

    /// Says whether the run goes on, flat, when XR has ended. By default it quits.
    pub fn set_outlives_xr(&self, outlives: bool) {
        self.outlives_xr.store(outlives, Ordering::Relaxed);
    }

    /// Whether the run goes on when XR has ended.
    pub fn outlives_xr(&self) -> bool {
        self.outlives_xr.load(Ordering::Relaxed)
    }

    /// Sleeps for `duration`, or until a signal changes.
    pub(crate) fn nap(&self, duration: Duration) {
        self.changed.wait_for(&mut self.sleepers.lock(), duration);
    }

    fn set(&self, flag: &AtomicBool, value: bool) {
        if flag.swap(value, Ordering::Relaxed) != value {
            self.changed.notify_all();
        }
    }
}
