//! Paths and actions.

use std::ffi::CString;

use crate::{Client, XrResult, call, field, list, made, new, ok, text, xr};

/// The left hand's user path.
pub const LEFT: &str = "/user/hand/left";
/// The right hand's user path.
pub const RIGHT: &str = "/user/hand/right";

impl Client {
    /// `xrStringToPath`.
    pub fn try_path(&self, text: &str) -> Result<xr::Path, XrResult> {
        let text = CString::new(text).unwrap();
        made(|out| call!(self, StringToPath(self.instance, text.as_ptr(), out)))
    }

    /// A well-formed path, or the null path for an empty string.
    pub fn path(&self, text: &str) -> xr::Path {
        if text.is_empty() { xr::Path::NULL } else { self.try_path(text).expect(text) }
    }

    /// The reverse of [`Client::path`].
    pub fn path_text(&self, path: xr::Path) -> String {
        if path == xr::Path::NULL {
            return String::new();
        }
        text(&list!(self, PathToString(self.instance, path), 0))
    }

    /// `xrCreateActionSet`.
    pub fn action_set(
        &self,
        name: &str,
        label: &str,
        priority: u32,
    ) -> Result<xr::ActionSet, XrResult> {
        let info = new!(ActionSetCreateInfo {
            action_set_name: field(name),
            localized_action_set_name: field(label),
            priority,
        });
        made(|out| call!(self, CreateActionSet(self.instance, &info, out)))
    }

    /// An action for these users, labelled with its name.
    pub fn action(
        &self,
        set: xr::ActionSet,
        name: &str,
        action_type: xr::ActionType,
        users: &[&str],
    ) -> Result<xr::Action, XrResult> {
        let paths: Vec<_> = users.iter().map(|user| self.path(user)).collect();
        let info = new!(ActionCreateInfo {
            action_name: field(name),
            localized_action_name: field(name),
            action_type,
            count_subaction_paths: paths.len() as u32,
            subaction_paths: paths.as_ptr(),
        });
        made(|out| call!(self, CreateAction(set, &info, out)))
    }

    /// Suggests bindings for the profile `/interaction_profiles/{profile}`.
    pub fn suggest(&self, profile: &str, bindings: &[(xr::Action, &str)]) -> XrResult {
        let bind = |&(action, path): &(_, &str)| xr::ActionSuggestedBinding {
            action,
            binding: self.path(path),
        };
        let bindings: Vec<_> = bindings.iter().map(bind).collect();
        let info = new!(InteractionProfileSuggestedBinding {
            interaction_profile: self.path(&format!("/interaction_profiles/{profile}")),
            count_suggested_bindings: bindings.len() as u32,
            suggested_bindings: bindings.as_ptr(),
        });
        call!(self, SuggestInteractionProfileBindings(self.instance, &info))
    }

    /// `xrAttachSessionActionSets`.
    pub fn attach(&self, sets: &[xr::ActionSet]) -> XrResult {
        let (count_action_sets, action_sets) = (sets.len() as u32, sets.as_ptr());
        let info = new!(SessionActionSetsAttachInfo { count_action_sets, action_sets });
        call!(self, AttachSessionActionSets(self.session, &info))
    }

    /// Syncs these sets for every user.
    pub fn sync<const N: usize>(&self, sets: [xr::ActionSet; N]) -> XrResult {
        let active = sets
            .map(|action_set| xr::ActiveActionSet { action_set, subaction_path: xr::Path::NULL });
        let info = new!(ActionsSyncInfo {
            count_active_action_sets: N as u32,
            active_action_sets: active.as_ptr()
        });
        call!(self, SyncActions(self.session, &info))
    }

    /// The question for an action's state, for a user or for `""`, which is all of them.
    pub fn query(&self, action: xr::Action, user: &str) -> xr::ActionStateGetInfo {
        new!(ActionStateGetInfo { action, subaction_path: self.path(user) })
    }

    /// `xrGetActionStateBoolean`.
    pub fn boolean(
        &self,
        action: xr::Action,
        user: &str,
    ) -> Result<xr::ActionStateBoolean, XrResult> {
        let (info, mut state) = (self.query(action, user), new!(ActionStateBoolean));
        made(|()| call!(self, GetActionStateBoolean(self.session, &info, &mut state)))
            .map(|()| state)
    }

    /// `xrGetActionStateFloat`.
    pub fn float(&self, action: xr::Action, user: &str) -> xr::ActionStateFloat {
        let mut state = new!(ActionStateFloat);
        ok!(self, GetActionStateFloat(self.session, &self.query(action, user), &mut state));
        state
    }

    /// The value of a two-dimensional action.
    pub fn vector(&self, action: xr::Action, user: &str) -> [f32; 2] {
        let mut state = new!(ActionStateVector2f);
        ok!(self, GetActionStateVector2f(self.session, &self.query(action, user), &mut state));
        [state.current_state.x, state.current_state.y]
    }

    /// `xrCreateActionSpace`.
    pub fn action_space(&self, action: xr::Action, user: &str) -> Result<xr::Space, XrResult> {
        let info = new!(ActionSpaceCreateInfo {
            action,
            subaction_path: self.path(user),
            pose_in_action_space: xr::Posef::IDENTITY,
        });
        made(|out| call!(self, CreateActionSpace(self.session, &info, out)))
    }

    /// A user's current interaction profile, or `""`.
    pub fn profile(&self, user: &str) -> String {
        let mut state = new!(InteractionProfileState);
        ok!(self, GetCurrentInteractionProfile(self.session, self.path(user), &mut state));
        self.path_text(state.interaction_profile)
    }

    /// Vibrates for a tenth of a second.
    pub fn vibrate(&self, action: xr::Action, user: &str, amplitude: f32) -> XrResult {
        let info = new!(HapticActionInfo { action, subaction_path: self.path(user) });
        let pulse =
            new!(HapticVibration { amplitude, duration: xr::Duration::from_nanos(100_000_000) });
        call!(self, ApplyHapticFeedback(self.session, &info, (&raw const pulse).cast()))
    }
}
