//! A steady frame of the whole sample allocates nothing: host, ECS, renderer, XR and simulator.

use std::sync::Arc;

use anyhow::Result;
use cubes::Cubes;
use xr_host::{App, Tick};
use xr_lab::CountingAllocator;
use xr_sim::{Button, Hand};

use crate::support::{Prepared, RHI};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

struct Counted {
    cubes: Cubes,
    steps: u32,
    before: u64,
}

impl App for Counted {
    const STANDARD_ACTIONS: Option<&[&str]> = Cubes::STANDARD_ACTIONS;

    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene) {
        self.cubes.update(tick, scene);
        self.steps += 1;
        match self.steps {
            30 => self.before = ALLOCATOR.pooled_count(),
            60 => {
                assert!(self.before > 0 && !tick.flat);
                assert_eq!(ALLOCATOR.pooled_count() - self.before, 0, "in 30 steady frames");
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
        // Other tests run in this process, so only this one's frame threads count.
        launch.prepare_thread = Arc::new(|| ALLOCATOR.join_pool());
        xr_host::run(launch, options, |setup| {
            Ok(Counted { cubes: Cubes::new(setup)?, steps: 0, before: 0 })
        })?;
    }
    Ok(())
}
