//! 1,024 lit shapes of 4 meshes and 16 materials around the viewer, on a floor and under a sun.

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;

pub(crate) fn add(app: &mut App, has_shadows: bool, has_msaa: bool) {
    let world = app.world_mut();
    let shapes = [
        Mesh::from(Cuboid::from_length(0.5)),
        Sphere::new(0.3).mesh().uv(16, 8),
        Cylinder::new(0.2, 0.6).into(),
        Cone { radius: 0.3, height: 0.6 }.into(),
    ];
    let shapes = shapes.map(|shape| world.add_asset::<Mesh>(shape));
    let hue = |index| Color::hsl(22.5 * index as f32, 0.6, 0.5);
    let paints: [_; 16] =
        std::array::from_fn(|index| world.add_asset::<StandardMaterial>(hue(index)));
    for index in 0..1024 {
        let [x, z] = [index % 32, index / 32].map(|step| step as f32 - 15.5);
        let place = Transform::from_xyz(x, 0.3 + (index * 7 % 5) as f32 * 0.7, z);
        let (shape, paint) = (shapes[index % 4].clone(), paints[index / 4 % 16].clone());
        world.spawn((Mesh3d(shape), MeshMaterial3d(paint), place));
    }
    let floor = world.add_asset::<Mesh>(Plane3d::default().mesh().size(80.0, 80.0));
    world.spawn((Mesh3d(floor), MeshMaterial3d(paints[3].clone())));
    let sun =
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: has_shadows, ..default() };
    world.spawn((sun, Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.5), Vec3::Y)));

    let msaa = if has_msaa { Msaa::Sample4 } else { Msaa::Off };
    app.add_systems(Update, move |mut commands: Commands, new: Query<Entity, Added<Camera3d>>| {
        // This tone mapping needs no table, and so no further features of Bevy's.
        new.iter().for_each(|it| _ = commands.entity(it).insert((msaa, Tonemapping::Reinhard)));
    });
}

/// The eyes of headset.toml, where the simulated user stands.
pub(crate) fn add_plain_cameras(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    for (order, x) in [(0, -0.03175), (1, 0.03175)] {
        let image = Image::new_target_texture(1440, 1584, TextureFormat::Rgba8UnormSrgb, None);
        let lens = PerspectiveProjection { fov: 100f32.to_radians(), near: 0.05, ..default() };
        commands.spawn((
            Camera3d::default(),
            Camera { order, ..default() },
            RenderTarget::Image(images.add(image).into()),
            Projection::Perspective(lens),
            Transform::from_xyz(x, 1.6, 0.0),
        ));
    }
}
