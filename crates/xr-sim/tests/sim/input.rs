use xr::ActionType as Type;
use xr_raw::{LEFT, RIGHT, XrResult, list, new, ok, text, xr};
use xr_sim::{Button, Device, Hand, Headset, Pose, Tracking};

use crate::{assert_at, expect_violation, focused};

const TOUCH: &str = "oculus/touch_controller";
const TRIGGER: &str = "/user/hand/right/input/trigger/value";

#[test]
fn a_higher_set_takes_an_input_only_while_it_is_active() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let [game, menu] =
        [("game", 0), ("menu", 1)].map(|(name, rank)| client.action_set(name, name, rank).unwrap());
    let fire = client.action(game, "fire", Type::FLOAT_INPUT, &[]).unwrap();
    let walk = client.action(game, "walk", Type::VECTOR2F_INPUT, &[]).unwrap();
    let pick = client.action(menu, "pick", Type::BOOLEAN_INPUT, &[]).unwrap();
    let stick = "/user/hand/right/input/thumbstick";
    client.suggest(
        TOUCH,
        &[(fire, TRIGGER), (walk, stick), (pick, "/user/hand/right/input/trigger")],
    );
    client.attach(&[game, menu]);
    sim.set_value(Hand::Right, Button::Trigger, 0.75);
    sim.set_thumbstick(Hand::Right, [0.5, -1.0]);

    client.sync([game, menu]);
    assert!(bool::from(client.boolean(pick, "").unwrap().current_state));
    assert!(!bool::from(client.float(fire, "").is_active));
    assert_eq!(client.vector(walk, ""), [0.5, -1.0]);
    client.sync([game]);
    assert_eq!(client.float(fire, "").current_state, 0.75);
    client.sync([]);
    assert!(!bool::from(client.float(fire, "").is_active));
    assert_eq!(
        sim.suggested_bindings(&format!("/interaction_profiles/{TOUCH}"))[0],
        ("game/fire".into(), TRIGGER.into())
    );
}

#[test]
fn losing_focus_zeroes_input_with_no_edge_and_stops_haptics() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let fire = client.action(set, "fire", Type::FLOAT_INPUT, &[]).unwrap();
    let buzz = client.action(set, "buzz", Type::VIBRATION_OUTPUT, &[LEFT, RIGHT]).unwrap();
    let [left, right] = [LEFT, RIGHT].map(|hand| format!("{hand}/output/haptic"));
    client.suggest(TOUCH, &[(fire, TRIGGER), (buzz, &left), (buzz, &right)]);
    client.attach(&[set]);
    sim.press(Hand::Right, Button::Trigger);
    client.sync([set]);
    client.vibrate(buzz, RIGHT, 0.5);
    client.vibrate(buzz, "", 1.0);
    let stop = new!(HapticActionInfo { action: buzz, subaction_path: client.path(LEFT) });
    ok!(client, StopHapticFeedback(client.session, &stop));

    sim.set_focused(false);
    assert_eq!(client.sync([set]), XrResult::SESSION_NOT_FOCUSED);
    let state = client.float(fire, "");
    assert_eq!((state.current_state, state.changed_since_last_sync), (0.0, xr::FALSE));
    assert_eq!(client.vibrate(buzz, RIGHT, 0.25), XrResult::SESSION_NOT_FOCUSED);
    let felt: Vec<_> =
        sim.take_haptics().iter().map(|it| (it.hand, it.amplitude, it.stopped)).collect();
    assert_eq!(
        felt,
        [(Hand::Right, 0.5, false), (Hand::Left, 1.0, true), (Hand::Right, 1.0, false)]
    );
}

