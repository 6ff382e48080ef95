//! The ready-made meshes, and labels that stand among them.

use crate::{
    gpu::{Gpu, HEAD, capturing},
    pictures::{hue, keep, toward},
    scenes::{glowing, placed},
};
use rpi::{AlphaMode, Assets, Label, Material, Mesh, Pipeline, Result, Scene, Texture};
use std::sync::Arc;
use xr_interface::{Fov, Pose, View};

#[test]
fn each_mesh_has_its_size_and_wears_a_texture_the_right_way_up() -> Result<()> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    // Red and green above, blue and black below.
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255]];
    let texels = (0..256).flat_map(|index| quarters[index / 128 * 2 + index % 16 / 8]);
    let mut map = glowing([1.0; 3]);
    map.emissive_texture = Some(assets.add_texture(Texture::srgb([16; 2], texels.collect())?));
    for (mesh, material, position) in [
        (Mesh::cuboid([1.2, 0.8, 0.4])?, map, [-1.2, 2.6, -2.7]),
        (Mesh::quad([1.2, 0.8])?, map, [1.2, 2.6, -2.5]),
        (Mesh::sphere(0.5)?, map, [0.0, 1.6, -2.5]),
        (Mesh::cylinder(0.3, 1.0)?, Material::new([0.9, 0.0, 0.0], 0.0, 0.8), [1.6, 1.2, -2.5]),
        (Mesh::plane([2.0, 1.0])?, map, [0.0, 0.0, -2.5]),
    ] {
        scene.objects.push(placed(assets.add(mesh, material)?, position, 1.0));
    }
    (scene.assets, scene.sky.clouds) = (Arc::new(assets), 0.0);
    (scene.sky.zenith, scene.sky.horizon, scene.sky.ground) = ([0.3; 3], [0.3; 3], [0.3; 3]);

    let mut gpu = Gpu::new();
    let picture = gpu.draw(&mut gpu.renderer(&Pipeline::mobile()), &scene);
    keep(&picture, "meshes");
    let at = |point| hue(toward(&picture, point));
    for x in [-1.2, 1.2] {
        let inside = [[x - 0.4, 2.85, -2.5], [x + 0.4, 2.85, -2.5], [x - 0.4, 2.35, -2.5]];
        assert_eq!(inside.map(at), [0, 1, 2].map(Some), "at {x}");
        assert_eq!([[x - 0.75, 2.85, -2.5], [x - 0.4, 3.1, -2.5]].map(at), [None; 2], "at {x}");
    }
    let sphere = [[-0.25, 1.85, -2.5], [0.25, 1.85, -2.5], [-0.25, 1.35, -2.5]];
    let plane = [[-0.7, 0.0, -2.8], [0.7, 0.0, -2.8], [-0.7, 0.0, -2.2]];
    assert_eq!([sphere.map(at), plane.map(at)], [[0, 1, 2].map(Some); 2]);
    assert_eq!([[-0.47, 2.07, -2.5], [-1.15, 0.0, -2.8]].map(at), [None; 2]);
    let cylinder = [[1.6, 1.6, -2.5], [1.6, 0.8, -2.5], [1.6, 1.85, -2.5], [1.1, 1.2, -2.5]];
    assert_eq!(cylinder.map(at), [Some(0), Some(0), None, None]);
    Ok(())
}

#[test]
fn a_label_in_the_scene_hides_and_is_hidden_and_a_plain_one_stays_on_top() -> Result<()> {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let mut glass = glowing([0.0, 0.0, 3.0]);
    (glass.alpha, glass.base_color[3]) = (AlphaMode::Blend, 0.9);
    let post = assets.add(Mesh::quad([0.3, 3.0])?, glowing([1.0, 0.0, 0.0]))?;
    let pane = assets.add(Mesh::quad([0.3, 3.0])?, glass)?;
    scene.objects.extend([
        placed(post, [-0.5, 1.6, -1.0], 1.0),
        placed(pane, [0.0, 1.6, -4.0], 2.0),
        placed(pane, [0.5, 1.6, -1.0], 1.0),
    ]);
    scene.assets = Arc::new(assets);
    let label = |height| {
        let mut label = Label::new("In  my  way", Pose::at([0.0, height, -2.0]), 0.5);
        label.background = [0.0, 0.3, 0.0, 1.0];
        label
    };
    scene.labels.extend([label(2.4).in_scene(), label(0.8)]);

    let mut gpu = Gpu::new();
    for (name, pipeline) in [("desktop", Pipeline::desktop()), ("mobile", Pipeline::mobile())] {
        let mut renderer = gpu.renderer(&pipeline);
        let picture = gpu.draw(&mut renderer, &scene);
        let margin = |y: f32| [-1.0, 0.0, 1.0].map(|x| hue(toward(&picture, [x, y + 0.28, -2.0])));
        assert_eq!(margin(2.4), [0, 1, 2].map(Some), "{name}");
        assert_eq!(margin(0.8), [Some(1); 3], "{name}");
        // The panel has no red, and the text is white.
        let across = (-10..10).map(|step| toward(&picture, [step as f32 * 0.04, 2.4, -2.0])[0]);
        let reds: Vec<_> = across.collect();
        assert!(reds.iter().any(|&red| red > 100), "{name} shows no text: {reds:?}");

        let view = View::new(HEAD, Fov::default());
        renderer.render_flat(&mut gpu.encoder, &scene, view, [512; 2], capturing())?;
        keep(&gpu.capture(&mut renderer), name);
    }
    Ok(())
}
