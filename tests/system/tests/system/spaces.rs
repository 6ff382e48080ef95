//! Spaces, the floor, recentring, hands and gaze.

use crate::support::*;
use std::f32::consts::FRAC_PI_2;
use xr_sim::OriginChange;

fn track(rig: &Rig, space: ReferenceSpace) -> SpaceId {
    rig.xr.create_space(space.into()).unwrap()
}

fn take_recenterings(rig: &mut Rig) -> Vec<Option<Pose>> {
    rig.poll();
    let shift = |event| match event {
        Event::Recentered { shift, .. } => Some(shift),
        _ => None,
    };
    rig.events.drain(..).filter_map(shift).collect()
}

#[test]
fn reference_spaces_agree_whether_they_are_native_batched_or_emulated() {
    use ReferenceSpace::*;
    for headset in [
        Headset::quest3().with_extension("XR_KHR_locate_spaces"),
        Headset::quest2(),
        Headset::bare(),
    ] {
        for (tracking_space, origin) in
            [(Local, [1.0, 1.2, 0.0]), (LocalFloor, [1.0, 0.0, 0.0]), (Stage, [0.0; 3])]
        {
            let setup = Setup::new(headset.clone());
            let mut rig =
                setup.with(|setup| setup.descriptor.tracking_space = tracking_space).start();
            rig.sim.move_origin(OriginChange::local(RoomPose::at([1.0, 1.2, 0.0])));
            let in_room = [
                (View, [0.0, 1.6, 0.0]),
                (Local, [1.0, 1.2, 0.0]),
                (LocalFloor, [1.0, 0.0, 0.0]),
                (Stage, [0.0; 3]),
            ];
            let spaces = in_room.map(|(space, position)| (track(&rig, space), position));
            let frame = rig.frame();
            for (space, position) in spaces {
                assert!(frame.space(space).is_valid());
                assert_same_pose(Pose::at(origin) * frame.space(space).pose, Pose::at(position));
            }
        }
    }
}

#[test]
fn a_refused_batch_falls_back_to_one_call_for_each_space() {
    let mut rig = Setup::new(Headset::quest3().with_extension("XR_KHR_locate_spaces")).start();
    let head = track(&rig, ReferenceSpace::View);
    rig.sim
        .inject(Fault::result(Call::LocateSpacesKHR, XrResult::ERROR_VALIDATION_FAILURE).forever());
    assert_near(rig.frame().space(head).pose.position, [0.0, 1.6, 0.0]);
}

#[test]
fn a_time_that_the_runtime_refuses_does_not_cost_the_batch() {
    let mut rig = Setup::new(Headset::quest3().with_extension("XR_KHR_locate_spaces")).start();
    let head = track(&rig, ReferenceSpace::View);
    for call in [Call::LocateSpacesKHR, Call::LocateSpace] {
        rig.sim.inject(Fault::result(call, XrResult::ERROR_TIME_INVALID));
    }
    assert!(!rig.xr.locate_space(head, Time(1)).unwrap().is_valid());
    assert!(rig.frame().space(head).is_valid());
    assert_eq!(rig.sim.call_count(Call::LocateSpace), 1);
}

#[test]
fn a_space_that_the_runtime_will_not_locate_costs_no_other() {
    let (mut rig, actions) =
        start_with_actions(Setup::new(Headset::quest2().without_extension("XR_VERSION_1_1")));
    let (grip, head) = (right_grip(&rig, &actions), track(&rig, ReferenceSpace::View));
    rig.sim.inject(Fault::result(Call::LocateSpace, XrResult::ERROR_RUNTIME_FAILURE));
    let frame = rig.frame();
    assert_eq!([grip, head].map(|space| frame.space(space).is_valid()), [false, true]);
}

#[test]
fn the_emulated_floor_starts_from_a_guess_and_is_measured_once_the_stage_is_right() {
    let unfound = Tracking::Garbage { pose: RoomPose::IDENTITY, claims_valid: true };
    for early in [Tracking::Lost, unfound] {
        let mut rig = Setup::new(Headset::bare()).build();
        let head = track(&rig, ReferenceSpace::View);
        rig.sim.set_pose(Device::Head, RoomPose::at([0.0, 1.1, 0.0]));
        rig.sim.recenter();
        rig.sim.set_stage_tracking(early);
        assert_near(rig.start().space(head).pose.position, [0.0, 1.6, 0.0]);
        rig.sim.set_stage_tracking(Tracking::Tracked);
        assert_near(rig.frame().space(head).pose.position, [0.0, 1.1, 0.0]);

        rig.sim.set_pose(Device::Head, RoomPose::at([0.0, 1.8, 0.0]));
        rig.sim.recenter();
        assert_near([rig.frame().views[0].pose.position[1]], [1.8]);
    }
}

