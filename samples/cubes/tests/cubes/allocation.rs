//! A steady frame of the whole sample allocates nothing: host, ECS, renderer, XR and simulator.

use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use cubes::Cubes;
use xr_host::{App, Tick};
use xr_lab::CountingAllocator;
use xr_sim::{Button, Call, Hand, Simulator};

use crate::support::{Prepared, RHI};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// The steps between which allocations are counted.
const STEADY: [u32; 2] = [30, 60];

/// At each of those steps: the allocations so far, and the frames that the runtime has accepted.
type Marks = Arc<Mutex<Vec<[u64; 2]>>>;

struct Counted {
    cubes: Cubes,
    sim: Simulator,
    steps: u32,
    marks: Marks,
}

impl App for Counted {
    const STANDARD_ACTIONS: Option<&[&str]> = Cubes::STANDARD_ACTIONS;

    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene) {
        self.cubes.update(tick, scene);
        self.steps += 1;
        if STEADY.contains(&self.steps) {
            self.marks.lock().unwrap().push([ALLOCATOR.pooled_count(), self.sim.frames_ended()]);
        }
        if self.steps == STEADY[1] {
            tick.quit();
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() -> Result<()> {
    for more in [&[][..], &["--pipelined", "--late-latch"]] {
        let words = [&[RHI, "--no-window", "--render-scale", "0.03"], more].concat();
        let Prepared { mut launch, options, sim } = Prepared::from_arguments(words)?;
        sim.press(Hand::Left, Button::Trigger);
        // Other tests run in this process, so only this one's frame threads count.
        launch.prepare_thread = Arc::new(|| ALLOCATOR.join_pool());
        let marks = Marks::new(Mutex::new(Vec::with_capacity(STEADY.len())));
        xr_host::run(launch, options, |setup| {
            let (sim, marks) = (sim.clone(), marks.clone());
            Ok(Counted { cubes: Cubes::new(setup)?, sim, steps: 0, marks })
        })?;

        let [[before, first], [after, last]] = marks.lock().unwrap()[..] else {
            bail!("the run with {more:?} ended early");
        };
        assert!(before > 0, "no frame thread was counted");
        assert_eq!(after - before, 0, "allocations in steady frames with {more:?}");
        // On two threads, up to two frames are under way at either mark.
        assert!(last - first >= 28, "only {} frames reached the runtime", last - first);
        let drawn = sim.call_count(Call::ReleaseSwapchainImage);
        assert!(drawn >= last - 2, "{last} frames were ended, and {drawn} images drawn");
    }
    Ok(())
}
