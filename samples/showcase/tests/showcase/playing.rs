//! Grabbing, throwing, calling, teleporting and turning.

use std::f32::consts::FRAC_PI_6;

use anyhow::{Context, Result};
use glam::Vec3;
use xr_sim::{Button, Hand, Pose};

use crate::visit::{Visit, position};

/// The middle toy on the table, and how far its centre is above what it lies on.
const TOY: Vec3 = Vec3::new(0.0, 0.985, -1.15);
const TOY_RADIUS: f32 = 0.065;
const FRAMES_A_SECOND: u32 = 72;

fn at(place: Vec3) -> Pose {
    Pose::at([place.x, place.y, place.z])
}

#[test]
fn a_toy_is_grabbed_carried_thrown_and_goes_home() -> Result<()> {
    Visit::run("--refresh-rate 72", |visit| {
        let toy = visit.object_at(TOY).context("no toy on the table")?;
        visit.sim.set_pose(Hand::Right, at(TOY));
        visit.sim.press(Hand::Right, Button::Squeeze);
        visit.step(2)?;
        let taps = visit.sim.take_haptics();
        assert!(taps.len() == 1 && taps[0].hand == Hand::Right);

        let raised = Vec3::new(0.4, 1.5, -0.3);
        visit.sim.set_pose(Hand::Right, at(raised));
        visit.step(1)?;
        let held = visit.object_at(raised).context("nothing follows the hand")?;
        assert!(held.model == toy.model && held.attached_to.is_some());

        visit.sim.set_velocity(Hand::Right, [2.0, 1.0, 0.0], [0.0; 3]);
        visit.sim.release(Hand::Right, Button::Squeeze);
        let mut heights = Vec::new();
        for _ in 0..2 * FRAMES_A_SECOND {
            visit.step(1)?;
            heights.push(visit.follow(toy).y);
        }
        assert!(heights.array_windows().any(|[a, b, c]| a > b && b < c), "it never bounced");
        let rest = visit.follow(toy);
        assert!(rest.x > 1.7 && (rest.y - TOY_RADIUS).abs() < 1e-3, "it lies at {rest}");

        visit.step(4 * FRAMES_A_SECOND)?;
        assert!(visit.follow(toy).distance(TOY) < 1e-3);
        Ok(())
    })
}

#[test]
fn the_trigger_calls_the_toy_that_the_ray_meets() -> Result<()> {
    Visit::run("--refresh-rate 72", |visit| {
        let toy = visit.object_at(TOY).context("no toy on the table")?;
        let hand = TOY + Vec3::Z * 1.5;
        visit.sim.set_pose(Hand::Right, at(hand));
        visit.step(1)?;
        visit.object_at(TOY + Vec3::Z * TOY_RADIUS).context("no dot where the ray ends")?;

        visit.sim.press(Hand::Right, Button::Trigger);
        visit.step(FRAMES_A_SECOND * 7 / 10 + 1)?;
        assert!(visit.follow(toy).distance(hand) < 0.12, "it is at {}", visit.follow(toy));
        Ok(())
    })
}

#[test]
fn the_left_stick_teleports_to_the_end_of_its_arc_but_not_into_the_lake() -> Result<()> {
    Visit::run("", |visit| {
        let (idle, hand) = (visit.seen.objects.len(), Pose::at([-0.2, 1.3, -0.45]));
        let mut throw_arc = |yaw: f32, pitch: f32| {
            visit.sim.set_pose(Hand::Left, hand.facing(yaw, pitch));
            visit.sim.set_thumbstick(Hand::Left, [0.0, 1.0]);
            visit.step(2)?;
            assert!(visit.seen.objects.len() > idle + 3, "no arc is drawn");
            let on_floor = |place: &Vec3| (place.y - 0.02).abs() < 1e-3;
            let ring = visit.seen.objects.iter().rev().take(5).map(position).find(on_floor);
            visit.sim.set_thumbstick(Hand::Left, [0.0; 2]);
            visit.step(2)?;
            anyhow::Ok((ring, Vec3::from(visit.seen.head.position)))
        };

        let (ring, head) = throw_arc(180f32.to_radians(), 35f32.to_radians())?;
        assert!(ring.is_none() && head.distance(Vec3::Y * 1.6) < 1e-3, "{ring:?} {head}");
        let (ring, head) = throw_arc(60f32.to_radians(), 0.0)?;
        let ring = ring.context("no ring marks the landing")?;
        assert!(ring.x < -2.0 && head.distance(ring.with_y(1.6)) < 1e-3, "{ring} {head}");
        Ok(())
    })
}

#[test]
fn the_right_stick_turns_once_a_push() -> Result<()> {
    Visit::run("", |visit| {
        visit.sim.set_thumbstick(Hand::Right, [1.0, 0.0]);
        visit.step(6)?;
        let to_the_right = Vec3::new(FRAC_PI_6.sin(), 0.0, -FRAC_PI_6.cos());
        assert!(to_the_right.distance(visit.seen.head.forward().into()) < 1e-3);
        Ok(())
    })
}

#[test]
fn a_steady_step_allocates_nothing_and_adds_nothing() -> Result<()> {
    Visit::run("--objects 10000", |visit| {
        visit.step(10)?;
        let objects = visit.seen.objects.len();
        for _ in 0..20 {
            visit.step(1)?;
            assert_eq!((visit.seen.allocations, visit.seen.objects.len()), (0, objects));
        }
        assert!(objects > 10_000);
        Ok(())
    })
}
