//! A runtime that does not answer, or is not there.

use crate::support::*;
use std::{sync::mpsc, thread};

#[test]
fn a_runtime_that_hangs_at_the_start_leaves_the_engine_flat_until_it_answers() {
    let mut rig = quest2()
        .with(|setup| setup.config.connect_timeout = Some(Duration::from_millis(20)))
        .build();
    let gate = Gate::at(&rig.sim, Call::CreateInstance);
    assert!(rig.launch().unwrap_err().to_string().contains("has not answered"));
    gate.wait_until_reached();
    rig.turns(5);
    assert_eq!(rig.xr.session_state(), SessionState::Searching);
    drop(gate);
    rig.run_until_shown();
    assert_eq!(rig.sim.call_count(Call::CreateInstance), 1);
}

#[test]
fn a_call_that_hangs_is_reported_with_what_xr_was_doing() {
    let calls = [
        (Call::WaitFrame, "waiting for a frame"),
        (Call::LocateViews, "poses"),
        (Call::EndFrame, "submitting"),
        (Call::CreateVulkanDeviceKHR, "the GPU device"),
    ];
    for (call, doing) in calls {
        let (report, reports) = mpsc::channel();
        let setup = quest2().with(|setup| {
            setup.config.hang_timeout = Duration::from_millis(50);
            setup.config.set_hang_handler(move |error| drop(report.send(error.to_string())));
        });
        let mut rig = setup.start();
        let gate = Gate::at(&rig.sim, call);
        thread::scope(|scope| {
            scope.spawn(move || {
                gate.wait_until_reached();
                // A busy machine can make any call look like a hang.
                while !reports.recv_timeout(PATIENCE).expect(doing).contains(doing) {}
            });
            rig.frame();
            rig.sim.lose_instance(Loss::Sudden);
            rig.run_until_shown();
        });
    }
}

#[test]
fn every_thread_that_calls_the_runtime_for_xr_is_set_up_first() {
    thread_local!(static IS_SET_UP: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    let mut rig =
        quest2().with(|setup| setup.config.set_thread_setup(|| IS_SET_UP.set(true))).build();
    let (report, reports) = mpsc::channel();
    for call in [Call::CreateInstance, Call::DestroyInstance] {
        let report = report.clone();
        rig.sim.inject(Fault::run(call, move |_| report.send(IS_SET_UP.get()).unwrap()).forever());
    }
    rig.start();
    rig.sim.lose_instance(Loss::Sudden);
    rig.run_until_shown();
    drop(rig);
    assert_eq!(reports.try_iter().collect::<Vec<_>>(), [true; 4]);
}

#[test]
fn looking_for_a_runtime_can_be_limited_until_xr_is_entered_again() {
    let mut rig = quest2().with(|setup| setup.config.max_runtime_tries = Some(3)).start();
    rig.sim.inject(Fault::result(Call::CreateInstance, XrResult::ERROR_RUNTIME_FAILURE).forever());
    rig.sim.lose_instance(Loss::Sudden);
    rig.run_until_state(SessionState::Off);
    rig.turns(20);
    assert_eq!(rig.sim.faults_struck(), 3);
    let asks_for_headset = |it: &Event| matches!(it, Event::Unavailable(it) if it.to_string().contains("connect the headset"));
    assert_eq!(rig.count_events(asks_for_headset), 1);
    rig.sim.clear_faults();
    rig.xr.enter_xr();
    rig.run_until_shown();
}

#[test]
fn a_runtime_that_quits_has_its_instance_destroyed_off_the_engines_thread() {
    let mut rig = quest2().start();
    let gate = Gate::at(&rig.sim, Call::DestroyInstance);
    rig.sim.request_exit();
    rig.run_until_state(SessionState::Off);
    gate.wait_until_reached();
    rig.turns(3);
    drop(gate);
    rig.run_until("the instance is gone", |rig| rig.sim.live_handles().total() == 0);
}
