//! Actions, bindings, focus and haptics.

use crate::support::*;

const TOUCH: &str = "/interaction_profiles/oculus/touch_controller";
const RIGHT_TRIGGER: &str = "/user/hand/right/input/trigger/value";

/// A set with one float action, `use`, on the right trigger.
fn trigger_set(name: &str, priority: u32) -> ActionMap {
    let set = ActionSetDescriptor::new(name).with_priority(priority);
    let set = set.with_action(ActionDescriptor::new("use", ActionKind::Float));
    ActionMap::default().with_set(set).bind(TOUCH, &format!("{name}/use"), [RIGHT_TRIGGER])
}

fn edges<T>(state: ActionState<T>) -> [bool; 3] {
    [state.just_pressed, state.pressed, state.just_released]
}

#[test]
fn a_legal_binding_that_is_refused_costs_itself_and_not_its_profile() {
    let all = start_with_actions(quest2()).0.sim.suggested_bindings(TOUCH).len();
    assert_eq!(all, 17);
    let refused = ["/user/hand/left/input/thumbstick", "/user/hand/right/input/b/click"];
    let mut rig = quest2().build();
    rig.sim.set_quirks(|quirks| quirks.refused_paths = refused.map(Into::into).into());
    let actions = rig.xr.declare_actions(&ActionMap::standard()).unwrap();
    rig.sim.press(SimHand::Right, Button::Trigger);
    let mut log = logged_by(|| drop(rig.start()));
    log.retain(|line| line.contains(TOUCH));
    refused.iter().for_each(|path| assert_one_mentions(&log, path));
    assert_eq!(rig.sim.suggested_bindings(TOUCH).len(), all - 2);
    assert!(rig.frame().action(actions.get::<f32>("standard/trigger").unwrap()).pressed);
}

#[test]
fn a_typo_and_a_profile_without_its_extension_never_reach_the_runtime() {
    let cosmos = "/interaction_profiles/htc/vive_cosmos_controller";
    let typo = "/user/hand/left/input/triger/value";
    let map = trigger_set("play", 0).bind(TOUCH, "play/use", [typo]).bind(
        cosmos,
        "play/use",
        [RIGHT_TRIGGER],
    );
    for (headset, cosmos_bindings) in [(Headset::bare(), 0), (Headset::index(), 1)] {
        let mut rig = Setup::new(headset).build();
        rig.xr.declare_actions(&map).unwrap();
        assert_one_mentions(&logged_by(|| drop(rig.start())), typo);
        assert_eq!(
            [TOUCH, cosmos].map(|it| rig.sim.suggested_bindings(it).len()),
            [1, cosmos_bindings]
        );
    }
}

#[test]
fn names_that_a_runtime_would_refuse_are_refused_by_name_and_the_longest_legal_one_works() {
    let mut rig = quest2().build();
    for name in ["a".repeat(64).as_str(), "Play", "my set", "set[0]", "jouer_é", "", ".."] {
        let error = rig.xr.declare_actions(&trigger_set(name, 0)).unwrap_err();
        assert!(error.to_string().contains(&format!("{name:?}")), "{error}");
    }
    let longest = "a".repeat(63);
    rig.xr.declare_actions(&trigger_set(&longest, 0)).unwrap();
    let same_label =
        ActionMap::default().with_set(ActionSetDescriptor::new("b").with_label(&longest));
    assert!(rig.xr.declare_actions(&same_label).is_err());
    rig.start();
    assert_eq!(rig.sim.suggested_bindings(TOUCH).len(), 1);
}

#[test]
fn with_no_sets_nothing_is_attached_or_synced() {
    let mut rig = quest2().build();
    rig.xr.declare_actions(&ActionMap::default()).unwrap();
    rig.start();
    assert_eq!(
        rig.sim.call_count(Call::AttachSessionActionSets) + rig.sim.call_count(Call::SyncActions),
        0
    );
}

#[test]
fn whatever_takes_input_away_releases_what_was_held_once() {
    let interruptions: [fn(&Simulator); 5] = [
        |sim| sim.set_focused(false),
        |sim| sim.inject(Fault::result(Call::SyncActions, XrResult::SESSION_NOT_FOCUSED).times(3)),
        |sim| {
            sim.inject(Fault::result(Call::SyncActions, XrResult::ERROR_RUNTIME_FAILURE).times(4))
        },
        |sim| sim.set_connected(SimHand::Right, false),
        |sim| sim.lose_session(Loss::Sudden),
    ];
    for interrupt in interruptions {
        let (mut rig, actions) = start_with_actions(quest2());
        let trigger = actions.get::<f32>("standard/trigger").unwrap();
        rig.sim.press(SimHand::Right, Button::Trigger);
        assert!(rig.frame().action(trigger).pressed);
        interrupt(&rig.sim);
        let mut states = Vec::new();
        while states.len() < 3 {
            states.push(rig.run_until_frame().action(trigger));
        }
        let releases: Vec<_> = states.iter().filter(|state| state.just_released).collect();
        assert!(matches!(releases[..], [state] if state.value == 0.0), "{states:?}");
    }
}

