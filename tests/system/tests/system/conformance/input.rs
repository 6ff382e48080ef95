use xr::ActionType as Type;
use xr_raw::{LEFT, RIGHT, XrResult, xr};

use super::{Runtime, User, millimetres};

const INDEX: &str = "valve/index_controller";
const TRIGGERS: [&str; 2] =
    ["/user/hand/left/input/trigger/value", "/user/hand/right/input/trigger/value"];
const SUCCESS: XrResult = XrResult::SUCCESS;

on_both_runtimes!(
    names_are_checked,
    bindings_are_checked_and_frozen_by_attaching,
    values_change_only_at_a_sync_and_combine,
    a_higher_set_masks_a_lower,
    a_pose_follows_its_controller_while_active,
);

fn names_are_checked(runtime: &mut Runtime) {
    let mut client = runtime.client();
    client.connect(&[]);
    let set = client.action_set(&"a".repeat(63), "Taken", 0).unwrap();
    for (name, label, expected) in [
        ("", "Label", XrResult::ERROR_NAME_INVALID),
        ("name", "", XrResult::ERROR_LOCALIZED_NAME_INVALID),
        ("Capital", "Label", XrResult::ERROR_PATH_FORMAT_INVALID),
        ("two/levels", "Label", XrResult::ERROR_PATH_FORMAT_INVALID),
        (&"a".repeat(63), "Label", XrResult::ERROR_NAME_DUPLICATED),
        ("name", "Taken", XrResult::ERROR_LOCALIZED_NAME_DUPLICATED),
    ] {
        runtime.refuses(client.action_set(name, label, 0), expected);
    }
    for users in [&[LEFT, LEFT][..], &["/user/foot"]] {
        let action = client.action(set, "fire", Type::BOOLEAN_INPUT, users);
        runtime.refuses(action, XrResult::ERROR_PATH_UNSUPPORTED);
    }
}

fn bindings_are_checked_and_frozen_by_attaching(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let fire = client.action(set, "fire", Type::BOOLEAN_INPUT, &[LEFT]).unwrap();
    let unsupported = XrResult::ERROR_PATH_UNSUPPORTED;
    assert_eq!(client.suggest("acme/wand", &[(fire, TRIGGERS[0])]), unsupported);
    for bad in
        ["/user/hand/left/input/x/click", "/user/hand/left/input", "/user/head/input/a/click"]
    {
        runtime.refuses(client.suggest(INDEX, &[(fire, TRIGGERS[0]), (fire, bad)]), unsupported);
    }
    assert_eq!(client.suggest(INDEX, &[(fire, "/user/hand/left/input/trigger")]), SUCCESS);
    runtime.refuses(client.sync([set]), XrResult::ERROR_ACTIONSET_NOT_ATTACHED);
    runtime.refuses(client.boolean(fire, ""), XrResult::ERROR_ACTIONSET_NOT_ATTACHED);

    assert_eq!(client.attach(&[set]), SUCCESS);
    let frozen = XrResult::ERROR_ACTIONSETS_ALREADY_ATTACHED;
    runtime.refuses(client.attach(&[set]), frozen);
    runtime.refuses(client.suggest(INDEX, &[(fire, TRIGGERS[0])]), frozen);
    runtime.refuses(client.action(set, "late", Type::BOOLEAN_INPUT, &[]), frozen);
    runtime.refuses(client.boolean(fire, RIGHT), unsupported);
    runtime.refuses(client.vibrate(fire, "", 1.0), XrResult::ERROR_ACTION_TYPE_MISMATCH);
}

fn values_change_only_at_a_sync_and_combine(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let pull = client.action(set, "pull", Type::FLOAT_INPUT, &[LEFT, RIGHT]).unwrap();
    let fire = client.action(set, "fire", Type::BOOLEAN_INPUT, &[]).unwrap();
    let walk = client.action(set, "walk", Type::VECTOR2F_INPUT, &[]).unwrap();
    let stick = "/user/hand/right/input/thumbstick";
    client.suggest(
        INDEX,
        &[(pull, TRIGGERS[0]), (pull, TRIGGERS[1]), (fire, TRIGGERS[1]), (walk, stick)],
    );
    let other = client.action_set("other", "Other", 0).unwrap();
    client.attach(&[set, other]);
    let read = || {
        let pulls = [LEFT, RIGHT, ""].map(|user| client.float(pull, user).current_state);
        let fire = client.boolean(fire, "").unwrap();
        let fire = [fire.is_active, fire.current_state, fire.changed_since_last_sync];
        (pulls, fire.map(bool::from), client.vector(walk, ""))
    };
    let sync_and_read = |_| (client.sync([set]), read()).1;
    let at_rest = ([0.0; 3], [true, false, false], [0.0; 2]);
    runtime.expect_after(User::default(), &client, at_rest, sync_and_read);
    assert_eq!(client.profile(RIGHT), format!("/interaction_profiles/{INDEX}"));

    let user = User { triggers: [0.25, 1.0], right_stick: [0.5, -0.5], ..User::default() };
    (runtime.act)(user);
    client.empty_frame();
    assert_eq!(read(), at_rest);
    let pressed = |changed| ([0.25, 1.0, 1.0], [true, true, changed], [0.5, -0.5]);
    runtime.expect_after(user, &client, pressed(true), sync_and_read);
    assert_eq!(sync_and_read(client.empty_frame()), pressed(false));

    // An action that goes inactive reads zero, and reports no change.
    assert_eq!(client.sync([other]), SUCCESS);
    assert_eq!(read(), ([0.0; 3], [false; 3], [0.0; 2]));
}

fn a_higher_set_masks_a_lower(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let [low, high] =
        [("low", 0), ("high", 1)].map(|(name, rank)| client.action_set(name, name, rank).unwrap());
    let [fire, pick] =
        [low, high].map(|set| client.action(set, "use", Type::FLOAT_INPUT, &[]).unwrap());
    client.suggest(INDEX, &[(fire, TRIGGERS[1]), (pick, TRIGGERS[1])]);
    client.attach(&[low, high]);
    let read = || [fire, pick].map(|action| client.float(action, "").current_state);
    let user = User { triggers: [0.0, 1.0], ..User::default() };
    runtime.expect_after(user, &client, [0.0, 1.0], |_| (client.sync([low, high]), read()).1);
    client.sync([low]);
    assert_eq!(read(), [1.0, 0.0]);
}

fn a_pose_follows_its_controller_while_active(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let set = client.action_set("game", "Game", 0).unwrap();
    let grip = client.action(set, "grip", Type::POSE_INPUT, &[RIGHT]).unwrap();
    let space = client.action_space(grip, RIGHT).unwrap();
    client.suggest(INDEX, &[(grip, "/user/hand/right/input/grip/pose")]);
    client.attach(&[set]);
    let locate = |time| client.locate(space, client.stage, time);
    assert!(locate(client.empty_frame()).location_flags.is_empty());

    let user = User { right_hand: [0.25, 1.0, -0.75], ..User::default() };
    let probe = |time| (client.sync([set]), millimetres(locate(time).pose));
    runtime.expect_after(user, &client, (SUCCESS, [250, 1000, -750]), probe);
}
