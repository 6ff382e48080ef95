use anyhow::Result;
use bevy::light::Skybox;
use bevy::pbr::ViewLightEntities;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};
use xr_bevy::Playtest;
use xr_bevy::prelude::*;
use xr_launch::xr_sim::{Call, Device, Fault, Pose};

use crate::support::*;

/// In the room.
const BALL: Vec3 = Vec3::new(0.3, 1.4, -2.0);
const RADIUS: f32 = 0.1;

fn assert_ball_is_in_place(game: &Playtest, what: &str) -> Result<()> {
    for (view, picture) in game.sim.pictures()?.iter().enumerate() {
        let (expected, ahead) = pinhole(picture, BALL);
        let seen = red_centre(picture).unwrap_or_else(|| panic!("{what}: view {view} has no ball"));
        assert!(seen.distance(expected) < 0.75, "{what}, view {view}: {seen} and not {expected}");

        let depth = game.sim.depth(view)?;
        let metres = depth.metres[expected.y as usize * depth.width as usize + expected.x as usize];
        let surface = ahead * (1.0 - RADIUS / BALL.distance(picture.eye.position.into()));
        assert!((metres - surface).abs() < 0.02, "{what}, view {view}: {metres} m, not {surface}");
    }
    Ok(())
}

#[test]
fn pixels_and_depth_are_where_a_pinhole_camera_puts_them() -> Result<()> {
    for headset in ["quest3", "pimax5k"] {
        let mut ball = Entity::PLACEHOLDER;
        let mut game =
            start(headset, |app| ball = spawn(app, Sphere::new(RADIUS), unlit(RED), BALL))?;
        let tilt = Quat::from_euler(EulerRot::YXZ, -0.2, 0.1, 0.3);
        game.sim
            .set_pose(Device::Head, Pose { position: [0.1, 1.5, 0.2], orientation: tilt.into() });
        game.step(1)?;
        assert_ball_is_in_place(&game, headset)?;

        the::<MainCamera>(&mut game.app).insert(Msaa::Off);
        game.step(2)?;
        assert_ball_is_in_place(&game, "one sample")?;

        // The ball moves with the rig's parent, so the user sees no change, even in the first frame.
        let vehicle = game.app.world_mut().spawn((Transform::IDENTITY, Visibility::default())).id();
        let rig = the::<XRRig>(&mut game.app).id();
        game.app.world_mut().entity_mut(vehicle).add_children(&[rig, ball]);
        let moved = Transform::from_xyz(30.0, 2.0, -7.0).with_rotation(Quat::from_rotation_y(2.0));
        game.app.world_mut().entity_mut(vehicle).insert(moved);
        game.step(1)?;
        assert_ball_is_in_place(&game, "moved")?;
        game.app.world_mut().entity_mut(vehicle).insert(moved.with_scale(Vec3::splat(3.0)));
        game.step(2)?;
        assert_ball_is_in_place(&game, "scaled")?;
        game.quit()?;
    }
    Ok(())
}

#[test]
fn a_head_that_turns_while_the_frame_is_recorded_is_drawn_where_it_ends() -> Result<()> {
    let mut game = start("quest3", |app| _ = spawn(app, Sphere::new(RADIUS), unlit(RED), BALL))?;
    let turned =
        Pose { orientation: Quat::from_rotation_y(0.04).into(), ..game.sim.pose(Device::Head) };
    game.sim.inject(Fault::run(Call::BeginFrame, move |sim| sim.set_pose(Device::Head, turned)));
    game.step(1)?;

    let frame = game.sim.last_frame().expect("no frame");
    let submitted = Quat::from_array(frame.views()[0].pose.orientation);
    assert!(submitted.angle_between(Quat::from_array(turned.orientation)) < 0.002, "{submitted}");
    assert_ball_is_in_place(&game, "latched")?;
    game.quit()
}

