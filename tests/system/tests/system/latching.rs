//! Locating again, just before a frame is submitted.

use crate::support::*;

fn nod(rig: &Rig, degrees: f32, metres: f32) {
    rig.sim
        .set_pose(Device::Head, RoomPose::at([metres, 1.6, 0.0]).facing(0.0, degrees.to_radians()));
}

#[test]
fn latching_moves_views_spaces_and_hands_and_keeps_all_else() {
    let (mut rig, actions) = start_with_actions(quest2());
    let (grip, trigger) =
        (right_grip(&rig, &actions), actions.get::<f32>("standard/trigger").unwrap());
    rig.xr.set_hand_tracking(true);
    rig.sim.set_fingers(SimHand::Right, Some([0.0; 5]));
    let mut frame = rig.begin();
    let first = frame.snapshot();

    nod(&rig, 2.0, 0.01);
    rig.sim.set_pose(SimHand::Right, RoomPose::at([0.5, 1.0, 0.0]));
    rig.sim.press(SimHand::Right, Button::Trigger);
    rig.sim.set_headset(|headset| headset.views[0].fov.up = 0.3);
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::at([50.0; 3]), scale: 3.0 }).unwrap();
    assert!(rig.xr.late_latch(&mut frame, LatchMargin::default()));

    assert_near([frame.views[0].pose.angle(first.views[0].pose).to_degrees()], [2.0]);
    assert_near(frame.space(grip).pose.position, [0.5, 1.0, 0.0]);
    assert_near(frame.hand(Hand::Right).unwrap()[HandJoint::Palm].pose.position, [0.5, 1.0, 0.0]);
    assert_near(first.space(grip).pose.position, [0.2, 1.3, -0.45]);
    let kept =
        |it: &FrameState| (it.id, it.display_time, it.origin, it.views[0].fov, it.action(trigger));
    assert_eq!(kept(&frame), kept(&first));

    let drawn = frame.views[0];
    rig.renderer.draw(&*rig.xr, &mut frame).unwrap();
    rig.xr.end_frame(frame).unwrap();
    let shown = rig.shown_views()[0];
    assert!(shown.was_located);
    assert_eq!((pose(shown.pose), shown.fov.up), (drawn.runtime_pose, drawn.fov.up));
}

#[test]
fn latching_changes_nothing_beyond_the_margin_without_tracking_or_after_a_release() {
    let obstacles: [fn(&mut Rig, &mut BegunFrame); 5] = [
        |rig, _| nod(rig, 3.5, 0.0),
        |rig, _| nod(rig, 0.0, 0.04),
        |rig, _| rig.sim.set_tracking(Device::Head, Tracking::OrientationOnly),
        |rig, _| rig.sim.inject(Fault::result(Call::LocateViews, XrResult::ERROR_RUNTIME_FAILURE)),
        |rig, frame| rig.renderer.draw(&*rig.xr, frame).unwrap(),
    ];
    for obstacle in obstacles {
        let mut rig = quest2().start();
        let mut frame = rig.begin();
        let first = frame.snapshot();
        nod(&rig, 1.0, 0.0);
        obstacle(&mut rig, &mut frame);
        assert!(!rig.xr.late_latch(&mut frame, LatchMargin::default()));
        assert_eq!(frame.views, first.views);
    }
}

#[test]
fn a_hand_that_is_lost_or_found_between_the_two_samples_stays_as_it_was_recorded() {
    let mut rig = quest2().start();
    rig.xr.set_hand_tracking(true);
    rig.sim.set_fingers(SimHand::Left, Some([0.0; 5]));
    let mut frame = rig.begin();
    let recorded = frame.hands;
    rig.sim.set_fingers(SimHand::Left, None);
    rig.sim.set_fingers(SimHand::Right, Some([0.0; 5]));
    assert!(rig.xr.late_latch(&mut frame, LatchMargin::default()));
    assert!(frame.hands == recorded);
}
