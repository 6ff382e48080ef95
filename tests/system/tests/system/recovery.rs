//! Losing the session, the headset or the runtime, and getting each back.

use crate::support::*;
use GraphicsNeed::{NewDevice, NewInstanceAndDevice};

const LOSSES: [Loss; 2] = [Loss::Announced, Loss::Sudden];

/// What the engine is asked for when the runtime comes back on the same GPU.
fn need_after_restart(binding: Binding) -> &'static [GraphicsNeed] {
    if binding == Binding::VulkanEnable2 { &[NewInstanceAndDevice] } else { &[] }
}

fn is_unavailable(code: ResultCode) -> impl Fn(&Event) -> bool {
    move |event| matches!(event, Event::Unavailable(error) if error.code() == code)
}

#[test]
fn a_lost_session_comes_back_on_the_same_device() {
    for setup in every_binding() {
        let (mut rig, game) = start_game(setup);
        for (round, loss) in (1..).zip(LOSSES.repeat(3)) {
            rig.sim.lose_session(loss);
            game.run_until_working(&mut rig);
            assert_eq!(rig.count_events(is_lost), round);
        }
        assert_eq!(rig.renderer.rebuilds, []);
        assert_eq!(rig.sim.call_count(Call::CreateInstance), 1);
    }
}

#[test]
fn sessions_that_are_lost_while_the_headset_rests_are_noticed_and_never_cost_the_device() {
    let (mut rig, game) = start_game(quest2());
    rig.sim.take_off();
    for loss in LOSSES.repeat(4) {
        rig.run_until_state(SessionState::Idle);
        // Longer than the longest pause between tries, so no loss follows from the one before.
        std::thread::sleep(Duration::from_millis(25));
        rig.events.clear();
        rig.sim.lose_session(loss);
        rig.run_until("the loss is noticed", |rig| rig.count_events(is_lost) == 1);
    }
    rig.sim.put_on();
    game.run_until_working(&mut rig);
    assert_eq!(rig.renderer.rebuilds, []);
}

#[test]
fn a_restarted_runtime_needs_new_graphics_only_if_it_made_the_old() {
    for (&binding, loss) in Binding::ALL.iter().flat_map(|it| LOSSES.map(|loss| (it, loss))) {
        let (mut rig, game) = start_game(quest2().on(binding));
        for _ in 0..2 {
            rig.events.clear();
            rig.sim.kill_runtime(loss);
            rig.run_until("the runtime is missed", |rig| {
                rig.count_events(is_unavailable(ResultCode::NoRuntime)) == 1
            });
            assert!(rig.turn().is_none() && rig.xr.system_info().is_none() && !rig.xr.is_worn());
            assert_eq!(rig.sim.live_handles().total(), 0);

            rig.sim.start_runtime();
            game.run_until_working(&mut rig);
            assert_eq!(std::mem::take(&mut rig.renderer.rebuilds), need_after_restart(binding));
            assert_eq!(rig.count_events(is_lost), 1);
        }
    }
}

#[test]
fn the_picture_comes_back_on_a_real_device() {
    for setup in every_binding() {
        let mut rig = setup.with_gpu().start();
        rig.sim.lose_instance(Loss::Sudden);
        rig.renderer.color = [0.0, 1.0, 0.0, 1.0];
        rig.run_until_shown();
        assert_eq!(rig.sim.picture(1).unwrap().pixel(70, 70), [0, 255, 0]);
    }
}

#[test]
fn a_headset_that_is_plugged_in_late_or_again_is_found() {
    for setup in every_binding() {
        let mut rig = setup.build();
        let game = Game::new(&mut rig);
        rig.sim.unplug(Loss::Sudden);
        assert!(rig.launch().is_err());
        rig.run_until("it has looked a few times", |rig| rig.sim.call_count(Call::GetSystem) > 3);
        rig.sim.plug_in();
        game.run_until_working(&mut rig);

        rig.sim.unplug(Loss::Announced);
        rig.run_until("the headset is missed", |rig| {
            rig.count_events(is_unavailable(ResultCode::NoHeadset)) == 1
        });
        rig.sim.plug_in();
        game.run_until_working(&mut rig);
        assert_eq!(rig.renderer.rebuilds, [NewInstanceAndDevice]);
        assert_eq!(rig.sim.call_count(Call::CreateInstance), 1);
    }
}

