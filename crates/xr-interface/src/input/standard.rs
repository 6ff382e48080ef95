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

const EVERY_PROFILE: [Row; 3] = [
    both("grip", "input/grip/pose"),
    both("aim", "input/aim/pose"),
    both("haptic", "output/haptic"),
];

const PROFILES: [(&str, &[Row]); 5] = [
    (
        "oculus/touch_controller",
        &[
            both("trigger", "input/trigger/value"),
            both("squeeze", "input/squeeze/value"),
            both("thumbstick", "input/thumbstick"),
            ("primary", [Some("input/x/click"), Some("input/a/click")]),
            ("secondary", [Some("input/y/click"), Some("input/b/click")]),
            ("menu", [Some("input/menu/click"), None]),
        ],
    ),
    (
        "valve/index_controller",
        &[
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
            both("trigger", "input/select/click"),
            both("squeeze", "input/select/click"),
            both("menu", "input/menu/click"),
        ],
    ),
];

impl ActionMap {
    /// A map for Touch, Index, Vive, Windows Mixed Reality and the simple controller.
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
            for (action, inputs) in EVERY_PROFILE.iter().chain(rows) {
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
