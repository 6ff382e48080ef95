//! What a line can ask for. docs/any-program.md describes each.

use std::path::PathBuf;

use serde::Deserialize;

/// Defines an enum whose variants are those of xr-sim's that have the same names.
macro_rules! names {
    ($($name:ident { $($variant:ident)* })*) => {$(
        #[derive(Clone, Copy, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum $name { $($variant),* }

        impl From<$name> for xr_sim::$name {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),* }
            }
        }
    )*};
}

names! {
    Hand { Left Right }
    Button { Trigger Squeeze Primary Secondary Menu System Thumbstick Trackpad Thumbrest }
    Tracking { Tracked Inferred OrientationOnly Lost }
    Loss { Announced Sudden }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Device {
    Head,
    Left,
    Right,
    Gaze,
}

impl From<Device> for xr_sim::Device {
    fn from(device: Device) -> Self {
        match device {
            Device::Head => Self::Head,
            Device::Left => xr_sim::Hand::Left.into(),
            Device::Right => xr_sim::Hand::Right.into(),
            Device::Gaze => Self::Gaze,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Goal {
    Shown,
    Idle,
    NoSession,
}

// A variant with no braces would let unknown fields pass.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Command {
    Step { frames: Option<u64>, timeout: Option<f64> },
    StepUntil { goal: Goal, timeout: Option<f64> },
    Run {},
    Sleep { seconds: f64 },
    SkipTime { seconds: f64 },

    SetPose { device: Device, position: [f32; 3], orientation: Option<[f32; 4]> },
    SetVelocity { device: Device, linear: [f32; 3], angular: Option<[f32; 3]> },
    SetTracking { device: Device, tracking: Tracking },
    Press { hand: Hand, button: Button, value: Option<f32> },
    Release { hand: Hand, button: Button },
    SetTouched { hand: Hand, button: Button, value: bool },
    SetThumbstick { hand: Hand, axes: [f32; 2] },
    SetTrackpad { hand: Hand, axes: [f32; 2] },
    SetFingers { hand: Hand, curls: Option<[f32; 5]> },
    SetBare { hand: Hand, value: bool },
    SetConnected { hand: Hand, value: bool },
    SetTracker { role: String, position: Option<[f32; 3]>, orientation: Option<[f32; 4]> },
    SetRoom { file: PathBuf },
    SetPermitted { value: bool },
    Recenter {},
    TakeOff {},
    PutOn {},
    SetFocused { value: bool },
    SetVisible { value: bool },
    RequestExit {},

    LoseSession { loss: Loss },
    LoseInstance { loss: Loss },
    Unplug { loss: Loss },
    PlugIn {},
    KillRuntime { loss: Loss },
    StartRuntime {},
    LoseEvents {},
    HoldIdle { value: bool },
    Inject { call: String, result: String, after_calls: Option<u64>, times: Option<u64> },
    ClearFaults {},
    TurnHostile { seed: u64 },
    CalmDown {},

    Status {},
    CallCount { call: String },
    Layers {},
    TakeHaptics {},
    TakeViolations {},
    ColorToward { point: [f32; 3], view: Option<usize> },
    SavePicture { file: PathBuf },
}

impl Command {
    /// Whether it lets the program go on.
    pub(super) fn takes_time(&self) -> bool {
        matches!(self, Self::Step { .. } | Self::StepUntil { .. } | Self::Sleep { .. })
    }
}
