//! What each pass draws, with no XR system at all.

use crate::{
    gpu::{self, Gpu, HEAD, SIDE, capturing, settings},
    pictures::{assert_alike, brightness, hue, keep, toward},
    scenes::{self, CUBE_FACES, ball, glowing, model, placed, square},
};
use glam::{Mat4, Quat, Vec3};
use rpi::{AlphaMode, Assets, Cube, Emitter, Label, Material, Pipeline, Renderer, Scene, Texture};
use std::sync::Arc;
use xr_interface::{Fov, Pose, View};

#[test]
fn a_cube_is_the_right_way_up_on_a_background_that_is_encoded_once() {
    let mut gpu = Gpu::new();
    let mut renderer = gpu.renderer(&Pipeline::cubes());
    let mut scene = scenes::one_cube();
    scene.cubes.push(Cube::new(Pose::at([0.9, 2.5, -2.0]), 0.8));
    scene.cubes.push(Cube::new(Pose::new([1.0, 0.6, -2.0], Quat::from_rotation_y(3.0)), 0.6));
    let picture = gpu.draw(&mut renderer, &scene);

    let others = [
        ([0.9, 2.1, -2.0], [255, 0, 255]),
        ([0.5, 2.5, -2.0], [0, 255, 255]),
        ([1.0, 0.6, -1.7], [255, 255, 0]),
    ];
    for (point, color) in CUBE_FACES.into_iter().chain(others) {
        assert_eq!(toward(&picture, point)[..3], color, "{point:?}");
    }
    assert!(picture.get_pixel(0, 0)[0].abs_diff(188) <= 1);
    assert_eq!(renderer.stats().draw_calls, 1);
}

#[test]
fn msaa_blends_edges_and_one_sample_does_not() {
    let mut gpu = Gpu::new();
    for (samples, blends) in [(1, false), (4, true)] {
        let settings = settings(|settings| settings.samples = samples);
        let mut renderer = Renderer::new(&gpu.device, &Pipeline::cubes(), settings).unwrap();
        let picture = gpu.draw(&mut renderer, &scenes::one_cube());
        assert_eq!(picture.pixels().any(|pixel| (20..170).contains(&pixel[0])), blends);
    }
}

#[test]
fn the_mobile_pipeline_looks_like_the_desktop_one_on_the_quest_2_floor() {
    let mut scene = scenes::everything();
    scene.sky.clouds = 0.0;
    let mut gpu = Gpu::open(&gpu::descriptor().quest2_floor(true), None);
    let [desktop, mobile] = [Pipeline::desktop(), Pipeline::mobile()]
        .map(|pipeline| gpu.draw(&mut gpu.renderer(&pipeline), &scene));
    assert_alike(&desktop, &mobile, 16, 0.06);
}

#[test]
fn a_copy_that_runs_gives_the_picture_of_one_that_is_folded_away() {
    let text = include_str!("../../pipelines/desktop.toml").replace("\"output\"", "\"rgba16f\"");
    let (scene, mut gpu) = (scenes::everything(), Gpu::new());
    let mut copying = gpu.renderer(&Pipeline::parse(&text, "copying.toml").unwrap());
    let copied = gpu.draw(&mut copying, &scene);
    assert_eq!(copying.stats().pass("copy").unwrap().draw_calls, 1);
    assert_alike(&copied, &gpu.draw(&mut gpu.renderer(&Pipeline::desktop()), &scene), 2, 0.0);
}

#[test]
fn a_caster_out_of_view_is_culled_from_it_and_still_casts_its_shadow() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    scene.sun.direction = [0.0, 1.0, 1.0];
    scene.objects.push(scenes::floor(&mut assets, Material::default()));
    scene.objects.push(placed(
        model(&mut assets, ball(), Material::default()),
        [1.0, 6.0, 3.0],
        1.5,
    ));
    scene.assets = Arc::new(assets);

    let mut gpu = Gpu::new();
    let mut renderer = gpu.renderer(&Pipeline::desktop());
    for casts in [true, false] {
        scene.objects[1].casts_shadow = casts;
        let picture = gpu.draw(&mut renderer, &scene);
        let [under, beside] = [1.0, -1.0].map(|x| brightness(toward(&picture, [x, 0.0, -3.0])));
        assert_eq!(under + 60 < beside, casts, "{under} {beside}");
        assert_eq!(renderer.stats().visible_objects, 1);
    }
}

