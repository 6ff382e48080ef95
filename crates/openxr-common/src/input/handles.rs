use crate::{
    Check, bindings,
    owners::InstanceOwner,
    raw::{Blank, fixed_text, is_loss},
};
use openxr::sys::{self as sys, Handle};
use std::sync::Arc;
use xr_core::backend::ActionSource;
use xr_interface::{ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor, Error, Result};

/// An action for one user, or for all with the null path.
#[derive(Clone, Copy)]
pub(crate) struct UserAction {
    pub(crate) handle: sys::Action,
    pub(crate) kind: ActionKind,
    pub(crate) user: sys::Path,
}

struct MadeAction {
    handle: sys::Action,
    kind: ActionKind,
    /// `None` for a user that this runtime does not know.
    users: Vec<Option<sys::Path>>,
}

struct MadeSet {
    handle: sys::ActionSet,
    /// `None` for one that the runtime refused.
    actions: Vec<Option<MadeAction>>,
}

/// A map's sets and actions. They belong to the instance, but are frozen once attached, so each
/// session gets its own.
pub(crate) struct ActionHandles {
    sets: Vec<MadeSet>,
    instance: Arc<InstanceOwner>,
}

impl ActionHandles {
    pub(super) fn new(instance: Arc<InstanceOwner>, map: &ActionMap) -> Result<Self> {
        let mut handles = Self { sets: Vec::new(), instance };
        let mut refusal = None;
        for (index, set) in map.sets.iter().enumerate() {
            // Listed at once, so that it is destroyed if an action fails.
            handles.sets.push(MadeSet { handle: handles.create_set(set)?, actions: Vec::new() });
            for action in &set.actions {
                let made = match handles.create_action(handles.sets[index].handle, action) {
                    Err(error) if !is_loss(&error) => {
                        log::warn!(
                            "the action {}/{} stays inactive: {error}",
                            set.name,
                            action.name
                        );
                        refusal = Some(error);
                        None
                    }
                    result => Some(result?),
                };
                handles.sets[index].actions.push(made);
            }
        }
        // A runtime that makes no action at all is not refusing one, so another session may do better.
        refusal.filter(|_| handles.actions().all(|it| it.is_none())).map_or(Ok(handles), Err)
    }

    pub(crate) fn get(&self, source: ActionSource) -> Option<UserAction> {
        let action = self.sets.get(source.set)?.actions.get(source.action)?.as_ref()?;
        let user = source.user.map_or(Some(sys::Path::NULL), |user| *action.users.get(user)?)?;
        Some(UserAction { handle: action.handle, kind: action.kind, user })
    }

    pub(super) fn sets(&self) -> impl Iterator<Item = sys::ActionSet> {
        self.sets.iter().map(|set| set.handle)
    }

    /// Every action's handle, in the map's order.
    pub(super) fn actions(&self) -> impl Iterator<Item = Option<sys::Action>> {
        self.sets.iter().flat_map(|set| &set.actions).map(|action| Some(action.as_ref()?.handle))
    }

    fn create_set(&self, set: &ActionSetDescriptor) -> Result<sys::ActionSet> {
        let instance = &self.instance.raw;
        let info = sys::ActionSetCreateInfo {
            action_set_name: fixed_text(&set.name),
            localized_action_set_name: fixed_text(&set.label),
            priority: set.priority,
            ..Blank::blank()
        };
        let mut handle = sys::ActionSet::NULL;
        // SAFETY: the instance is live, and both pointers are to locals.
        unsafe { (instance.core.create_action_set)(instance.handle, &info, &mut handle) }
            .check("xrCreateActionSet")?;
        Ok(handle)
    }

    fn create_action(&self, set: sys::ActionSet, action: &ActionDescriptor) -> Result<MadeAction> {
        let instance = &self.instance.raw;
        let user_path = |user: &String| {
            bindings::is_user_usable(instance, user).then(|| instance.path(user)).transpose()
        };
        let mut users: Vec<_> = action.users.iter().map(user_path).collect::<Result<_>>()?;
        let handle = match self.try_action(set, action, &users) {
            Err(error) if !is_loss(&error) => {
                // A refusal does not say which user it was for.
                for (user, name) in
                    users.iter_mut().zip(&action.users).filter(|(user, _)| user.is_some())
                {
                    match self.try_action(set, action, &[*user]) {
                        Ok(probe) => {
                            // SAFETY: the action is live, and nothing else has its handle.
                            unsafe { (instance.core.destroy_action)(probe) }
                                .log_failure("xrDestroyAction");
                        }
                        Err(error) if is_loss(&error) => return Err(error),
                        Err(error) => {
                            log::warn!("the action {:?} goes without {name}: {error}", action.name);
                            *user = None;
                        }
                    }
                }
                self.try_action(set, action, &users)
            }
            result => result,
        }?;
        Ok(MadeAction { handle, kind: action.kind, users })
    }

    fn try_action(
        &self,
        set: sys::ActionSet,
        action: &ActionDescriptor,
        users: &[Option<sys::Path>],
    ) -> Result<sys::Action> {
        let instance = &self.instance.raw;
        let known: Vec<_> = users.iter().flatten().copied().collect();
        let info = sys::ActionCreateInfo {
            action_name: fixed_text(&action.name),
            localized_action_name: fixed_text(&action.label),
            action_type: action_type(action.kind)?,
            count_subaction_paths: known.len() as u32,
            subaction_paths: if known.is_empty() { std::ptr::null() } else { known.as_ptr() },
            ..Blank::blank()
        };
        let mut handle = sys::Action::NULL;
        // SAFETY: the set is live, and `info` and the paths outlive the call.
        unsafe { (instance.core.create_action)(set, &info, &mut handle) }
            .check("xrCreateAction")?;
        Ok(handle)
    }
}

impl Drop for ActionHandles {
    fn drop(&mut self) {
        for set in self.sets() {
            // SAFETY: the set is live, and whatever uses its actions holds `self`.
            unsafe { (self.instance.raw.core.destroy_action_set)(set) }
                .log_failure("xrDestroyActionSet");
        }
    }
}

fn action_type(kind: ActionKind) -> Result<sys::ActionType> {
    Ok(match kind {
        ActionKind::Bool => sys::ActionType::BOOLEAN_INPUT,
        ActionKind::Float => sys::ActionType::FLOAT_INPUT,
        ActionKind::Vec2 => sys::ActionType::VECTOR2F_INPUT,
        ActionKind::Pose => sys::ActionType::POSE_INPUT,
        ActionKind::Haptic => sys::ActionType::VIBRATION_OUTPUT,
        _ => return Err(Error::unimplemented("this type of action")),
    })
}
