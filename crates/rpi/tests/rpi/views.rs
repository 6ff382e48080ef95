//! One description, for one, two or four views, as multiview or view by view.

use crate::{
    gpu::{self, capturing, settings},
    pictures::assert_alike,
    rig::{Rig, small},
    scenes::{CUBE_FACES, ball, everything, model, one_cube, placed},
};
use image::imageops::crop_imm;
use rpi::{Assets, Cube, Material, Pipeline, Scene, Stereo};
use std::sync::Arc;
use xr_interface::{Pose, XRDisplay};
use xr_sim::{Format, Fov, Headset, Loss};

const MODES: [Stereo; 2] = [Stereo::Multiview, Stereo::PerView];
const FRAME_PASSES: [&str; 3] = ["skinning", "shadows", "particle_simulation"];

#[track_caller]
fn assert_runtime_sees_the_cube(rig: &Rig) {
    for picture in &rig.sim.pictures().unwrap()[..rig.renderer.stats().views.len().min(2)] {
        for (point, color) in CUBE_FACES {
            assert_eq!(picture.color_toward(point), Some(color), "{point:?}");
        }
        assert!(picture.color_toward([0.0, 1.6, -2.0]).unwrap()[0].abs_diff(188) <= 1);
    }
}

#[test]
fn the_runtime_sees_the_cube_where_it_is_with_one_two_and_four_views() {
    let mut mono = Headset::quest3();
    mono.views.truncate(1);
    for headset in [mono, Headset::quest3(), Headset::pimax5k(), Headset::quad()] {
        let [multiview, per_view] = MODES.map(|stereo| {
            let settings = settings(|s| (s.stereo, s.submit_depth) = (stereo, true));
            let mut rig = Rig::new(headset.clone().scaled(0.15), &Pipeline::cubes(), settings);
            rig.draw_with(&one_cube(), capturing);
            assert_eq!(rig.gpu.encoder.counters().submits, 1);
            assert_eq!(rig.renderer.stats().views.len(), headset.views.len());
            assert_runtime_sees_the_cube(&rig);
            rig.gpu.capture(&mut rig.renderer)
        });
        assert_alike(&multiview, &per_view, 0, 0.0);
    }
}

#[test]
fn gamma_is_applied_once_whatever_the_swapchain_format() {
    for format in [Format::Bgra8Srgb, Format::Rgba8Unorm] {
        let mut headset = small(Headset::quest2());
        headset.color_formats = vec![format];
        let mut rig = Rig::new(headset, &Pipeline::cubes(), settings(|_| {}));
        let capture = rig.draw(&one_cube());
        assert_runtime_sees_the_cube(&rig);
        assert!(capture.get_pixel(75, 50)[0].abs_diff(188) <= 1, "{format:?}");
    }
}

#[test]
fn both_modes_agree_on_the_scene_and_run_frame_passes_once() {
    let scene = everything();
    for (pipeline, floor) in [(Pipeline::desktop(), false), (Pipeline::mobile(), true)] {
        let device = gpu::descriptor().quest2_floor(floor);
        let runs = [
            (Stereo::Multiview, false, 1, 1),
            (Stereo::PerView, false, 1, 2),
            (Stereo::PerView, true, 2, 2),
        ];
        let [multiview, others @ ..] = runs.map(|(stereo, repeats, frame_runs, view_runs)| {
            let settings = settings(|s| {
                (s.stereo, s.repeat_frame_passes, s.submit_depth) = (stereo, repeats, true);
            });
            let mut rig = Rig::custom(small(Headset::index()), &device, &pipeline, |_| settings);
            let picture = rig.draw(&scene);
            for pass in &rig.renderer.stats().passes {
                let is_shared = FRAME_PASSES.contains(&pass.name.as_str());
                assert_eq!(
                    pass.runs,
                    if is_shared { frame_runs } else { view_runs },
                    "{}",
                    pass.name
                );
                assert!(pass.gpu_time.is_some());
            }
            picture
        });
        others.iter().for_each(|other| assert_alike(&multiview, other, 1, 0.0));
    }
}