#[test]
fn joints_carry_a_mesh_into_view_from_a_bind_pose_outside_it() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let flag = model(&mut assets, scenes::skinned_square(), glowing([1.0, 0.0, 0.0]));
    scene.assets = Arc::new(assets);
    for (first_joint, y) in [(0, 2.6), (2, 0.6)] {
        let mut object = placed(flag, [9.0, y, -2.0], 1.0);
        object.first_joint = Some(first_joint);
        scene.objects.push(object);
    }
    // The upper square leans right, and the lower one left.
    let joints = [-9.5, -8.5, -8.5, -9.5].map(|x| Mat4::from_translation(Vec3::X * x));
    scene.joints = joints.map(|joint| joint.to_cols_array_2d()).into();

    let mut gpu = Gpu::new();
    let mut renderer = gpu.renderer(&Pipeline::mobile());
    let picture = gpu.draw(&mut renderer, &scene);
    for (point, is_covered) in
        [([0.6, 3.0], true), ([-0.6, 3.0], false), ([-0.6, 1.0], true), ([0.6, 1.0], false)]
    {
        let hue = hue(toward(&picture, [point[0], point[1], -2.0]));
        assert_eq!(hue == Some(0), is_covered, "{point:?}");
    }

    scene.joints.truncate(3);
    gpu.draw(&mut renderer, &scene);
    assert_eq!(renderer.stats().visible_objects, 1, "too few joints leave the bind pose");
}

#[test]
fn textures_lie_from_the_top_left_through_holes_mirrors_and_new_assets() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let backdrop = model(&mut assets, square(), glowing([0.0, 0.0, 1.0]));
    scene.objects.push(placed(backdrop, [0.0, 1.6, -3.0], 9.0));
    scene.assets = Arc::new(assets.clone());
    let mut gpu = Gpu::new();
    let mut renderer = gpu.renderer(&Pipeline::desktop());
    gpu.draw(&mut renderer, &scene);

    // Red at the top left, green at the top right, and a hole below.
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0; 4], [0; 4]].concat();
    let mut material = glowing([1.0; 3]);
    material.emissive_texture = Some(assets.add_texture(Texture::srgb([2, 2], texels).unwrap()));
    (material.base_color_texture, material.alpha) =
        (material.emissive_texture, AlphaMode::Mask(0.5));
    let sign = model(&mut assets, square(), material);
    scene.assets = Arc::new(assets);
    scene.objects.extend([-1.0, 1.0].map(|x| placed(sign, [x, 1.6, -2.0], 1.6)));
    scene.objects[2].transform[0][0] *= -1.0;

    let picture = gpu.draw(&mut renderer, &scene);
    let hues = |y| [-1.4, -0.6, 0.6, 1.4].map(|x| hue(toward(&picture, [x, y, -2.0])));
    assert_eq!(hues(2.0), [0, 1, 1, 0].map(Some));
    assert_eq!(hues(1.2), [Some(2); 4]);
}

#[test]
fn a_normal_map_with_green_up_turns_a_wall_towards_a_high_sun() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    scene.sun.direction = [1.0, 1.0, 0.6];
    let places = [[-1.0, 2.4], [1.0, 2.4], [-1.0, 0.8], [1.0, 0.8]].map(|[x, y]| [x, y, -2.0]);
    let bends = [[128, 218, 218], [128, 38, 218], [218, 128, 218], [38, 128, 218]];
    for (place, [x, y, z]) in places.into_iter().zip(bends) {
        let mut material = Material::new([0.3; 3], 0.0, 1.0);
        let bend = Texture::linear([1, 1], vec![x, y, z, 255]).unwrap();
        material.normal_texture = Some(assets.add_texture(bend));
        scene.objects.push(placed(model(&mut assets, square(), material), place, 1.0));
    }
    scene.assets = Arc::new(assets);
    let mut gpu = Gpu::new();
    let picture = gpu.draw(&mut gpu.renderer(&Pipeline::desktop()), &scene);
    let [up, down, right, left] = places.map(|place| brightness(toward(&picture, place)));
    assert!(up > down + 100 && right > left + 100, "{up} {down} {right} {left}");
}

