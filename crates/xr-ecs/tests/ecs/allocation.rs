use crate::stage::Stage;
use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    sync::Arc,
};
use xr_ecs::{glam::Vec3, *};
use xr_interface::Hand;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut stage = Stage::new();
    stage.world.spawn(TrackedHand::new(Hand::Left));
    stage.spawn([0.0; 3], (Bounds::Box(Vec3::new(9.0, 0.1, 9.0)), TeleportSurface));
    stage.spawn([0.0, 1.0, 0.0], (Bounds::Sphere(0.1), Ballistic::landing_at(0.0)));
    stage.next.hands[0] = Some(Default::default());
    for entity in stage.rig.grips.into_iter().chain(stage.rig.aims) {
        stage.place(entity, [0.0, 1.0, 0.0]);
    }
    stage.input(stage.hands[0].thumbstick, [0.0, 1.0]);
    stage.input(stage.hands[1].squeeze, [1.0, 0.0]);
    assert_eq!(stage.step().len(), 1);
    let frame = Arc::new(stage.next.clone());

    let before = ALLOCATIONS.get();
    assert!(before > 0);
    for _ in 0..10 {
        poll_events(&mut stage.world);
        stage.world.resource_mut::<XRFrame>().set(frame.clone());
        stage.schedule.run(&mut stage.world);
    }
    assert_eq!(ALLOCATIONS.get(), before);
}