#[test]
fn a_sync_that_succeeds_without_focus_overrules_the_sessions_state() {
    let (mut rig, _) = start_with_actions(quest2());
    rig.sim.inject(Fault::result(Call::SyncActions, XrResult::SESSION_NOT_FOCUSED));
    assert_eq!([(); 2].map(|()| rig.frame().focused), [false, true]);
}

#[test]
fn regaining_focus_attaches_nothing_again() {
    let (mut rig, game) = start_game(quest2());
    for _ in 0..10 {
        rig.sim.set_focused(false);
        let frame = rig.frame();
        assert!(!frame.focused && rig.was_shown(&frame));
        rig.sim.set_focused(true);
        game.run_until_working(&mut rig);
    }
    assert_eq!(rig.sim.call_count(Call::AttachSessionActionSets), 1);
}

#[test]
fn the_profile_and_the_names_of_inputs_follow_the_controller() {
    let mut rig = quest2().build();
    let actions = rig.xr.declare_actions(&ActionMap::standard()).unwrap();
    let names = |rig: &Rig, hand| {
        rig.xr.bound_input_names(actions.get_for::<f32>("standard/trigger", hand).unwrap().id())
    };
    rig.sim.set_connected(SimHand::Left, false);
    rig.launch().unwrap();
    assert_eq!(rig.xr.interaction_profile(Hand::Right.path()), None);
    rig.run_until_focused();
    let profiles = |rig: &Rig| Hand::BOTH.map(|hand| rig.xr.interaction_profile(hand.path()));
    assert_eq!(profiles(&rig), [None, Some(TOUCH.into())]);
    assert!(names(&rig, Hand::Left).is_empty());

    rig.events.clear();
    rig.sim.set_connected(SimHand::Left, true);
    rig.turns(2);
    assert!(rig.events.contains(&Event::InteractionProfileChanged));
    assert_eq!(profiles(&rig)[0].as_deref(), Some(TOUCH));
    let left = names(&rig, Hand::Left);
    assert!(matches!(&left[..], [name] if name.to_lowercase().contains("left")), "{left:?}");
    assert_eq!(rig.xr.interaction_profile("no path"), None);
}

#[test]
fn a_trigger_has_edges_that_last_one_frame_and_do_not_chatter() {
    let (mut rig, actions) = start_with_actions(quest2());
    let trigger = actions.get_for::<f32>("standard/trigger", Hand::Left).unwrap();
    let (up, went_down, down, came_up) =
        ([false; 3], [true, true, false], [false, true, false], [false, false, true]);
    for (value, expected) in
        [(0.55, up), (0.7, went_down), (0.45, down), (0.65, down), (0.3, came_up), (0.55, up)]
    {
        rig.sim.set_value(SimHand::Left, Button::Trigger, value);
        let state = rig.frame().action(trigger);
        assert_eq!((state.value, state.changed, edges(state)), (value, true, expected));
    }
    assert!(!rig.frame().action(trigger).changed);
}

#[test]
fn each_hand_reads_apart_and_together_the_stronger_wins() {
    let (mut rig, actions) = start_with_actions(quest2());
    rig.sim.set_thumbstick(SimHand::Left, [0.0, -0.9]);
    rig.sim.set_thumbstick(SimHand::Right, [0.5, 0.5]);
    rig.sim.press(SimHand::Right, Button::Primary);
    let frame = rig.frame();
    let stick =
        |hand| frame.action::<[f32; 2]>(actions.get_for("standard/thumbstick", hand).unwrap());
    assert_eq!(Hand::BOTH.map(|hand| stick(hand).value), [[0.0, -0.9], [0.5, 0.5]]);
    assert_eq!(
        frame.action::<[f32; 2]>(actions.get("standard/thumbstick").unwrap()).value,
        [0.0, -0.9]
    );
    assert!(frame.action::<bool>(actions.get("standard/primary").unwrap()).value);
}

