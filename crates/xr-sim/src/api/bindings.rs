//! Suggested bindings, and which of them are in force.

use std::ffi::c_char;

use glam::{Quat, Vec3};
use xr::{ActionType, InputSourceLocalizedNameFlags as Parts};

use super::Instance;
use super::args::array;
use super::extensions::conformance_automation::Plugged;
use super::extensions::dpad::{self, Region};
use super::paths::User;
use super::prelude::*;
use crate::controller::Reading;
use crate::hostile::Trouble;
use crate::registry::{self, Profile};
use crate::world::World;
use crate::{Button, Pose, hand};

const GAZE_PROFILE: &str = "/interaction_profiles/ext/eye_gaze_interaction";
const HAND_PROFILE: &str = "/interaction_profiles/ext/hand_interaction_ext";
const TRACKER_PROFILE: &str = "/interaction_profiles/htc/vive_tracker_htcx";

/// The bindings last accepted for one interaction profile.
pub(super) struct Suggestion {
    profile: Profile,
    path: xr::Path,
    bindings: Vec<Binding>,
}

struct Binding {
    action: xr::Action,
    path: xr::Path,
    /// `None` if the path is legal but makes no sense for the action's type.
    source: Option<Source>,
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub user: User,
    pub input: Input,
    /// The component that it reads, which the suggested path may be the parent of.
    pub subpath: &'static str,
    path: xr::Path,
}

impl Source {
    /// A pose that no action need be bound to.
    pub(super) fn pose(user: User, subpath: &str) -> Option<Self> {
        let input = Input::of(subpath, ActionType::POSE_INPUT)?;
        Some(Self { user, input, subpath: "", path: xr::Path::NULL })
    }

