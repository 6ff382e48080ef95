//! Action sets and actions.

use std::ffi::c_char;

use super::Instance;
use super::args::{array, field_text};
use super::bindings::Source;
use super::input::ActionState;
use super::paths::{User, is_level};
use super::prelude::*;

pub(super) struct Names {
    pub name: String,
    localized: String,
}

pub(crate) struct ActionSet {
    pub(super) names: Names,
    pub(super) priority: u32,
    /// Once attached to any session, a set never changes again.
    pub(super) frozen: bool,
    /// For which users an action was ever declared, destroyed ones included.
    pub(super) declared: [bool; User::ALL.len()],
    /// For which users it was active at the last sync.
    pub(super) active: [bool; User::ALL.len()],
}

pub(crate) struct Action {
    pub(super) names: Names,
    pub(super) set: xr::ActionSet,
    pub(super) kind: xr::ActionType,
    pub(super) users: Vec<User>,
    /// What it is bound to under the current interaction profiles.
    pub(super) sources: Vec<Source>,
    /// For each user, and last for all of them together.
    pub(super) states: [ActionState; User::ALL.len() + 1],
    /// Whose pose last stood for all of them.
    pub(super) chosen: Option<User>,
}

impl Action {
    pub(super) fn state(&self, user: Option<User>) -> &ActionState {
        &self.states[user.map_or(User::ALL.len(), |user| user.index())]
    }
}

impl Names {
    fn new<'a>(
        name: &[c_char],
        localized: &[c_char],
        siblings: impl Iterator<Item = &'a Self>,
    ) -> Checked<Self> {
        let (name, localized) =
            (field_text(name, "name")?, field_text(localized, "localizedName")?);
        require!(!name.is_empty(), ERROR_NAME_INVALID, "the name is empty");
        require!(
            !localized.is_empty(),
            ERROR_LOCALIZED_NAME_INVALID,
            "{name:?} has an empty label"
        );
        require!(
            is_level(name),
            ERROR_PATH_FORMAT_INVALID,
            "{name:?} may hold only a-z, 0-9, dashes, underscores and dots"
        );
        for sibling in siblings {
            require!(sibling.name != name, ERROR_NAME_DUPLICATED, "{name:?} is taken");
            require!(
                sibling.localized != localized,
                ERROR_LOCALIZED_NAME_DUPLICATED,
                "{name:?} and {:?} are both labelled {localized:?}",
                sibling.name
            );
        }
        Ok(Self { name: name.to_owned(), localized: localized.to_owned() })
    }
}

impl Instance {
    /// An action that must be of this kind, and a subaction path that it must have declared.
    pub(super) fn action(
        &self,
        handle: xr::Action,
        kind: xr::ActionType,
        subaction: xr::Path,
    ) -> Checked<(&Action, Option<User>)> {
        let action = self.actions.get(handle)?;
        let (name, actual) = (&action.names.name, action.kind);
        require!(
            actual == kind,
            ERROR_ACTION_TYPE_MISMATCH,
            "{name:?} is {actual:?}, not {kind:?}"
        );
        let user = self.paths.subaction(subaction)?;
        if let Some(user) = user {
            let (declared, path) = (action.users.contains(&user), user.path());
            require!(declared, ERROR_PATH_UNSUPPORTED, "{name:?} was not declared for {path}");
        }
        Ok((action, user))
    }

    pub(super) fn check_not_frozen(&self, set: xr::ActionSet) -> Checked {
        let ActionSet { frozen, names, .. } = self.action_sets.get(set)?;
        require!(!frozen, ERROR_ACTIONSETS_ALREADY_ATTACHED, "{:?} has been attached", names.name);
        Ok(())
    }
}

impl State {
    pub(super) fn check_attached(&self, set: xr::ActionSet) -> Checked {
        let name = &self.instance()?.action_sets.get(set)?.names.name;
        let attached = self.session()?.attached_sets.contains(&set);
        require!(attached, ERROR_ACTIONSET_NOT_ATTACHED, "{name:?} is not attached to the session");
        Ok(())
    }

