use super::{ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor, Binding};
use crate::Hand;

const ACTIONS: [(&str, &str, ActionKind); 9] = [
    ("grip", "Grip pose", ActionKind::Pose),
    ("aim", "Aim pose", ActionKind::Pose),
    ("trigger", "Trigger", ActionKind::Float),
    ("squeeze", "Squeeze", ActionKind::Float),
    ("thumbstick", "Thumbstick", ActionKind::Vec2),
    ("primary", "Primary button", ActionKind::Bool),
    ("secondary", "Secondary button", ActionKind::Bool),
    ("menu", "Menu", ActionKind::Bool),
    ("haptic", "Vibration", ActionKind::Haptic),
];

/// An action, and its input on the left and on the right hand.
type Row = (&'static str, [Option<&'static str>; 2]);

const fn both(action: &'static str, input: &'static str) -> Row {
    (action, [Some(input); 2])
}

const POSES: [Row; 2] = [both("grip", "input/grip/pose"), both("aim", "input/aim/pose")];
const HAPTIC: Row = both("haptic", "output/haptic");

/// Touch controllers, and those that are laid out like them.
const TOUCH: &[Row] = &[
    HAPTIC,
    both("trigger", "input/trigger/value"),
    both("squeeze", "input/squeeze/value"),
    both("thumbstick", "input/thumbstick"),
    ("primary", [Some("input/x/click"), Some("input/a/click")]),
    ("secondary", [Some("input/y/click"), Some("input/b/click")]),
    ("menu", [Some("input/menu/click"), None]),
];

const PROFILES: [(&str, &[Row]); 13] = [
    ("oculus/touch_controller", TOUCH),
    (
        "valve/index_controller",
        &[
            HAPTIC,
            both("trigger", "input/trigger/value"),
            both("squeeze", "input/squeeze/value"),
            both("thumbstick", "input/thumbstick"),
            both("primary", "input/a/click"),
            // The Index has no menu button, so the left B stands in.
            ("secondary", [None, Some("input/b/click")]),
            ("menu", [Some("input/b/click"), None]),
        ],
    ),
    (
        "htc/vive_controller",
        &[
            HAPTIC,
            both("trigger", "input/trigger/value"),
            both("squeeze", "input/squeeze/click"),
            both("thumbstick", "input/trackpad"),
            both("primary", "input/trackpad/click"),
            both("menu", "input/menu/click"),
        ],
    ),
    (
        "microsoft/motion_controller",
        &[
            HAPTIC,
            both("trigger", "input/trigger/value"),
            both("squeeze", "input/squeeze/click"),
            both("thumbstick", "input/thumbstick"),
            both("primary", "input/trackpad/click"),
            both("secondary", "input/thumbstick/click"),
            both("menu", "input/menu/click"),
        ],
    ),
    (
        "khr/simple_controller",
        &[
            HAPTIC,
            both("trigger", "input/select/click"),
            both("squeeze", "input/select/click"),
            both("menu", "input/menu/click"),
        ],
    ),
    ("bytedance/pico_neo3_controller", TOUCH),
    ("bytedance/pico4_controller", TOUCH),
    // The Pico 4 Ultra's, by the name that it shipped with and by the registry's.
    ("bytedance/pico4s_controller", TOUCH),
    ("bytedance/pico_ultra_controller_bd", TOUCH),
    ("htc/vive_focus3_controller", TOUCH),
    (
        "bytedance/pico_g3_controller",
        &[
            both("trigger", "input/trigger/value"),
            both("squeeze", "input/trigger/value"),
            both("thumbstick", "input/thumbstick"),
            both("primary", "input/thumbstick/click"),
            both("menu", "input/menu/click"),
        ],
    ),
    (
        "khr/generic_controller",
        &[
            HAPTIC,
            both("trigger", "input/trigger/value"),
            both("squeeze", "input/squeeze/value"),
            both("thumbstick", "input/thumbstick"),
            both("primary", "input/primary/click"),
            both("secondary", "input/secondary/click"),
            // It has no menu button.
            ("menu", [Some("input/thumbstick/click"), None]),
        ],
    ),
    (
        "ext/hand_interaction_ext",
        &[
            both("trigger", "input/aim_activate_ext/value"),
            both("squeeze", "input/grasp_ext/value"),
        ],
    ),
];

impl ActionMap {
    /// A map for Touch, Index, Vive, Vive Focus, Pico and Windows Mixed Reality controllers, for bare
    /// hands, and for Khronos's generic and simple controllers.
    ///
    /// Its one set, `standard`, has these actions, each per hand: the poses `grip` and `aim`; the
    /// floats `trigger` and `squeeze`; the vec2 `thumbstick`; the bools `primary`, `secondary` and
    /// `menu`; and `haptic`.
    pub fn standard() -> Self {
        let mut set = ActionSetDescriptor::new("standard").with_label("Standard");
        for (name, label, kind) in ACTIONS {
            set.actions.push(ActionDescriptor::new(name, kind).with_label(label).per_hand());
        }
        let mut map = Self::default().with_set(set);
        for (profile, rows) in PROFILES {
            for (action, inputs) in POSES.iter().chain(rows) {
                map.bindings.extend(Hand::BOTH.iter().zip(inputs).filter_map(|(hand, input)| {
                    Some(Binding::new(
                        format!("/interaction_profiles/{profile}"),
                        format!("standard/{action}"),
                        format!("{}/{}", hand.path(), (*input)?),
                    ))
                }));
            }
        }
        map
    }
}
