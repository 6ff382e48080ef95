//! Suggests bindings so that one bad path costs that binding, and never the controller.

mod registry;

pub(crate) use registry::controller_extensions;

use crate::{Check, RawInstance, raw::Blank};
use openxr::sys;
use registry::Verdict;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use xr_interface::{ActionMap, Binding, Result};

#[derive(Clone, Copy)]
struct Suggestion<'a> {
    binding: &'a Binding,
    raw: sys::ActionSuggestedBinding,
}

pub(crate) fn is_user_usable(instance: &RawInstance, user: &str) -> bool {
    matches!(registry::check_user(user, &|name| is_enabled(instance, name)), Verdict::Usable)
}

/// `handles` has one for each action of `map`, in its order.
pub(crate) fn suggest(
    instance: &RawInstance,
    map: &ActionMap,
    handles: impl Iterator<Item = sys::Action>,
) -> Result<()> {
    let declared =
        map.sets.iter().flat_map(|set| set.actions.iter().map(move |action| (set, action)));
    let actions: HashMap<_, _> = declared
        .zip(handles)
        .map(|((set, action), handle)| {
            (format!("{}/{}", set.name, action.name), (handle, action.kind))
        })
        .collect();

    let mut profiles: BTreeMap<&str, Vec<Suggestion<'_>>> = BTreeMap::new();
    let mut reported = BTreeSet::new();
    for binding in &map.bindings {
        let Some(&(action, kind)) = actions.get(&binding.action) else { continue };
        match registry::check(&binding.profile, &binding.path, kind, &|name| {
            is_enabled(instance, name)
        }) {
            Verdict::Usable => {
                let raw =
                    sys::ActionSuggestedBinding { action, binding: instance.path(&binding.path)? };
                profiles.entry(&binding.profile).or_default().push(Suggestion { binding, raw });
            }
            Verdict::NeedsExtension(extension) => {
                log::debug!("{}: left out, since the runtime lacks {extension}", describe(binding));
            }
            Verdict::Unknown(problem) if reported.insert(problem.clone()) => {
                let place = binding.source.as_ref().unwrap_or(&binding.action);
                log::warn!("{place}: {problem}; the binding was left out");
            }
            Verdict::Unknown(_) => {}
        }
    }
    profiles
        .iter()
        .try_for_each(|(profile, suggestions)| suggest_profile(instance, profile, suggestions))
}

fn suggest_profile(
    instance: &RawInstance,
    name: &str,
    suggestions: &[Suggestion<'_>],
) -> Result<()> {
    let profile = instance.path(name)?;
    let mut accepted = Vec::new();
    let mut refused = Vec::new();
    let mut untried = vec![suggestions];
    // A refusal does not say which path it was for, so the list is halved until it does.
    while let Some(part) = untried.pop() {
        if offer(instance, profile, part)? {
            accepted.extend_from_slice(part);
        } else if let [only] = part {
            refused.push(describe(only.binding));
        } else {
            let (first, second) = part.split_at(part.len() / 2);
            untried.extend([second, first]);
        }
        if part.len() == suggestions.len() && accepted.len() == part.len() {
            return Ok(());
        }
    }
    // Each success replaces the one before, so all that works goes last.
    if accepted.is_empty() || !offer(instance, profile, &accepted)? {
        log::warn!("the runtime refused the interaction profile {name}");
    } else if !refused.is_empty() {
        log::warn!(
            "the runtime refused these bindings of {name}, which were left out: {}",
            refused.join(", ")
        );
    }
    Ok(())
}

/// Says whether the runtime took the bindings.
fn offer(
    instance: &RawInstance,
    profile: sys::Path,
    suggestions: &[Suggestion<'_>],
) -> Result<bool> {
    let bindings: Vec<_> = suggestions.iter().map(|suggestion| suggestion.raw).collect();
    let info = sys::InteractionProfileSuggestedBinding {
        interaction_profile: profile,
        count_suggested_bindings: bindings.len() as u32,
        suggested_bindings: bindings.as_ptr(),
        ..Blank::blank()
    };
    // SAFETY: the instance and the actions are live, and `info` and its list outlive the call.
    match unsafe { (instance.core.suggest_interaction_profile_bindings)(instance.handle, &info) } {
        sys::Result::ERROR_PATH_UNSUPPORTED
        | sys::Result::ERROR_PATH_INVALID
        | sys::Result::ERROR_VALIDATION_FAILURE => Ok(false),
        result => result.check("xrSuggestInteractionProfileBindings").map(|_| true),
    }
}

fn is_enabled(instance: &RawInstance, extension: &str) -> bool {
    instance.enabled.iter().any(|enabled| enabled.as_bytes() == extension.as_bytes())
}

fn describe(binding: &Binding) -> String {
    format!("{} for {}", binding.path, binding.source.as_ref().unwrap_or(&binding.action))
}