    pub(super) fn check_any_attached(&self) -> Checked {
        let attached = !self.session()?.attached_sets.is_empty();
        require!(attached, ERROR_ACTIONSET_NOT_ATTACHED, "no action sets have been attached");
        Ok(())
    }
}

pub(super) fn create_set(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::ActionSetCreateInfo>,
    mut out: Out<xr::ActionSet>,
) -> Outcome {
    let (info, out, slot) = (info.get()?, out.place()?, state.slot);
    let sets = &mut state.instance_mut()?.action_sets;
    let siblings = sets.values().map(|set| &set.names);
    let names = Names::new(&info.action_set_name, &info.localized_action_set_name, siblings)?;
    let (priority, declared, active) = (info.priority, [false; _], [false; _]);
    let set = ActionSet { names, priority, frozen: false, declared, active };
    *out = sets.insert(slot, set);
    SUCCESS
}

pub(super) fn destroy_set(state: &mut State, set: xr::ActionSet) -> Outcome {
    state.detach_spaces(|_, owner| owner == set);
    let instance = state.instance_mut()?;
    instance.action_sets.remove(set)?;
    instance.actions.retain(|action| action.set != set);
    SUCCESS
}

pub(super) fn create(
    state: &mut State,
    set: xr::ActionSet,
    info: In<xr::ActionCreateInfo>,
    mut out: Out<xr::Action>,
) -> Outcome {
    let (info, out, slot) = (info.get()?, out.place()?, state.slot);
    let has_gaze = state.has(Extension::EyeGaze);
    let instance = state.instance_mut()?;
    instance.check_not_frozen(set)?;
    let kind = info.action_type;
    let known = matches!(kind.into_raw(), 1..=4 | 100);
    require!(known, ERROR_VALIDATION_FAILURE, "{kind:?} is not a type of action");
    let siblings = instance.actions.values().filter(|it| it.set == set).map(|it| &it.names);
    let names = Names::new(&info.action_name, &info.localized_action_name, siblings)?;
    let mut users = Vec::new();
    // SAFETY: the array and its count come from the call's structure.
    for &path in unsafe { array(info.subaction_paths, info.count_subaction_paths) }? {
        let user = instance.paths.user(path)?;
        require!(
            !users.contains(&user) && (user != User::Eyes || has_gaze),
            ERROR_PATH_UNSUPPORTED,
            "{} is given twice, or needs an extension",
            user.path()
        );
        users.push(user);
    }
    let declared = &mut instance.action_sets.get_mut(set)?.declared;
    users.iter().for_each(|user| declared[user.index()] = true);
    let action = Action {
        names,
        set,
        kind,
        users,
        sources: Vec::new(),
        states: Default::default(),
        chosen: None,
    };
    *out = instance.actions.insert(slot, action);
    SUCCESS
}

pub(super) fn destroy(state: &mut State, action: xr::Action) -> Outcome {
    state.detach_spaces(|handle, _| handle == action);
    state.instance_mut()?.actions.remove(action)?;
    SUCCESS
}

pub(super) fn attach(
    state: &mut State,
    _: xr::Session,
    info: In<xr::SessionActionSetsAttachInfo>,
) -> Outcome {
    let info = info.get()?;
    // SAFETY: the array and its count come from the call's structure.
    let sets = unsafe { array(info.action_sets, info.count_action_sets) }?;
    require!(!sets.is_empty(), ERROR_VALIDATION_FAILURE, "there are no action sets to attach");
    require!(
        state.session()?.attached_sets.is_empty(),
        ERROR_ACTIONSETS_ALREADY_ATTACHED,
        "action sets are attached once for each session"
    );
    let instance = state.instance_mut()?;
    for &set in sets {
        instance.action_sets.get(set)?;
    }
    for &set in sets {
        instance.action_sets.get_mut(set)?.frozen = true;
    }
    // Whatever an earlier session left behind.
    for action in instance.actions.values_mut() {
        action.sources.clear();
        (action.states, action.chosen) = Default::default();
    }
    state.session_mut()?.attached_sets = sets.to_vec();
    SUCCESS
}
