//! Every call that we make, at every position, with every result that the specification allows it.

use crate::support::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

/// Between them these make every call. The first has each of Meta's extensions, and the second the
/// older Vulkan binding, a debug messenger and a call for each space.
fn setups() -> [Setup; 2] {
    let standalone = Setup::new(
        Headset::quest2()
            .with_extension("XR_KHR_locate_spaces")
            .with_extension("XR_FB_color_space"),
    );
    let pc = Setup::new(Headset::index().without_extension("XR_KHR_locate_spaces"))
        .on(Binding::VulkanEnable);
    [standalone, pc].map(Setup::with_every_image)
}

/// Start-up, steady frames, a stop, an exit, a return and shutdown. Each step waits until all of
/// the game works, so it ends only if XR has got over whatever happened on the way.
fn life(mut rig: Rig) {
    let game = Game::new(&mut rig);
    let _ = rig.launch();
    game.run_until_working(&mut rig);
    game.ask_everything(&rig);
    remake_passthrough(&mut rig);
    rig.xr.set_passthrough(false);
    drop(rig.xr.wait_frame());
    rig.turn();

    rig.sim.hold_idle(true);
    rig.run_until_state(SessionState::Idle);
    rig.sim.hold_idle(false);
    game.run_until_working(&mut rig);

    rig.xr.exit_xr();
    rig.run_until_state(SessionState::Off);
    rig.xr.enter_xr();
    game.run_until_working(&mut rig);
}

fn remake_passthrough(rig: &mut Rig) {
    push_passthrough(&rig.sim, xr_sim::openxr_sys::PassthroughStateChangedFlagsFB::REINIT_REQUIRED);
    rig.turn();
}

/// How often an undisturbed life makes each call.
fn calls_of(setup: &Setup) -> BTreeMap<Call, u64> {
    let rig = setup.clone().build();
    let sim = rig.sim.clone();
    life(rig);
    let counted = Call::ALL.iter().map(|&call| (call, sim.call_count(call)));
    counted.filter(|&(_, count)| count > 0).collect()
}

/// Under Wine the whole sweep is slow, and would only run the same code again.
fn is_swept_here(call: Call) -> bool {
    !cfg!(windows) || call == Call::ConvertWin32PerformanceCounterToTimeKHR
}

fn unusual_results(call: Call) -> impl Iterator<Item = XrResult> {
    // The second says that the call had nothing to do, which a fault would not make true.
    let usual = [XrResult::SUCCESS, XrResult::ERROR_UNEXPECTED_STATE_PASSTHROUGH_FB];
    call.allowed_results().filter(move |result| !usual.contains(result))
}

fn run_case(name: &str, case: impl FnOnce()) {
    assert!(catch_unwind(AssertUnwindSafe(case)).is_ok(), "that was with {name}");
}

fn fail_each_position(setup: &Setup, is_swept: impl Fn(Call) -> bool) {
    let mut cases = 0;
    for (call, count) in calls_of(setup).into_iter().filter(|&(call, _)| is_swept(call)) {
        for (position, result) in
            (0..count).flat_map(|at| unusual_results(call).map(move |it| (at, it)))
        {
            run_case(&format!("{result:?} from {call} after {position} calls of it"), || {
                let rig = setup.clone().build();
                let sim = rig.sim.clone();
                sim.inject(Fault::result(call, result).after_calls(position));
                life(rig);
                // How often these are made depends on the clock, so the last few may never come.
                let is_timed = matches!(call, Call::PollEvent | Call::EnumerateReferenceSpaces);
                assert!(sim.faults_struck() == 1 || is_timed);
            });
            cases += 1;
        }
    }
    assert_enough(cases);
}

/// A sweep that has lost most of its cases would still pass each of the rest.
#[track_caller]
fn assert_enough(cases: usize) {
    println!("{cases} cases");
    assert!(cases >= if cfg!(windows) { 5 } else { 1000 }, "only {cases} cases were tried");
}

#[test]
fn any_one_failure_on_a_standalone_headset_is_survived() {
    fail_each_position(&setups()[0], is_swept_here);
}

#[test]
fn any_one_failure_on_a_pc_runtime_is_survived() {
    fail_each_position(&setups()[1], is_swept_here);
}

