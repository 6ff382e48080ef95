use anyhow::Result;
use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use xr_bevy::Playtest;
use xr_bevy::prelude::*;
use xr_interface::SessionState;
use xr_launch::xr_sim::{Call, Loss};

use crate::support::*;

/// Lights, shadows, a layer, and a mesh and a texture whose data Bevy would drop once it is sent.
fn furnish(app: &mut App) {
    let mut image = Image::default();
    (image.data, image.asset_usage) = (Some(vec![0, 200, 0, 255]), RenderAssetUsages::RENDER_WORLD);
    let image = app.world_mut().add_asset(image);
    let mut cube = Mesh::from(Cuboid::from_length(0.8));
    cube.asset_usage = RenderAssetUsages::RENDER_WORLD;
    spawn(app, cube, image.clone(), Vec3::new(0.0, 1.0, -2.5));
    spawn(app, Plane3d::default().mesh().size(9.0, 9.0), Color::WHITE, Vec3::ZERO);
    let lamp = PointLight { shadow_maps_enabled: true, ..default() };
    app.world_mut().spawn((lamp, Transform::from_xyz(2.0, 3.0, 0.0)));
    let sun = DirectionalLight { illuminance: 1000.0, shadow_maps_enabled: true, ..default() };
    app.world_mut()
        .spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -1.0, 0.0), Vec3::Y)));
    app.world_mut()
        .spawn((XRLayer::quad(image, Vec2::splat(0.3)), Transform::from_xyz(-1.0, 2.0, -2.0)));
}

fn state(game: &Playtest) -> XRState {
    *game.app.world().resource::<State<XRState>>().get()
}

#[test]
fn the_same_picture_is_back_after_every_kind_of_loss() -> Result<()> {
    let mut game = start("quest3", furnish)?;
    game.step(3)?;
    keep(&game, "before-losses")?;
    let before = game.sim.picture(1)?.pixels;
    assert!(is_mostly(1, game.color_toward([0.0, 1.0, -2.1])?), "the cube has no texture");
    let is_back = |game: &mut Playtest, what: &str, devices: u64| -> Result<()> {
        game.step_until_shown()?;
        game.step(3)?;
        keep(game, "after-losses")?;
        assert!(game.sim.picture(1)?.pixels == before, "the picture differs after {what}");
        assert_eq!(game.sim.call_count(Call::CreateVulkanDeviceKHR), devices, "{what}");
        Ok(())
    };

    game.sim.lose_session(Loss::Sudden);
    game.step(2)?;
    is_back(&mut game, "a lost session", 1)?;

    game.sim.kill_runtime(Loss::Sudden);
    game.step_until("a flat frame", |game| state(game) == XRState::Flat)?;
    game.step(3)?;
    assert!(the::<MainCamera>(&mut game.app).get::<Camera>().is_some_and(|it| it.is_active));
    game.sim.start_runtime();
    is_back(&mut game, "a lost runtime", 2)?;

    game.app.world().resource::<RenderDevice>().wgpu_device().destroy();
    game.step_until("a new device", |game| game.sim.call_count(Call::CreateVulkanDeviceKHR) == 3)?;
    is_back(&mut game, "a lost device", 3)?;

    let launch = game.app.world().resource::<XRLaunch>().clone();
    launch.switch_xr(false);
    game.step_until("XR's end", |_| {
        launch.xr.iter().all(|xr| xr.session_state() == SessionState::Off)
    })?;
    game.step(3)?;
    assert_eq!(state(&game), XRState::Flat);
    launch.switch_xr(true);
    is_back(&mut game, "leaving XR", 3)?;
    drop(launch);
    game.quit()
}

#[test]
fn an_error_of_wgpus_ends_the_app_with_its_message() -> Result<()> {
    let mut game = start("quest3", |_| ())?;
    let device = game.app.world().resource::<RenderDevice>();
    device.create_buffer(&bevy::render::render_resource::BufferDescriptor {
        label: Some("too large"),
        size: u64::MAX - 7,
        usage: bevy::render::render_resource::BufferUsages::VERTEX,
        mapped_at_creation: false,
    });
    let error = game.step(3).expect_err("the app goes on");
    assert!(format!("{error:#}").contains("too large"), "{error:#}");
    Ok(())
}