#[test]
fn with_no_stage_the_guessed_floor_stands_in_for_it() {
    let setup = Setup::new(Headset::bare()).with(|setup| {
        setup.headset.stage = false;
        setup.descriptor.tracking_space = ReferenceSpace::Stage;
    });
    let mut rig = setup.start();
    assert_near([rig.frame().views[0].pose.position[1]], [1.6]);
    assert_eq!(rig.xr.play_area(), None);
}

#[test]
fn the_play_area_is_given_where_it_is_known() {
    let rig = quest2().with(|setup| setup.headset.play_area = Some([3.0, 2.0])).start();
    assert_eq!(rig.xr.play_area(), Some([3.0, 2.0]));
    rig.sim.set_headset(|headset| headset.play_area = None);
    assert_eq!(rig.xr.play_area(), None);
}

#[test]
fn a_recentring_is_told_with_the_first_frame_that_uses_it() {
    for headset in [Headset::quest2(), Headset::bare()] {
        let mut rig = Setup::new(headset).start();
        let head = track(&rig, ReferenceSpace::View);
        rig.sim.move_origin(OriginChange::local(RoomPose::at([2.0, 1.6, 0.0])).in_frames(2));
        for (x, shifts) in [(0.0, 0), (0.0, 0), (-2.0, 1), (-2.0, 0)] {
            assert_near(rig.frame().space(head).pose.position, [x, 1.6, 0.0]);
            let told = take_recenterings(&mut rig);
            assert_eq!(told.len(), shifts);
            told.iter().for_each(|shift| assert_near(shift.unwrap().position, [2.0, 0.0, 0.0]));
        }
    }
}

