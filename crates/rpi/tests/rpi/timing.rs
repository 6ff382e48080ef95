//! What answers to time: late latching, dynamic resolution and the overlay.

use crate::{
    gpu::{self, capturing, settings},
    pictures::keep,
    rig::{Rig, small},
    scenes::{CUBE_FACES, everything, one_cube},
};
use rpi::{Cube, Pipeline, Scene};
use std::time::Duration;
use xr_interface::{ActionMap, Hand, Pose, XRInput, XRSpaces};
use xr_sim::{Device, Headset};

#[test]
fn late_latching_moves_the_views_and_what_is_attached_and_nothing_else() {
    let mut space = None;
    let headset = Headset::quest2().scaled(0.3);
    let mut rig = Rig::custom(headset, &gpu::descriptor(), &Pipeline::cubes(), |xr| {
        let actions = xr.declare_actions(&ActionMap::standard()).unwrap();
        let grip = actions.get_for::<Pose>("standard/grip", Hand::Right).unwrap();
        space = Some(xr.create_space(grip.into()).unwrap());
        settings(|s| s.late_latch = true)
    });
    let (early, late, fixed) = ([0.1, 1.5, -0.5], [0.2, 1.5, -0.5], [0.0, 1.8, -2.0]);
    let at = |[x, y, z]: [f32; 3]| xr_sim::Pose::at([x, y, z]);
    rig.sim.set_pose(xr_sim::Hand::Right, at(early));
    (0..3).for_each(|_| drop(rig.draw(&Scene::default())));

    // The first turn is within the culling margin, and the second is not.
    for (yaw, is_latched, hand) in [(0.04, true, late), (0.3, false, early)] {
        rig.sim.set_pose(Device::Head, at([0.0, 1.6, 0.0]));
        rig.sim.set_pose(xr_sim::Hand::Right, at(early));
        let drawn = rig.turn(|Rig { renderer, xr, gpu, sim }, frame| {
            let mut scene = Scene::default();
            let mut held = Cube::new(frame.space(space.unwrap()).pose, 0.04);
            held.attached_to = space;
            scene.cubes = vec![held, Cube::new(Pose::at(fixed), 0.06)];
            sim.set_pose(Device::Head, at([0.0, 1.6, 0.0]).facing(yaw, 0.0));
            sim.set_pose(xr_sim::Hand::Right, at(late));
            renderer.render_xr(&mut gpu.encoder, xr, frame, &scene, capturing()).unwrap()
        });
        assert_eq!(rig.renderer.stats().latched, is_latched);
        let turned = drawn.unwrap().views[0].pose.angle(Pose::IDENTITY);
        assert!((turned - if is_latched { yaw } else { 0.0 }).abs() < 1e-3);
        for picture in rig.sim.pictures().unwrap() {
            let is_covered = |point| picture.color_toward(point) != Some([0; 3]);
            assert!(is_covered(fixed));
            assert_eq!([early, late].map(is_covered), [early == hand, late == hand]);
        }
    }
}

#[test]
fn dynamic_resolution_shrinks_the_submitted_rectangle_on_the_same_swapchain() {
    let settings = settings(|s| {
        (s.dynamic_resolution, s.gpu_budget) = (true, Some(Duration::from_nanos(1)));
        s.submit_depth = true;
    });
    let mut rig = Rig::new(Headset::quest2().scaled(0.3), &Pipeline::cubes(), settings);
    let [first, second] = [(); 2].map(|()| {
        rig.draw(&one_cube());
        rig.sim.last_frame().unwrap().views()[1].image
    });
    assert_eq!(second.size, first.size.map(|side| side.div_ceil(2)));
    assert_eq!(second.swapchain, first.swapchain);
    assert_eq!(rig.renderer.stats().views, [second.size; 2]);
    for (point, color) in CUBE_FACES {
        assert_eq!(rig.sim.picture(1).unwrap().color_toward(point), Some(color));
    }
}

#[test]
fn dynamic_resolution_draws_no_more_than_the_runtime_recommends() {
    let settings = settings(|s| (s.dynamic_resolution, s.gpu_budget) = (true, Some(Duration::MAX)));
    let mut rig = Rig::new(Headset::quest2().scaled(0.1), &Pipeline::cubes(), settings);
    let sizes = [None, Some([108, 119]), None].map(|advice| {
        rig.sim.set_recommended_size(advice);
        rig.draw(&one_cube());
        rig.sim.last_frame().unwrap().views()[1].image.size
    });
    assert_eq!(sizes, [[144, 158], [108, 119], [144, 158]]);
}

#[test]
fn the_overlay_stays_in_front_of_the_head_until_it_is_switched_off() {
    let mut rig = Rig::new(small(Headset::quest2()), &Pipeline::mobile(), settings(|_| {}));
    rig.sim.set_pose(
        Device::Head,
        xr_sim::Pose::at([0.0, 1.6, 0.0]).facing(std::f32::consts::PI, 0.0),
    );
    let [off, on, off_again] = [false, true, false].map(|enabled| {
        rig.renderer.set_overlay(enabled);
        rig.draw(&Scene::default());
        rig.sim.picture(0).unwrap().color_toward([0.0, 1.48, 1.0])
    });
    assert!(off != on && off == off_again);
}

#[test]
#[ignore = "makes a large picture to look at"]
fn by_hand_draw_the_overlay_at_a_quest_2s_size() {
    let mut rig = Rig::new(Headset::quest2(), &Pipeline::mobile(), settings(|s| s.overlay = true));
    rig.draw(&everything());
    keep(&rig.draw(&everything()), "overlay");
}
