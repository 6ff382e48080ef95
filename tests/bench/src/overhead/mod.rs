//! What the subsystem adds to the OpenXR calls of a frame. Both sides run on a simulator with no GPU.

mod raw;
mod subsystem;

use crate::{
    median,
    table::{self, Target},
};
use anyhow::{Result, ensure};
use raw::RawLoop;
use std::time::Instant;
use subsystem::SubsystemLoop;
use xr_lab::CountingAllocator;
use xr_sim::{Call, Headset, Simulator};

/// Twenty actions, each for both hands. The poses make four of the eight spaces.
const POSES: [&str; 2] = ["grip", "aim"];
const BUTTONS: usize = 12;
const TRIGGERS: usize = 6;
const PROFILE: &str = "/interaction_profiles/valve/index_controller";
const HANDS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];
const BUTTON_INPUT: &str = "input/a/click";
const TRIGGER_INPUT: &str = "input/trigger/value";

const WARM_UP_FRAMES: usize = 20;
/// Many short batches, in turns, so that whatever else the machine does leaves the medians alone.
const BATCHES: usize = 1001;
const FRAMES_PER_BATCH: usize = 100;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

trait FrameLoop {
    fn frame(&mut self) -> Result<()>;

    fn frames(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.frame())
    }

    fn microseconds_per_frame(&mut self) -> Result<f64> {
        let start = Instant::now();
        self.frames(FRAMES_PER_BATCH)?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / FRAMES_PER_BATCH as f64)
    }
}

/// Both loops in their steady state, shown to make the same calls.
fn start() -> Result<(SubsystemLoop, RawLoop)> {
    let sims = [(); 2].map(|()| Simulator::without_gpu(Headset::index()));
    let (mut ours, mut raw) = (SubsystemLoop::new(&sims[0])?, RawLoop::new(&sims[1])?);
    let (our_calls, raw_calls) =
        (steady_calls(&mut ours, &sims[0])?, steady_calls(&mut raw, &sims[1])?);
    ensure!(
        our_calls == raw_calls,
        "the two loops make other calls:\n{our_calls:?}\n{raw_calls:?}"
    );
    Ok((ours, raw))
}

fn steady_calls(frames: &mut dyn FrameLoop, sim: &Simulator) -> Result<Vec<(Call, u64)>> {
    frames.frames(WARM_UP_FRAMES)?;
    let before: Vec<_> = Call::ALL.iter().map(|&call| (call, sim.call_count(call))).collect();
    frames.frame()?;
    ensure!(sim.violations().is_empty(), "{:?}", sim.violations());
    let made = before.into_iter().map(|(call, before)| (call, sim.call_count(call) - before));
    Ok(made.filter(|&(_, count)| count > 0).collect())
}

fn allocations_in_steady_frames(ours: &mut SubsystemLoop) -> Result<u64> {
    let before = ALLOCATOR.count();
    ours.frames(FRAMES_PER_BATCH)?;
    Ok(ALLOCATOR.count() - before)
}

pub(crate) fn run() -> Result<()> {
    let (mut ours, mut raw) = start()?;
    let batches =
        (0..BATCHES).map(|_| Ok((ours.microseconds_per_frame()?, raw.microseconds_per_frame()?)));
    let (our_times, raw_times) = batches.collect::<Result<(Vec<_>, Vec<_>)>>()?;
    let name = "A frame of 8 spaces and 20 actions, against the same calls made raw";
    table::row(name, "µs", median(our_times), Some(median(raw_times)), Target::Excess(1.2));
    let count = allocations_in_steady_frames(&mut ours)? as f64;
    table::row(
        &format!("Heap allocations in {FRAMES_PER_BATCH} such frames"),
        "",
        count,
        None,
        Target::Limit(0.0),
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_frame_makes_no_call_that_a_raw_loop_does_without() {
        start().unwrap();
    }

    #[test]
    fn a_steady_frame_allocates_nothing() {
        let (mut ours, _) = start().unwrap();
        assert!(ALLOCATOR.count() > 0, "the counter has seen the set-up");
        assert_eq!(allocations_in_steady_frames(&mut ours).unwrap(), 0);
    }

    #[test]
    fn nor_does_one_with_hands_depth_a_layer_haptics_and_late_latching() {
        let sim = Simulator::without_gpu(Headset::index());
        sim.set_fingers(xr_sim::Hand::Left, Some([0.5; 5]));
        let mut ours = SubsystemLoop::new(&sim).unwrap();
        ours.use_every_feature().unwrap();
        ours.frames(WARM_UP_FRAMES).unwrap();
        assert_eq!(allocations_in_steady_frames(&mut ours).unwrap(), 0);
        for call in [Call::LocateHandJointsEXT, Call::StopHapticFeedback] {
            assert!(sim.call_count(call) >= FRAMES_PER_BATCH as u64, "{call:?}");
        }
        assert_eq!(sim.last_frame().unwrap().layers.len(), 2);
    }
}
