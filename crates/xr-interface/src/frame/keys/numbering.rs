use super::FrameKeys;
use std::time::Instant;

/// Follows a host's number. Progress means passing the highest so far: comparing with the previous
/// number would take a repeat for a stall, and miss a stall whose numbers alternate.
#[derive(Debug)]
pub(super) struct Numbering {
    key: u64,
    highest: u64,
    advanced_at: Instant,
    /// Keys given out since the number last advanced.
    held_frames: u64,
    stall_logged: bool,
    repeating: Habit,
    alternating: Habit,
}

/// Something that a host does within a frame. A stall looks the same at first, so it counts only
/// once the number has gone on in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Habit {
    Unseen,
    Suspected,
    Logged,
}

impl Habit {
    fn settle(&mut self, was_stall: bool, description: &str) {
        *self = match *self {
            Self::Suspected if was_stall => Self::Unseen,
            Self::Suspected => {
                log::info!("the host {description} within a frame");
                Self::Logged
            }
            settled => settled,
        };
    }
}

impl Numbering {
    pub(super) fn new(number: u64, now: Instant) -> Self {
        Self {
            key: number,
            highest: number,
            advanced_at: now,
            held_frames: 0,
            stall_logged: false,
            repeating: Habit::Unseen,
            alternating: Habit::Unseen,
        }
    }

    pub(super) fn observe(&mut self, number: u64, now: Instant, is_new_frame: bool) -> u64 {
        if number > self.highest {
            self.key = self.key.saturating_add(number - self.highest);
            self.advance_to(number, now);
        } else if self.highest - number >= FrameKeys::RESTART_DROP {
            self.key = self.key.saturating_add(1);
            log::info!(
                "the host restarted its frame numbers at {number} after {}; keys go on at {}",
                self.highest,
                self.key
            );
            self.advance_to(number, now);
        } else if self.check_stall(now) || is_new_frame {
            self.key = self.key.saturating_add(1);
            self.held_frames += 1;
        } else {
            let habit =
                if number == self.highest { &mut self.repeating } else { &mut self.alternating };
            *habit = Habit::Suspected.max(*habit);
        }
        self.key
    }

    pub(super) fn check_stall(&mut self, now: Instant) -> bool {
        let stalled = now.saturating_duration_since(self.advanced_at) >= FrameKeys::STALL_AFTER;
        if stalled && !std::mem::replace(&mut self.stall_logged, true) {
            log::info!("the host's frame number has stalled at {}, key {}", self.highest, self.key);
        }
        stalled
    }

    fn advance_to(&mut self, number: u64, now: Instant) {
        let was_stall = std::mem::take(&mut self.stall_logged);
        if was_stall {
            log::info!(
                "the host's frame number resumed at {number} after {} stalled frames, at key {}",
                self.held_frames,
                self.key
            );
        }
        self.repeating.settle(was_stall, "repeats its frame number");
        self.alternating.settle(was_stall, "alternates between frame numbers");
        (self.highest, self.advanced_at, self.held_frames) = (number, now, 0);
    }
}
