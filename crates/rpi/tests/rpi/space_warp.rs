//! Motion vectors, which the simulator checks against the pictures of two frames.

use crate::{
    gpu::settings,
    pictures::keep,
    rig::{Rig, small},
    scenes::{model, placed, skinned_square, square},
};
use glam::{Mat4, Vec3};
use rpi::{Assets, Material, MorphDelta, Pipeline, Scene, Stereo, Texture};
use std::sync::Arc;
use xr_interface::{Pose, WorldOrigin, XRSpaces};
use xr_sim::{Device, Headset};

/// Three large squares with a pattern that nowhere repeats: rigid, skinned and morphed.
fn scene() -> Scene {
    let mut assets = Assets::default();
    let texels = (0..64u8).flat_map(|i| [i % 8 * 36, i / 8 * 36, i % 2 * 255, 255]);
    let pattern =
        Texture::linear([8; 2], texels.collect()).unwrap().with_filter(rhi::Filter::Nearest);
    let mut paint = Material::default();
    (paint.unlit, paint.base_color_texture) = (true, Some(assets.add_texture(pattern)));
    let sideways = vec![MorphDelta::new([1.0, 0.0, 0.0], [0.0; 3]); 4];
    let meshes = [square(), skinned_square(), square().with_morph_targets(vec![sideways]).unwrap()];
    let mut scene = Scene::default();
    for mesh in meshes {
        scene.objects.push(placed(model(&mut assets, mesh, paint), [0.0, 1.6, -1.5], 2.0));
    }
    (scene.objects[1].first_joint, scene.objects[2].first_morph_weight) = (Some(0), Some(0));
    (scene.joints, scene.morph_weights) = (vec![Pose::IDENTITY.matrix(); 2], vec![0.0]);
    scene.assets = Arc::new(assets);
    scene
}

fn start(headset: Headset, stereo: Stereo) -> Rig {
    let settings =
        settings(|s| (s.space_warp, s.stereo, s.late_latch, s.samples) = (true, stereo, true, 1));
    Rig::new(small(headset), &Pipeline::mobile(), settings)
}

#[test]
fn the_vectors_lead_each_pixel_back_whatever_has_moved() {
    type Change = fn(&mut Scene, &Rig);
    let changes: [(&str, usize, Change); 5] = [
        ("an object", 0, |scene, _| {
            scene.objects[0] = placed(scene.objects[0].model, [0.2, 1.9, -1.6], 2.0)
        }),
        ("a joint", 1, |scene, _| {
            scene.joints[1] = Mat4::from_translation(Vec3::new(0.3, 0.2, 0.0)).to_cols_array_2d();
        }),
        ("a morph target", 2, |scene, _| scene.morph_weights[0] = 0.15),
        ("the head", 0, |_, rig| {
            rig.sim.set_pose(Device::Head, xr_sim::Pose::at([0.1, 1.6, 0.0]).facing(0.1, 0.15))
        }),
        ("the origin", 0, |_, rig| {
            rig.xr
                .set_world_origin(WorldOrigin { pose: Pose::at([0.0, 0.3, 0.1]), scale: 1.0 })
                .unwrap();
        }),
    ];
    // The first has both extensions, and the second only Meta's.
    for (headset, stereo) in
        [(Headset::quest2(), Stereo::Multiview), (Headset::pico4(), Stereo::PerView)]
    {
        let (mut rig, all) = (start(headset, stereo), scene());
        for (what, object, change) in changes {
            let mut scene = all.clone();
            scene.objects = vec![all.objects[object]];
            let before = rig.draw(&scene);
            change(&mut scene, &rig);
            let after = rig.draw(&scene);
            keep(&after, "space-warp");
            let changed = before.pixels().zip(after.pixels()).filter(|(a, b)| a != b).count();
            assert!(changed > before.pixels().len() / 10, "moving {what} hardly shows");
            let errors = [0, 1].map(|view| rig.sim.motion_error(view).unwrap());
            assert!(errors.iter().all(|&error| error < 0.02), "moving {what}: {errors:?}");
        }
        let motion = rig.sim.last_frame().unwrap().views()[0].motion.unwrap();
        assert!(
            Vec3::from(motion.origin_moved.position).abs_diff_eq(Vec3::new(0.0, 0.3, 0.1), 1e-5)
        );
    }
}

#[test]
fn an_object_that_moves_up_the_list_is_told_by_its_identity() {
    let (mut rig, all) = (start(Headset::quest2(), Stereo::Multiview), scene());
    let errors = [0, 7].map(|identity| {
        let mut scene = all.clone();
        scene.objects = [[0.5, 1.6, -3.0], [0.0, 1.6, -1.5]]
            .map(|at| placed(all.objects[0].model, at, 2.0))
            .into();
        scene.objects[1].identity = identity;
        rig.draw(&scene);
        scene.objects.remove(0);
        rig.draw(&scene);
        rig.sim.motion_error(0).unwrap()
    });
    assert!(errors[0] > 0.5 && errors[1] == 0.0, "{errors:?}");
}

#[test]
fn a_runtime_without_space_warp_gets_its_picture_alone() {
    let mut rig = start(Headset::index(), Stereo::Multiview);
    rig.draw(&scene());
    assert_eq!(rig.sim.last_frame().unwrap().views()[0].motion, None);
}
