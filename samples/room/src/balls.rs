//! Shooting balls, and bouncing them off the room.

use anyhow::Result;
use rpi::{Material, Mesh};
use xr_ecs::{RealSurface, glam::Vec3, prelude::*};
use xr_host::Game;
use xr_interface::Hand;

pub(crate) const RADIUS: f32 = 0.04;
const SPEED: f32 = 3.0;
const GRAVITY: f32 = 9.81;
/// The share of its speed into a surface that a ball comes back with.
const BOUNCE: f32 = 0.7;
const SECONDS_ALIVE: f32 = 8.0;

#[derive(Component)]
pub(crate) struct Ball {
    velocity: Vec3,
    age: f32,
}

pub(crate) fn add(game: &mut Game) -> Result<()> {
    let model =
        game.add_model(Mesh::sphere(RADIUS)?, Material::new([0.9, 0.02, 0.02], 0.0, 0.4))?;
    let aims = game.rig().aims;
    let shoot = move |(frame, controls): (Res<XRFrame>, Res<StandardControls>),
                      hands: Query<(&WorldPose, &Tracking)>,
                      mut commands: Commands| {
        for (hand, aim) in Hand::BOTH.into_iter().zip(aims) {
            if let Ok((pose, tracking)) = hands.get(aim)
                && tracking.is_valid()
                && frame.action(controls.hand(hand).trigger).just_pressed
            {
                let ball = Ball { velocity: pose.forward() * SPEED, age: 0.0 };
                commands.spawn((ball, *pose, model.clone()));
            }
        }
    };
    game.add_systems((shoot, fly));
    Ok(())
}

fn fly(
    frame: Res<XRFrame>,
    mut balls: Query<(Entity, &mut Ball, &mut WorldPose)>,
    surfaces: Query<&RealSurface>,
    mut commands: Commands,
) {
    let seconds = frame.delta().as_secs_f32();
    for (entity, mut ball, mut pose) in &mut balls {
        ball.velocity.y -= GRAVITY * seconds;
        let from = pose.position;
        pose.position += ball.velocity * seconds;
        for surface in &surfaces {
            // Both ends of the step are tested, so that a fast ball cannot pass through.
            let [[.., before], [x, y, after]] =
                [from, pose.position].map(|it| surface.pose.inverse().transform_point(it.into()));
            if before > 0.0 && after < RADIUS && after < before && surface.contains([x, y]) {
                let normal = -Vec3::from(surface.pose.forward());
                pose.position += normal * (RADIUS - after);
                let into = ball.velocity.dot(normal).min(0.0);
                ball.velocity -= normal * into * (1.0 + BOUNCE);
            }
        }
        ball.age += seconds;
        if ball.age > SECONDS_ALIVE {
            commands.entity(entity).despawn();
        }
    }
}