#[test]
fn a_headset_that_comes_back_on_another_gpu_needs_a_new_device() {
    for binding in [Binding::VulkanEnable2, Binding::VulkanEnable] {
        let (mut rig, game) = start_game(quest2().on(binding));
        rig.sim.set_quirks(|quirks| quirks.adapter = Some(1));
        rig.sim.lose_session(Loss::Announced);
        game.run_until_working(&mut rig);
        assert_eq!(rig.renderer.rebuilds, [NewDevice]);
        assert!(rig.events.contains(&Event::GraphicsNeeded(NewDevice)));
    }
}

#[cfg(windows)]
#[test]
fn a_headset_that_moves_to_another_adapter_needs_a_new_d3d12_device() {
    let (mut rig, _) = start_game(quest2().on(Binding::D3D12));
    rig.renderer.declines_rebuilds = true;
    rig.sim.set_quirks(|quirks| quirks.adapter = Some(99));
    rig.sim.lose_session(Loss::Announced);
    rig.run_until("XR asks", |rig| rig.events.contains(&Event::GraphicsNeeded(NewDevice)));
}

#[test]
fn a_runtime_that_comes_back_wanting_more_vulkan_extensions_needs_what_lacks_them() {
    let (mut rig, game) = start_game(quest2().on(Binding::VulkanEnable));
    rig.sim.set_quirks(|quirks| quirks.vulkan_device_extensions = vec!["VK_A".into()]);
    rig.sim.lose_instance(Loss::Sudden);
    game.run_until_working(&mut rig);
    rig.sim.set_quirks(|quirks| quirks.vulkan_instance_extensions = vec!["VK_B".into()]);
    rig.sim.lose_instance(Loss::Sudden);
    game.run_until_working(&mut rig);
    assert_eq!(rig.renderer.rebuilds, [NewDevice, NewInstanceAndDevice]);
}

#[test]
fn a_device_that_the_runtime_refuses_is_replaced_and_not_offered_again() {
    for setup in every_binding() {
        let (mut rig, game) = start_game(setup);
        rig.sim.inject(Fault::result(Call::CreateSession, XrResult::ERROR_GRAPHICS_DEVICE_INVALID));
        rig.sim.lose_session(Loss::Sudden);
        game.run_until_working(&mut rig);
        assert_eq!(rig.renderer.rebuilds, [NewDevice]);
    }
}

#[test]
fn an_engine_that_cannot_rebuild_is_asked_once_and_stays_flat() {
    let (mut rig, game) = start_game(quest2());
    rig.renderer.declines_rebuilds = true;
    rig.sim.lose_instance(Loss::Sudden);
    let asks = |rig: &Rig| rig.count_events(|event| matches!(event, Event::GraphicsNeeded(_)));
    rig.run_until("XR asks", |rig| asks(rig) > 0);
    rig.turns(50);
    assert_eq!((asks(&rig), rig.xr.session_state()), (1, SessionState::Connected));

    rig.renderer.declines_rebuilds = false;
    game.run_until_working(&mut rig);
}

#[test]
fn the_engine_can_replace_its_device_when_it_likes() {
    for setup in every_binding() {
        let (mut rig, game) = start_game(setup);
        rig.renderer.open(&*rig.xr, NewInstanceAndDevice).unwrap();
        game.run_until_working(&mut rig);
        assert_eq!((rig.sim.call_count(Call::CreateSession), rig.count_events(is_lost)), (2, 0));
    }
}

#[test]
fn images_outlast_a_loss_until_the_engine_lets_go_and_old_tokens_hold_nothing() {
    for setup in every_binding() {
        let mut rig = setup.start();
        let lease = rig.xr.swapchain_images(0, ImageRole::Color).unwrap();
        let (mut begun, waited) = (rig.begin(), rig.wait());
        rig.sim.lose_session(Loss::Announced);
        rig.turns(10);
        assert!(lease.is_retiring() && rig.events.contains(&Event::ImagesRetiring));
        assert_eq!(
            (rig.xr.session_state(), rig.sim.live_handles().swapchains),
            (SessionState::Closing, 1)
        );

        let old_generation = lease.generation();
        drop(lease);
        assert!(rig.run_until_shown().id > waited.id);
        assert!(
            rig.xr.swapchain_images(0, ImageRole::Color).unwrap().generation() > old_generation
        );
        assert_eq!(ResultCode::of(&rig.xr.begin_xr_view(&mut begun, 0)), ResultCode::Stale);
        assert_eq!(ResultCode::of(&rig.xr.end_frame(begun)), ResultCode::Stale);
        assert_eq!(ResultCode::of(&rig.xr.begin_frame(waited)), ResultCode::Stale);
        assert!(rig.frame().should_render);
    }
}