/// Every other call is made by the same code under each binding.
#[cfg(windows)]
#[test]
fn any_one_failure_of_the_d3d12_binding_is_survived() {
    let is_swept =
        |call| matches!(call, Call::GetD3D12GraphicsRequirementsKHR | Call::CreateSession);
    fail_each_position(&quest2().on(Binding::D3D12), is_swept);
}

#[test]
fn the_whole_game_resumes_once_a_lasting_failure_of_any_call_is_gone() {
    let (mut swept, mut cases) = (BTreeSet::new(), 0);
    for setup in setups() {
        for call in
            calls_of(&setup).into_keys().filter(|&call| is_swept_here(call) && swept.insert(call))
        {
            for (result, from_start) in
                unusual_results(call).flat_map(|it| [(it, true), (it, false)])
            {
                // An instance is leaked if xrDestroyInstance cannot be looked up for it.
                let leaks = call == Call::GetInstanceProcAddr && !from_start;
                if leaks {
                    continue;
                }
                run_case(
                    &format!("{result:?} from every {call}, from the start: {from_start}"),
                    || {
                        outlast(&setup, call, result, from_start);
                    },
                );
                cases += 1;
            }
        }
    }
    assert_enough(cases);
}

fn outlast(setup: &Setup, call: Call, result: XrResult, from_start: bool) {
    let mut rig = setup.clone().build();
    let game = Game::new(&mut rig);
    if !from_start {
        rig.start();
    }
    rig.sim.inject(Fault::result(call, result).forever());
    let _ = rig.launch();
    provoke(&mut rig, &game);
    // Enough for the session to be given up twice.
    rig.turns(40);
    game.ask_everything(&rig);
    rig.sim.clear_faults();
    // A session's bindings are fixed, so those that were refused can come back only with the next.
    let refusals = [
        XrResult::ERROR_PATH_UNSUPPORTED,
        XrResult::ERROR_PATH_INVALID,
        XrResult::ERROR_VALIDATION_FAILURE,
    ];
    if call == Call::SuggestInteractionProfileBindings && refusals.contains(&result) {
        rig.run_until_shown();
        rig.sim.lose_session(Loss::Sudden);
    }
    game.run_until_working(&mut rig);
}

/// Goes through as much of a life as it takes for the fault to strike.
fn provoke(rig: &mut Rig, game: &Game) {
    let has_struck = |rig: &Rig| rig.sim.faults_struck() > 0;
    let run_until = |rig: &mut Rig, state| {
        let goal = format!("XR is {state:?}, or the fault strikes");
        rig.run_until(&goal, |rig| has_struck(rig) || rig.xr.session_state() == state);
    };
    run_until(rig, SessionState::Focused);
    rig.turns(3);
    game.ask_everything(rig);
    let _ = rig.xr.vibrate(game.haptic, Vibration::new(1.0, Duration::ZERO));
    if !has_struck(rig) {
        remake_passthrough(rig);
        rig.xr.set_passthrough(false);
        rig.turns(3);
        rig.xr.set_passthrough(true);
    }
    if !has_struck(rig) {
        rig.xr.exit_xr();
        rig.run_until_state(SessionState::Off);
        rig.xr.enter_xr();
        run_until(rig, SessionState::Focused);
    }
    if !has_struck(rig) {
        rig.sim.lose_instance(Loss::Sudden);
    }
    rig.run_until("the fault strikes", |rig| has_struck(rig));
}

#[test]
fn the_sweep_makes_every_call_that_the_backend_names() {
    fn source(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates");
    let code = ["openxr-common/src", "openxr-vk/src"].map(|it| source(&crates.join(it))).concat();
    let mut unswept: BTreeSet<_> =
        Call::ALL.iter().filter(|call| code.contains(&format!("\"{call}\""))).collect();
    assert!(unswept.len() > 60, "only {unswept:?} were found");
    for setup in setups() {
        let made = calls_of(&setup);
        unswept.retain(|call| !made.contains_key(call));
    }
    let of_features = crate::features::together::swept_calls();
    unswept.retain(|call| !of_features.contains(call));
    let other_clock = if cfg!(windows) { "xrConvertTimespec" } else { "xrConvertWin32" };
    // Two are Android's, and the last only follows a fault, which the sweep does cause.
    let excused = [other_clock, "xrInitializeLoaderKHR", "xrSetAndroid", "xrDestroyAction"];
    unswept.retain(|call| !excused.iter().any(|name| call.to_string().starts_with(name)));
    assert_eq!(unswept, BTreeSet::new());
}
