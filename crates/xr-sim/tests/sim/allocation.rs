//! Applications count their own allocations in the same process, so the simulator must make none.

use xr_lab::CountingAllocator;
use xr_raw::{LEFT, XrResult, layers, new, ok, xr};
use xr_sim::Headset;

use crate::{COLOR, focused};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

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

    let before = ALLOCATOR.count();
    (0..1100).for_each(|_| frame());
    assert_eq!(ALLOCATOR.count(), before);
    assert_eq!(sim.take_haptics().len(), 1024);
    assert!(ALLOCATOR.count() > before, "the counter counts");
}
