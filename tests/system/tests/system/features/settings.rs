//! When our own features send their settings.

use crate::support::*;

const SENDS: [Call; 3] = [
    Call::RequestDisplayRefreshRateFB,
    Call::PerfSettingsSetPerformanceLevelEXT,
    Call::PassthroughStartFB,
];

fn ask_for_all(rig: &Rig) {
    rig.xr.request_refresh_rate(90.0).unwrap();
    rig.xr.set_performance_level(PerformanceDomain::Gpu, PerformanceLevel::Boost);
    rig.xr.set_passthrough(true);
}

#[test]
fn a_feature_that_is_not_used_makes_no_call() {
    let mut rig = quest2().build();
    rig.sim.keep_calls(true);
    rig.xr.set_passthrough(false);
    rig.start();
    rig.turns(5);
    let calls: Vec<_> =
        rig.sim.take_calls().iter().map(|logged| format!("{:?}", logged.call)).collect();
    let of = |feature: &str| calls.iter().filter(|call| call.contains(feature)).count();
    assert_eq!(["Passthrough", "RefreshRate", "PerfSettings"].map(of), [0; 3]);
    assert!(of("EndFrame") > 5);
}

#[test]
fn every_setting_is_sent_again_after_a_sleep() {
    let mut rig = quest2().start();
    ask_for_all(&rig);
    rig.frame();
    rig.sim.take_off();
    rig.run_until_state(SessionState::Idle);
    rig.sim.put_on();
    assert!(rig.run_until_shown().see_through);
    assert_eq!(rig.sim.call_count(Call::CreateSession), 1);
    assert_eq!(SENDS.map(|call| rig.sim.call_count(call)), [2; 3]);
}

#[test]
fn a_setting_that_fails_is_tried_four_times_and_costs_no_other() {
    for (index, call) in SENDS.into_iter().enumerate() {
        for (failures, tries) in [(2, 3), (u64::MAX, 4)] {
            let mut rig = quest2().start();
            rig.sim.inject(Fault::result(call, XrResult::ERROR_RUNTIME_FAILURE).times(failures));
            ask_for_all(&rig);
            rig.turns(400);
            let mut expected = [1; 3];
            expected[index] = tries;
            assert_eq!(SENDS.map(|call| rig.sim.call_count(call)), expected);
            let holds = [
                rig.sim.refresh_rate() == 90.0,
                rig.sim.performance_levels()[1].is_some(),
                rig.frame().see_through,
            ];
            assert_eq!(holds, [0, 1, 2].map(|other| other != index || failures == 2));
        }
    }
}

#[test]
fn cameras_that_will_not_pause_are_hidden_at_once_and_paused_later() {
    let mut rig = quest2().start();
    ask_for_all(&rig);
    rig.frame();
    rig.sim.inject(Fault::result(Call::PassthroughPauseFB, XrResult::ERROR_RUNTIME_FAILURE));
    rig.xr.set_passthrough(false);
    assert!(!rig.frame().see_through);
    assert_eq!(rig.sim.last_frame().unwrap().layers.len(), 1);
    rig.turns(100);
    assert_eq!(rig.sim.call_count(Call::PassthroughPauseFB), 2);
}

#[test]
fn an_equal_request_is_passed_on_unless_it_comes_on_every_frame() {
    let mut rig = quest2().start();
    for (pause, sent) in [(1, 1), (5, 3), (1, 4)] {
        for _ in 0..3 {
            ask_for_all(&rig);
            rig.turns(pause);
        }
        assert_eq!([SENDS[0], SENDS[1]].map(|call| rig.sim.call_count(call)), [sent; 2]);
    }
}

#[test]
fn the_colour_space_is_rec_709_unless_the_engine_or_its_own_extension_says_otherwise() {
    use xr_sim::openxr_sys::ColorSpaceFB;
    struct Own;
    // SAFETY: it chains nothing and keeps no handle.
    unsafe impl openxr_common::Extension for Own {
        fn names(&self) -> &[&'static std::ffi::CStr] {
            &[c"XR_FB_color_space"]
        }
    }
    let link = || Setup::new(Headset::quest_link());
    let mut rig = link().start();
    assert_eq!(rig.sim.color_space(), Some(ColorSpaceFB::REC709));
    rig.xr.set_color_space(Some(ColorSpace::P3));
    rig.sim.lose_session(Loss::Sudden);
    rig.run_until_shown();
    assert_eq!(rig.sim.color_space(), Some(ColorSpaceFB::P3));

    let unset = link().build();
    unset.xr.set_color_space(None);
    for mut rig in [unset, link().build_with(|factory| factory.with_extension(|| Own), |xr| xr)] {
        rig.start();
        assert_eq!(rig.sim.call_count(Call::SetColorSpaceFB), 0);
    }
}
