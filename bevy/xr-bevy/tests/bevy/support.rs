use anyhow::Result;
use bevy::prelude::*;
use xr_bevy::Playtest;
use xr_bevy::prelude::*;
use xr_launch::xr_sim::Picture;

pub(crate) const RED: Color = Color::srgb(1.0, 0.0, 0.0);
pub(crate) const GREEN: Color = Color::srgb(0.0, 1.0, 0.0);

/// The app's own camera.
#[derive(Component)]
pub(crate) struct MainCamera;

/// Starts an app under validation, with a rig, a camera and whatever `setup` adds.
pub(crate) fn start(headset: &str, setup: impl FnOnce(&mut App)) -> Result<Playtest> {
    start_with(headset, |plugin| plugin, setup)
}

pub(crate) fn start_with(
    headset: &str,
    adjust: impl FnOnce(XRPlugin) -> XRPlugin,
    setup: impl FnOnce(&mut App),
) -> Result<Playtest> {
    env_logger::builder().is_test(true).try_init().ok();
    Playtest::start_with(["--validate", "--headset", headset], |launch| {
        let mut app = App::new();
        app.add_plugins(adjust(XRPlugin::new(launch)).add_to(DefaultPlugins)?);
        app.insert_resource(ClearColor(Color::srgb(0.0, 0.0, 1.0)));
        app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<XRGizmos>().0.enabled =
            false;
        app.world_mut().spawn(XRRig);
        app.world_mut().spawn((Camera3d::default(), MainCamera));
        setup(&mut app);
        Ok(app)
    })
}

pub(crate) fn spawn(
    app: &mut App,
    mesh: impl Into<Mesh>,
    paint: impl Into<StandardMaterial>,
    at: Vec3,
) -> Entity {
    let world = app.world_mut();
    let (mesh, paint) = (world.add_asset(mesh), world.add_asset(paint));
    world.spawn((Mesh3d(mesh), MeshMaterial3d(paint), Transform::from_translation(at))).id()
}

pub(crate) fn unlit(base_color: Color) -> StandardMaterial {
    StandardMaterial { base_color, unlit: true, ..default() }
}

/// The one entity that has a `C`.
pub(crate) fn the<C: Component>(app: &mut App) -> EntityWorldMut<'_> {
    let world = app.world_mut();
    let entity = world.query_filtered::<Entity, With<C>>().single(world).expect("there is one");
    world.entity_mut(entity)
}

/// Whether this channel outweighs the others.
pub(crate) fn is_mostly(channel: usize, color: [u8; 3]) -> bool {
    color[channel] > 100
        && (0..3).all(|other| other == channel || color[other] < color[channel] / 2)
}

/// The middle of the red pixels.
pub(crate) fn red_centre(picture: &Picture) -> Option<Vec2> {
    let all = (0..picture.height).flat_map(|y| (0..picture.width).map(move |x| UVec2::new(x, y)));
    let red: Vec<_> = all.filter(|at| is_mostly(0, picture.pixel(at.x, at.y))).collect();
    (!red.is_empty())
        .then(|| red.iter().map(|at| at.as_vec2() + 0.5).sum::<Vec2>() / red.len() as f32)
}

/// Where a pinhole camera at the simulator's own eye sees a point of the room, and how far ahead.
pub(crate) fn pinhole(picture: &Picture, point: Vec3) -> (Vec2, f32) {
    let turn = Quat::from_array(picture.eye.orientation);
    let seen = turn.inverse() * (point - Vec3::from(picture.eye.position));
    let fov = picture.fov;
    let [left, right, up, down] = [fov.left, fov.right, fov.up, fov.down].map(f32::tan);
    let (x, y) = (seen.x / -seen.z, seen.y / -seen.z);
    let share = Vec2::new((x - left) / (right - left), (y - up) / (down - up));
    (share * Vec2::new(picture.width as f32, picture.height as f32), -seen.z)
}

/// Leaves the eyes' pictures in the target folder, to be looked at.
pub(crate) fn keep(game: &Playtest, name: &str) -> Result<()> {
    let path = format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"));
    Ok(Picture::save_side_by_side(&game.sim.pictures()?, path)?)
}