#[test]
fn the_nearer_of_two_panes_is_on_top_whichever_is_listed_first() {
    let mut gpu = Gpu::new();
    let mut renderer = gpu.renderer(&Pipeline::desktop());
    for alpha in [AlphaMode::Blend, AlphaMode::Fade] {
        let (mut assets, mut scene) = (Assets::default(), Scene::default());
        for (color, z) in [([1.0, 0.0, 0.0], -2.0), ([0.0, 1.0, 0.0], -3.0)] {
            let mut pane = glowing(color);
            (pane.alpha, pane.base_color[3]) = (alpha, 0.8);
            scene.objects.push(placed(model(&mut assets, square(), pane), [0.0, 1.6, z], 1.0));
        }
        scene.assets = Arc::new(assets);
        for _ in 0..2 {
            let [red, green, blue, _] = toward(&gpu.draw(&mut renderer, &scene), [0.0, 1.6, -2.0]);
            assert!(red > green && green > blue, "{alpha:?}: {red} {green} {blue}");
            scene.objects.reverse();
        }
    }
}

#[test]
fn particles_rise_from_their_emitter_and_move_with_the_clock() {
    let mut scene = Scene::default();
    let mut emitter = Emitter::new([0.0, 1.6, -2.0], 60);
    (emitter.size, emitter.color) = ([0.3; 2], [[9.0, 0.0, 0.0, 1.0]; 2]);
    scene.emitters.push(emitter);
    scene.sky.clouds = 0.0;
    let mut gpu = Gpu::new();
    let mut renderer = gpu.renderer(&Pipeline::desktop());
    let first = gpu.draw(&mut renderer, &scene);
    assert_eq!(hue(toward(&first, [0.0, 2.1, -2.0])), Some(0));
    assert_eq!(hue(toward(&first, [0.0, 1.1, -2.0])), None);
    assert!(first == gpu.draw(&mut renderer, &scene));
    scene.time += 0.3;
    assert!(first != gpu.draw(&mut renderer, &scene));
}

#[test]
fn text_reads_upright_and_from_the_left_in_front_of_the_scene() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    scene.objects.push(placed(
        model(&mut assets, square(), glowing([0.0, 0.0, 1.0])),
        [0.0, 1.6, -1.0],
        3.0,
    ));
    scene.assets = Arc::new(assets);
    scene.labels.push(Label::new("'  \n  _", Pose::at([0.0, 1.6, -2.0]), 1.5));
    let mut gpu = Gpu::new();
    for pipeline in [Pipeline::desktop(), Pipeline::mobile()] {
        let picture = gpu.draw(&mut gpu.renderer(&pipeline), &scene);
        let mut quarters = [false; 4];
        for (x, y, _) in picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 200) {
            quarters[(2 * (2 * y / SIDE) + 2 * x / SIDE) as usize] = true;
        }
        assert_eq!(quarters, [true, false, false, true]);
    }
}

#[test]
fn objects_of_one_model_are_one_draw_unless_each_is_asked_for() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let tile = model(&mut assets, square(), Material::default());
    scene.assets = Arc::new(assets);
    for index in 0..200 {
        let [x, y] = [index % 10, index / 10 % 10].map(|step| step as f32 * 0.3);
        let z = if index < 100 { -2.0 } else { 2.0 };
        scene.objects.push(placed(tile, [x - 1.4, y + 0.2, z], 0.2));
    }
    let mut gpu = Gpu::new();
    let [instanced, separate] = [(false, 1), (true, 100)].map(|(per_object, draws)| {
        let settings = settings(|settings| settings.draw_per_object = per_object);
        let mut renderer = Renderer::new(&gpu.device, &Pipeline::mobile(), settings).unwrap();
        let picture = gpu.draw(&mut renderer, &scene);
        assert_eq!(renderer.stats().pass("forward").unwrap().draw_calls, draws);
        assert_eq!(renderer.stats().visible_objects, 100);
        picture
    });
    assert_alike(&instanced, &separate, 0, 0.0);
}

