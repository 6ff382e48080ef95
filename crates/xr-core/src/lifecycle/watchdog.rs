use crate::Config;
use parking_lot::{Mutex, MutexGuard};
use std::{
    ops::{Deref, DerefMut},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
        mpsc,
    },
    thread,
};
use xr_interface::{Error, ResultCode};

/// Looks in a row that find the same call. Counting them, and not the time, makes a process that
/// was suspended no hang.
const LOOKS: u32 = 5;

/// Counts the starts and ends of calls that one thread at a time makes, so it is odd during one.
#[derive(Clone, Default)]
pub(crate) struct Activity(Arc<AtomicU32>);

/// A call that is under way.
pub(crate) struct Busy<'a>(&'a Activity);

impl Activity {
    #[inline]
    pub(crate) fn start(&self) -> Busy<'_> {
        self.count();
        Busy(self)
    }

    #[inline]
    fn count(&self) {
        self.0.store(self.0.load(Relaxed).wrapping_add(1), Relaxed);
    }
}

impl Drop for Busy<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.count();
    }
}

/// A lock under which the runtime is called.
#[derive(Default)]
pub(crate) struct Watched<T> {
    lock: Mutex<T>,
    pub(crate) activity: Activity,
}

/// Its fields drop in order, so the call ends while the lock is held.
pub(crate) struct WatchedGuard<'a, T> {
    _busy: Busy<'a>,
    guard: MutexGuard<'a, T>,
}

impl<T> Watched<T> {
    #[inline]
    pub(crate) fn lock(&self) -> WatchedGuard<'_, T> {
        let guard = self.lock.lock();
        WatchedGuard { _busy: self.activity.start(), guard }
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.lock.get_mut()
    }
}

impl<T> Deref for WatchedGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for WatchedGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

/// A thread that reports a call from which the runtime does not return. It ends with this value.
pub(crate) struct Watchdog {
    _running: mpsc::Sender<()>,
}

impl Watchdog {
    /// Each activity comes with what it is doing, as in "the runtime has not returned from …".
    pub(crate) fn start(activities: Vec<(&'static str, Activity)>, config: Config) -> Self {
        let (running, stopped) = mpsc::channel();
        let watch = move || {
            let mut seen = vec![(0, 0); activities.len()];
            while stopped.recv_timeout(config.hang_timeout / LOOKS)
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                for ((doing, activity), (last, looks)) in activities.iter().zip(&mut seen) {
                    let count = activity.0.load(Relaxed);
                    let is_same_call = std::mem::replace(last, count) == count && count % 2 == 1;
                    *looks = if is_same_call { *looks + 1 } else { 0 };
                    if *looks == LOOKS {
                        let message = format!(
                            "the XR runtime has not returned from {doing} for {:?}; restart the runtime, or end this program",
                            config.hang_timeout
                        );
                        log::warn!("{message}");
                        config.report_hang(&Error::new(ResultCode::Fail, message));
                    }
                }
            }
        };
        if let Err(error) = thread::Builder::new().name("xr-watchdog".into()).spawn(watch) {
            log::warn!("a runtime that hangs will go unreported: {error}");
        }
        Self { _running: running }
    }
}
