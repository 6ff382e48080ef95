//! Things to draw.

use glam::{Mat4, Vec3};
use rpi::{
    AlphaMode, Assets, Cube, Emitter, Label, Material, Mesh, MeshBuilder, ModelId, Object,
    PointLight, Scene, SkinWeights, Texture,
};
use std::{f32::consts::PI, sync::Arc};
use xr_interface::Pose;

/// A unit square that faces +Z.
pub(crate) fn square() -> Mesh {
    Mesh::quad([1.0; 2]).unwrap()
}

/// A ball one unit across.
pub(crate) fn ball() -> Mesh {
    MeshBuilder::sphere(0.5, 24).into_mesh().unwrap()
}

pub(crate) fn model(assets: &mut Assets, mesh: Mesh, material: Material) -> ModelId {
    assets.add(mesh, material).unwrap()
}

pub(crate) fn glowing(color: [f32; 3]) -> Material {
    let mut material = Material::new([0.0; 3], 0.0, 1.0);
    material.emissive = color;
    material
}

pub(crate) fn placed(model: ModelId, position: [f32; 3], size: f32) -> Object {
    let transform = Mat4::from_translation(position.into()) * Mat4::from_scale(Vec3::splat(size));
    Object::new(model, transform.to_cols_array_2d())
}

pub(crate) fn floor(assets: &mut Assets, material: Material) -> Object {
    let transform = Mat4::from_rotation_x(-PI / 2.0) * Mat4::from_scale(Vec3::splat(40.0));
    Object::new(model(assets, square(), material), transform.to_cols_array_2d())
}

/// A square whose upper edge follows joint 1, and whose lower edge follows joint 0.
pub(crate) fn skinned_square() -> Mesh {
    let follow = |joint| SkinWeights { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
    square().with_skin([0, 0, 1, 1].map(follow).to_vec()).unwrap()
}

/// Work for every built-in pass, in front of a standing user.
pub(crate) fn everything() -> Scene {
    let mut assets = Assets::default();
    let checks =
        (0..64 * 64).flat_map(|i| if (i / 2 + i / 128) % 2 == 0 { [200; 4] } else { [150; 4] });
    let mut tiles = Material::default();
    tiles.base_color_texture =
        Some(assets.add_texture(Texture::srgb([64; 2], checks.collect()).unwrap()));
    let mut glass = Material::new([0.3, 0.6, 1.0], 0.0, 0.1);
    (glass.alpha, glass.base_color[3]) = (AlphaMode::Blend, 0.4);

    let mut scene = Scene::default();
    scene.objects.push(floor(&mut assets, tiles));
    let paint = Material::new([0.8, 0.1, 0.05], 0.0, 0.4);
    let gold = Material::new([1.0, 0.75, 0.3], 1.0, 0.25);
    for (x, material) in [(-1.3, paint), (0.0, gold), (1.3, glass)] {
        scene.objects.push(placed(model(&mut assets, ball(), material), [x, 0.8, -2.4], 1.0));
    }
    let green = Material::new([0.1, 0.6, 0.15], 0.0, 0.7);
    let mut flag = placed(model(&mut assets, skinned_square(), green), [-1.6, 2.0, -3.0], 1.0);
    flag.first_joint = Some(0);
    scene.objects.push(flag);
    scene.joints =
        [Mat4::IDENTITY, Mat4::from_rotation_z(0.5)].map(|m| m.to_cols_array_2d()).into();

    scene.lights.push(PointLight::new([0.7, 0.3, -1.8], [0.2, 0.6, 2.0], 3.0));
    let mut sparks = Emitter::new([1.5, 1.6, -2.4], 120);
    sparks.size = [0.15, 0.08];
    scene.emitters.push(sparks);
    scene.labels.push(Label::new("Left to right\n0123 {ok}", Pose::at([0.0, 2.6, -2.4]), 0.25));
    scene.assets = Arc::new(assets);
    scene.time = 3.0;
    scene
}

/// A cube that shows its +Z face, its top and its +X side to a standing user.
pub(crate) fn one_cube() -> Scene {
    let mut scene = Scene::default();
    scene.background = [0.5; 3];
    scene.cubes.push(Cube::new(Pose::at([-0.9, 0.7, -2.0]), 0.8));
    scene
}

/// Points on those three faces, with their colours.
pub(crate) const CUBE_FACES: [([f32; 3], [u8; 3]); 3] = [
    ([-0.9, 0.7, -1.6], [0, 0, 255]),
    ([-0.9, 1.1, -2.0], [0, 255, 0]),
    ([-0.5, 0.7, -2.0], [255, 0, 0]),
];
