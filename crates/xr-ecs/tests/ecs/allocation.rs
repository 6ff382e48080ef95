use crate::stage::Stage;
use std::sync::Arc;
use xr_ecs::{glam::Vec3, *};
use xr_interface::Hand;
use xr_lab::CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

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

    let before = ALLOCATOR.count();
    assert!(before > 0);
    for _ in 0..10 {
        poll_events(&mut stage.world);
        stage.world.resource_mut::<XRFrame>().set(frame.clone());
        stage.schedule.run(&mut stage.world);
    }
    assert_eq!(ALLOCATOR.count(), before);
}