#[test]
fn one_set_of_shadow_maps_serves_both_canted_eyes() -> Result<()> {
    // Straight ahead, and far enough to each side that one eye alone sees it.
    const SHADOWS: [Vec3; 3] =
        [Vec3::new(0.0, 0.0, -3.0), Vec3::new(-7.0, 0.0, -3.0), Vec3::new(7.0, 0.0, -3.0)];
    let game = start("pimax5k", |app| {
        spawn(app, Plane3d::default().mesh().size(60.0, 60.0), Color::WHITE, Vec3::ZERO);
        for at in SHADOWS {
            spawn(app, Cuboid::new(2.0, 0.1, 1.0), RED, at + Vec3::Y * 3.0);
        }
        let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
        app.world_mut().spawn((sun, Transform::default().looking_to(Vec3::NEG_Y, Vec3::Z)));
    })?;
    keep(&game, "shadows")?;

    for (view, picture) in game.sim.pictures()?.iter().enumerate() {
        let green = |at: Vec3| picture.color_toward(at.into()).map(|color| color[1]);
        assert_eq!(green(SHADOWS[2 - view]), None, "view {view} sees the other's side");
        for shadow in [SHADOWS[0], SHADOWS[1 + view]] {
            let [dark, lit] = [shadow, shadow + Vec3::NEG_Z * 2.0].map(green);
            assert!(
                dark.zip(lit).is_some_and(|(dark, lit)| dark < lit / 2),
                "{shadow}: {dark:?}, {lit:?}"
            );
        }
    }
    let render = game.app.sub_app(RenderApp).world();
    let mut views = render
        .try_query_filtered::<&ViewLightEntities, With<ExtractedCamera>>()
        .expect("no camera has lights");
    let drawn: usize = views.iter(render).map(|view| view.lights.len()).sum();
    assert_eq!(drawn, bevy::light::CascadeShadowConfig::default().bounds.len());
    game.quit()
}

#[test]
fn the_hidden_area_is_not_drawn_and_has_no_depth() -> Result<()> {
    let wall =
        |app: &mut App| _ = spawn(app, Cuboid::new(90.0, 90.0, 0.2), unlit(RED), Vec3::Z * -2.1);
    let undrawn = |game: Playtest| -> Result<f32> {
        let metres = game.sim.depth(0)?.metres;
        assert!(metres.iter().all(|&it| it > 1.0), "the mask is submitted as a wall");
        game.quit()?;
        Ok(metres.iter().filter(|&&it| it > 100.0).count() as f32 / metres.len() as f32)
    };
    let masked = undrawn(start("index", wall)?)?;
    assert!((0.15..0.3).contains(&masked), "{masked} of the view is hidden");
    assert_eq!(undrawn(start_with("index", XRPlugin::without_hidden_area_mask, wall)?)?, 0.0);
    Ok(())
}

#[test]
fn the_eyes_take_the_cameras_look_and_passthrough_replaces_its_sky() -> Result<()> {
    const SKY: [f32; 3] = [-0.5, 1.8, -2.0];
    let mut game = start("quest3", |app| _ = spawn(app, Sphere::new(RADIUS), unlit(RED), BALL))?;
    let falloff = FogFalloff::Linear { start: 0.0, end: 1.0 };
    the::<MainCamera>(&mut game.app).insert(DistanceFog { color: GREEN, falloff, ..default() });
    game.step(2)?;
    assert!(is_mostly(1, game.color_toward(BALL.into())?), "the fog is missing");
    let falloff = FogFalloff::Linear { start: 50.0, end: 51.0 };
    the::<MainCamera>(&mut game.app).get_mut::<DistanceFog>().expect("no fog").falloff = falloff;
    game.step(1)?;
    assert!(is_mostly(0, game.color_toward(BALL.into())?), "the fog has not lifted");

    let mut faces = Image { data: Some([0, 255, 0, 255].repeat(6)), ..default() };
    faces.texture_descriptor.size.depth_or_array_layers = 6;
    let dimension = Some(TextureViewDimension::Cube);
    faces.texture_view_descriptor = Some(TextureViewDescriptor { dimension, ..default() });
    let image = Some(game.app.world_mut().add_asset(faces));
    let sky = Skybox { image, brightness: 500.0, ..default() };
    the::<MainCamera>(&mut game.app).remove::<DistanceFog>().insert(sky);
    game.step(3)?;
    assert!(is_mostly(1, game.color_toward(SKY)?), "the sky is missing");

    game.app.world().resource::<XRSystem>().get().expect("no XR").set_passthrough(true);
    game.step(4)?;
    keep(&game, "passthrough")?;
    let room = game.color_toward(SKY)?;
    assert!(!is_mostly(1, room) && !is_mostly(2, room) && room != [0; 3], "the room is {room:?}");
    assert!(is_mostly(0, game.color_toward(BALL.into())?));
    game.quit()
}
