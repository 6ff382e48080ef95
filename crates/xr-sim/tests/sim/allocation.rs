//! Applications count their own allocations in the same process, so the simulator must make none.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use xr_raw::{LEFT, XrResult, layers, new, ok, xr};
use xr_sim::Headset;

use crate::{COLOR, focused};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let grip = client.action(set, "grip", xr::ActionType::POSE_INPUT, &[LEFT]).unwrap();
    let buzz = client.action(set, "buzz", xr::ActionType::VIBRATION_OUTPUT, &[]).unwrap();
    let grab = client.action(set, "grab", xr::ActionType::FLOAT_INPUT, &[]).unwrap();
    let bindings = [
        (grip, "/user/hand/left/input/grip/pose"),
        (buzz, "/user/hand/left/output/haptic"),
        (grab, "/user/hand/left/input/squeeze/value"),
    ];
    client.suggest("oculus/touch_controller", &bindings);
    client.attach(&[set]);
    let (hand, chain) = (client.action_space(grip, LEFT).unwrap(), client.chain(COLOR, [8, 8]));
    let frame = || {
        let time = client.open_frame();
        client.sync([set]);
        client.float(grab, "");
        client.vibrate(buzz, "", 1.0);
        client.locate(hand, client.stage, time);
        client.with_image(chain, |_| ());
        let stereo = client.stereo(chain, time);
        assert_eq!(client.end_frame(time, layers![stereo.layer()]), XrResult::SUCCESS);
    };
    frame();
    frame();
    ok!(client, PollEvent(client.instance, &mut new!(EventDataBuffer)));

    let before = ALLOCATIONS.get();
    (0..1100).for_each(|_| frame());
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(sim.take_haptics().len(), 1024);
    assert!(ALLOCATIONS.get() > before, "the counter counts");
}