#[test]
fn a_runtime_that_is_slow_to_go_or_to_come_never_blocks_the_engine() {
    for call in [Call::DestroyInstance, Call::CreateInstance, Call::GetSystem] {
        let (mut rig, game) = start_game(quest2());
        let gate = Gate::at(&rig.sim, call);
        rig.sim.lose_instance(Loss::Sudden);
        rig.run_until("the runtime hangs", |_| gate.is_reached());
        rig.turns(20);
        game.ask_everything(&rig);
        assert_eq!(rig.xr.session_state(), SessionState::Searching);
        drop(gate);
        game.run_until_working(&mut rig);
    }
}

#[test]
fn a_runtime_that_names_the_time_of_its_loss_is_not_looked_for_until_then() {
    let mut rig = quest2().start();
    rig.sim.set_quirks(|quirks| quirks.loss_notice = Duration::from_millis(300));
    let start = std::time::Instant::now();
    rig.frame();
    rig.sim.lose_instance(Loss::Announced);
    rig.run_until("a new instance is made", |rig| rig.sim.call_count(Call::CreateInstance) == 2);
    assert!(start.elapsed() >= Duration::from_millis(300));
}

#[test]
fn retries_back_off() {
    let patient = quest2().with(|setup| {
        setup.config.retry_delay = Duration::from_millis(10);
        setup.config.max_retry_delay = Duration::from_secs(1);
    });
    let failures = [
        (Call::CreateSession, XrResult::ERROR_RUNTIME_FAILURE, 7),
        (Call::GetSystem, XrResult::ERROR_FORM_FACTOR_UNAVAILABLE, 25),
    ];
    for (call, error, tries) in failures {
        let mut rig = patient.clone().build();
        rig.sim.inject(Fault::result(call, error).forever());
        let start = std::time::Instant::now();
        let _ = rig.launch();
        rig.run_until("it has tried again and again", |rig| rig.sim.call_count(call) >= tries);
        assert!(start.elapsed() > Duration::from_millis(12) * tries as u32, "{call}");
    }
}

#[test]
fn sessions_that_run_but_can_never_draw_lead_to_a_new_instance() {
    let mut rig = quest2().with(|setup| setup.config.max_retry_delay = PATIENCE).start();
    let failure = Fault::result(Call::AcquireSwapchainImage, XrResult::ERROR_RUNTIME_FAILURE);
    rig.sim.inject(failure.forever());
    rig.run_until("a new instance is made", |rig| rig.sim.call_count(Call::CreateInstance) > 1);
    assert_eq!(rig.count_events(is_lost), 4);
}

#[test]
fn a_runtime_whose_events_cannot_be_polled_is_replaced() {
    let mut rig = quest2().with(|setup| setup.config.max_retry_delay = PATIENCE).build();
    rig.launch().unwrap();
    rig.sim.inject(Fault::result(Call::PollEvent, XrResult::ERROR_RUNTIME_FAILURE).forever());
    rig.run_until("a new instance is made", |rig| rig.sim.call_count(Call::CreateInstance) > 1);
    rig.sim.clear_faults();
    rig.run_until_shown();
}

#[test]
fn another_headset_may_come_back() {
    let (mut rig, game) = start_game(quest2());
    rig.sim.kill_runtime(Loss::Sudden);
    rig.run_until_state(SessionState::Searching);
    rig.sim.set_headset(|headset| *headset = Headset::bare().scaled(0.05));
    rig.sim.start_runtime();
    game.run_until_working(&mut rig);
    let frame = rig.frame();
    assert_eq!((frame.groups[0].extent, frame.see_through), ([51, 51], false));
    assert_eq!(rig.xr.hidden_area(0), None);
}
