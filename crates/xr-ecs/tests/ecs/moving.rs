use crate::stage::{Stage, assert_near};
use xr_ecs::{
    glam::{Quat, Vec3},
    *,
};
use xr_interface::{Hand, HandJoint, HandJoints, Location, Pose};

/// The left hand aims level from (1, 1.5, 0), over a floor at height 0.5.
fn aiming() -> Stage {
    let mut stage = Stage::new();
    stage.spawn([0.0; 3], (Bounds::Box(Vec3::new(20.0, 0.5, 20.0)), TeleportSurface));
    stage.place(stage.rig.aims[0], [1.0, 1.5, 0.0]);
    stage.input(stage.hands[0].thumbstick, [0.0, 1.0]);
    stage.step();
    stage
}

fn let_go(stage: &mut Stage) -> Vec<Interaction> {
    stage.input(stage.hands[0].thumbstick, [0.0; 2]);
    stage.step()
}

#[test]
fn a_teleport_puts_the_users_feet_where_the_arc_lands() {
    let mut stage = aiming();
    let teleporter = stage.get::<Teleporter>(stage.rig.aims[0]);
    let target = teleporter.target().unwrap();
    assert!(target.abs_diff_eq(Vec3::new(1.0, 0.5, -12f32.sqrt()), 0.03), "{target}");
    assert_eq!(teleporter.arc().last(), Some(&target));

    assert_eq!(let_go(&mut stage), [Interaction::Teleported(target)]);
    // The head is 1 to the right of the origin.
    assert_near(stage.position(stage.rig.origin), target - Vec3::X);
    assert!(stage.get::<Teleporter>(stage.rig.aims[0]).arc().is_empty());
}

#[test]
fn an_obstacle_a_wall_or_lost_focus_cancels_a_teleport() {
    let cancels: [fn(&mut Stage); 3] = [
        |stage| _ = stage.spawn([1.0, 0.5, -3.0], Bounds::Box(Vec3::new(1.0, 0.3, 1.0))),
        |stage| _ = stage.spawn([1.0, 1.0, -3.0], (Bounds::Box(Vec3::ONE), TeleportSurface)),
        Stage::lose_focus,
    ];
    for cancel in cancels {
        let mut stage = aiming();
        cancel(&mut stage);
        assert_eq!(stage.step(), []);
        assert_eq!(let_go(&mut stage), []);
        assert_near(stage.position(stage.rig.origin), Vec3::ZERO);
    }
}

#[test]
fn each_push_turns_the_user_once_about_their_head() {
    let mut stage = Stage::new();
    let mut turns = 0;
    for sideways in [0.5, 1.0, 1.0, 0.5, 1.0, 0.0, 1.0, 0.0, 1.0] {
        stage.input(stage.hands[1].thumbstick, [sideways, 0.0]);
        turns += stage.step().len();
    }
    let origin = *stage.get::<WorldPose>(stage.rig.origin);
    assert_eq!(turns, 3);
    assert_near(origin.forward(), Vec3::X);
    assert_near(origin.transform_point(Vec3::new(1.0, 1.6, 0.0)), [1.0, 1.6, 0.0]);
}

#[test]
fn a_stick_that_is_still_pushed_when_focus_returns_does_not_turn_again() {
    let mut stage = Stage::new();
    let push = |stage: &mut Stage, sideways| {
        stage.input(stage.hands[1].thumbstick, [sideways, 0.0]);
        stage.step().len()
    };
    assert_eq!(push(&mut stage, 1.0), 1);
    stage.lose_focus();
    stage.step();
    assert_eq!([1.0, 0.0, 1.0].map(|sideways| push(&mut stage, sideways)), [0, 0, 1]);
}

fn has_target(stage: &mut Stage) -> bool {
    stage.step();
    stage.get::<Teleporter>(stage.rig.aims[0]).target().is_some()
}

#[test]
fn a_hand_in_or_beyond_a_wall_neither_teleports_nor_points_past_it() {
    for depth in [-0.5, -0.7] {
        let mut stage = aiming();
        let (hand, thin) = (stage.rig.aims[0], Bounds::Box(Vec3::new(5.0, 5.0, 0.1)));
        let wall = stage.spawn([0.0, 0.0, -0.5], thin);
        stage.spawn([0.0, 0.0, -9.0], thin);
        stage.place(hand, [1.0, 1.5, depth]);
        assert!(!has_target(&mut stage));
        assert_eq!(stage.get::<Pointer>(hand).hit().map(|hit| hit.entity), Some(wall));
    }
}

#[test]
fn a_hand_under_a_table_still_reaches_what_the_eyes_can_see() {
    let mut stage = aiming();
    let hand = stage.rig.aims[0];
    stage.spawn([1.0, 1.2, -0.2], Bounds::Box(Vec3::new(0.5, 0.02, 0.3)));
    let panel = stage.spawn([1.0, 1.0, -9.0], Bounds::Box(Vec3::ONE));
    stage.place(hand, [1.0, 1.0, -0.3]);
    assert!(has_target(&mut stage));
    assert_eq!(stage.get::<Pointer>(hand).hit().map(|hit| hit.entity), Some(panel));
}

#[test]
fn a_target_needs_room_for_the_head() {
    // The floor is at 0.5, and the eyes will be 1.6 above it.
    for (ceiling, has_room) in [(2.1, false), (2.3, true)] {
        let mut stage = aiming();
        stage.spawn([1.0, ceiling + 1.0, -4.0], Bounds::Box(Vec3::ONE));
        assert_eq!(has_target(&mut stage), has_room);
    }
}

#[test]
fn a_pinch_with_the_palm_up_teleports_with_the_left_hand_and_turns_with_the_right() {
    let mut stage = Stage::new();
    stage.world.init_resource::<BareHands>();
    stage.world.insert_resource(stage.controls.clone());
    stage.spawn([0.0, -0.1, 0.0], (Bounds::Box(Vec3::new(20.0, 0.1, 20.0)), TeleportSurface));
    let down = Quat::from_rotation_x(-0.5);
    for aim in stage.rig.aims {
        *stage.location(aim) = Location::tracked_at(Pose::new([1.0, 1.2, 0.0], down));
    }
    let mut act = |hand: Hand, roll: f32, x: f32, pinch: f32| {
        let mut joints = HandJoints::default();
        joints.joints[HandJoint::Palm as usize].pose =
            Pose::new([x, 1.2, 0.0], Quat::from_rotation_z(roll));
        stage.next.hands[hand as usize] = Some(joints);
        stage.input(stage.hands[hand as usize].trigger, [pinch, 0.0]);
        stage.step()
    };
    assert!(matches!(act(Hand::Left, 0.0, 0.0, 1.0)[..], [Interaction::Selected { .. }]));
    assert_eq!(act(Hand::Left, 0.0, 0.0, 0.0), []);
    assert_eq!(act(Hand::Left, 3.0, 0.0, 1.0), [], "it aims, and selects nothing");
    assert!(matches!(act(Hand::Left, 3.0, 0.0, 0.0)[..], [Interaction::Teleported(_)]));

    assert_eq!([act(Hand::Right, 3.0, 0.0, 1.0), act(Hand::Right, 3.0, 0.03, 1.0)], [[], []]);
    assert_eq!(act(Hand::Right, 3.0, 0.07, 1.0), [Interaction::Turned(-30f32.to_radians())]);
    assert_eq!(act(Hand::Right, 3.0, 0.2, 1.0), []);
}