#[test]
fn objects_far_apart_in_a_long_list_give_the_same_picture() {
    let (near, mut gpu) = (scenes::everything(), Gpu::new());
    let mut unseen = near.objects[0];
    (unseen.transform[3][2], unseen.first_joint, unseen.casts_shadow) = (900.0, None, false);
    let mut apart = near.clone();
    let spread = |&object| std::iter::repeat_n(unseen, 3000).chain([object]);
    apart.objects = near.objects.iter().flat_map(spread).collect();
    assert!(apart.objects.len() > 10_000);

    let [(near, few), (apart, many)] = [near, apart].map(|scene| {
        let mut renderer = gpu.renderer(&Pipeline::desktop());
        (gpu.draw(&mut renderer, &scene), renderer.stats().visible_objects)
    });
    assert_eq!(few, many);
    assert_alike(&near, &apart, 0, 0.0);
}

#[test]
fn bad_settings_assets_and_cameras_are_refused_by_name() {
    let mut gpu = Gpu::new();
    let refusal =
        |settings| Renderer::new(&gpu.device, &Pipeline::cubes(), settings).err().unwrap();
    assert!(refusal(settings(|s| s.samples = 3)).to_string().contains("not 3"));
    assert!(refusal(settings(|s| s.near = f32::NAN)).to_string().contains("near distance"));
    assert!(rpi::Mesh::new(Vec::new(), vec![0, 1, 2]).unwrap_err().to_string().contains("index 2"));
    assert!(Texture::srgb([2, 2], vec![0; 3]).unwrap_err().to_string().contains("16 bytes"));

    let (mut renderer, scene) = (gpu.renderer(&Pipeline::cubes()), Scene::default());
    let view = View::new(HEAD, Fov::default());
    let error =
        renderer.render_flat(&mut gpu.encoder, &scene, view, [0, 9], capturing()).unwrap_err();
    assert!(error.to_string().contains("[0, 9]"));
    gpu.device.simulate_loss();
    let error =
        renderer.render_flat(&mut gpu.encoder, &scene, view, [9, 9], capturing()).unwrap_err();
    assert!(error.is_device_lost());
}

#[cfg(windows)]
#[test]
fn vulkan_and_direct3d_agree() {
    let scene = scenes::everything();
    for pipeline in [Pipeline::desktop(), Pipeline::mobile()] {
        let [vulkan, direct3d] = [rhi::GraphicsApi::Vulkan, rhi::GraphicsApi::D3D12].map(|api| {
            let mut gpu = Gpu::open(&rhi::DeviceDescriptor::new("rpi test", api), None);
            gpu.draw(&mut gpu.renderer(&pipeline), &scene)
        });
        assert_alike(&vulkan, &direct3d, 6, 0.02);
    }
}

#[test]
#[ignore = "makes large pictures to look at"]
fn by_hand_draw_everything_large() {
    let (scene, mut gpu) = (scenes::everything(), Gpu::new());
    for (name, pipeline) in [("desktop", Pipeline::desktop()), ("mobile", Pipeline::mobile())] {
        let settings = settings(|settings| settings.overlay = name == "mobile");
        let mut renderer = Renderer::new(&gpu.device, &pipeline, settings).unwrap();
        let view = View::new(HEAD, Fov::symmetric(1.3, 1.5));
        for _ in 0..2 {
            renderer.render_flat(&mut gpu.encoder, &scene, view, [1080, 720], capturing()).unwrap();
            keep(&gpu.capture(&mut renderer), name);
        }
    }
}
