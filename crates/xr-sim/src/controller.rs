//! One model of a controller, which every interaction profile reads from.

/// A control on a controller, whatever the interaction profile calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// `trigger`, the simple controller's `select`, or a hand's `aim_activate_ext` and `pinch_ext`.
    Trigger,
    /// `squeeze`, or a hand's `grasp_ext`.
    Squeeze,
    /// `a`, `x` or `primary`.
    Primary,
    /// `b`, `y` or `secondary`.
    Secondary,
    /// `menu` or `back`.
    Menu,
    /// `system` or `home`.
    System,
    /// `thumbstick`, pressed in.
    Thumbstick,
    /// `trackpad`, pressed in.
    Trackpad,
    /// `thumbrest`.
    Thumbrest,
}

impl Button {
    pub(crate) const COUNT: usize = Self::Thumbrest as usize + 1;

    pub(crate) fn from_identifier(identifier: &str) -> Option<Self> {
        Some(match identifier {
            "trigger" | "select" | "aim_activate_ext" | "pinch_ext" => Self::Trigger,
            "squeeze" | "grasp_ext" => Self::Squeeze,
            "a" | "x" | "primary" => Self::Primary,
            "b" | "y" | "secondary" => Self::Secondary,
            "menu" | "back" => Self::Menu,
            "system" | "home" => Self::System,
            "thumbstick" => Self::Thumbstick,
            "trackpad" => Self::Trackpad,
            "thumbrest" => Self::Thumbrest,
            _ => return None,
        })
    }
}

/// Which of a control's readings a binding takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Click,
    Touch,
    Value,
    X,
    Y,
    Both,
    Ready,
}

impl Reading {
    pub(crate) fn from_component(component: &str) -> Option<Self> {
        Some(match component {
            "click" => Self::Click,
            "touch" => Self::Touch,
            "value" | "force" => Self::Value,
            "x" => Self::X,
            "y" => Self::Y,
            "" => Self::Both,
            "ready_ext" => Self::Ready,
            _ => return None,
        })
    }
}

/// An analogue control counts as pressed from here up.
pub(crate) const PRESS_THRESHOLD: f32 = 0.5;

#[derive(Clone, Copy, Default)]
pub(crate) struct Control {
    pub value: f32,
    pub touched: bool,
    pub axes: [f32; 2],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Controller {
    pub switched_off: bool,
    /// The hand is bare, and its controls are its gestures.
    pub is_put_down: bool,
    pub controls: [Control; Button::COUNT],
}

impl Controller {
    pub(crate) fn read(&self, button: Button, reading: Reading) -> [f32; 2] {
        let Control { value, touched, axes } = self.controls[button as usize];
        let scalar = match reading {
            Reading::Click => f32::from(value >= PRESS_THRESHOLD),
            Reading::Touch => f32::from(touched || value > 0.0 || axes != [0.0; 2]),
            Reading::Value => value,
            Reading::X => axes[0],
            Reading::Y => axes[1],
            Reading::Ready => 1.0,
            Reading::Both => return axes,
        };
        [scalar, 0.0]
    }
}
