//! A bad frame never blanks the display.

use crate::support::*;

fn layer_count(rig: &Rig) -> usize {
    rig.sim.last_frame().unwrap().layers.len()
}

#[test]
fn whatever_goes_wrong_the_last_views_are_shown_with_their_poses_among_the_other_layers() {
    fn turn_with(rig: &mut Rig, call: Call, result: XrResult) {
        rig.sim.inject(Fault::result(call, result).on_handle(rig.shown_views()[0].image.swapchain));
        rig.turn();
    }
    let mishaps: [fn(&mut Rig); 7] = [
        |rig| drop(rig.wait()),
        |rig| drop(rig.begin()),
        |rig| {
            let frame = rig.begin();
            rig.xr.end_frame(frame).unwrap();
        },
        |rig| turn_with(rig, Call::WaitSwapchainImage, XrResult::TIMEOUT_EXPIRED),
        |rig| turn_with(rig, Call::ReleaseSwapchainImage, XrResult::ERROR_RUNTIME_FAILURE),
        |rig| {
            rig.sim.set_tracking(Device::Head, Tracking::Lost);
            rig.frame();
        },
        |rig| {
            rig.sim.rewrite_frames(|frame| frame.display_time = -1);
            rig.frame();
        },
    ];
    for (index, mishap) in mishaps.into_iter().enumerate() {
        let (mut rig, _) = start_game(quest2());
        let (drawn, ended) = (rig.shown_views(), rig.sim.frames_ended());
        rig.sim.set_pose(Device::Head, RoomPose::at([0.1, 1.6, 0.0]));
        mishap(&mut rig);
        rig.xr.maintain();
        assert_eq!((rig.sim.frames_ended() - ended, layer_count(&rig)), (1, 4), "{index}");
        for (shown, drawn) in rig.shown_views().iter().zip(drawn) {
            assert_eq!(
                (shown.pose, shown.image, shown.depth),
                (drawn.pose, drawn.image, None),
                "{index}"
            );
        }
    }
}

#[test]
fn an_eye_that_was_drawn_is_shown_with_its_own_pose_beside_one_that_was_not() {
    let mut rig = quest2().with(|setup| setup.request.grouping = ViewGrouping::PerView).start();
    let before = rig.shown_views();
    let late = Fault::result(Call::WaitSwapchainImage, XrResult::TIMEOUT_EXPIRED);
    rig.sim.inject(late.on_handle(before[1].image.swapchain));
    rig.sim.set_pose(Device::Head, RoomPose::at([1.0, 1.6, 0.0]));
    let after = rig.next_views();
    assert_near(
        [0, 1].map(|eye| after[eye].pose.position[0] - before[eye].pose.position[0]),
        [1.0, 0.0],
    );
}

#[test]
fn a_picture_is_repeated_for_half_a_second_and_not_across_a_sleep() {
    let (mut rig, _) = start_game(quest2());
    rig.sim.set_tracking(Device::Head, Tracking::Lost);
    let repeats = (0..100).filter(|_| rig.next_views().len() == 2).count();
    assert!((44..=45).contains(&repeats), "{repeats} frames at 90 Hz");
    assert_eq!(layer_count(&rig), 3, "passthrough and the layers stay");

    rig.sim.set_tracking(Device::Head, Tracking::Tracked);
    rig.frame();
    rig.sim.take_off();
    rig.run_until_state(SessionState::Idle);
    rig.sim.set_tracking(Device::Head, Tracking::Lost);
    rig.sim.put_on();
    rig.run_until_state(SessionState::Focused);
    assert!(rig.next_views().is_empty());
}

#[test]
fn swapchains_that_were_replaced_are_shown_until_the_new_ones_are_drawn() {
    let mut rig = quest2().start();
    let (old, frame) = (rig.shown_views()[0].image, rig.wait());
    rig.renderer.request.render_scale = 0.5;
    rig.xr.create_swapchains(&rig.renderer.request).unwrap();
    rig.renderer.maintain(&*rig.xr);
    rig.renderer.render(&*rig.xr, frame).unwrap();
    assert_eq!(rig.shown_views()[0].image, old);
    assert_ne!(rig.next_views()[0].image.swapchain, old.swapchain);
    rig.frame();
    assert_eq!(rig.sim.swapchains().len(), 1);
}

#[test]
fn a_head_that_has_never_had_a_position_stands_at_a_usual_height_and_says_so() {
    for headset in [Headset::quest2(), Headset::bare(), Headset::pimax5k()] {
        let mut rig = Setup::new(headset).build();
        let head = rig.xr.create_space(ReferenceSpace::View.into()).unwrap();
        rig.sim.set_tracking(Device::Head, Tracking::OrientationOnly);
        rig.sim.set_pose(
            Device::Head,
            RoomPose::at([5.0; 3]).facing(std::f32::consts::FRAC_PI_2, 0.0),
        );
        let frame = rig.start();
        assert!(frame.position_untracked && !frame.space(head).position_valid);
        assert_near(frame.space(head).pose.position, [0.0, 1.6, 0.0]);
        assert_near(frame.views[0].pose.position, [0.0, 1.6, 0.0315]);
        assert_near(frame.views[1].pose.position, [0.0, 1.6, -0.0315]);
        rig.sim.set_tracking(Device::Head, Tracking::Tracked);
        assert!(!rig.frame().position_untracked);
    }
}

#[test]
fn a_clock_that_jumps_and_then_runs_on_costs_one_frame() {
    let mut rig = quest2().start();
    for pause in [11, 3600, 400 * 86_400] {
        rig.sim.skip_time(Duration::from_secs(pause));
        let frames = [(); 3].map(|()| rig.run_until_frame());
        assert!(frames[1].should_render && rig.was_shown(&frames[2]));
        assert!(
            frames
                .iter()
                .all(|frame| frame.delta < Duration::from_millis(14) && frame.missed_frames == 0)
        );
    }
    assert_eq!(rig.count_events(is_lost), 0);
}
