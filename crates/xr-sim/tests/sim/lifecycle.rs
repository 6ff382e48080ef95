use std::time::{Duration, Instant};

use xr::SessionState as State;
use xr_raw::{Client, Graphics, XrResult, call, event_as, ok, xr};
use xr_sim::{Call, Headset, Loss, Pacing, Simulator, TakeOff};

use crate::{COLOR, STEREO, expect_violation, focused, opened};

const WINDING_DOWN: [State; 3] = [State::VISIBLE, State::SYNCHRONIZED, State::STOPPING];

fn presence(client: &mut Client) -> Vec<bool> {
    client.poll();
    let events = client.events.drain(..);
    let changes = events.filter_map(|event| event_as!(event, EventDataUserPresenceChangedEXT));
    changes.map(|change| change.is_user_present.into()).collect()
}

#[test]
fn a_quest_stops_when_taken_off_and_is_ready_when_put_on() {
    let (sim, mut client) = focused(Headset::quest2(), &["XR_EXT_user_presence"]);
    assert_eq!(presence(&mut client), [true]);
    sim.take_off();
    assert_eq!(presence(&mut client), [false]);
    assert_eq!(client.states, WINDING_DOWN);
    ok!(client, EndSession(client.session));
    client.poll();
    assert_eq!(client.states.last(), Some(&State::IDLE));
    sim.put_on();
    assert!(
        presence(&mut client).is_empty(),
        "no presence events while the session is not running"
    );
    client.start();
    assert_eq!(presence(&mut client), [true]);
    sim.assert_no_violations();
}

#[test]
fn other_runtimes_carry_on_or_exit() {
    let (sim, mut client) = focused(Headset::index(), &["XR_EXT_user_presence"]);
    sim.take_off();
    assert_eq!((presence(&mut client), &client.states[..]), (vec![true, false], &[][..]));

    let (sim, mut client) = focused(Headset::pimax5k(), &[]);
    sim.set_headset(|headset| headset.take_off = TakeOff::Exit);
    sim.take_off();
    ok!(client, EndSession(client.session));
    assert!(presence(&mut client).is_empty());
    assert_eq!(client.states[..3], WINDING_DOWN);
    assert_eq!(client.states[3..], [State::IDLE, State::EXITING]);
}

#[test]
fn a_session_can_be_held_in_idle_and_then_in_ready() {
    let sim = Simulator::without_gpu(Headset::quest2());
    sim.hold_idle(true);
    sim.set_quirks(|quirks| quirks.frames_to_synchronize = 3);
    let mut client = Client::new(sim.entry_point());
    client.open(Graphics::MadeUp, &[]);
    assert_eq!(client.begin_session(STEREO), XrResult::ERROR_SESSION_NOT_READY);
    expect_violation(&sim, "IDLE, not READY");
    sim.hold_idle(false);
    client.start();
    assert_eq!(sim.frames_ended(), 3);
    sim.set_visible(false);
    assert!(!bool::from(client.wait_frame().unwrap().should_render));
}

#[test]
fn an_announced_loss_warns_until_its_event_is_polled() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    sim.lose_session(Loss::Announced);
    assert_eq!(client.wait_frame().unwrap_err(), XrResult::SESSION_LOSS_PENDING);
    client.poll();
    assert_eq!(client.states, [State::LOSS_PENDING]);
    assert_eq!(client.begin_frame(), XrResult::ERROR_SESSION_LOST);
    ok!(client, DestroySession(client.session));
    assert_eq!(client.create_session(), XrResult::SUCCESS);
    client.start();
    sim.assert_no_violations();
}

