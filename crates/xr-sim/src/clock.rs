//! The runtime's time, in nanoseconds.

use std::time::{Duration, Instant};

/// Far enough from zero that times before the first frame are still valid.
const START: i64 = 1_000_000_000_000;

/// How time passes in the simulator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pacing {
    /// Each `xrWaitFrame` returns at once and moves time on by one period, so runs repeat exactly.
    #[default]
    Virtual,
    /// Time is the host's, and `xrWaitFrame` sleeps until the next refresh.
    RealTime,
}

pub(crate) struct Clock {
    /// The time of the latest refresh that a frame woke at.
    tick: i64,
    /// With real pacing, an instant and the time that it was.
    anchor: Option<(Instant, i64)>,
    /// The host's monotonic clock less ours. Fixed, so that conversions can be undone.
    host_offset: i64,
}

impl Clock {
    pub(crate) fn new() -> Self {
        Self { tick: START, anchor: None, host_offset: host::now() - START }
    }

    pub(crate) fn set_pacing(&mut self, pacing: Pacing) {
        self.tick = self.now();
        self.anchor = (pacing == Pacing::RealTime).then(|| (Instant::now(), self.tick));
        self.host_offset = host::now() - self.tick;
    }

    pub(crate) fn is_virtual(&self) -> bool {
        self.anchor.is_none()
    }

    pub(crate) fn now(&self) -> i64 {
        self.anchor.map_or(self.tick, |(instant, time)| {
            time.saturating_add(instant.elapsed().as_nanos() as i64)
        })
    }

    /// Moves to the next refresh. Returns its time, and how long to sleep until then.
    pub(crate) fn next_tick(&mut self, period: i64) -> (i64, Duration) {
        let missed = (self.now() - self.tick).max(0) / period;
        self.tick = self.tick.saturating_add(missed.max(1) * period);
        (self.tick, Duration::from_nanos((self.tick - self.now()).max(0) as u64))
    }

    pub(crate) fn skip(&mut self, nanoseconds: i64) {
        self.tick = self.tick.saturating_add(nanoseconds);
        if let Some((_, time)) = &mut self.anchor {
            *time = time.saturating_add(nanoseconds);
        }
    }

    pub(crate) fn host_time(&self, time: i64) -> Option<i64> {
        time.checked_add(self.host_offset).filter(|&host| time > 0 && host >= 0)
    }

    pub(crate) fn runtime_time(&self, host: i64) -> Option<i64> {
        host.checked_sub(self.host_offset).filter(|&time| time > 0)
    }
}

#[cfg(unix)]
pub(crate) mod host {
    pub(super) fn now() -> i64 {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place to write to.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
        nanoseconds(&time).unwrap_or_default()
    }

    pub(crate) fn nanoseconds(time: &libc::timespec) -> Option<i64> {
        i64::try_from(i128::from(time.tv_sec) * 1_000_000_000 + i128::from(time.tv_nsec)).ok()
    }
}

#[cfg(windows)]
pub(crate) mod host {
    use windows::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};

    pub(super) fn now() -> i64 {
        let mut counter = 0;
        // SAFETY: `counter` is a valid place to write to. The call cannot fail.
        let _ = unsafe { QueryPerformanceCounter(&mut counter) };
        nanoseconds(counter).unwrap_or_default()
    }

    fn frequency() -> i128 {
        let mut frequency = 1;
        // SAFETY: `frequency` is a valid place to write to. The call cannot fail.
        let _ = unsafe { QueryPerformanceFrequency(&mut frequency) };
        frequency.into()
    }

    pub(crate) fn nanoseconds(counter: i64) -> Option<i64> {
        i64::try_from(i128::from(counter) * 1_000_000_000 / frequency()).ok()
    }

    pub(crate) fn counter(nanoseconds: i64) -> i64 {
        (i128::from(nanoseconds) * frequency() / 1_000_000_000) as i64
    }
}
