//! Pick up the balls and throw them into the pool.

use anyhow::Result;
use rpi::{Emitter, Material, Mesh, Sign};
use xr_ecs::{glam::Vec3, prelude::*};
use xr_host::{BaseScene, Game, Launch, Options, Setup};
use xr_interface::{LayerPlacement, LayerShape, Pose};

// Metres: +X is to the right, +Y is up from the floor, and -Z is ahead.
const POOL: Vec3 = Vec3::new(0.0, 0.0, -2.8);
const POOL_RADIUS: f32 = 0.9;
const BALL_RADIUS: f32 = 0.05;

/// A ball, and where it starts.
#[derive(Component)]
struct Ball(Vec3);

/// Runs the game.
pub fn run(launch: Launch, options: Options) -> Result<()> {
    xr_host::run(launch, options, build)
}

xr_launch::android_main!("my-game", run);

fn build(setup: &mut Setup) -> Result<Game> {
    setup.declare_actions(include_str!("../actions.toml"))?;
    let reset = setup.action::<bool>("game/reset")?;
    let quad = LayerShape::Quad { size: [2.4, 0.6] };
    let sign = setup.add_layer(LayerPlacement::new(quad, Pose::at([0.0, 2.1, -4.0])), score(0))?;

    let mut game = Game::new(setup)?;
    let paint = |color, roughness| Material::new(color, 0.0, roughness);
    let lawn = game.add_model(Mesh::plane([900.0; 2])?, paint([0.07, 0.17, 0.04], 1.0))?;
    game.spawn([0.0, -0.1, 0.0], lawn);
    let floor = game.add_model(Mesh::cylinder(6.0, 0.2)?, paint([0.42, 0.34, 0.26], 0.8))?;
    game.spawn([0.0, -0.1, 0.0], (floor, Bounds::Box(Vec3::new(4.2, 0.1, 4.2)), TeleportSurface));
    let pool = game.add_model(Mesh::cylinder(POOL_RADIUS, 0.02)?, paint([0.0, 0.2, 0.4], 0.1))?;
    game.spawn(POOL, pool);
    let column = game.add_model(Mesh::cylinder(0.2, 3.0)?, paint([0.8, 0.76, 0.68], 0.6))?;
    for angle in (0..12).map(|step| (15.0 + 30.0 * step as f32).to_radians()) {
        game.spawn([5.5 * angle.sin(), 1.5, 5.5 * angle.cos()], column.clone());
    }

    let stand = game.add_model(Mesh::cylinder(0.02, 1.15)?, paint([0.03; 3], 0.3))?;
    let ball = game.add_model(Mesh::sphere(BALL_RADIUS)?, paint([1.0; 3], 0.25))?;
    let falls = Ballistic::landing_at(BALL_RADIUS);
    for (x, color) in [(-0.3, [0.0, 0.5, 0.1]), (0.0, [0.8, 0.0, 0.0]), (0.3, [0.9, 0.6, 0.0])] {
        let home = Vec3::new(x, 1.15 + BALL_RADIUS, -0.6);
        game.spawn(home.with_y(1.15 / 2.0), stand.clone());
        game.spawn(home, (Ball(home), ball.tinted(color), Bounds::Sphere(BALL_RADIUS), falls));
    }

    game.add_systems(
        move |frame: Res<XRFrame>, balls: Query<(Entity, &Ball)>, mut to: Commands| {
            for (entity, ball) in balls.iter().filter(|_| frame.action(reset).just_pressed) {
                to.entity(entity).insert((WorldPose::at(ball.0), Velocity::default(), falls));
            }
        },
    );
    let mut shown = 0;
    game.add_systems(move |balls: Query<&WorldPose, With<Ball>>, mut scene: ResMut<BaseScene>| {
        let lying = balls.iter().filter(|ball| ball.position.y < 2.0 * BALL_RADIUS);
        let count = lying.filter(|ball| ball.position.distance(POOL) < POOL_RADIUS).count();
        if std::mem::replace(&mut shown, count) != count {
            sign.set_content(score(count));
            scene.0.emitters = vec![Emitter::new(POOL.into(), 200 * count as u32)];
        }
    });
    Ok(game)
}

fn score(count: usize) -> Sign {
    Sign::new(format!("Squeeze a ball, and throw it\nIn the pool: {count} of 3"))
}
