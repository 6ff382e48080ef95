mod handles;

pub(crate) use handles::ActionHandles;

use self::handles::UserAction;
use crate::{
    Check, bindings, convert, enumerate,
    owners::SessionOwner,
    raw::{Blank, enumerate_text},
};
use openxr::sys::{self as sys, InputSourceLocalizedNameFlags as NameParts};
use std::sync::Arc;
use xr_core::backend::{ActionSource, Input};
use xr_interface::{ActionKind, ActionMap, ActionValue, DroppedBinding, Result, Vibration};

pub(crate) struct OpenXrInput {
    pub(crate) handles: Arc<ActionHandles>,
    dropped: Vec<DroppedBinding>,
    active: Vec<sys::ActiveActionSet>,
    /// What every frame reads.
    reads: Vec<Option<UserAction>>,
    session: Arc<SessionOwner>,
}

impl OpenXrInput {
    pub(crate) fn new(session: Arc<SessionOwner>, map: &ActionMap) -> Result<Self> {
        let handles = Arc::new(ActionHandles::new(session.instance.clone(), map)?);
        let dropped = bindings::suggest(&session.instance.raw, map, handles.actions())?;
        let sets: Vec<_> = handles.sets().collect();
        let info = sys::SessionActionSetsAttachInfo {
            count_action_sets: sets.len() as u32,
            action_sets: sets.as_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the session and the sets are live, and `info` outlives the call.
        unsafe { (session.core().attach_session_action_sets)(session.handle, &info) }
            .check("xrAttachSessionActionSets")?;
        let actions = map.sets.iter().flat_map(|set| &set.actions);
        let most_reads = actions.map(|action| action.users.len().max(1)).sum();
        let (active, reads) = (Vec::with_capacity(sets.len()), Vec::with_capacity(most_reads));
        Ok(Self { handles, dropped, active, reads, session })
    }

    #[cold]
    fn plan_reads(&mut self, sources: &[ActionSource]) {
        self.reads.clear();
        self.reads.extend(sources.iter().map(|&source| self.handles.get(source)));
    }

    #[inline(always)]
    fn value(&self, action: &UserAction) -> Result<Option<ActionValue>> {
        let info = sys::ActionStateGetInfo {
            action: action.handle,
            subaction_path: action.user,
            ..Blank::blank()
        };
        let core = self.session.core();
        let (active, value) = match action.kind {
            ActionKind::Bool => {
                let state =
                    self.state(core.get_action_state_boolean, "xrGetActionStateBoolean", &info)?;
                (state.is_active, [f32::from(bool::from(state.current_state)), 0.0])
            }
            ActionKind::Float => {
                let state =
                    self.state(core.get_action_state_float, "xrGetActionStateFloat", &info)?;
                (state.is_active, [state.current_state, 0.0])
            }
            ActionKind::Vec2 => {
                let state =
                    self.state(core.get_action_state_vector2f, "xrGetActionStateVector2f", &info)?;
                (state.is_active, [state.current_state.x, state.current_state.y])
            }
            ActionKind::Pose => (
                self.state(core.get_action_state_pose, "xrGetActionStatePose", &info)?.is_active,
                [0.0; 2],
            ),
            _ => return Ok(None),
        };
        Ok(bool::from(active).then_some(value.into()))
    }

    #[inline(always)]
    fn state<T: Blank>(
        &self,
        get: unsafe extern "system" fn(
            sys::Session,
            *const sys::ActionStateGetInfo,
            *mut T,
        ) -> sys::Result,
        call: &str,
        info: &sys::ActionStateGetInfo,
    ) -> Result<T> {
        let mut state = T::blank();
        // SAFETY: the session and the action are live, and `state` has its type set.
        unsafe { get(self.session.handle, info, &mut state) }.check(call)?;
        Ok(state)
    }
}

impl Input for OpenXrInput {
    fn sync(&mut self, active_sets: &[bool]) -> Result<bool> {
        self.active.clear();
        let active = self.handles.sets().zip(active_sets).filter(|(_, active)| **active);
        self.active.extend(active.map(|(action_set, _)| sys::ActiveActionSet {
            action_set,
            subaction_path: sys::Path::NULL,
        }));
        let info = sys::ActionsSyncInfo {
            count_active_action_sets: self.active.len() as u32,
            active_action_sets: self.active.as_ptr(),
            ..Blank::blank()
        };
        // SAFETY: the session and the sets are live, and `info` outlives the call.
        let result = unsafe { (self.session.core().sync_actions)(self.session.handle, &info) }
            .check("xrSyncActions")?;
        Ok(result != sys::Result::SESSION_NOT_FOCUSED)
    }

    fn read(&mut self, source: ActionSource) -> Result<Option<ActionValue>> {
        self.handles.get(source).map_or(Ok(None), |action| self.value(&action))
    }