#[test]
fn a_higher_set_masks_a_lower_one_for_as_long_as_it_is_active() {
    let mut rig = quest2().build();
    let [play, menu] = [("play", 0), ("menu", 1)].map(|(name, priority)| {
        let actions = rig.xr.declare_actions(&trigger_set(name, priority)).unwrap();
        (actions.set(name).unwrap(), actions.get::<f32>(&format!("{name}/use")).unwrap())
    });
    rig.start();
    rig.sim.press(SimHand::Right, Button::Trigger);
    for (active, pressed) in
        [([true, true], [false, true]), ([true, false], [true, false]), ([false; 2], [false; 2])]
    {
        rig.xr.set_action_set_active(play.0, active[0]).unwrap();
        rig.xr.set_action_set_active(menu.0, active[1]).unwrap();
        let frame = rig.frame();
        assert_eq!([play.1, menu.1].map(|action| frame.action(action).pressed), pressed);
    }
}

#[test]
fn a_late_declaration_rebuilds_the_session_and_a_repeated_one_does_not() {
    let (mut rig, game) = start_game(quest2());
    for _ in 0..2 {
        let late = rig.xr.declare_actions(&trigger_set("late", 0)).unwrap();
        game.run_until_working(&mut rig);
        assert!(rig.frame().action(late.get::<f32>("late/use").unwrap()).value > 0.0);
    }
    assert_eq!((rig.sim.call_count(Call::CreateSession), rig.count_events(is_lost)), (2, 0));
}

#[test]
fn a_vibration_reaches_its_hand_and_only_with_focus() {
    let (mut rig, actions) = start_with_actions(quest2());
    let haptic = actions.get_for("standard/haptic", Hand::Left).unwrap();
    for duration in [Duration::ZERO, Duration::from_millis(50), Duration::MAX] {
        rig.xr.vibrate(haptic, Vibration::new(0.5, duration)).unwrap();
    }
    rig.xr.stop_vibration(haptic).unwrap();
    let felt = rig.sim.take_haptics();
    assert!(
        felt.iter().all(|it| it.hand == SimHand::Left && it.amplitude == 0.5) && felt[2].stopped
    );
    assert_eq!(felt.iter().map(|it| it.duration).collect::<Vec<_>>(), [-1, 50_000_000, i64::MAX]);
    assert!(rig.xr.vibrate(haptic, Vibration::new(f32::NAN, Duration::ZERO)).is_err());

    rig.sim.take_off();
    rig.run_until_state(SessionState::Idle);
    rig.xr.vibrate(haptic, Vibration::new(1.0, Duration::ZERO)).unwrap();
    assert_eq!(rig.sim.call_count(Call::ApplyHapticFeedback), 3);
}

#[test]
fn a_button_that_is_down_when_its_input_comes_back_was_not_pressed_again() {
    let switches: [fn(&Rig, ActionSetId, bool); 3] = [
        |rig, _, on| rig.sim.set_focused(on),
        |rig, _, on| rig.sim.set_connected(SimHand::Right, on),
        |rig, set, on| rig.xr.set_action_set_active(set, on).unwrap(),
    ];
    for switch in switches {
        let (mut rig, actions) = start_with_actions(quest2());
        let (set, trigger) =
            (actions.set("standard").unwrap(), actions.get::<f32>("standard/trigger").unwrap());
        let own = actions.get_for::<f32>("standard/trigger", Hand::Right).unwrap();
        rig.sim.press(SimHand::Right, Button::Trigger);
        assert!(rig.frame().action(trigger).just_pressed);
        switch(&rig, set, false);
        rig.turns(3);
        switch(&rig, set, true);
        let frames = [(); 3].map(|()| rig.frame());
        assert!(
            frames
                .iter()
                .all(|it| !it.action(own).just_pressed && !it.action(trigger).just_pressed)
        );
        assert!(frames[2].action(trigger).pressed);
    }
}

#[test]
fn a_late_declaration_does_not_look_like_the_headset_coming_off_unless_it_then_does() {
    for comes_off in [false, true] {
        let mut rig = quest2()
            .with(|setup| {
                setup.config.exit_timeout = Duration::from_secs(if comes_off { 0 } else { 30 })
            })
            .start();
        rig.events.clear();
        rig.sim.hold_idle(comes_off);
        rig.xr.declare_actions(&trigger_set("late", 0)).unwrap();
        rig.run_until("it has settled", |rig| {
            if comes_off {
                !rig.xr.is_worn()
            } else {
                rig.xr.session_state() == SessionState::Focused
            }
        });
        assert_eq!(
            rig.count_events(|event| matches!(event, Event::WornChanged(_))),
            usize::from(comes_off)
        );
        rig.skip_audit();
    }
}

#[test]
fn leaving_in_the_middle_of_a_late_declaration_takes_the_headset_off() {
    let mut rig = quest2().start();
    rig.xr.declare_actions(&trigger_set("late", 0)).unwrap();
    rig.xr.exit_xr();
    rig.run_until_state(SessionState::Off);
    assert!(!rig.xr.is_worn());
}
