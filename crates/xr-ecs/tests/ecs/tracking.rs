use crate::stage::{Stage, assert_near};
use xr_ecs::{bevy_ecs::prelude::*, *};
use xr_interface::{Event, Hand, HandJoint, HandJoints, Pose};

#[test]
fn a_space_keeps_its_pose_when_tracking_fails() {
    let mut stage = Stage::new();
    let grip = stage.rig.grips[0];
    stage.place(grip, [1.0, 2.0, 3.0]);
    stage.step();
    assert!(stage.get::<Tracking>(grip).is_valid());

    *stage.location(grip) = Default::default();
    stage.step();
    assert!(!stage.get::<Tracking>(grip).is_valid());
    assert_near(stage.position(grip), [1.0, 2.0, 3.0]);
}

#[test]
fn the_camera_has_the_headsets_views_or_one_of_its_own() {
    let mut stage = Stage::new();
    stage.step();
    assert_eq!(stage.get::<XRCamera>(stage.rig.camera).views(), stage.next.views);

    stage.world.entity_mut(stage.rig.camera).insert(WorldPose::at([4.0, 5.0, 6.0]));
    stage.step_flat();
    let [view] = stage.get::<XRCamera>(stage.rig.camera).views() else { panic!("not one view") };
    assert_eq!(view.pose, Pose::at([4.0, 5.0, 6.0]));
}

#[test]
fn joints_come_and_go_with_the_hand() {
    let mut stage = Stage::new();
    let hands = Hand::BOTH.map(|hand| stage.world.spawn(TrackedHand::new(hand)).id());
    let mut joints = HandJoints::default();
    joints.joints[HandJoint::IndexTip as usize].radius = 0.01;
    stage.next.hands[1] = Some(joints);
    stage.step();
    assert_eq!(hands.map(|hand| stage.get::<TrackedHand>(hand).joints()), [None, Some(&joints)]);

    stage.step_flat();
    assert_eq!(stage.get::<TrackedHand>(hands[1]).joints(), None);
}

#[test]
fn going_flat_releases_a_held_button_once() {
    let mut stage = Stage::new();
    let button = stage.hands[0].primary;
    stage.input(button, [1.0, 0.0]);
    stage.step();
    assert!(stage.world.resource::<XRFrame>().action(button).value);

    for released in [true, false] {
        stage.step_flat();
        let state = stage.world.resource::<XRFrame>().action(button);
        assert_eq!((state.pressed, state.just_released), (false, released));
    }
}

#[test]
fn an_event_is_read_once_and_then_forgotten() {
    #[derive(Resource, Default)]
    struct Seen(usize);
    fn count(mut events: MessageReader<XREvent>, mut seen: ResMut<Seen>) {
        seen.0 += events.read().count();
    }
    let mut stage = Stage::new();
    stage.world.init_resource::<Seen>();
    stage.schedule.add_systems(count.in_set(XRSystems::Game));

    stage.world.write_message(XREvent(Event::Exited));
    stage.step();
    stage.step();

    assert_eq!(stage.world.resource::<Seen>().0, 1);
    assert!(stage.world.resource::<Messages<XREvent>>().is_empty());
}

#[test]
fn the_camera_is_levelled_when_xr_ends_and_keeps_its_heading() {
    let mut stage = Stage::new();
    let (camera, head) = (stage.rig.camera, stage.rig.grips[0]);
    let space = *stage.get::<TrackedSpace>(head);
    stage.world.entity_mut(camera).insert(space);
    stage.place(head, [0.0; 3]);
    let tilted = glam::Quat::from_euler(glam::EulerRot::YXZ, 90f32.to_radians(), 0.4, 0.7);
    stage.location(head).pose.orientation = tilted.to_array();
    stage.step();

    stage.step_flat();
    let view = stage.get::<XRCamera>(camera).views()[0];
    assert_near(view.pose.forward().into(), [-1.0, 0.0, 0.0]);
    assert_near(view.pose.rotate([0.0, 1.0, 0.0]).into(), [0.0, 1.0, 0.0]);
}