#[test]
fn a_recentring_at_another_height_does_not_shift_the_floor() {
    for headset in [Headset::quest2(), Headset::bare()] {
        let mut rig = Setup::new(headset).start();
        rig.sim.set_pose(Device::Head, RoomPose::at([1.0, 1.1, 0.0]));
        rig.sim.recenter();
        rig.frame();
        assert_near(take_recenterings(&mut rig)[0].unwrap().position, [1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_burst_of_space_changes_is_one_recentring_and_other_spaces_are_none() {
    let mut rig = quest2().start();
    let moved = RoomPose::at([1.0, 1.6, 0.0]);
    rig.sim.move_origin(OriginChange::local(moved).in_frames(1).without_pose());
    rig.sim.move_origin(
        OriginChange::stage(RoomPose::at([1.0, 0.0, 0.0])).in_frames(2).without_pose(),
    );
    rig.sim.move_origin(OriginChange::local(moved).in_frames(3).without_pose());
    rig.turns(6);
    assert_eq!(take_recenterings(&mut rig), [None]);

    rig.sim.move_origin(OriginChange::stage(RoomPose::IDENTITY));
    rig.turns(3);
    assert_eq!(take_recenterings(&mut rig), []);
}

#[test]
fn the_world_origin_moves_turns_and_scales_poses_and_velocities_but_not_what_is_submitted() {
    let (mut rig, actions) = start_with_actions(quest2());
    let grip = right_grip(&rig, &actions);
    let submitted = rig.next_views()[0].pose;
    let turned_left = pose(RoomPose::at([10.0, 0.0, 0.0]).facing(FRAC_PI_2, 0.0));
    rig.xr.set_world_origin(WorldOrigin { pose: turned_left, scale: 2.0 }).unwrap();
    rig.sim.set_velocity(SimHand::Right, [0.0, 0.0, -0.001], [0.003, 0.0, 0.0]);

    let frame = rig.frame();
    assert_near(frame.space(grip).pose.position, [10.0 - 0.9, 2.6, -0.4]);
    assert_near(frame.space(grip).linear_velocity.unwrap().map(|it| it * 1e3), [-2.0, 0.0, 0.0]);
    assert_near(frame.space(grip).angular_velocity.unwrap().map(|it| it * 1e3), [0.0, 0.0, -3.0]);
    assert_near([frame.views[0].pose.distance(frame.views[1].pose)], [0.127]);
    assert_eq!(rig.shown_views()[0].pose, submitted);
    for scale in [0.0, -1.0, f32::NAN] {
        assert!(rig.xr.set_world_origin(WorldOrigin { pose: Pose::IDENTITY, scale }).is_err());
    }
}

#[test]
fn an_offset_space_swings_with_its_parent_and_outlives_it() {
    let (mut rig, actions) = start_with_actions(quest2());
    let grip = right_grip(&rig, &actions);
    let tip =
        rig.xr.create_space(SpaceDescriptor::Offset(grip, Pose::at([0.0, 0.0, -1.0]))).unwrap();
    rig.xr.destroy_space(grip);
    let reusing_the_slot = track(&rig, ReferenceSpace::View);
    rig.sim.set_velocity(SimHand::Right, [0.0; 3], [0.0, 0.01, 0.0]);
    let frame = rig.frame();
    assert_near(frame.space(tip).pose.position, [0.2, 1.3, -1.45]);
    assert_near(frame.space(tip).linear_velocity.unwrap(), [-0.01, 0.0, 0.0]);
    assert!(!frame.space(grip).is_valid() && frame.space(reusing_the_slot).is_valid());
    assert_eq!(ResultCode::of(&rig.xr.locate_space(grip, frame.display_time)), ResultCode::Stale);
}

#[test]
fn a_space_can_be_located_at_another_time_also_after_a_loss() {
    let mut rig = quest2().start();
    let head = track(&rig, ReferenceSpace::View);
    rig.sim.set_velocity(Device::Head, [2.0, 0.0, 0.0], [0.0; 3]);
    for _ in 0..2 {
        let frame = rig.run_until_shown();
        let earlier = rig.xr.locate_space(head, Time(frame.display_time.0 - 30_000_000)).unwrap();
        assert_near([frame.space(head).pose.position[0] - earlier.pose.position[0]], [0.06]);
        rig.sim.lose_session(Loss::Sudden);
    }
}

#[test]
fn hands_are_tracked_only_on_request_with_focus_and_where_there_is_a_sensor() {
    for (headset, lacks_sensors) in
        [(Headset::quest2(), false), (Headset::quest2(), true), (Headset::bare(), true)]
    {
        let mut rig = Setup::new(headset).build();
        rig.sim.set_quirks(|quirks| quirks.lacks_sensors = lacks_sensors);
        rig.sim.set_fingers(SimHand::Left, Some([0.0; 5]));
        assert_eq!(rig.start().hands, [None; 2]);
        assert_eq!(rig.sim.call_count(Call::CreateHandTrackerEXT), 0);
        assert_eq!(rig.xr.system_info().unwrap().capabilities.hand_tracking, !lacks_sensors);

        rig.xr.set_hand_tracking(true);
        rig.xr.set_world_origin(WorldOrigin { pose: Pose::IDENTITY, scale: 10.0 }).unwrap();
        let frame = rig.frame();
        assert_eq!(frame.hands.map(|hand| hand.is_some()), [!lacks_sensors, false]);
        if let Some(hand) = frame.hand(Hand::Left) {
            assert_near(hand[HandJoint::Palm].pose.position, [-2.0, 13.0, -4.5]);
            assert!((0.03..0.2).contains(&hand[HandJoint::IndexTip].radius));
        }
        rig.sim.set_focused(false);
        assert_eq!(rig.frame().hands, [None; 2]);
    }
}

#[test]
fn gaze_follows_the_eyes_where_they_are_tracked_and_is_never_valid_elsewhere() {
    for (headset, tracks_eyes) in [(Headset::quad(), true), (Headset::quest2(), false)] {
        let mut rig = Setup::new(headset).build();
        let gaze = rig.xr.create_space(SpaceDescriptor::EyeGaze).unwrap();
        rig.sim.set_pose(Device::Gaze, RoomPose::IDENTITY.facing(0.3, 0.0));
        let location = rig.start().space(gaze);
        assert_eq!(rig.xr.system_info().unwrap().capabilities.eye_gaze, tracks_eyes);
        assert_eq!(location.is_valid(), tracks_eyes);
        if tracks_eyes {
            assert_same_pose(location.pose, pose(RoomPose::at([0.0, 1.6, 0.0]).facing(0.3, 0.0)));
        }
    }
}

#[test]
fn a_move_of_any_reference_space_is_reported_with_the_frame_that_shows_it() {
    let mut rig =
        quest2().with(|setup| setup.descriptor.tracking_space = ReferenceSpace::Stage).start();
    let moves = [
        (xr_sim::OriginChange::local(RoomPose::at([1.0; 3])), ReferenceSpace::Local, 0),
        (xr_sim::OriginChange::stage(RoomPose::at([1.0; 3])), ReferenceSpace::Stage, 1),
    ];
    for (change, space, recenterings) in moves {
        rig.sim.move_origin(change.in_frames(2));
        let reported = [(); 3].map(|()| {
            rig.frame();
            rig.poll();
            rig.events.contains(&Event::SpaceChanged(space))
        });
        assert_eq!(reported, [false, false, true]);
        assert_eq!(
            rig.count_events(|event| matches!(event, Event::Recentered { .. })),
            recenterings
        );
    }
}
