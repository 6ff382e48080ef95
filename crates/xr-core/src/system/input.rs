use super::XRSystem;
use crate::backend::{ActionSource, Input};
use crate::lifecycle::Teardown;
use std::path::Path;
use xr_interface::{
    Action, ActionId, ActionKind, ActionMap, ActionSetId, Actions, DroppedBinding, Error, Haptic,
    Result, Vibration, XRInput,
};

impl XRInput for XRSystem {
    fn declare_actions(&self, map: &ActionMap) -> Result<Actions> {
        let mut tracker = self.tracker.lock();
        let (handles, changed) = tracker.actions.declare(map)?;
        if changed {
            self.shared.update(|status| status.rebuild(Teardown::Session));
        }
        Ok(handles)
    }

    fn dropped_bindings(&self) -> Vec<DroppedBinding> {
        let tracker = self.tracker.lock();
        let input = tracker.session.as_ref().and_then(|tracked| tracked.actions.input.as_ref());
        input.map(|input| input.dropped_bindings()).unwrap_or_default()
    }

    fn read_action_map(&self, path: &Path) -> Result<ActionMap> {
        crate::read_action_map(path)
    }

    fn parse_action_map(&self, text: &str, origin: &str) -> Result<ActionMap> {
        crate::parse_action_map(text, origin)
    }

    fn write_action_map(&self, map: &ActionMap) -> Result<String> {
        crate::write_action_map(map)
    }

    fn set_action_set_active(&self, set: ActionSetId, active: bool) -> Result<()> {
        self.tracker.lock().actions.set_active(set, active)
    }

    fn vibrate(&self, action: Action<Haptic>, vibration: Vibration) -> Result<()> {
        let sound_frequency =
            vibration.frequency.is_none_or(|hertz| hertz > 0.0 && hertz.is_finite());
        if !((0.0..=1.0).contains(&vibration.amplitude) && sound_frequency) {
            return Err(Error::invalid_argument(format!(
                "vibrate needs an amplitude from 0 to 1, and no frequency or one above zero: {vibration:?}"
            )));
        }
        self.set_vibration(action, Some(vibration))
    }

    fn stop_vibration(&self, action: Action<Haptic>) -> Result<()> {
        self.set_vibration(action, None)
    }

    fn interaction_profile(&self, user: &str) -> Option<String> {
        let mut tracker = self.tracker.lock();
        let input = tracker.session.as_mut()?.actions.input.as_mut()?;
        self.shared.optional_call(input.interaction_profile(user)).ok()?
    }

    fn bound_input_names(&self, action: ActionId) -> Vec<String> {
        self.with_action(action, |input, source| input.bound_input_names(source))
            .unwrap_or_default()
    }

    fn bound_input_paths(&self, action: ActionId) -> Vec<String> {
        self.with_action(action, |input, source| input.bound_input_paths(source))
            .unwrap_or_default()
    }
}

impl XRSystem {
    fn set_vibration(&self, action: Action<Haptic>, vibration: Option<Vibration>) -> Result<()> {
        self.tracker.lock().actions.check(action.id(), ActionKind::Haptic)?;
        self.with_action(action.id(), |input, source| {
            // A stop needs no focus: some runtimes would go on with the vibration when focus returns.
            let status = self.shared.lock();
            let is_sent =
                if vibration.is_some() { status.is_focused() } else { status.gives_frames() };
            drop(status);
            if is_sent { input.vibrate(source, vibration) } else { Ok(()) }
        })
    }

    /// Runs `call` if the current session has the action.
    fn with_action<T: Default>(
        &self,
        action: ActionId,
        call: impl FnOnce(&mut dyn Input, ActionSource) -> Result<T>,
    ) -> Result<T> {
        let mut tracker = self.tracker.lock();
        let Some(reader) = tracker.session.as_mut().map(|tracked| &mut tracked.actions) else {
            return Ok(T::default());
        };
        match (reader.source(action), &mut reader.input) {
            (Some(source), Some(input)) => self.shared.optional_call(call(input.as_mut(), source)),
            _ => Ok(T::default()),
        }
    }
}
