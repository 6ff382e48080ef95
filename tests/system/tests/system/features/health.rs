//! What the runtime says about heat, load and resolution.

use crate::support::*;
use xr_sim::openxr_sys::{
    PerfSettingsDomainEXT as Domain, PerfSettingsNotificationLevelEXT as Level,
    PerfSettingsSubDomainEXT as Subject,
};

#[test]
fn a_notice_is_an_event_and_a_level_until_its_session_ends() {
    let mut rig = quest2().start();
    let health = rig.xr.feature::<dyn XRHealth>().unwrap();
    let heat = |domain| health.level(domain, NoticeSubject::Thermal);
    rig.sim.notify_performance(Domain::GPU, Subject::THERMAL, Level::NORMAL, Level::WARNING);
    rig.frame();
    let levels = [PerformanceDomain::Cpu, PerformanceDomain::Gpu].map(heat);
    assert_eq!(levels, [NoticeLevel::Normal, NoticeLevel::Warning]);
    let notice = PerformanceNotice::new(PerformanceDomain::Gpu, NoticeSubject::Thermal, levels[1]);
    assert_eq!(
        rig.count_events(|it| matches!(it, Event::Feature(it) if it.get() == Some(&notice))),
        1
    );

    rig.sim.lose_session(Loss::Sudden);
    rig.run_until("the level is normal", |_| heat(PerformanceDomain::Gpu) == NoticeLevel::Normal);
}

#[test]
fn counters_and_the_recommended_extent_are_frame_data_while_they_are_asked_for() {
    let mut rig = quest2().start();
    let health = rig.xr.feature::<dyn XRHealth>().unwrap();
    rig.sim.set_counter("gpu_frametime", 7.5);
    rig.sim.set_counter("dropped_frame_count", 3.0);
    rig.sim.set_recommended_size(Some([100, 110]));
    let look = |rig: &mut Rig| {
        let frame = rig.run_until_focused();
        let counters = frame.data::<Counters>().map(|all| all.to_vec());
        (counters, frame.data::<RecommendedExtent>().copied())
    };
    assert_eq!(look(&mut rig), (None, None));

    health.set_counters(true);
    health.set_recommended_extent(true);
    let counters = vec![
        Counter::new("/perfmetrics_meta/app/gpu_frametime".into(), 7.5, CounterUnit::Milliseconds),
        Counter::new(
            "/perfmetrics_meta/compositor/dropped_frame_count".into(),
            3.0,
            CounterUnit::Number,
        ),
    ];
    let expected = (Some(counters), Some(RecommendedExtent([100, 110])));
    assert_eq!(look(&mut rig), expected);
    rig.sim.lose_instance(Loss::Sudden);
    rig.run_until("the loss is seen", |rig| rig.count_events(is_lost) == 1);
    assert_eq!(look(&mut rig), expected);

    health.set_counters(false);
    rig.sim.set_recommended_size(None);
    assert_eq!(look(&mut rig), (None, None));
}

#[test]
fn a_changed_eye_size_is_taken_up_on_the_same_device_and_is_no_loss() {
    let headset = Headset::index().with_extension("XR_EXT_view_configuration_views_change");
    let mut rig = Setup::new(headset).start();
    rig.sim.set_headset(|it| it.views.iter_mut().for_each(|view| view.size = [64, 48]));
    rig.run_until("the views have that size", |rig| {
        rig.shown_views().first().is_some_and(|view| view.image.size == [64, 48])
    });
    assert_eq!((rig.count_events(is_lost), &rig.renderer.rebuilds[..]), (0, &[][..]));
}
