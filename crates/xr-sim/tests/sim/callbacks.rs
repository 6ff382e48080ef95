//! The user's code, run or dropped by the simulator, uses the simulator.

use std::cell::RefCell;
use std::sync::mpsc::{Sender, channel};

use xr_raw::XrResult;
use xr_sim::{Call, Fault, Headset, Simulator, Violation};

use crate::{expect_violation, focused};

/// Uses the simulator when it is dropped, and says that it did.
struct UsesOnDrop(Simulator, Sender<u64>);

impl Drop for UsesOnDrop {
    fn drop(&mut self) {
        self.1.send(self.0.frames_waited()).unwrap();
    }
}

#[test]
fn a_frame_rewrite_may_use_the_simulator_and_end_itself() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let (sender, dropped) = channel();
    let owned = UsesOnDrop(sim.clone(), sender);
    sim.rewrite_frames(move |frame| {
        let UsesOnDrop(sim, _) = &owned;
        frame.display_time = sim.now() + 7;
        sim.clear_faults();
    });
    assert_eq!(client.empty_frame().as_nanos(), sim.now() + 7);
    assert!(dropped.try_recv().is_ok());
    assert_ne!(client.empty_frame().as_nanos(), sim.now() + 7);
    sim.assert_no_violations();
}

#[test]
fn what_a_fault_owns_may_use_the_simulator_when_it_is_dropped() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    let (sender, dropped) = channel();
    let fault = || {
        let owned = UsesOnDrop(sim.clone(), sender.clone());
        Fault::run(Call::GetSystem, move |_| _ = std::hint::black_box(&owned))
    };
    sim.inject(fault());
    sim.inject(fault().times(0));
    sim.inject(Fault::run(Call::GetSystem, |_| panic!("on purpose")));
    sim.inject(fault());
    assert_eq!(client.get_system(), XrResult::ERROR_RUNTIME_FAILURE);
    expect_violation(&sim, "on purpose");
    assert_eq!(dropped.try_iter().count(), 3);
}

#[test]
fn a_logger_may_use_the_simulator() {
    thread_local!(static WATCHED: RefCell<Option<(Simulator, Vec<usize>)>> = const { RefCell::new(None) });
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            WATCHED.with_borrow_mut(|watched| {
                if let Some((sim, counts)) = watched
                    && record.target() == Violation::LOG_TARGET
                {
                    counts.push(sim.violations().len());
                }
            });
        }

        fn flush(&self) {}
    }
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let (sim, client) = focused(Headset::quest2(), &[]);
    WATCHED.set(Some((sim.clone(), Vec::new())));
    assert_eq!(client.begin_frame(), XrResult::ERROR_CALL_ORDER_INVALID);
    client.wait_frame().unwrap();
    sim.use_queue(|| client.begin_frame());
    assert_eq!(WATCHED.take().unwrap().1, [1, 2]);
}