#[test]
fn submitted_depth_gives_distances_back_with_and_without_msaa() {
    let mut scene = Scene::default();
    scene.cubes.push(Cube::new(Pose::at([0.0, 1.6, -3.0]), 1.0));
    for samples in [1, 4] {
        let settings = settings(|s| (s.samples, s.submit_depth) = (samples, true));
        let mut rig = Rig::new(small(Headset::quest3()), &Pipeline::cubes(), settings);
        rig.draw(&scene);
        let can_submit = samples == 1 || rig.gpu.device.capabilities().depth_resolve;
        assert_eq!(rig.renderer.settings().submit_depth, can_submit);
        assert_eq!(rig.sim.last_frame().unwrap().views()[1].depth.is_some(), can_submit);
        for view in (0..2).filter(|_| can_submit) {
            let depth = rig.sim.depth(view).unwrap();
            let nearest = depth.metres.iter().copied().fold(f32::MAX, f32::min);
            assert!((nearest - 2.5).abs() < 0.01, "the nearest thing is {nearest} m away");
            // An infinite far plane is submitted as 10 km.
            assert!(depth.metres[0] > 9990.0, "a hidden pixel is {} m away", depth.metres[0]);
        }
    }
}

#[test]
fn the_real_world_shows_behind_the_scene_and_in_the_hidden_area() {
    let scene = everything();
    for pipeline in [Pipeline::desktop(), Pipeline::mobile()] {
        let mut rig = Rig::new(small(Headset::quest3()), &pipeline, settings(|_| {}));
        rig.sim.set_surroundings([10, 200, 90]);
        rig.xr.set_passthrough(true);
        rig.draw(&scene);
        let capture = rig.draw(&scene);
        assert_eq!(capture.get_pixel(0, capture.height() - 1).0, [0; 4]);
        let picture = rig.sim.picture(0).unwrap();
        assert_eq!(picture.color_toward([0.0, 1.9, -2.0]), Some([10, 200, 90]));
        assert!(picture.color_toward([-1.3, 0.8, -2.4]).is_some_and(|[red, green, _]| red > green));
    }
}

#[test]
fn what_only_the_outer_edge_of_a_canted_eye_sees_is_not_culled() {
    let (mut assets, mut scene) = (Assets::default(), Scene::default());
    let ball = model(&mut assets, ball(), Material::new([1.0, 0.0, 0.0], 0.0, 1.0));
    scene.assets = Arc::new(assets);
    let at =
        |degrees: f32| [-3.0 * degrees.to_radians().sin(), 1.6, -3.0 * degrees.to_radians().cos()];
    scene.objects.extend([77.0, -77.0, 90.0].map(|degrees| placed(ball, at(degrees), 0.3)));

    let mut rig = Rig::new(small(Headset::pimax5k()), &Pipeline::mobile(), settings(|_| {}));
    rig.draw(&scene);
    assert_eq!(rig.renderer.stats().visible_objects, 2);
    for (view, degrees) in [(0, 77.0), (1, -77.0)] {
        let [red, _, blue] = rig.sim.picture(view).unwrap().color_toward(at(degrees)).unwrap();
        assert!(red > blue);
    }
}

#[test]
fn every_eye_shows_the_same_while_the_scene_is_stalled() {
    let mut headset = small(Headset::bare().with_extension("XR_KHR_composition_layer_depth"));
    for view in &mut headset.views {
        view.fov = Fov::from_degrees([-45.0, 45.0, -45.0, 45.0]);
    }
    let settings = settings(|s| (s.samples, s.submit_depth) = (1, true));
    let mut rig = Rig::new(headset, &Pipeline::cubes(), settings);
    for is_stalled in [false, true, false] {
        rig.draw_with(&one_cube(), || {
            let mut options = capturing();
            options.scene_stalled = is_stalled;
            options
        });
        let both = rig.gpu.capture(&mut rig.renderer);
        let [left, right] = [0, 150].map(|x| crop_imm(&both, x, 0, 150, both.height()).to_image());
        assert_eq!(left == right, is_stalled);
        assert_eq!(rig.sim.last_frame().unwrap().views()[0].depth.is_none(), is_stalled);
    }
}

#[test]
fn one_renderer_goes_flat_when_the_session_is_lost_and_draws_to_the_next() {
    let settings = settings(|s| s.submit_depth = true);
    let mut rig = Rig::new(small(Headset::quest2()), &Pipeline::cubes(), settings);
    let before = rig.draw(&one_cube());
    let swapchains = rig.sim.live_handles().swapchains;

    rig.sim.lose_session(Loss::Sudden);
    let flat = rig.gpu.draw(&mut rig.renderer, &one_cube());
    assert_eq!(crate::pictures::toward(&flat, CUBE_FACES[0].0)[..3], CUBE_FACES[0].1);

    assert_alike(&before, &rig.draw(&one_cube()), 0, 0.0);
    assert_eq!(rig.sim.live_handles().swapchains, swapchains);
}
