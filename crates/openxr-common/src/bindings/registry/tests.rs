use super::{Verdict::*, *};
use ActionKind::*;
use xr_interface::ActionMap;

const TOUCH: &str = "/interaction_profiles/oculus/touch_controller";
const BARE: &dyn Fn(&str) -> bool = &|_| false;
const FULL: &dyn Fn(&str) -> bool = &|_| true;

fn left(subpath: &str) -> String {
    format!("/user/hand/left/{subpath}")
}

#[track_caller]
fn assert_unknown(verdict: Verdict, words: &str) {
    assert!(matches!(&verdict, Unknown(text) if text.contains(words)), "{verdict:?}");
}

#[test]
fn the_standard_map_is_right_and_its_core_profiles_need_no_extension() {
    let map = ActionMap::standard();
    for binding in &map.bindings {
        let name = binding.action.strip_prefix("standard/").unwrap();
        let action = map.sets[0].actions.iter().find(|action| action.name == name).unwrap();
        let core = ["/touch_", "/index_", "/vive_controller", "/motion_", "/simple_"];
        let is_core = core.iter().any(|name| binding.profile.contains(name));
        let enabled = if is_core { BARE } else { FULL };
        assert_eq!(check(&binding.profile, &binding.path, action.kind, enabled), Usable);
    }
}

#[test]
fn a_parent_stands_for_its_click_value_or_pose() {
    for (subpath, kind) in [("squeeze", Bool), ("x", Float), ("grip", Pose), ("thumbstick", Bool)] {
        assert_eq!(check(TOUCH, &left(&format!("input/{subpath}")), kind, BARE), Usable);
    }
    assert_unknown(check(TOUCH, &left("input/thumbrest"), Bool, BARE), "input/thumbrest/touch");
    assert_unknown(check(TOUCH, &left("input"), Bool, BARE), "does not suit");
}

#[test]
fn extensions_add_profiles_paths_and_users() {
    let palm = left("input/palm_ext/pose");
    assert_eq!(check(TOUCH, &palm, Pose, BARE), NeedsExtension("XR_EXT_palm_pose"));
    assert_eq!(check(TOUCH, &palm, Pose, FULL), Usable);

    // OpenXR 1.1 has these two in its core.
    let surface = left("input/grip_surface/pose");
    assert_eq!(check(TOUCH, &surface, Pose, BARE), NeedsExtension("XR_KHR_maintenance1"));
    let (pico, bd) =
        ("/interaction_profiles/bytedance/pico4_controller", "XR_BD_controller_interaction");
    assert_eq!(check(pico, &palm, Pose, BARE), NeedsExtension(bd));
    assert_eq!(check(pico, &palm, Pose, &|name| name == bd), NeedsExtension("XR_EXT_palm_pose"));

    assert_eq!(check(pico, &surface, Pose, &|name| name == VERSION_1_1), Usable);
    let renamed = "/interaction_profiles/meta/touch_plus_controller";
    assert_eq!(check(renamed, &surface, Pose, BARE), NeedsExtension(VERSION_1_1));

    let detached = "/user/detached_controller_meta/left/input/x/click";
    assert_eq!(check(TOUCH, detached, Bool, BARE), NeedsExtension("XR_META_detached_controllers"));

    let all: Vec<_> = controller_extensions().collect();
    for name in [bd, "XR_EXT_palm_pose", "XR_EXT_dpad_binding", "XR_KHR_binding_modification"] {
        assert!(all.contains(&name), "{name}");
    }
}

#[test]
fn a_mistake_gets_the_nearest_right_name() {
    let typo = left("input/triger/value");
    assert_unknown(check(TOUCH, &typo, Float, BARE), "is \"/user/hand/left/input/trigger/value\"");
    assert_unknown(check(TOUCH, &left("input/a/click"), Bool, FULL), "has no");
    assert_unknown(
        check(TOUCH, &left("input/thumbstick/x"), Vec2, FULL),
        "left/input/thumbstick\"",
    );
    assert_unknown(check(TOUCH, &"é".repeat(999), Bool, FULL), "has no");
    let misspelt = check(&TOUCH.replace("oculus", "occulus"), &typo, Float, FULL);
    assert!(
        matches!(&misspelt, Verdict::Unregistered(text) if text.contains(TOUCH)),
        "{misspelt:?}"
    );
    assert_unknown(check(&TOUCH.replace("oculus", "Oculus"), &typo, Float, FULL), TOUCH);
}

#[test]
fn user_paths_are_judged_too() {
    let waist = "/user/vive_tracker_htcx/role/waist";
    assert_eq!(check_user("/user/hand/left", BARE), Usable);
    assert_eq!(check_user(waist, FULL), Usable);
    assert_eq!(check_user(waist, BARE), NeedsExtension("XR_HTCX_vive_tracker_interaction"));
    assert_unknown(check_user("/user/gamepda", FULL), "\"/user/gamepad\"");
}
