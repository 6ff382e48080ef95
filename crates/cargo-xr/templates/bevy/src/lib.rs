//! Pick up the balls and throw them into the pool.

use bevy::{camera::RenderTarget, light::CascadeShadowConfig, prelude::*};
use xr_bevy::prelude::*;

// Metres: +X is to the right, +Y is up from the floor, and -Z is ahead.
const POOL: Vec3 = Vec3::new(0.0, 0.0, -2.8);
const POOL_RADIUS: f32 = 0.9;
const RADIUS: f32 = 0.05;

/// A ball, and where it starts.
#[derive(Component)]
struct Ball(Transform);

/// Makes the game, for `run` and for tests.
pub fn app(launch: Launch) -> anyhow::Result<App> {
    let xr = XRPlugin::new(launch).with_actions(include_str!("../actions.toml"));
    let mut app = App::new();
    app.add_plugins(xr.add_to(DefaultPlugins)?);
    app.add_systems(Startup, (build, add_sign)).add_systems(Update, (reset, count));
    Ok(app)
}

/// Runs the game.
pub fn run(launch: Launch, _: NoFlags) -> anyhow::Result<()> {
    xr_bevy::run(app(launch)?)
}

xr_bevy::android_main!("my-game", run);

fn build(mut to: Commands, assets: Res<AssetServer>) {
    to.spawn(XRRig);
    let lens = Projection::from(PerspectiveProjection { fov: 1.4, ..default() });
    to.spawn((Camera3d::default(), lens, AttachTo(RigPart::Head)));
    to.insert_resource(ClearColor(Color::hsl(205.0, 0.6, 0.7)));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    let reach = CascadeShadowConfig { bounds: vec![5.0], ..default() };
    to.spawn((sun, reach, Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.5), Vec3::Y)));

    let model = |mesh: Mesh, [red, green, blue]: [f32; 3], at: Vec3| {
        let paint = assets.add(StandardMaterial::from(Color::linear_rgb(red, green, blue)));
        (Mesh3d(assets.add(mesh)), MeshMaterial3d(paint), Transform::from_translation(at))
    };
    let floor = model(Cylinder::new(6.0, 0.2).into(), [0.42, 0.34, 0.26], Vec3::Y * -0.1);
    to.spawn((floor, Bounds::Box(Vec3::new(4.2, 0.1, 4.2)), TeleportSurface));
    to.spawn(model(Cylinder::new(POOL_RADIUS, 0.02).into(), [0.0, 0.2, 0.4], POOL));
    for (x, color) in [(-0.3, [0.0, 0.5, 0.1]), (0.0, [0.8, 0.0, 0.0]), (0.3, [0.9, 0.6, 0.0])] {
        to.spawn(model(Cylinder::new(0.02, 1.15).into(), [0.03; 3], Vec3::new(x, 0.575, -0.6)));
        let ball = model(Sphere::new(RADIUS).into(), color, Vec3::new(x, 1.15 + RADIUS, -0.6));
        to.spawn((Ball(ball.2), ball, Bounds::Sphere(RADIUS), Ballistic::landing_at(RADIUS)));
    }
}

fn add_sign(mut to: Commands, mut images: ResMut<Assets<Image>>) {
    let image = images.add(XRLayer::target(1024, 256));
    let camera = Camera { clear_color: Color::BLACK.into(), ..default() };
    let camera = to.spawn((Camera2d, camera, RenderTarget::Image(image.clone().into()))).id();
    let centred = Node { margin: UiRect::AUTO, ..default() };
    to.spawn((Text::default(), TextFont::from_font_size(56.0), centred, UiTargetCamera(camera)));
    to.spawn((XRLayer::quad(image, Vec2::new(2.4, 0.6)), Transform::from_xyz(0.0, 2.1, -4.0)));
}

fn reset(
    (frame, controls): (Res<XRFrame>, Res<StandardControls>),
    mut balls: Query<(&Ball, &mut Transform, &mut Velocity, &mut Ballistic)>,
) {
    let action = controls.custom.as_ref().and_then(|map| map.get::<bool>("game/reset").ok());
    if frame.action(action).just_pressed {
        for (ball, mut place, mut velocity, mut fall) in &mut balls {
            (*place, *velocity, *fall) = (ball.0, default(), Ballistic::landing_at(RADIUS));
        }
    }
}

fn count(balls: Query<&Transform, With<Ball>>, mut sign: Single<&mut Text>) {
    let lying = balls.iter().map(|ball| ball.translation).filter(|at| at.y < 2.0 * RADIUS);
    let count = lying.filter(|at| at.distance(POOL) < POOL_RADIUS).count();
    sign.set_if_neq(Text(format!("Squeeze a ball, and throw it\nIn the pool: {count} of 3")));
}