#[test]
fn controllers_fall_back_to_the_simple_profile_and_can_be_switched_off() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let aim = client.action(set, "aim", Type::POSE_INPUT, &[LEFT]).unwrap();
    assert_eq!(client.action_space(aim, RIGHT), Err(XrResult::ERROR_PATH_UNSUPPORTED));
    client.suggest("khr/simple_controller", &[(aim, "/user/hand/left/input/aim")]);
    client.attach(&[set]);
    let (space, time) = (client.action_space(aim, LEFT).unwrap(), client.empty_frame());
    assert_eq!(client.profile(LEFT), "");
    sim.set_pose(Hand::Left, Pose::at([1.0, 1.0, 1.0]));
    client.sync([set]);
    assert_eq!(client.profile(LEFT), "/interaction_profiles/khr/simple_controller");
    assert_at(client.locate(space, client.stage, time).pose, [1.0, 1.0, 0.95]);
    let about = new!(BoundSourcesForActionEnumerateInfo { action: aim });
    let sources =
        list!(client, EnumerateBoundSourcesForAction(client.session, &about), xr::Path::NULL);
    let which_components = xr::InputSourceLocalizedNameFlags::from_raw(0b111);
    let about = new!(InputSourceLocalizedNameGetInfo { source_path: sources[0], which_components });
    let name = text(&list!(client, GetInputSourceLocalizedName(client.session, &about), 0));
    assert_eq!(name, "Left Hand Khronos Simple Controller Aim");

    sim.set_connected(Hand::Left, false);
    client.sync([set]);
    client.poll();
    assert_eq!((client.profile(LEFT).as_str(), client.events.len()), ("", 2));
    assert!(client.locate(space, client.stage, time).location_flags.is_empty());
    sim.set_tracking(
        Hand::Left,
        Tracking::Garbage { pose: Pose::at([9e9, 0.0, 0.0]), claims_valid: true },
    );
    assert_eq!(client.locate(space, client.stage, time).location_flags.into_raw(), 0b1111);
}

#[test]
fn a_refused_legal_path_is_no_violation_but_a_missing_extension_is() {
    let (sim, client) = focused(Headset::index(), &[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let pose = client.action(set, "pose", Type::POSE_INPUT, &[]).unwrap();
    sim.set_quirks(|quirks| quirks.refused_paths.push(TRIGGER.into()));
    assert_eq!(client.suggest(TOUCH, &[(pose, TRIGGER)]), XrResult::ERROR_PATH_UNSUPPORTED);
    sim.assert_no_violations();
    client.suggest(TOUCH, &[(pose, "/user/hand/left/input/palm_ext/pose")]);
    expect_violation(&sim, "has no /user/hand/left/input/palm_ext/pose");
    client.suggest("hp/mixed_reality_controller", &[(pose, "/user/hand/left/input/grip/pose")]);
    expect_violation(&sim, "or XR_EXT_hp_mixed_reality_controller");
}

#[test]
fn gaze_and_palm_poses_arrive_through_actions() {
    let (sim, client) =
        focused(Headset::quad(), &["XR_EXT_eye_gaze_interaction", "XR_EXT_palm_pose"]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let [gaze, palm] =
        ["gaze", "palm"].map(|name| client.action(set, name, Type::POSE_INPUT, &[]).unwrap());
    client.suggest("ext/eye_gaze_interaction", &[(gaze, "/user/eyes_ext/input/gaze_ext/pose")]);
    client.suggest("valve/index_controller", &[(palm, "/user/hand/left/input/palm_ext/pose")]);
    client.attach(&[set]);
    sim.set_pose(Device::Gaze, Pose::IDENTITY.facing(0.2, 0.0));
    client.sync([set]);
    let time = client.empty_frame();
    let [gaze, palm] = [gaze, palm]
        .map(|it| client.locate(client.action_space(it, "").unwrap(), client.stage, time).pose);
    assert_at(gaze, [0.0, 1.6, 0.0]);
    assert!((gaze.orientation.y - 0.1_f32.sin()).abs() < 1e-6);
    assert_at(palm, [-0.2, 1.3, -0.43]);
    sim.assert_no_violations();
}