    fn read_all(
        &mut self,
        sources: &[ActionSource],
        are_new: bool,
        values: &mut [Option<ActionValue>],
    ) -> Result<bool> {
        if are_new {
            self.plan_reads(sources);
        }
        let mut changed = false;
        for (action, value) in self.reads.iter().zip(values) {
            let read = action.as_ref().map_or(Ok(None), |action| self.value(action))?;
            if *value != read {
                (*value, changed) = (read, true);
            }
        }
        Ok(changed)
    }

    fn vibrate(&mut self, source: ActionSource, vibration: Option<Vibration>) -> Result<()> {
        let Some(action) = self.handles.get(source) else { return Ok(()) };
        let (core, session) = (self.session.core(), self.session.handle);
        let info = sys::HapticActionInfo {
            action: action.handle,
            subaction_path: action.user,
            ..Blank::blank()
        };
        let Some(Vibration { amplitude, duration, frequency, .. }) = vibration else {
            // SAFETY: the session and the action are live.
            return unsafe { (core.stop_haptic_feedback)(session, &info) }
                .check("xrStopHapticFeedback")
                .map(drop);
        };
        let pulse = sys::HapticVibration {
            duration: if duration.is_zero() {
                sys::Duration::MIN_HAPTIC
            } else {
                convert::xr_duration(duration)
            },
            frequency: frequency.unwrap_or(sys::FREQUENCY_UNSPECIFIED),
            amplitude,
            ..Blank::blank()
        };
        // SAFETY: the session and the action are live, and a vibration starts with the haptic header.
        let result =
            unsafe { (core.apply_haptic_feedback)(session, &info, (&raw const pulse).cast()) };
        result.check("xrApplyHapticFeedback").map(drop)
    }

    fn dropped_bindings(&self) -> Vec<DroppedBinding> {
        self.dropped.clone()
    }

    fn interaction_profile(&mut self, user: &str) -> Result<Option<String>> {
        let instance = &self.session.instance.raw;
        if !bindings::is_user_usable(instance, user) {
            return Ok(None);
        }
        let (user, mut state) = (instance.path(user)?, sys::InteractionProfileState::blank());
        // SAFETY: the session is live, and `state` has its type set.
        unsafe {
            (instance.core.get_current_interaction_profile)(self.session.handle, user, &mut state)
        }
        .check("xrGetCurrentInteractionProfile")?;
        let profile = Some(state.interaction_profile).filter(|&path| path != sys::Path::NULL);
        profile.map(|path| instance.path_text(path)).transpose()
    }

    fn bound_input_names(&mut self, source: ActionSource) -> Result<Vec<String>> {
        let (instance, session) = (&self.session.instance.raw, self.session.handle);
        let name = |source_path| {
            let which_components = NameParts::USER_PATH | NameParts::COMPONENT;
            let info = sys::InputSourceLocalizedNameGetInfo {
                source_path,
                which_components,
                ..Blank::blank()
            };
            // SAFETY: the session is live, and `enumerate_text` passes a buffer of that capacity.
            enumerate_text("xrGetInputSourceLocalizedName", |capacity, count, text| unsafe {
                (instance.core.get_input_source_localized_name)(
                    session, &info, capacity, count, text,
                )
            })
        };
        self.bound_inputs(source)?.into_iter().map(name).collect()
    }

    fn bound_input_paths(&mut self, source: ActionSource) -> Result<Vec<String>> {
        let instance = &self.session.instance.raw;
        self.bound_inputs(source)?.into_iter().map(|path| instance.path_text(path)).collect()
    }
}

impl OpenXrInput {
    fn bound_inputs(&self, source: ActionSource) -> Result<Vec<sys::Path>> {
        let Some(action) = self.handles.get(source) else { return Ok(Vec::new()) };
        let (instance, session) = (&self.session.instance.raw, self.session.handle);
        let info =
            sys::BoundSourcesForActionEnumerateInfo { action: action.handle, ..Blank::blank() };
        // SAFETY: the session and the action are live, and `enumerate` passes a buffer of that capacity.
        let inputs = enumerate(
            "xrEnumerateBoundSourcesForAction",
            sys::Path::NULL,
            |capacity, count, items| unsafe {
                (instance.core.enumerate_bound_sources_for_action)(
                    session, &info, capacity, count, items,
                )
            },
        )?;
        // The runtime lists every user's inputs. One whose path does not show its user is kept.
        let user = (action.user != sys::Path::NULL)
            .then(|| instance.path_text(action.user))
            .transpose()?;
        let is_other_users = |input| {
            let path = instance.path_text(input).unwrap_or_default();
            user.as_ref().is_some_and(|user| path.starts_with("/user/") && !path.starts_with(user))
        };
        Ok(inputs.into_iter().filter(|&input| !is_other_users(input)).collect())
    }
}
