//! A steady frame takes nothing from the heap.

use crate::{
    gpu::{capturing, settings},
    rig::Rig,
    scenes::{everything, one_cube},
};
use rpi::{Pipeline, Stereo};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};
use xr_sim::{Device, Headset, Pose};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: It passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: The caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: The caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing_with_every_feature_on_and_a_turning_head() {
    let cases = [
        (Pipeline::cubes(), one_cube(), Stereo::Multiview),
        (Pipeline::desktop(), everything(), Stereo::PerView),
    ];
    for (pipeline, scene, stereo) in cases {
        let settings = settings(|s| {
            (s.stereo, s.submit_depth, s.late_latch, s.overlay) = (stereo, true, true, true);
        });
        let mut rig = Rig::new(Headset::index().scaled(0.02), &pipeline, settings);
        rig.sim.keep_pictures(false);
        assert!(ALLOCATIONS.get() > 0);
        for _ in 0..12 {
            rig.draw_with(&scene, capturing);
        }
        for turn in 0..24 {
            rig.sim.set_pose(Device::Head, Pose::at(0.0, 1.6, 0.0).facing(turn as f32 * 0.3, 0.0));
            let drawn = rig.turn(|Rig { renderer, xr, gpu, .. }, frame| {
                let before = ALLOCATIONS.get();
                let drawn = renderer.render_xr(&mut gpu.encoder, xr, frame, &scene, capturing());
                assert_eq!(ALLOCATIONS.get() - before, 0, "in frame {turn}");
                drawn.unwrap()
            });
            assert!(drawn.is_some());
        }
    }
}
