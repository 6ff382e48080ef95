//! A refusal costs only the thing refused, whatever its code.

use crate::support::*;

const CODES: [XrResult; 3] = [
    XrResult::ERROR_RUNTIME_FAILURE,
    XrResult::ERROR_VALIDATION_FAILURE,
    XrResult::ERROR_LIMIT_REACHED,
];
const TOUCH: &str = "/interaction_profiles/oculus/touch_controller";
const TRIGGER: &str = "/user/hand/right/input/trigger/value";

/// Float actions of these names, each on the right trigger.
fn on_trigger(names: &[&str]) -> ActionMap {
    let action = |name: &&str| ActionDescriptor::new(*name, ActionKind::Float).per_hand();
    let set = names
        .iter()
        .map(action)
        .fold(ActionSetDescriptor::new("play"), ActionSetDescriptor::with_action);
    let bind = |map: ActionMap, name| map.bind(TOUCH, &format!("play/{name}"), [TRIGGER]);
    names.iter().fold(ActionMap::default().with_set(set), bind)
}

fn reasons(rig: &Rig) -> Vec<(String, DropReason)> {
    rig.xr.dropped_bindings().into_iter().map(|it| (it.binding.action, it.reason)).collect()
}

#[test]
fn swapchains_give_way_to_another_format_then_to_one_a_view_then_to_the_recommended_size() {
    for code in CODES {
        // Each layout is tried in both of the formats.
        for (refusals, layers, scale) in [(1, 2, 2), (2, 1, 2), (4, 2, 1), (6, 1, 1)] {
            let mut rig = quest2().build();
            rig.renderer.request.color_formats = vec![Format::Rgba8Srgb, Format::Rgba8Unorm];
            rig.renderer.request.render_scale = 2.0;
            rig.sim.inject(Fault::result(Call::CreateSwapchain, code).times(refusals));
            rig.start();
            let (made, size) = (&rig.sim.swapchains()[0], rig.sim.headset().views[0].size);
            assert_eq!(
                (made.layers, made.size),
                (layers, size.map(|side| side * scale)),
                "{refusals}"
            );
            assert_eq!(rig.sim.call_count(Call::CreateSession), 1);
        }
    }
}

fn add_static_layer(rig: &mut Rig) {
    let mut layer = LayerDescriptor::new(
        [8, 8],
        LayerPlacement::new(LayerShape::Quad { size: [1.0; 2] }, Pose::IDENTITY),
    );
    (layer.is_static, layer.formats) = (true, vec![Format::Rgba8Srgb]);
    rig.renderer.layers.push((rig.xr.create_layer(&layer).unwrap(), [1.0; 4]));
}

#[test]
fn a_static_layer_does_without_a_static_swapchain() {
    let mut rig = quest2().start();
    add_static_layer(&mut rig);
    rig.sim.inject(Fault::result(Call::CreateSwapchain, XrResult::ERROR_FEATURE_UNSUPPORTED));
    rig.frame();
    assert_eq!(
        (rig.sim.last_frame().unwrap().layers.len(), rig.sim.swapchains()[1].is_static),
        (2, false)
    );
}

#[test]
fn what_is_refused_for_long_is_not_asked_for_on_every_frame_and_comes_in_the_end() {
    for call in [Call::CreateSwapchain, Call::CreateActionSpace, Call::CreateHandTrackerEXT] {
        let (mut rig, actions) = start_with_actions(quest2());
        rig.sim.inject(Fault::result(call, XrResult::ERROR_RUNTIME_FAILURE).forever());
        rig.sim.set_fingers(SimHand::Left, Some([0.0; 5]));
        rig.xr.set_hand_tracking(true);
        add_static_layer(&mut rig);
        let grip = right_grip(&rig, &actions);
        rig.turns(100);
        assert!((2..=8).contains(&rig.sim.faults_struck()), "{call}: {}", rig.sim.faults_struck());
        rig.sim.clear_faults();
        rig.turns(70);
        let frame = rig.frame();
        assert!(frame.space(grip).is_valid() && frame.hand(Hand::Left).is_some(), "{call}");
        assert_eq!((rig.sim.last_frame().unwrap().layers.len(), rig.count_events(is_lost)), (2, 0));
    }
}

