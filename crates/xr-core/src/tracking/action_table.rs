use crate::{action_map, backend::ActionSource};
use xr_interface::{
    ActionId, ActionKind, ActionMap, ActionSetId, ActionState, ActionValue, Actions, Error, Result,
};

/// Far enough apart that a trigger which rests between them does not chatter.
const PRESS_ABOVE: f32 = 0.6;
const RELEASE_AT: f32 = 0.4;

/// What a handle stands for. Slots are never reused, so that an old handle cannot read another action.
#[derive(PartialEq)]
struct Slot {
    set: usize,
    action: String,
    user: Option<String>,
    kind: ActionKind,
}

/// Every set that has been declared, and the state of its actions. It outlives sessions.
#[derive(Default)]
pub(crate) struct ActionTable {
    map: ActionMap,
    active_sets: Vec<bool>,
    slots: Vec<Slot>,
    states: Vec<ActionState<ActionValue>>,
}

/// The table as a session commits it.
pub(crate) struct ActionPlan {
    pub(crate) map: ActionMap,
    /// For each slot, unless its action has been declared away.
    pub(super) sources: Vec<Option<ActionSource>>,
}

impl ActionTable {
    /// Returns the handles, and whether a session must commit the table anew.
    pub(crate) fn declare(&mut self, declared: &ActionMap) -> Result<(Actions, bool)> {
        action_map::validate(declared)?;
        let mut merged = self.map.clone();
        merged.bindings.retain(|binding| {
            let set = binding.action.split('/').next();
            !declared.sets.iter().any(|declared| Some(declared.name.as_str()) == set)
        });
        merged.bindings.extend_from_slice(&declared.bindings);
        // A stable order, so that declaring the same map again changes nothing.
        merged.bindings.sort_by(|a, b| a.action.cmp(&b.action));
        let mut set_indices = Vec::new();
        for set in &declared.sets {
            let index = merged.sets.iter().position(|known| known.name == set.name);
            set_indices.push(index.unwrap_or(merged.sets.len()));
            match index {
                Some(index) => merged.sets[index] = set.clone(),
                None => merged.sets.push(set.clone()),
            }
        }
        action_map::validate(&merged)?;

        let mut handles = Actions::default();
        for (set, index) in declared.sets.iter().zip(set_indices) {
            handles.insert_set(&set.name, ActionSetId::new(index as u32));
            for action in &set.actions {
                for user in [None].into_iter().chain(action.users.iter().map(Some)) {
                    let slot = Slot {
                        set: index,
                        action: action.name.clone(),
                        user: user.cloned(),
                        kind: action.kind,
                    };
                    let name = format!("{}/{}", set.name, action.name);
                    handles.insert(
                        &name,
                        user.map(String::as_str),
                        action.kind,
                        self.slot_id(slot),
                    );
                }
            }
        }
        self.active_sets.resize(merged.sets.len(), true);
        let changed = !merged.is_equivalent(&self.map);
        self.map = merged;
        Ok((handles, changed))
    }

    pub(crate) fn set_active(&mut self, set: ActionSetId, active: bool) -> Result<()> {
        let unknown =
            || Error::invalid_argument(format!("{set:?} was not declared on this XR system"));
        *self.active_sets.get_mut(set.index()).ok_or_else(unknown)? = active;
        Ok(())
    }

    /// Refuses a handle that came from another system.
    pub(crate) fn check(&self, action: ActionId, kind: ActionKind) -> Result<()> {
        match self.slots.get(action.index()) {
            Some(slot) if slot.kind == kind => Ok(()),
            _ => Err(Error::invalid_argument(format!(
                "{action:?} was not declared on this XR system"
            ))),
        }
    }

    /// A slot's action as `set/name`, and its user.
    pub(crate) fn name(&self, action: ActionId) -> (String, Option<&str>) {
        let slot = &self.slots[action.index()];
        (format!("{}/{}", self.map.sets[slot.set].name, slot.action), slot.user.as_deref())
    }

    pub(crate) fn plan(&self) -> ActionPlan {
        let source = |slot: &Slot| {
            let actions = &self.map.sets[slot.set].actions;
            let action = actions
                .iter()
                .position(|action| action.name == slot.action && action.kind == slot.kind)?;
            let user = match &slot.user {
                Some(user) => Some(actions[action].users.iter().position(|known| known == user)?),
                None => None,
            };
            Some(ActionSource { set: slot.set, action, user })
        };
        ActionPlan { map: self.map.clone(), sources: self.slots.iter().map(source).collect() }
    }

    pub(super) fn active_sets(&self) -> &[bool] {
        &self.active_sets
    }

    pub(super) fn states(&self) -> &[ActionState<ActionValue>] {
        &self.states
    }

    /// Steps every action to its new value. The edges are worked out here because runtimes report
    /// none when an action goes inactive.
    pub(super) fn advance(&mut self, values: &[Option<ActionValue>]) {
        for (index, state) in self.states.iter_mut().enumerate() {
            let reading = values.get(index).copied().flatten();
            let value = reading.unwrap_or_default();
            let was_active = std::mem::replace(&mut state.active, reading.is_some());
            state.changed = value != state.value;
            if !state.changed {
                (state.just_pressed, state.just_released) = (false, false);
                continue;
            }
            let threshold = if state.pressed { RELEASE_AT } else { PRESS_ABOVE };
            let pressed = magnitude_squared(value) > threshold * threshold;
            // What is found down when focus, a set or a controller comes back was not just pressed.
            state.just_pressed = pressed && !state.pressed && was_active;
            state.just_released = !pressed && state.pressed;
            (state.value, state.pressed) = (value, pressed);
        }
    }

    /// An action for all users was just pressed only if it was for one of them. `users` gives each
    /// user's slot, with that of the whole.
    pub(super) fn inherit_presses(&mut self, users: impl Iterator<Item = (usize, usize)> + Clone) {
        for (_, whole) in users.clone() {
            if self.states[whole].just_pressed {
                self.states[whole].just_pressed =
                    users.clone().any(|(user, of)| of == whole && self.states[user].just_pressed);
            }
        }
    }

    fn slot_id(&mut self, slot: Slot) -> ActionId {
        let index = self.slots.iter().position(|known| *known == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.states.push(ActionState::default());
            self.slots.len() - 1
        });
        ActionId::new(index as u32)
    }
}

pub(super) fn magnitude_squared(value: ActionValue) -> f32 {
    let [x, y]: [f32; 2] = value.into();
    x * x + y * y
}
