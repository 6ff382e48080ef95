mod action;
mod handles;
mod map;
mod standard;

pub use action::{Action, ActionId, ActionKind, ActionState, ActionType, ActionValue, Haptic};
pub use handles::{ActionSetId, Actions};
pub use map::{
    ActionDescriptor, ActionMap, ActionSetDescriptor, Binding, DropReason, DroppedBinding,
};

use crate::{Error, Result};
use std::{path::Path, time::Duration};

/// Actions and haptics. Values are read from a frame, with
/// [`FrameState::action`](crate::FrameState::action).
pub trait XRInput {
    /// Adds a map's sets to those declared so far, and returns their handles. New sets are active.
    ///
    /// A set replaces an earlier one of the same name, bindings and all, and handles to the actions
    /// that it still has stay good. Actions are committed when a session is made, so a change after
    /// that rebuilds the session. A binding that the runtime cannot use is
    /// [dropped](Self::dropped_bindings).
    #[doc(alias("xrSuggestInteractionProfileBindings", "xrAttachSessionActionSets"))]
    fn declare_actions(&self, map: &ActionMap) -> Result<Actions>;

    /// The declared bindings that the current session goes without.
    fn dropped_bindings(&self) -> Vec<DroppedBinding> {
        Vec::new()
    }

    /// Reads an action map from a TOML file. A mistake is reported with its file and line.
    fn read_action_map(&self, _path: &Path) -> Result<ActionMap> {
        Err(Error::unimplemented("action map files"))
    }

    /// Reads an action map from the text of such a file, as from `include_str!`. A mistake is
    /// reported with `origin` and its line.
    fn parse_action_map(&self, _text: &str, _origin: &str) -> Result<ActionMap> {
        Err(Error::unimplemented("action map files"))
    }

    /// The text of a file that reads back as an [equivalent](ActionMap::is_equivalent) map, for
    /// saving a player's changes. A map that could not be declared is refused.
    fn write_action_map(&self, _map: &ActionMap) -> Result<String> {
        Err(Error::unimplemented("action map files"))
    }

    /// Switches a set on or off, from the next frame on.
    fn set_action_set_active(&self, set: ActionSetId, active: bool) -> Result<()>;

    /// Starts a vibration in place of any current one. Without focus it does nothing.
    #[doc(alias = "xrApplyHapticFeedback")]
    fn vibrate(&self, action: Action<Haptic>, vibration: Vibration) -> Result<()>;

    /// Ends a vibration early.
    fn stop_vibration(&self, action: Action<Haptic>) -> Result<()>;

    /// The path of the interaction profile that a user path, such as
    /// [`Hand::path`](crate::Hand::path), is bound through. `None` is normal before focus.
    #[doc(alias = "xrGetCurrentInteractionProfile")]
    fn interaction_profile(&self, _user: &str) -> Option<String> {
        None
    }

    /// The inputs that an action is bound to now, named for display in the user's language.
    #[doc(alias = "xrGetInputSourceLocalizedName")]
    fn bound_input_names(&self, _action: ActionId) -> Vec<String> {
        Vec::new()
    }

    /// The same inputs as paths, such as `/user/hand/left/input/x/click`. With the
    /// [profile](Self::interaction_profile), one picks a glyph. OpenXR lets a runtime give paths of
    /// its own making, so fall back on the name for one that you do not know.
    #[doc(alias = "xrEnumerateBoundSourcesForAction")]
    fn bound_input_paths(&self, _action: ActionId) -> Vec<String> {
        Vec::new()
    }
}

/// A haptic pulse.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrHapticVibration")]
pub struct Vibration {
    /// From 0 to 1.
    pub amplitude: f32,
    /// Zero gives the shortest pulse that the device can make.
    pub duration: Duration,
    /// Hertz. `None` leaves it to the runtime.
    pub frequency: Option<f32>,
}

impl Vibration {
    /// A pulse at the runtime's own frequency.
    pub const fn new(amplitude: f32, duration: Duration) -> Self {
        Self { amplitude, duration, frequency: None }
    }
}