#[test]
fn a_refused_user_costs_that_user_and_a_refused_action_that_action() {
    for code in CODES.into_iter().chain([XrResult::ERROR_PATH_UNSUPPORTED]) {
        // The first action is tried whole, then for each hand, and then with those that were taken.
        for (refusals, works) in [(2, true), (4, false)] {
            let mut rig = quest2().build();
            let actions = rig.xr.declare_actions(&on_trigger(&["first", "second"])).unwrap();
            rig.sim.inject(Fault::result(Call::CreateAction, code).times(refusals));
            rig.sim.press(SimHand::Right, Button::Trigger);
            let frame = rig.start();
            let pressed = ["play/first", "play/second"]
                .map(|name| frame.action(actions.get::<f32>(name).unwrap()).pressed);
            assert_eq!((pressed, rig.sim.call_count(Call::CreateSession)), ([works, true], 1));
            assert_eq!(reasons(&rig).contains(&("play/first".into(), DropReason::Refused)), !works);
        }
    }
}

#[test]
fn a_profile_that_is_refused_with_any_code_costs_no_other() {
    for code in CODES {
        let mut rig = quest2().build();
        let index = "/interaction_profiles/valve/index_controller";
        rig.xr.declare_actions(&on_trigger(&["use"]).bind(index, "play/use", [TRIGGER])).unwrap();
        rig.sim.inject(
            Fault::result(Call::SuggestInteractionProfileBindings, code).after_calls(1).forever(),
        );
        rig.start();
        assert_eq!(reasons(&rig), [("play/use".into(), DropReason::Refused)]);
        assert_eq!(rig.sim.suggested_bindings(TOUCH).len(), 1);
    }
}

#[test]
fn each_dropped_binding_can_be_read_with_its_reason_and_an_unregistered_profile_is_offered() {
    let profile = |name| format!("/interaction_profiles/{name}");
    let map = on_trigger(&["a", "b", "c"])
        .bind(TOUCH, "play/a", ["/user/hand/left/input/triger/value"])
        .bind(&profile("bytedance/pico4s_controller"), "play/b", [TRIGGER])
        .bind(&profile("acme/new_controller"), "play/c", [TRIGGER]);
    let mut rig = Setup::new(Headset::bare()).build();
    rig.xr.declare_actions(&map).unwrap();
    assert_one_mentions(&logged_by(|| drop(rig.start())), "is not in the OpenXR registry");
    let [(_, DropReason::Invalid(why)), needs, refused] = &reasons(&rig)[..] else {
        panic!("{:?}", reasons(&rig))
    };
    assert!(why.contains("input/trigger/value"), "{why}");
    assert_eq!(needs.1, DropReason::NeedsExtension("XR_BD_controller_interaction".into()));
    assert_eq!(*refused, ("play/c".into(), DropReason::Refused));
    assert_eq!(rig.sim.call_count(Call::SuggestInteractionProfileBindings), 2);
}

/// Whether a Quest 2 that offers one more extension enables that one, and its hand tracking.
fn enabled(mut rig: Rig) -> [bool; 2] {
    rig.sim.set_headset(|headset| *headset = headset.clone().with_extension("XR_ACME_new"));
    rig.start();
    ["XR_ACME_new", "XR_EXT_hand_tracking"]
        .map(|name| rig.sim.enabled_extensions().iter().any(|it| it == name))
}

#[test]
fn a_program_can_enable_and_deny_extensions_by_name() {
    assert_eq!(enabled(quest2().build()), [false, true]);
    let rig = quest2().build_with(
        |it| it.enable_extension("XR_ACME_new").deny_extension("XR_EXT_hand_tracking"),
        |xr| xr,
    );
    assert_eq!(enabled(rig), [true, false]);
}

#[test]
fn a_user_can_enable_and_deny_extensions_in_the_environment() {
    if std::env::var_os("XR_DENY_EXTENSIONS").is_some() {
        return assert_eq!(enabled(quest2().build()), [true, false]);
    }
    // The environment is shared by every test of a process, so this one runs again in its own.
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("a_user_can_enable_and_deny")
        .env("XR_ENABLE_EXTENSIONS", "XR_ACME_absent, XR_ACME_new")
        .env("XR_DENY_EXTENSIONS", "XR_EXT_hand_tracking")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}
