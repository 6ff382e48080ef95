//! lavapipe has neither shading rates nor density maps, so most of this needs a GPU.

use crate::{
    gpu::{self, settings},
    pictures::{difference, keep},
    rig::{Rig, small},
    scenes::everything,
};
use image::RgbaImage;
use rpi::{Pipeline, Stereo};
use xr_interface::{Foveation, SpaceDescriptor, XRSpaces};
use xr_sim::{Device, Headset, Pose};

#[test]
fn foveation_falls_back_to_off_where_the_device_has_no_way_to_do_it() {
    let settings = settings(|s| s.foveation = Foveation::Medium);
    let mut rig = Rig::new(small(Headset::quest2()), &Pipeline::cubes(), settings);
    let capabilities = *rig.gpu.device.capabilities();
    let is_possible = capabilities.density_map || capabilities.shading_rate_texel.is_some();
    assert_eq!(rig.renderer.settings().foveation == Foveation::Medium, is_possible);
    assert_eq!(rig.renderer.swapchain_request().density_maps, capabilities.density_map);
    rig.draw(&crate::scenes::one_cube());
    assert_eq!(rig.sim.swapchains()[0].density_map, capabilities.density_map);
}

/// How many pixels differ in a square around a point of the left eye.
fn changed_around(rig: &Rig, point: [f32; 3], plain: &RgbaImage, foveated: &RgbaImage) -> usize {
    let [x, y] = rig.sim.picture(0).unwrap().project(point).unwrap();
    let reach = plain.height() / 16;
    let square = (x - reach..x + reach).flat_map(|x| (y - reach..y + reach).map(move |y| (x, y)));
    square.filter(|&(x, y)| difference(plain.get_pixel(x, y), foveated.get_pixel(x, y)) > 0).count()
}

#[test]
#[ignore = "needs a GPU with shading-rate attachments"]
fn by_hand_each_level_shades_less_and_leaves_the_centre_alone() {
    let scene = everything();
    for stereo in [Stereo::Multiview, Stereo::PerView] {
        let settings = settings(|s| (s.stereo, s.submit_depth) = (stereo, true));
        let mut rig = Rig::new(Headset::index().scaled(0.5), &Pipeline::desktop(), settings);
        rig.sim.set_pose(Device::Head, Pose::at([0.0, 1.6, 0.0]).facing(0.0, -0.6));
        let plain = rig.draw(&scene);
        let full = rig.fragments("forward");
        for (level, most) in
            [(Foveation::Low, 0.9), (Foveation::Medium, 0.65), (Foveation::High, 0.4)]
        {
            rig.renderer.set_foveation(level);
            let foveated = rig.draw(&scene);
            let share = rig.fragments("forward") / full;
            println!("{stereo:?}, {level:?}: {share:.3} of the forward pass's fragments");
            keep(&foveated, &format!("{level:?}"));
            assert!(share <= most);
            assert_eq!(changed_around(&rig, [-0.2, 0.0, -2.3], &plain, &foveated), 0);
        }
    }
}

#[test]
#[ignore = "needs a GPU with shading-rate attachments"]
fn by_hand_the_sharp_spot_follows_the_gaze() {
    let headset = Headset::index().with_extension("XR_EXT_eye_gaze_interaction").scaled(0.5);
    let mut rig = Rig::custom(headset, &gpu::descriptor(), &Pipeline::mobile(), |xr| {
        settings(|s| s.gaze = Some(xr.create_space(SpaceDescriptor::EyeGaze).unwrap()))
    });
    let scene = everything();
    let plain = rig.draw(&scene);
    rig.renderer.set_foveation(Foveation::High);
    let [left, right] = [-1.3, 1.3].map(|x| [x, 0.8, -2.4]);
    for (yaw, sharp, coarse) in [(0.5, left, right), (-0.5, right, left)] {
        rig.sim.set_pose(Device::Gaze, Pose::IDENTITY.facing(yaw, -0.28));
        rig.draw(&scene);
        let foveated = rig.draw(&scene);
        assert_eq!(changed_around(&rig, sharp, &plain, &foveated), 0);
        assert!(changed_around(&rig, coarse, &plain, &foveated) > 1000);
    }
}