    /// Where a pose is, relative to the device that it belongs to.
    pub(super) fn offset(self, world: &World) -> Pose {
        let bare = self.user.hand().filter(|&it| world.controllers[it as usize].is_put_down);
        match (self.input, bare.and_then(|hand| Some((hand, world.hand_joints(hand)?)))) {
            (Input::Grip, Some((hand, _))) => hand::grip(hand),
            (Input::Aim, Some((_, joints))) => hand::aim(&joints),
            (Input::Pinch, Some((_, joints))) => hand::pinch(&joints),
            (Input::Poke, Some((_, joints))) => hand::poke(&joints),
            (Input::Aim, None) => Pose::at([0.0, 0.0, -0.05]),
            // The thumb's side of a hand that holds a handle leans along it.
            (Input::Palm, None) => Pose::new(Vec3::Z * 0.02, Quat::from_rotation_x(-0.35)),
            _ => Pose::IDENTITY,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    Control(Button, Reading),
    Dpad(Button, Region),
    Grip,
    Aim,
    Palm,
    Pinch,
    Poke,
    Gaze,
    Haptic,
    /// A control that the simulated controller does not have. It rests at zero.
    Untouched,
}

impl Input {
    /// The inputs that action sets compete for by priority.
    pub(super) const CONTESTED: usize = Button::COUNT + 6;

    pub(super) fn contested_index(self) -> Option<usize> {
        match self {
            Self::Control(button, _) | Self::Dpad(button, _) => Some(button as usize),
            Self::Grip => Some(Button::COUNT),
            Self::Aim => Some(Button::COUNT + 1),
            Self::Palm => Some(Button::COUNT + 2),
            Self::Gaze => Some(Button::COUNT + 3),
            Self::Pinch => Some(Button::COUNT + 4),
            Self::Poke => Some(Button::COUNT + 5),
            Self::Haptic | Self::Untouched => None,
        }
    }

    /// What an action of this kind reads from a component such as `/input/trigger/value`.
    fn of(subpath: &str, kind: ActionType) -> Option<Self> {
        if subpath.starts_with("/output/") {
            return (kind == ActionType::VIBRATION_OUTPUT).then_some(Self::Haptic);
        }
        let rest = subpath.strip_prefix("/input/")?;
        let (identifier, component) = rest.split_once('/').unwrap_or((rest, ""));
        let fits = match kind {
            ActionType::POSE_INPUT => component == "pose",
            ActionType::VECTOR2F_INPUT => component.is_empty(),
            ActionType::VIBRATION_OUTPUT => false,
            _ => !matches!(component, "" | "pose"),
        };
        let control = Button::from_identifier(identifier).zip(Reading::from_component(component));
        fits.then_some(match (identifier, control) {
            (_, Some((button, reading))) => Self::Control(button, reading),
            ("grip", _) => Self::Grip,
            ("aim", _) => Self::Aim,
            ("palm_ext" | "grip_surface", _) => Self::Palm,
            ("pinch_ext", _) => Self::Pinch,
            ("poke_ext", _) => Self::Poke,
            ("gaze_ext", _) => Self::Gaze,
            _ => Self::Untouched,
        })
    }
}

/// For each user, the suggestion that is in force.
pub(super) type Current = [Option<xr::Path>; User::ALL.len()];

impl Instance {
    pub(crate) fn suggested(&self, profile: &str) -> impl Iterator<Item = (String, String)> {
        let suggestion = self.suggestions.iter().filter(move |it| it.profile.path == profile);
        suggestion.flat_map(|it| &it.bindings).filter_map(|binding| {
            let action = self.actions.find(binding.action)?;
            let set = self.action_sets.find(action.set)?;
            let name = format!("{}/{}", set.names.name, action.names.name);
            Some((name, self.paths.text(binding.path).ok()?.to_owned()))
        })
    }

    /// Each action as `set/action`, with its user paths.
    pub(crate) fn declared_actions(&self) -> impl Iterator<Item = (String, Vec<&'static str>)> {
        self.actions.values().filter_map(|action| {
            let set = self.action_sets.find(action.set)?;
            let users = action.users.iter().map(|user| user.path()).collect();
            Some((format!("{}/{}", set.names.name, action.names.name), users))
        })
    }

    fn provides(&self, provider: &str) -> bool {
        let has = |name: &str| match name {
            registry::CORE => true,
            super::VERSION_1_1 => self.enabled & 1 << Extension::Version1_1 as u32 != 0,
            _ => self.extensions.iter().any(|enabled| enabled == name),
        };
        provider.split(',').any(|all| all.split('+').all(has))
    }

    /// Checks a binding against the profile's list, and works out what it reads.
    fn bind(&self, profile: Profile, suggested: &xr::ActionSuggestedBinding) -> Checked<Binding> {
        let (action, path) = (self.actions.get(suggested.action)?, suggested.binding);
        self.check_not_frozen(action.set)?;
        let text = self.paths.text(path)?;
        let illegal = || violation!(ERROR_PATH_UNSUPPORTED, "{} has no {text}", profile.path);
        let (user, given) = User::split(text).ok_or_else(illegal)?;
        if self.provides(Extension::Dpad.name)
            && let Some((pad, region)) = Region::split(given)
        {
            let subpath = dpad::find(profile, user, pad).ok_or_else(illegal)?;
            let input = dpad::button(pad).map_or(Input::Untouched, |it| Input::Dpad(it, region));
            let fits = matches!(action.kind, ActionType::BOOLEAN_INPUT | ActionType::FLOAT_INPUT);
            let source = fits.then_some(Source { user, input, subpath, path });
            return Ok(Binding { action: suggested.action, path, source });
        }
        // The component itself, or those that it is the parent of, with what they add to it.
        let candidates: Vec<_> = profile
            .components()
            .filter(|it| it.user == user.path() && self.provides(it.provider))
            .filter_map(|it| Some((it.subpath, it.subpath.strip_prefix(given)?)))
            .filter(|(_, added)| {
                added.is_empty() || added.starts_with('/') && given.matches('/').count() == 2
            })
            .collect();
        if candidates.is_empty() {
            return Err(illegal());
        }
        let preferred: &[&str] = match action.kind {
            ActionType::BOOLEAN_INPUT => &["", "/click", "/value"],
            ActionType::FLOAT_INPUT => &["", "/value", "/click"],
            _ => &["", "/pose"],
        };
        let source = preferred.iter().find_map(|wanted| {
            let &(subpath, _) = candidates.iter().find(|(_, added)| added == wanted)?;
            Some(Source { user, input: Input::of(subpath, action.kind)?, subpath, path })
        });
        Ok(Binding { action: suggested.action, path, source })
    }
}

impl State {
    fn best_profile(&self, user: User) -> Checked<Option<xr::Path>> {
        let suggestions = &self.instance()?.suggestions;
        let suggested = |path: &str| suggestions.iter().find(|it| it.profile.path == path);
        if let Some(plugged) = self.automated_device(user) {
            return Ok(suggestions.iter().map(|it| it.path).find(|&it| plugged == Plugged::As(it)));
        }
        let suggestion = match user.hand() {
            Some(_) if self.is_troubled_by(Trouble::ControllersOff) => None,
            Some(hand) if self.world.controllers[hand as usize].is_put_down => {
                suggested(HAND_PROFILE)
            }
            Some(hand) if !self.world.controllers[hand as usize].switched_off => {
                self.headset.controllers.iter().find_map(|path| suggested(path))
            }
            None if matches!(user, User::Tracker(role) if self.tracker(role).is_some()) => {
                suggested(TRACKER_PROFILE)
            }
            None if user == User::Eyes && self.senses(Extension::EyeGaze) => {
                suggested(GAZE_PROFILE)
            }
            _ => None,
        };
        Ok(suggestion.map(|suggestion| suggestion.path))
    }

    /// Follows the controllers that are connected. Only `xrSyncActions` may do so.
    pub(super) fn update_profiles(&mut self) -> Checked {
        let mut current = Current::default();
        for user in User::ALL {
            current[user.index()] = self.best_profile(user)?;
        }
        if std::mem::replace(&mut self.session_mut()?.profiles, current) == current {
            return Ok(());
        }
        let Instance { actions, suggestions, .. } = self.instance_mut()?;
        actions.values_mut().for_each(|action| action.sources.clear());
        for suggestion in suggestions.iter() {
            for binding in &suggestion.bindings {
                if let Some(source) = binding.source
                    && current[source.user.index()] == Some(suggestion.path)
                    && let Ok(action) = actions.get_mut(binding.action)
                {
                    action.sources.push(source);
                }
            }
        }
        self.send(Event::ProfileChanged);
        Ok(())
    }
}

pub(super) fn suggest(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::InteractionProfileSuggestedBinding>,
) -> Outcome {
    let (whole, info) = (&info, info.get()?);
    // SAFETY: the array and its count come from the call's structure.
    let suggested = unsafe { array(info.suggested_bindings, info.count_suggested_bindings) }?;
    require!(!suggested.is_empty(), ERROR_VALIDATION_FAILURE, "there are no bindings");
    let instance = state.instance()?;
    let path = info.interaction_profile;
    let name = instance.paths.text(path)?;
    let Some(profile) = registry::profiles().find(|profile| profile.path == name) else {
        // Runtimes ship profiles that the registry lacks, so asking for one is no mistake.
        return Err(XrResult::ERROR_PATH_UNSUPPORTED.into());
    };
    let provider = profile.provider;
    require!(
        instance.provides(provider),
        ERROR_PATH_UNSUPPORTED,
        "{name} needs {}",
        provider.replace(',', " or ")
    );
    let bindings = suggested.iter().map(|binding| instance.bind(profile, binding));
    let bindings = bindings.collect::<Checked<Vec<_>>>()?;
    let pads = bindings.iter().filter_map(|binding| {
        let Source { user, input: Input::Dpad(button, _), .. } = binding.source? else {
            return None;
        };
        Some((instance.actions.find(binding.action)?.set, user, button))
    });
    let dpads = dpad::read(state, whole, profile, pads)?;
    let is_refused = |path| {
        let text = instance.paths.text(path);
        text.is_ok_and(|text| state.quirks.refused_paths.iter().any(|it| it == text))
    };
    if is_refused(path) || bindings.iter().any(|binding| is_refused(binding.path)) {
        return Err(XrResult::ERROR_PATH_UNSUPPORTED.into());
    }
    let suggestions = &mut state.instance_mut()?.suggestions;
    suggestions.retain(|earlier| earlier.path != path);
    suggestions.push(Suggestion { profile, path, bindings });
    dpad::replace(state.instance_mut()?, path, dpads);
    SUCCESS
}

pub(super) fn current_profile(
    state: &State,
    _: xr::Session,
    user: xr::Path,
    mut out: Out<xr::InteractionProfileState>,
) -> Outcome {
    let out = out.get()?;
    state.check_any_attached()?;
    let user = state.instance()?.paths.user(user)?;
    out.interaction_profile = state.session()?.profiles[user.index()].unwrap_or(xr::Path::NULL);
    SUCCESS
}

pub(super) fn bound_sources(
    state: &State,
    _: xr::Session,
    info: In<xr::BoundSourcesForActionEnumerateInfo>,
    out: Buffer<xr::Path>,
) -> Outcome {
    let action = state.instance()?.actions.get(info.get()?.action)?;
    state.check_attached(action.set)?;
    out.copy(&action.sources.iter().map(|source| source.path).collect::<Vec<_>>())
}

pub(super) fn localized_name(
    state: &State,
    _: xr::Session,
    info: In<xr::InputSourceLocalizedNameGetInfo>,
    out: Buffer<c_char>,
) -> Outcome {
    let (info, instance) = (info.get()?, state.instance()?);
    state.check_any_attached()?;
    let wanted = info.which_components;
    let known = (1..8).contains(&wanted.into_raw());
    require!(known, ERROR_VALIDATION_FAILURE, "{wanted:?} is empty or has unknown bits");
    let text = instance.paths.text(info.source_path)?;
    let Some((user, identifier)) =
        User::split(text).and_then(|(user, rest)| Some((user, rest.split('/').nth(2)?)))
    else {
        return Err(violation!(ERROR_PATH_UNSUPPORTED, "{text} is not an input source"));
    };
    let current = state.session()?.profiles[user.index()];
    let profile = instance.suggestions.iter().find(|it| Some(it.path) == current);
    let mut component = identifier.trim_end_matches("_ext").replace('_', " ");
    if let Some(initial) = component.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    let parts = [
        (Parts::USER_PATH, Some(user.title())),
        (Parts::INTERACTION_PROFILE, profile.map(|it| it.profile.title)),
        (Parts::COMPONENT, Some(component.as_str())),
    ];
    let parts = parts.into_iter().filter_map(|(part, text)| text.filter(|_| wanted.contains(part)));
    out.text(&parts.collect::<Vec<_>>().join(" "))
}
