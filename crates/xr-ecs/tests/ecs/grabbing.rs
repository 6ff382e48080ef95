use crate::stage::{Stage, assert_near};
use xr_ecs::{
    Interaction::{Grabbed, Released, Selected},
    bevy_ecs::prelude::*,
    glam::{Quat, Vec3},
    *,
};
use xr_interface::Pose;

/// The left hand at (0, 1, 0), holding a ball 0.1 in front of it.
fn holding() -> (Stage, Entity, Entity) {
    let mut stage = Stage::new();
    let hand = stage.rig.grips[0];
    stage.spawn([0.0, 1.0, 0.12], (Bounds::Sphere(0.08), Grabbable::default()));
    let object = stage.spawn([0.0, 1.0, -0.1], (Bounds::Sphere(0.08), Grabbable::default()));
    stage.place(hand, [0.0, 1.0, 0.0]);
    stage.input(stage.hands[0].squeeze, [1.0, 0.0]);
    assert_eq!(stage.step(), [Grabbed { hand, object }]);
    (stage, hand, object)
}

fn let_go(stage: &mut Stage) -> Vec<Interaction> {
    stage.input(stage.hands[0].squeeze, [0.0; 2]);
    stage.step()
}

#[test]
fn the_nearest_object_follows_the_hand_as_it_was_taken() {
    let (mut stage, hand, object) = holding();
    stage.location(hand).pose =
        Pose::new([2.0, 1.0, 0.0], Quat::from_rotation_y(90f32.to_radians()));
    stage.step();
    assert_near(stage.position(object), [1.9, 1.0, 0.0]);
}

#[test]
fn nothing_is_grabbed_from_out_of_reach() {
    let mut stage = Stage::new();
    stage.spawn([0.0, 0.0, -0.2], (Bounds::Box(Vec3::splat(0.1)), Grabbable::default()));
    stage.place(stage.rig.grips[0], [0.0; 3]);
    stage.input(stage.hands[0].squeeze, [1.0, 0.0]);
    assert_eq!(stage.step(), []);
}

#[test]
fn a_throw_has_the_hands_velocity_and_its_swing() {
    let (mut stage, hand, object) = holding();
    stage.location(hand).linear_velocity = Some([0.0, 2.0, 0.0]);
    stage.location(hand).angular_velocity = Some([0.0, 10.0, 0.0]);
    assert_eq!(let_go(&mut stage), [Released { hand, object }]);
    assert_near(stage.get::<Velocity>(object).linear, [-1.0, 2.0, 0.0]);
}

#[test]
fn without_velocities_a_throw_is_measured_and_a_teleport_adds_nothing() {
    let (mut stage, hand, object) = holding();
    stage.next.origin.pose = Pose::at([5.0, 0.0, 0.0]);
    stage.place(hand, [5.0, 1.0, -0.03]);
    let_go(&mut stage);
    assert_near(stage.get::<Velocity>(object).linear, [0.0, 0.0, -3.0]);
}

#[test]
fn losing_focus_drops_an_object_and_it_falls_to_its_floor() {
    let (mut stage, hand, object) = holding();
    stage.world.entity_mut(object).insert(Ballistic::landing_at(0.08));
    stage.location(hand).linear_velocity = Some([9.0, 0.0, 0.0]);
    stage.step();
    stage.lose_focus();
    assert_eq!(stage.step(), [Released { hand, object }]);

    (1..20).for_each(|_| drop(stage.step()));
    assert_near(stage.position(object), [0.0, 1.0 - 9.81 * 0.2 * 0.2 / 2.0, -0.1]);
    (0..40).for_each(|_| drop(stage.step()));
    assert_near(stage.position(object), [0.0, 0.08, -0.1]);
}

#[test]
fn the_other_hand_can_take_an_object() {
    let (mut stage, hand, object) = holding();
    let other = stage.rig.grips[1];
    stage.place(other, [0.0, 1.0, -0.2]);
    stage.input(stage.hands[1].squeeze, [1.0, 0.0]);
    assert_eq!(stage.step(), [Released { hand, object }, Grabbed { hand: other, object }]);
    assert_eq!(let_go(&mut stage), []);
    assert_eq!(stage.get::<Grabbable>(object).holder(), Some(other));
    assert_eq!(stage.get::<Grabber>(hand).held(), None);
}

#[test]
fn a_hand_or_an_object_may_be_despawned_while_held() {
    let (mut stage, hand, object) = holding();
    stage.world.despawn(object);
    stage.step();
    assert_eq!(stage.get::<Grabber>(hand).held(), None);

    let (mut stage, hand, object) = holding();
    stage.world.despawn(hand);
    assert_eq!(stage.step(), [Released { hand, object }]);
    assert_eq!(stage.get::<Grabbable>(object).holder(), None);
}

#[test]
fn a_ray_selects_the_nearest_thing_that_is_not_in_the_hand() {
    let (mut stage, _, _) = holding();
    let pointer = stage.rig.aims[0];
    stage.spawn([0.0, 1.0, -6.0], Bounds::Sphere(1.0));
    stage.spawn([0.6, 1.0, -2.0], Bounds::Box(Vec3::splat(0.5)));
    let near = stage.spawn([0.2, 1.0, -4.0], Bounds::Box(Vec3::splat(0.5)));
    stage.place(pointer, [0.0, 1.0, 0.0]);
    stage.input(stage.hands[0].trigger, [1.0, 0.0]);

    let [Selected { hit, .. }] = stage.step()[..] else { panic!("nothing was selected") };
    assert_eq!(hit.entity, near);
    assert_near(hit.point, [0.0, 1.0, -3.5]);
    assert_near(hit.normal, Vec3::Z);

    stage.world.despawn(near);
    assert_eq!(stage.step(), []);
    assert_near(stage.get::<Pointer>(pointer).hit().unwrap().point, [0.0, 1.0, -5.0]);
    stage.step_flat();
    assert_eq!(stage.get::<Pointer>(pointer).hit(), None);
}

#[test]
fn a_throw_has_the_origins_steady_motion_and_none_of_its_jumps() {
    for (steps, speed) in [([0.03; 3], 3.0), ([0.0, 0.0, 5.0], 0.0), ([0.0, 5.0, 0.0], 0.0)] {
        let (mut stage, hand, object) = holding();
        for (index, step) in steps.into_iter().enumerate() {
            stage.next.origin.pose.position[0] += step;
            stage.location(hand).pose.position[0] += step;
            if index == 2 {
                let_go(&mut stage)
            } else {
                stage.step()
            };
        }
        assert_near(stage.get::<Velocity>(object).linear, [speed, 0.0, 0.0]);
    }
}

#[test]
fn a_controller_keeps_its_object_through_a_short_dropout_only() {
    let (mut stage, hand, object) = holding();
    stage.next.focused = true;
    let mut stay_away = |frames| {
        stage.next.actions.fill(Default::default());
        let away: Vec<_> = (0..frames).flat_map(|_| stage.step()).collect();
        stage.input(stage.hands[0].squeeze, [1.0, 0.0]);
        stage.step();
        away
    };
    assert_eq!(stay_away(20), []);
    assert_eq!(stay_away(20), []);
    assert_eq!(stay_away(30), [Released { hand, object }]);
}
