//! Starting, stopping and leaving.

use crate::support::*;

#[test]
fn a_real_device_shows_its_picture_under_every_binding() {
    for setup in every_binding() {
        let rig = setup.with_gpu().start();
        for picture in rig.sim.pictures().unwrap() {
            assert_eq!(picture.pixel(70, 70), [188; 3]);
        }
    }
}

#[test]
fn a_start_goes_through_every_state_in_order() {
    use SessionState::*;
    for setup in every_binding() {
        let rig = setup.start();
        let states = rig.events.iter().filter_map(|event| match event {
            Event::StateChanged(state) => Some(*state),
            _ => None,
        });
        let expected = [Searching, Connected, Idle, Ready, Synchronized, Visible, Focused];
        assert_eq!(states.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn stopping_at_any_point_of_a_frame_is_a_pause_and_not_a_loss() {
    use Call::*;
    let points = [
        WaitFrame,
        SyncActions,
        LocateViews,
        BeginFrame,
        AcquireSwapchainImage,
        ReleaseSwapchainImage,
        EndFrame,
    ];
    for setup in every_binding() {
        let cycles = if setup.has_gpu { points.len() } else { 100 };
        let (mut rig, game) = start_game(setup);
        for point in points.into_iter().cycle().take(cycles) {
            let xr = Arc::downgrade(&rig.xr);
            // As if the other thread of a pipelined engine had polled just then.
            let other_half_polls = !matches!(point, SyncActions | LocateViews);
            rig.sim.inject(Fault::run(point, move |sim| {
                sim.take_off();
                while other_half_polls && xr.upgrade().unwrap().poll_event().is_some() {}
            }));
            rig.run_until_state(SessionState::Idle);
            assert!(rig.turn().is_none() && !rig.xr.is_session_running());
            rig.sim.put_on();
            game.run_until_working(&mut rig);
        }
        assert_eq!(rig.sim.call_count(CreateSession), 1);
        assert_eq!(rig.sim.call_count(BeginSession), cycles as u64 + 1);
    }
}

#[test]
fn a_frame_that_was_waited_for_before_a_stop_is_settled_and_goes_stale() {
    for setup in every_binding() {
        let mut rig = setup.start();
        let frame = rig.wait();
        rig.sim.take_off();
        rig.run_until_state(SessionState::Idle);
        assert_eq!(rig.sim.frames_ended(), rig.sim.frames_waited());
        rig.sim.put_on();
        rig.run_until_shown();
        assert_eq!(ResultCode::of(&rig.xr.begin_frame(frame)), ResultCode::Stale);
    }
}

#[test]
fn taking_the_headset_off_is_noticed_however_the_runtime_tells_it() {
    use xr_sim::TakeOff::*;
    // The last is a runtime that says nothing at all, so the user must be taken to be there.
    let runtimes = [
        (Stop, false, false),
        (Exit, false, false),
        (CarryOn, true, false),
        (CarryOn, false, true),
    ];
    for (take_off, has_sensor, seems_worn) in runtimes {
        let mut rig = quest2().with(|setup| setup.headset.take_off = take_off).build();
        rig.sim.set_quirks(|quirks| quirks.lacks_sensors = !has_sensor);
        rig.start();
        assert!(rig.xr.is_worn());
        rig.events.clear();

        rig.sim.take_off();
        rig.turns(5);
        assert_eq!(rig.xr.is_worn(), seems_worn, "{take_off:?}");
        assert_eq!(rig.events.contains(&Event::WornChanged(false)), !seems_worn);
        assert_eq!(rig.events.contains(&Event::Exited), take_off == Exit);

        rig.sim.put_on();
        rig.xr.enter_xr();
        rig.run_until_focused();
        assert!(rig.xr.is_worn());
    }
}

#[test]
fn an_idle_session_is_neither_begun_nor_waited_on_and_never_blocks_the_engine() {
    for setup in every_binding() {
        let mut rig = setup.with(|setup| setup.config.max_retry_delay = PATIENCE).build();
        rig.sim.hold_idle(true);
        rig.launch().unwrap();
        rig.run_until_state(SessionState::Idle);
        rig.sim.keep_calls(true);
        for _ in 0..1000 {
            rig.xr.enter_xr();
            assert!(rig.turn().is_none());
        }
        let calls = rig.sim.take_calls();
        assert!(calls.iter().all(|logged| logged.call == Call::PollEvent));
        assert_eq!(calls.len(), 1000, "one poll a turn");
        rig.sim.hold_idle(false);
        rig.run_until_shown();
    }
}

#[test]
fn a_runtime_that_needs_frames_to_leave_ready_gets_empty_ones() {
    let mut rig = quest2().build();
    rig.sim.set_quirks(|quirks| quirks.frames_to_synchronize = 3);
    rig.sim.keep_frames(true);
    rig.start();
    let layers: Vec<_> = rig.sim.take_frames().iter().map(|frame| frame.layers.len()).collect();
    assert_eq!(layers, [0, 0, 0, 1]);
}

#[test]
fn leaving_goes_through_the_exit_sequence_and_stays_off_until_asked() {
    let by_engine: fn(&Rig) = |rig| rig.xr.exit_xr();
    for setup in every_binding() {
        let (mut rig, game) = start_game(setup);
        for (round, leave) in (1..).zip([by_engine, |rig| rig.sim.request_exit()]) {
            leave(&rig);
            rig.run_until_state(SessionState::Off);
            rig.turns(20);
            assert_eq!(rig.sim.live_handles().sessions, 0);
            assert_eq!(rig.sim.call_count(Call::EndSession), round as u64);
            assert_eq!(rig.count_events(|event| *event == Event::Exited), round);
            rig.xr.enter_xr();
            game.run_until_working(&mut rig);
        }
        assert_eq!(rig.count_events(is_lost), 0);
        assert_eq!(
            rig.sim.call_count(Call::CreateInstance),
            2,
            "only a runtime that quits loses its instance"
        );
    }
}

#[test]
fn entering_at_any_point_of_leaving_comes_back() {
    for turns in 0..5 {
        let (mut rig, game) = start_game(quest2());
        rig.xr.exit_xr();
        rig.turns(turns);
        rig.xr.enter_xr();
        rig.turns(5);
        game.run_until_working(&mut rig);
    }
}

#[test]
fn an_exit_that_is_taken_back_at_once_leaves_no_deadline_behind() {
    let mut rig = quest2().with(|setup| setup.config.exit_timeout = Duration::ZERO).start();
    rig.xr.exit_xr();
    rig.xr.enter_xr();
    rig.turns(3);
    assert_eq!(rig.sim.call_count(Call::DestroySession), 0);
    rig.skip_audit();
}

#[test]
fn a_runtime_that_never_finishes_its_exit_sequence_is_left_all_the_same() {
    let mut rig =
        quest2().with(|setup| setup.config.exit_timeout = Duration::from_millis(20)).start();
    rig.sim.inject(Fault::result(Call::PollEvent, XrResult::EVENT_UNAVAILABLE).forever());
    rig.xr.exit_xr();
    rig.run_until_state(SessionState::Off);
    assert_eq!(rig.sim.live_handles().sessions, 0);
    rig.skip_audit();
}

#[test]
fn leaving_and_entering_during_a_search_never_makes_a_second_instance() {
    let mut rig = quest2().build();
    rig.sim.unplug(Loss::Sudden);
    assert!(rig.launch().is_err());
    let gate = Gate::at(&rig.sim, Call::GetSystem);
    rig.run_until("the search asks for a headset", |_| gate.is_reached());
    rig.xr.exit_xr();
    rig.run_until_state(SessionState::Off);
    rig.xr.enter_xr();
    rig.turns(3);
    // Time for a second search to go wrong in.
    std::thread::sleep(Duration::from_millis(50));
    rig.sim.plug_in();
    drop(gate);
    rig.run_until_shown();
}

#[test]
fn a_state_change_that_was_lost_in_an_overflow_does_not_strand_the_session() {
    let missed_stop: fn(&Simulator) = |sim| {
        sim.take_off();
        sim.lose_events();
        sim.put_on();
    };
    let missed_focus: fn(&Simulator) = |sim| {
        sim.set_focused(true);
        sim.lose_events();
    };
    for miss in [missed_stop, missed_focus] {
        let (mut rig, game) = start_game(quest2());
        rig.sim.set_focused(false);
        rig.run_until_state(SessionState::Visible);
        miss(&rig.sim);
        rig.sim.set_focused(true);
        game.run_until_working(&mut rig);
    }
}

#[test]
fn shutting_down_destroys_children_first_and_only_when_the_gpu_is_idle() {
    for setup in every_binding() {
        let (rig, _) = start_game(setup.with_gpu());
        let sim = rig.sim.clone();
        sim.set_quirks(|quirks| quirks.demands_idle_queue = true);
        sim.keep_calls(true);
        drop(rig);
        let mut order: Vec<_> = sim.take_calls().iter().map(|logged| logged.call).collect();
        order.retain(|&call| call != Call::DestroyActionSet);
        order.dedup();
        assert_eq!(order, [Call::DestroySwapchain, Call::DestroySession, Call::DestroyInstance]);
    }
}

#[test]
fn a_runtime_that_hangs_in_shutting_down_does_not_keep_the_process() {
    let mut rig =
        quest2().with(|setup| setup.config.exit_timeout = Duration::from_millis(20)).start();
    let (sim, gate) = (rig.sim.clone(), Gate::at(&rig.sim, Call::DestroyInstance));
    rig.skip_audit();
    drop(rig);
    gate.wait_until_reached();
    assert_eq!(sim.live_handles().instances, 1, "the drop came back before the runtime did");
    sim.assert_no_violations();
}

#[test]
fn a_lease_that_outlives_the_system_keeps_its_images_alive() {
    let mut rig = quest2().start();
    let (sim, lease) = (rig.sim.clone(), rig.xr.swapchain_images(0, ImageRole::Color).unwrap());
    assert_eq!(ResultCode::of(&rig.xr.release_graphics()), ResultCode::InvalidArgument);
    rig.skip_audit();
    drop(rig);
    assert!(lease.is_retiring() && sim.live_handles().swapchains == 1);
    drop(lease);
    assert_eq!(sim.live_handles().total(), 0);
    sim.assert_no_violations();
}
