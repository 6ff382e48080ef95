//! Bare hands as input: by the runtime's profile, and from joints where it has none.

use crate::support::*;

const PROFILE: &str = "/interaction_profiles/ext/hand_interaction_ext";
const POSES: [&str; 4] = ["standard/grip", "standard/aim", "fingers/pinch_ext", "fingers/poke_ext"];

/// A Quest has the profile, and a Pico 4 lacks it.
fn start(headset: Headset) -> (Rig, Actions) {
    let mut set = ActionSetDescriptor::new("fingers");
    let mut map = ActionMap::standard();
    for (name, kind, input) in [
        ("pinch_ext", ActionKind::Pose, "pinch_ext/pose"),
        ("poke_ext", ActionKind::Pose, "poke_ext/pose"),
        ("pinched", ActionKind::Bool, "pinch_ext/value"),
    ] {
        set = set.with_action(ActionDescriptor::new(name, kind).per_hand());
        let paths = Hand::BOTH.map(|hand| format!("{}/input/{input}", hand.path()));
        map = map.bind(PROFILE, &format!("fingers/{name}"), paths);
    }
    let mut rig = Setup::new(headset).with(|it| it.descriptor.joint_sources = true).build();
    let actions = rig.xr.declare_actions(&map.with_set(set)).unwrap();
    rig.xr.set_hand_tracking(true);
    rig.start();
    (rig, actions)
}

fn both_kinds() -> [(Rig, Actions); 2] {
    [Headset::quest2(), Headset::pico4()].map(start)
}

#[test]
fn a_pinch_is_the_trigger_and_a_grasp_the_squeeze_of_that_hand_alone() {
    for (mut rig, actions) in both_kinds() {
        let read = |frame: &FrameState, hand| {
            let value = |name| frame.action(actions.get_for::<f32>(name, hand).unwrap());
            ["standard/trigger", "standard/squeeze"].map(|it| (value(it).active, value(it).value))
        };
        rig.sim.set_bare(SimHand::Left, true);
        rig.sim.set_bare(SimHand::Right, true);
        assert_eq!(read(&rig.frame(), Hand::Right), [(true, 0.0); 2]);

        rig.sim.press(SimHand::Right, Button::Trigger);
        let frame = rig.frame();
        assert_eq!(read(&frame, Hand::Right), [(true, 1.0), (true, 0.0)]);
        assert_eq!(read(&frame, Hand::Left), [(true, 0.0); 2]);
        assert!(frame.action(actions.get::<bool>("fingers/pinched").unwrap()).just_pressed);

        rig.sim.press(SimHand::Left, Button::Squeeze);
        assert_eq!(read(&rig.frame(), Hand::Left), [(true, 0.0), (true, 1.0)]);

        rig.xr.set_action_set_active(actions.set("standard").unwrap(), false).unwrap();
        let grip = right_grip(&rig, &actions);
        let frame = rig.frame();
        assert!(read(&frame, Hand::Left) == [(false, 0.0); 2] && !frame.space(grip).is_valid());
    }
}

#[test]
fn the_four_poses_lie_in_the_hand_as_the_specification_says() {
    for (mut rig, actions) in both_kinds() {
        for (hand, simulated, side) in
            [(Hand::Left, SimHand::Left, -1.0), (Hand::Right, SimHand::Right, 1.0)]
        {
            let space =
                |name| rig.xr.create_space(actions.get_for::<Pose>(name, hand).unwrap().into());
            let spaces = POSES.map(|name| space(name).unwrap());
            rig.sim.set_bare(simulated, true);
            rig.sim.press(simulated, Button::Trigger);
            let frame = rig.frame();
            let (joints, [grip, aim, pinch, poke]) =
                (frame.hand(hand).unwrap(), spaces.map(|it| frame.space(it).pose));
            // The palm faces down, so the thumb is towards the other hand.
            assert_near(grip.forward(), [-side, 0.0, 0.0]);
            assert_near(grip.rotate([1.0, 0.0, 0.0]), [0.0, side, 0.0]);
            assert_near(aim.forward(), [0.0, 0.0, -1.0]);
            assert!(pinch.distance(joints[HandJoint::ThumbTip].pose) < 0.01);
            let tip = joints[HandJoint::IndexTip];
            assert_near([poke.distance(tip.pose)], [tip.radius]);
        }
    }
}

#[test]
fn a_hand_that_is_moved_has_a_velocity_and_is_where_it_was_put() {
    for (mut rig, actions) in both_kinds() {
        let grip = right_grip(&rig, &actions);
        rig.sim.set_bare(SimHand::Right, true);
        let mut frame = rig.frame();
        for step in 1..=3 {
            rig.sim.move_to(SimHand::Right, RoomPose::at([0.01 * step as f32, 1.0, 0.0]));
            frame = rig.frame();
        }
        let speed = 0.01 / frame.delta.as_secs_f32();
        assert_near(frame.space(grip).linear_velocity.unwrap(), [speed, 0.0, 0.0]);
        assert_near(frame.space(grip).pose.position, [0.03, 0.97, 0.0]);
    }
}

#[test]
fn joints_say_whether_a_camera_or_a_controller_gave_them() {
    let (mut rig, _) = start(Headset::quest2());
    rig.sim.set_bare(SimHand::Left, true);
    rig.sim.set_fingers(SimHand::Right, Some([0.5; 5]));
    let sources = rig.frame().hands.map(|hand| hand.unwrap().source);
    assert_eq!(sources, [JointSource::Camera, JointSource::Controller]);
}

#[test]
fn an_actions_inputs_are_given_as_paths_that_follow_what_the_hand_holds() {
    let (mut rig, actions) = start(Headset::quest2());
    let trigger = actions.get_for::<f32>("standard/trigger", Hand::Left).unwrap().id();
    assert_eq!(rig.xr.bound_input_paths(trigger), ["/user/hand/left/input/trigger/value"]);
    rig.sim.set_bare(SimHand::Left, true);
    rig.frame();
    assert_eq!(rig.xr.bound_input_paths(trigger), ["/user/hand/left/input/aim_activate_ext/value"]);
}
