use crate::backend::FrameTiming;
use std::time::{Duration, Instant};
use xr_interface::{Error, Result, ResultCode, Time};

const MIN_PERIOD: Duration = Duration::from_millis(1);
const MAX_STEP: Duration = Duration::from_millis(100);
/// Stands in until the runtime gives a period that a display could have.
const USUAL_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 72);
/// How far a display time may fall behind the last one, or run ahead of the host's clock.
const MAX_DRIFT: Duration = Duration::from_secs(10);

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
    period: Option<Duration>,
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
        let shown_at = after(display_time, given_at.elapsed());
        Some(Time(shown_at.0 - self.period().as_nanos() as i64))
    }

    pub(super) fn tick(&mut self, timing: FrameTiming) -> Tick {
        let claimed = u64::try_from(timing.period_nanos).map(Duration::from_nanos);
        self.period =
            claimed.ok().filter(|period| (MIN_PERIOD..=MAX_STEP).contains(period)).or(self.period);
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
                last <= after(time, MAX_DRIFT) && time <= after(last, now - given_at + MAX_DRIFT)
            });
        if !believable {
            self.doubted = Some(time);
            self.frames_guessed = self.frames_guessed.saturating_add(1);
            let message =
                "the runtime gave a display time that cannot be right, so a frame was skipped";
            return Tick {
                verdict: Err(Error::new(ResultCode::Fail, message)),
                display_time: self.last.map(|(last, _)| after(last, period * self.frames_guessed)),
                period,
                delta: period,
            };
        }

        // Guessed frames have already stepped the simulation.
        let guessed = period * std::mem::take(&mut self.frames_guessed);
        let gap = self.last.map_or(period, |(last, _)| {
            Duration::from_nanos((time.0 - last.0).max(0) as u64).saturating_sub(guessed)
        });
        self.missed_frames += (gap.div_duration_f32(period).round() as u64).saturating_sub(1);
        self.last = Some((time, now));
        Tick { verdict: Ok(time), display_time: Some(time), period, delta: gap.min(MAX_STEP) }
    }

    fn period(&self) -> Duration {
        self.period.unwrap_or(USUAL_PERIOD)
    }
}

fn after(time: Time, span: Duration) -> Time {
    Time(time.0.saturating_add(span.as_nanos().try_into().unwrap_or(i64::MAX)))
}
