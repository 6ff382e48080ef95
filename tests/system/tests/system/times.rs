//! Display times: the runtime's nonsense, and a host's own frame numbers.

use crate::support::*;
use std::time::Instant;

const QUEST_PERIOD: Duration = Duration::from_nanos(13_888_889);

#[track_caller]
fn assert_periods(actual: Duration, count: u32) {
    assert!(actual.abs_diff(QUEST_PERIOD * count) < Duration::from_micros(1), "{actual:?}");
}

#[test]
fn the_world_does_not_swim_when_the_hosts_number_freezes_restarts_or_alternates() {
    let mut rig = quest2().start();
    rig.sim.set_velocity(Device::Head, [0.3, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let eye = rig.sim.headset().views[0].pose;
    let numbers = (1120..=1124).chain([1124; 30]).chain(1..5).chain([6, 5, 7, 6, 7, 7, 8]);
    let (keys, frames) = (FrameKeys::default(), FrameHandOver::default());
    let mut drawing: Option<BegunFrame> = None;
    for number in numbers {
        let waited = rig.wait();
        frames.put(keys.publish_frame(number, Instant::now()), waited).unwrap();

        if let Some(mut frame) = drawing.take() {
            rig.renderer.draw(&*rig.xr, &mut frame).unwrap();
            rig.xr.end_frame(frame).unwrap();
            let shown = rig.sim.last_frame().unwrap();
            let head = rig.sim.pose_at(Device::Head, shown.predicted_time);
            assert_same_pose(pose(shown.views()[0].pose), pose(head * eye));
        }
        let claimed = keys.claim(number).and_then(|key| frames.take(key)).unwrap();
        drawing = Some(rig.xr.begin_frame(claimed).unwrap());
    }
}

#[test]
fn each_edge_and_each_habit_of_a_host_is_logged_once() {
    let (keys, mut now) = (FrameKeys::default(), Instant::now());
    let mut play = |numbers: &[u64]| {
        logged_by(|| {
            for &number in numbers {
                now += QUEST_PERIOD;
                keys.publish(number, now);
                keys.is_stalled(now);
            }
        })
    };
    assert_eq!(play(&[1123, 1124]), [""; 0]);
    // The first 17 frames of the freeze pass within 250 ms.
    let stall = play(&[&[1124; 17 + 106][..], &[1125]].concat());
    assert_eq!(stall.len(), 2, "a stall is no habit: {stall:#?}");
    assert_one_mentions(&stall, "stalled at 1124");
    assert_one_mentions(&stall, "resumed at 1125 after 106 stalled frames, at key 1231");

    let rest = play(&[1, 2, 2, 3, 3, 4, 3, 5, 4, 6]);
    for edge in ["restarted", "repeats", "alternates"] {
        assert_one_mentions(&rest, edge);
    }
}

#[test]
fn a_period_that_no_display_has_is_replaced_by_the_last_good_one() {
    let mut rig = quest2().start();
    for period in [59_652_319_710_029_072, -1, 0, i64::MIN, i64::MAX] {
        rig.sim.rewrite_frames(move |frame| frame.period = period);
        let frame = rig.frame();
        assert_periods(frame.display_period, 1);
        assert!(rig.was_shown(&frame));
    }
}

#[test]
fn a_display_time_that_cannot_be_right_costs_its_frame_and_is_never_sent_back() {
    const WEEK: i64 = 7 * 86_400 * 1_000_000_000;
    let mut rig = quest2().start();
    for time in [-5, 0, 1, i64::MIN, i64::MAX, rig.sim.now() + 3 * WEEK] {
        rig.sim.rewrite_frames(move |frame| frame.display_time = time);
        let located = rig.sim.call_count(Call::LocateViews);
        let bad = rig.frame();
        assert!(!bad.should_render && rig.sim.call_count(Call::LocateViews) == located);
        assert_periods(bad.delta, 1);
        assert_ne!(rig.sim.last_frame().unwrap().display_time, time);

        rig.sim.clear_faults();
        let good = rig.frame();
        assert!(rig.was_shown(&good));
        assert_periods(good.delta, 1);
    }
    assert_eq!(rig.count_events(is_lost), 0);
}

#[test]
fn bad_times_that_persist_restart_the_session() {
    let mut rig = quest2().start();
    rig.sim.rewrite_frames(|frame| frame.display_time = -1);
    rig.run_until("it has been restarted twice", |rig| rig.count_events(is_lost) == 2);
    rig.sim.clear_faults();
    rig.run_until_shown();
}

#[test]
fn a_hitch_is_counted_and_the_simulation_step_is_held_to_a_tenth_of_a_second() {
    let mut rig = quest2().start();
    rig.sim.skip_time(QUEST_PERIOD * 2);
    let frame = rig.frame();
    assert_periods(frame.delta, 3);
    assert_eq!(frame.missed_frames, 2);
    rig.sim.skip_time(Duration::from_secs(2));
    assert_eq!(rig.frame().delta, Duration::from_millis(100));
}

#[test]
fn frames_that_are_not_drawn_do_not_spin_on_a_wait_that_returns_at_once() {
    let mut rig = quest2().with(|setup| setup.config.throttle_idle_frames = true).start();
    rig.sim.set_visible(false);
    let start = Instant::now();
    rig.turns(10);
    assert!(start.elapsed() >= QUEST_PERIOD * 4);
}

#[test]
fn nothing_is_located_before_the_first_frame_or_at_time_zero() {
    let mut rig = quest2().build();
    let head = rig.xr.create_space(ReferenceSpace::View.into()).unwrap();
    rig.launch().unwrap();
    assert_eq!(ResultCode::of(&rig.xr.locate_space(head, Time(1))), ResultCode::NotReady);
    rig.run_until_shown();
    assert_eq!(ResultCode::of(&rig.xr.locate_space(head, Time(0))), ResultCode::InvalidArgument);
}

#[test]
fn clocks_convert_exactly_where_the_runtime_can_and_by_estimate_elsewhere() {
    for (headset, is_exact) in [(Headset::quest2(), true), (Headset::bare(), false)] {
        let mut rig = Setup::new(headset).build();
        rig.sim.set_pacing(xr_sim::Pacing::RealTime);
        assert_eq!(rig.launch().unwrap().capabilities.time_conversion, is_exact);
        assert_eq!(rig.xr.to_runtime_time(Instant::now()).is_ok(), is_exact, "before any frame");
        rig.run_until_shown();

        // A busy machine can come between any two readings, but not every time.
        rig.run_until("both clocks agree to within 3 ms", |rig| {
            let (host, runtime) = (Instant::now(), rig.sim.now());
            let second_ahead = rig.xr.to_host_time(Time(runtime + 1_000_000_000)).unwrap();
            let there = rig.xr.to_runtime_time(host).unwrap().0.abs_diff(runtime);
            let back = (second_ahead - host).abs_diff(Duration::from_secs(1));
            Duration::from_nanos(there).max(back) < Duration::from_millis(3)
        });
    }
}
