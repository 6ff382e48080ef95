//! A steady frame of the whole sample allocates nothing: host, ECS, renderer, XR and simulator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use cubes::Cubes;
use sample_host::{Sample, Tick};
use xr_sim::{Button, Hand};

use crate::support::{Prepared, RHI};

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// Other tests run in this process, so only this one's frame threads count.
    static COUNTS: Cell<bool> = const { Cell::new(false) };
}

struct Counting;

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if COUNTS.get() {
            ALLOCATIONS.fetch_add(1, Relaxed);
        }
        // SAFETY: the caller upholds this method's contract, which is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counted {
    cubes: Cubes,
    steps: u32,
    before: u64,
}

impl Sample for Counted {
    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene) {
        self.cubes.update(tick, scene);
        self.steps += 1;
        match self.steps {
            30 => self.before = ALLOCATIONS.load(Relaxed),
            60 => {
                assert!(self.before > 0 && !tick.flat);
                assert_eq!(ALLOCATIONS.load(Relaxed) - self.before, 0, "in 30 steady frames");
                tick.quit();
            }
            _ => {}
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() -> Result<()> {
    for more in [&[][..], &["--pipelined", "--late-latch"]] {
        let words = [&[RHI, "--no-window", "--render-scale", "0.2"], more].concat();
        let Prepared { mut launch, options, sim } = Prepared::from_arguments(words)?;
        sim.press(Hand::Left, Button::Trigger);
        launch.prepare_thread = Arc::new(|| COUNTS.set(true));
        sample_host::run(launch, options, |setup| {
            Ok(Counted { cubes: Cubes::new(setup)?, steps: 0, before: 0 })
        })?;
    }
    Ok(())
}
