use std::time::{Duration, Instant};

use sample_launch::Signals;

/// The time between flat frames.
pub(super) const FLAT_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Paces the loop while no XR session does.
pub(super) struct Pacer {
    last_turn: Instant,
}

impl Pacer {
    pub(super) fn new() -> Self {
        Self { last_turn: Instant::now() }
    }

    /// Sleeps until `period` after the last turn, or until a signal comes, and returns how far to
    /// step the world.
    pub(super) fn wait(&mut self, period: Duration, signals: &Signals) -> Duration {
        const LONGEST_STEP: Duration = Duration::from_millis(100);
        if let Some(remaining) = period.checked_sub(self.last_turn.elapsed()) {
            signals.nap(remaining);
        }
        let previous = std::mem::replace(&mut self.last_turn, Instant::now());
        (self.last_turn - previous).min(LONGEST_STEP)
    }
}
