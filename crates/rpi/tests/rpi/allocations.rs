//! A steady frame takes nothing from the heap.

use crate::{
    gpu::{capturing, settings},
    rig::Rig,
    scenes::{everything, one_cube},
};
use rpi::{Pipeline, Stereo};
use xr_lab::CountingAllocator;
use xr_sim::{Device, Headset, Pose};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn a_steady_frame_allocates_nothing_with_every_feature_on_and_a_turning_head() {
    let cases = [
        (Pipeline::cubes(), one_cube(), Stereo::Multiview),
        (Pipeline::desktop(), everything(), Stereo::PerView),
    ];
    for (pipeline, scene, stereo) in cases {
        let settings = settings(|s| {
            (s.stereo, s.submit_depth, s.late_latch, s.overlay) = (stereo, true, true, true);
            s.space_warp = true;
        });
        let headset = Headset::index().with_extension("XR_FB_space_warp").scaled(0.02);
        let mut rig = Rig::new(headset, &pipeline, settings);
        rig.sim.keep_pictures(false);
        assert!(ALLOCATOR.count() > 0);
        for _ in 0..12 {
            rig.draw_with(&scene, capturing);
        }
        for turn in 0..24 {
            rig.sim
                .set_pose(Device::Head, Pose::at([0.0, 1.6, 0.0]).facing(turn as f32 * 0.3, 0.0));
            let drawn = rig.turn(|Rig { renderer, xr, gpu, .. }, frame| {
                let before = ALLOCATOR.count();
                let drawn = renderer.render_xr(&mut gpu.encoder, xr, frame, &scene, capturing());
                assert_eq!(ALLOCATOR.count() - before, 0, "in frame {turn}");
                drawn.unwrap()
            });
            assert!(drawn.is_some());
        }
    }
}
