use crate::backend::FrameTiming;
use std::time::{Duration, Instant};
use xr_interface::{Error, Result, ResultCode, Time};

// Times are nanoseconds here, since sums of `Duration`s take several times the code.
const MILLISECOND: i64 = 1_000_000;
const MIN_PERIOD: i64 = MILLISECOND;
const MAX_STEP: i64 = 100 * MILLISECOND;
/// Stands in until the runtime gives a period that a display could have.
const USUAL_PERIOD: i64 = 1000 * MILLISECOND / 72;
/// How far a display time may fall behind the last one, or run ahead of the host's clock.
const MAX_DRIFT: i64 = 10_000 * MILLISECOND;

/// A frame's times, made safe to use.
pub(super) struct Tick {
    /// The runtime's display time, or why it cannot be believed.
    pub(super) verdict: Result<Time>,
    /// The same, or else a guess from the last good one.
    pub(super) display_time: Option<Time>,
    pub(super) period: Duration,
    pub(super) delta: Duration,
}

/// Checks the runtime's times against each other and against the host's clock.
#[derive(Default)]
pub(crate) struct FrameClock {
    /// The last good display time, and when it was given.
    last: Option<(Time, Instant)>,
    period: Option<i64>,
    /// The time that the previous frame was skipped for.
    doubted: Option<Time>,
    frames_guessed: u32,
    missed_frames: u64,
}

impl FrameClock {
    /// Forgets the last frame: the gap to a new session is neither drift nor missed frames.
    pub(crate) fn restart(&mut self) {
        (self.last, self.doubted) = (None, None);
        self.frames_guessed = 0;
    }

    pub(super) fn missed_frames(&self) -> u64 {
        self.missed_frames
    }

    pub(crate) fn has_ticked(&self) -> bool {
        self.last.is_some()
    }

    /// The runtime's time now, taking a frame to be shown one period after its wait returns.
    pub(crate) fn estimate_now(&self) -> Option<Time> {
        let (display_time, given_at) = self.last?;
        Some(after(display_time, nanos(given_at.elapsed()) - self.period()))
    }

    pub(super) fn tick(&mut self, timing: FrameTiming) -> Tick {
        let claimed = Some(timing.period_nanos);
        self.period = claimed.filter(|it| (MIN_PERIOD..=MAX_STEP).contains(it)).or(self.period);
        let (period, time, now) = (self.period(), timing.display_time, Instant::now());

        // Two frames that agree with each other show that the clock itself has jumped, as it does
        // over a sleep that the host's clock does not count.
        let follows =
            |doubted: Time| 0 < doubted.0 && doubted < time && time <= after(doubted, MAX_DRIFT);
        if self.doubted.take().is_some_and(follows) {
            self.restart();
        }
        let believable = time.0 > 0
            && self.last.is_none_or(|(last, given_at)| {
                let latest = after(last, MAX_DRIFT);
                last <= after(time, MAX_DRIFT)
                    && (time <= latest || time <= after(latest, nanos(now - given_at)))
            });
        if !believable {
            self.doubted = Some(time);
            self.frames_guessed = self.frames_guessed.saturating_add(1);
            let message =
                "the runtime gave a display time that cannot be right, so a frame was skipped";
            let guessed = period * i64::from(self.frames_guessed);
            return Tick {
                verdict: Err(Error::new(ResultCode::Fail, message)),
                display_time: self.last.map(|(last, _)| after(last, guessed)),
                period: duration(period),
                delta: duration(period),
            };
        }

        // Guessed frames have already stepped the simulation.
        let guessed = period * i64::from(std::mem::take(&mut self.frames_guessed));
        let gap = self.last.map_or(period, |(last, _)| ((time.0 - last.0).max(0) - guessed).max(0));
        if gap >= period + period / 2 {
            self.missed_frames += ((gap - period / 2) / period) as u64;
        }
        self.last = Some((time, now));
        let (period, delta) = (duration(period), duration(gap.min(MAX_STEP)));
        Tick { verdict: Ok(time), display_time: Some(time), period, delta }
    }

    fn period(&self) -> i64 {
        self.period.unwrap_or(USUAL_PERIOD)
    }
}

fn after(time: Time, nanos: i64) -> Time {
    Time(time.0.saturating_add(nanos))
}

fn nanos(span: Duration) -> i64 {
    span.as_nanos().try_into().unwrap_or(i64::MAX)
}

fn duration(nanos: i64) -> Duration {
    Duration::from_nanos(nanos as u64)
}
