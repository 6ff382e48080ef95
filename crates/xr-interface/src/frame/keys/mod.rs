mod numbering;
#[cfg(test)]
mod tests;

use numbering::Numbering;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// Names a frame of a host that has only its own frame number to go by. Keys never go back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain number")]
pub struct FrameKey(pub u64);

/// Turns a host's frame number into a [`FrameKey`], the same on both of its threads.
///
/// This is for hosts that cannot pass a frame's token from thread to thread, such as a plug-in
/// inside an engine that it cannot change. Their numbers freeze in menus, restart with a level,
/// and repeat or alternate within a frame, so a pose that is stored under one goes stale and the
/// world swims. A host whose number simply rises keeps it as its key.
///
/// The simulating thread publishes each number, and the rendering thread claims each once, in the
/// same order. A [`FrameHandOver`](crate::FrameHandOver) carries the frame itself.
///
/// ```
/// use std::time::Instant;
/// use xr_interface::{FrameHandOver, FrameKey, FrameKeys};
///
/// let (keys, frames) = (FrameKeys::default(), FrameHandOver::default());
///
/// // The simulating thread, across a level load. A real host hands over a `WaitedFrame`.
/// for (number, frame) in [(19161, "old level"), (1, "new level")] {
///     frames.put(keys.publish_frame(number, Instant::now()), frame).unwrap();
/// }
///
/// // The rendering thread, which is told only the numbers.
/// assert_eq!(keys.claim(19161).and_then(|key| frames.take(key)), Some("old level"));
/// assert_eq!(keys.claim(1), Some(FrameKey(19162)));
/// ```
#[derive(Debug, Default)]
pub struct FrameKeys(Mutex<Ledger>);

#[derive(Debug, Default)]
struct Ledger {
    numbering: Option<Numbering>,
    unclaimed: VecDeque<(u64, FrameKey)>,
    /// The newest number to be pushed out of `unclaimed`, and how many times in a row it was. Its
    /// claims are still to come, and must not be given the keys of later frames.
    overflow: Option<(u64, u64)>,
}

impl FrameKeys {
    /// A host is stalled once its number has not passed its highest for this long.
    const STALL_AFTER: Duration = Duration::from_millis(250);
    /// A number this far below the highest is a restart. The passes of one frame differ by less.
    const RESTART_DROP: u64 = 64;
    /// The most keys that wait to be claimed. Beyond it, the oldest are given up.
    const MAX_UNCLAIMED: usize = 256;

    /// The key for a number that the host may give several times in one frame.
    ///
    /// A number that does not pass the highest gets the latest key again, until the host is
    /// [stalled](Self::is_stalled); from then on each call is a new frame. A drop of 64 or more is
    /// a restart.
    pub fn publish(&self, number: u64, now: Instant) -> FrameKey {
        self.0.lock().publish(number, now, false)
    }

    /// The key for a number that the host gives once in each frame. It is always a new key, so a
    /// number that freezes costs no frame at all.
    pub fn publish_frame(&self, number: u64, now: Instant) -> FrameKey {
        self.0.lock().publish(number, now, true)
    }

    /// The oldest unclaimed key that was published for `number`. Keys from before it are given up:
    /// the rendering thread has skipped them. So are all but the latest 256.
    pub fn claim(&self, number: u64) -> Option<FrameKey> {
        let ledger = &mut *self.0.lock();
        if let Some((lost, count @ 1..)) = &mut ledger.overflow
            && *lost == number
        {
            *count -= 1;
            return None;
        }
        let place = ledger.unclaimed.iter().position(|&(published, _)| published == number)?;
        ledger.overflow = None;
        ledger.unclaimed.drain(..=place).next_back().map(|(_, key)| key)
    }

    /// Whether the host has not advanced its number for 250 ms. Ask where the answer is used: a
    /// host that has stopped publishing altogether is stalled too.
    pub fn is_stalled(&self, now: Instant) -> bool {
        self.0.lock().numbering.as_mut().is_some_and(|numbering| numbering.check_stall(now))
    }
}

impl Ledger {
    fn publish(&mut self, number: u64, now: Instant, is_new_frame: bool) -> FrameKey {
        let key = FrameKey(match &mut self.numbering {
            Some(numbering) => numbering.observe(number, now, is_new_frame),
            None => {
                self.numbering = Some(Numbering::new(number, now));
                number
            }
        });
        if self.unclaimed.len() == FrameKeys::MAX_UNCLAIMED
            && let Some((oldest, _)) = self.unclaimed.pop_front()
        {
            let run = self.overflow.filter(|&(lost, _)| lost == oldest).map_or(0, |(_, run)| run);
            self.overflow = Some((oldest, run + 1));
        }
        self.unclaimed.push_back((number, key));
        key
    }
}