#[test]
fn a_killed_runtime_is_unavailable_until_it_starts_again() {
    for loss in [Loss::Announced, Loss::Sudden] {
        let (sim, mut client) = focused(Headset::quest2(), &[]);
        client.chain(COLOR, [8, 8]);
        sim.kill_runtime(loss);
        assert_eq!(client.poll(), XrResult::ERROR_INSTANCE_LOST);
        assert_eq!(client.events.len(), usize::from(loss == Loss::Announced));
        assert_eq!(client.begin_frame(), XrResult::ERROR_INSTANCE_LOST);
        assert_eq!(sim.live_handles().total(), 4);
        client.disconnect();
        assert_eq!(sim.live_handles().total(), 0);
        assert_eq!(client.create_instance("again", 0, &[]), XrResult::ERROR_RUNTIME_UNAVAILABLE);
        sim.start_runtime();
        client.open(Graphics::MadeUp, &[]);
        sim.assert_no_violations();
    }
}

#[test]
fn a_headset_can_return_on_another_adapter() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    let first = client.vulkan.adapter;
    sim.unplug(Loss::Sudden);
    assert_eq!(client.begin_frame(), XrResult::ERROR_SESSION_LOST);
    ok!(client, DestroySession(client.session));
    assert_eq!(client.get_system(), XrResult::ERROR_FORM_FACTOR_UNAVAILABLE);
    sim.set_quirks(|quirks| quirks.adapter = Some(1));
    sim.plug_in();
    assert_eq!(client.get_system(), XrResult::SUCCESS);
    assert_eq!(client.create_session(), XrResult::ERROR_GRAPHICS_DEVICE_INVALID);
    expect_violation(&sim, "another adapter");
    client.create_device(Graphics::MadeUp);
    assert_ne!(client.vulkan.adapter, first);
    assert_eq!(client.create_session(), XrResult::SUCCESS);
}

#[test]
fn lost_events_are_counted() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    sim.take_off();
    sim.lose_events();
    client.poll();
    assert_eq!(client.states, []);
    assert_eq!(event_as!(client.events[0], EventDataEventsLost).unwrap().lost_event_count, 3);
}

#[test]
fn a_second_wait_blocks_until_the_first_frame_begins() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    client.wait_frame().unwrap();
    let (waits, frames) = (sim.call_count(Call::WaitFrame), sim.frames_waited());
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| client.wait_frame().map(drop));
        while sim.call_count(Call::WaitFrame) == waits {
            std::thread::yield_now();
        }
        assert_eq!(sim.frames_waited(), frames);
        assert_eq!(client.begin_frame(), XrResult::SUCCESS);
        assert_eq!(waiter.join().unwrap(), Ok(()));
    });

    sim.set_quirks(|quirks| quirks.deadlock_after = Duration::from_millis(5));
    assert_eq!(client.wait_frame().unwrap_err(), XrResult::ERROR_RUNTIME_FAILURE);
    expect_violation(&sim, "deadlock");
}

#[test]
fn the_virtual_clock_repeats_and_the_real_one_waits() {
    let times = || {
        let (_sim, client) = focused(Headset::quest2(), &[]);
        [(); 3].map(|()| client.empty_frame().as_nanos())
    };
    let first = times();
    assert_eq!((first, first[2] - first[1]), (times(), 13_888_889));

    let (sim, client) = focused(Headset::quest2(), &[]);
    let start = Instant::now();
    sim.set_pacing(Pacing::RealTime);
    (0..5).for_each(|_| _ = client.empty_frame());
    assert!(start.elapsed() >= Duration::from_nanos(5 * 13_888_888));
}

#[test]
fn simulators_are_independent_and_their_slots_are_reused() {
    let (first, _client) = opened(Headset::quest2(), &[]);
    let (second, stale) = opened(Headset::bare(), &[]);
    let offered = |sim: &Simulator| Client::new(sim.entry_point()).offered_extensions().len();
    assert!(offered(&first) > offered(&second));

    drop(second);
    assert_eq!(call!(stale, DestroySpace(stale.stage)), XrResult::SUCCESS, "an instance keeps it");
    for _ in 0..300 {
        opened(Headset::bare(), &[]);
    }
}
