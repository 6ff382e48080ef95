//! The table through which a C call finds its simulator: the only mutable global in the crate.
//!
//! A handle carries the number of its slot. A call without a handle arrives through a function
//! that was instantiated for one slot.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::state::State;

pub(crate) const SLOT_COUNT: usize = 128;
const SLOT_SHIFT: u32 = 56;

static SLOTS: [Slot; SLOT_COUNT] = [const { Slot::new() }; SLOT_COUNT];

thread_local! {
    /// The slot that this thread has locked.
    static HELD: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Slot {
    taken: AtomicBool,
    /// Counts on from one simulator to the next, so that an old handle never comes back to life.
    serial: AtomicU64,
    state: Mutex<Option<Box<State>>>,
    changed: Condvar,
}

impl Slot {
    const fn new() -> Self {
        Self {
            taken: AtomicBool::new(false),
            serial: AtomicU64::new(0),
            state: Mutex::new(None),
            changed: Condvar::new(),
        }
    }
}

/// Puts a simulator in the least used free slot, which keeps a stale entry point dead for long.
pub(crate) fn claim(state: impl FnOnce(usize) -> State) -> Option<usize> {
    loop {
        let free = (0..SLOT_COUNT).filter(|&index| !SLOTS[index].taken.load(Ordering::Acquire));
        let index = free.min_by_key(|&index| SLOTS[index].serial.load(Ordering::Relaxed))?;
        let slot = &SLOTS[index];
        if !slot.taken.swap(true, Ordering::AcqRel) {
            slot.serial.fetch_add(1, Ordering::Relaxed);
            *slot.state.lock() = Some(Box::new(state(index)));
            return Some(index);
        }
    }
}

pub(crate) fn new_handle(slot: usize) -> u64 {
    (slot as u64 + 1) << SLOT_SHIFT | SLOTS[slot].serial.fetch_add(1, Ordering::Relaxed)
}

pub(crate) fn slot_of(handle: u64) -> Option<usize> {
    ((handle >> SLOT_SHIFT) as usize).checked_sub(1).filter(|&slot| slot < SLOT_COUNT)
}

/// `None` if the slot is empty, or if this thread is inside that simulator's lock already.
pub(crate) fn lock(index: usize) -> Option<Locked> {
    if HELD.get() == Some(index) {
        return None;
    }
    let slot = &SLOTS[index];
    let guard = slot.state.lock();
    guard.is_some().then(|| Locked { slot, guard, outer: HELD.replace(Some(index)) })
}

/// Exclusive access to a simulator. No code of the user's may run under it, not even a `drop`.
pub(crate) struct Locked {
    slot: &'static Slot,
    guard: MutexGuard<'static, Option<Box<State>>>,
    /// What `HELD` was before.
    outer: Option<usize>,
}

impl Drop for Locked {
    fn drop(&mut self) {
        HELD.set(self.outer);
    }
}

impl Locked {
    /// Lets other threads in while `work` runs.
    pub(crate) fn unlocked<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.visitors += 1;
        let held = HELD.replace(self.outer);
        let outcome = MutexGuard::unlocked(&mut self.guard, || {
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        });
        HELD.set(held);
        self.visitors -= 1;
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Lets other threads in until one has been and gone. Returns false at the deadline.
    pub(crate) fn wait_for_change(&mut self, deadline: Instant) -> bool {
        self.visitors += 1;
        let timed_out = self.slot.changed.wait_until(&mut self.guard, deadline).timed_out();
        self.visitors -= 1;
        !timed_out
    }

    /// Wakes blocked calls, and frees the slot if nothing can reach the simulator any more.
    pub(crate) fn finish(mut self) {
        if !self.unlogged.is_empty() {
            let warnings = std::mem::take(&mut self.unlogged);
            self.unlocked(|| {
                warnings.iter().for_each(|(target, text)| log::warn!(target: target, "{text}"));
            });
        }
        self.slot.changed.notify_all();
        if self.instance.is_none() && self.visitors == 0 && self.lease.strong_count() == 0 {
            let (slot, state) = (self.slot, self.guard.take());
            drop(self);
            slot.taken.store(false, Ordering::Release);
            // Dropped last, because it holds the user's closures.
            drop(state);
        }
    }
}

const OCCUPIED: &str = "a slot stays occupied while it has visitors";

impl Deref for Locked {
    type Target = State;

    fn deref(&self) -> &State {
        self.guard.as_deref().expect(OCCUPIED)
    }
}

impl DerefMut for Locked {
    fn deref_mut(&mut self) -> &mut State {
        self.guard.as_deref_mut().expect(OCCUPIED)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Headset, Simulator};

    #[test]
    #[should_panic(expected = "callback of the graphics driver")]
    fn using_a_simulator_from_inside_its_lock_panics_and_does_not_hang() {
        let sim = Simulator::without_gpu(Headset::bare());
        sim.with(|_| sim.now());
    }
}
