//! Suggests bindings so that one bad path costs that binding, and never the controller.

mod registry;

pub(crate) use registry::controller_extensions;

use crate::{
    Check, RawInstance,
    raw::{Blank, is_loss},
};
use openxr::sys;
use registry::Verdict;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use xr_interface::{ActionMap, Binding, DropReason, DroppedBinding, Error, Result};

#[derive(Clone, Copy)]
struct Suggestion<'a> {
    binding: &'a Binding,
    raw: sys::ActionSuggestedBinding,
}

pub(crate) fn is_user_usable(instance: &RawInstance, user: &str) -> bool {
    matches!(registry::check_user(user, &|name| is_enabled(instance, name)), Verdict::Usable)
}

/// Gives the bindings that were dropped. `handles` has one for each action of `map`, in its order.
pub(crate) fn suggest(
    instance: &RawInstance,
    map: &ActionMap,
    handles: impl Iterator<Item = Option<sys::Action>>,
) -> Result<Vec<DroppedBinding>> {
    let declared =
        map.sets.iter().flat_map(|set| set.actions.iter().map(move |action| (set, action)));
    let actions: HashMap<_, _> = declared
        .zip(handles)
        .map(|((set, action), handle)| {
            (format!("{}/{}", set.name, action.name), (handle, action.kind))
        })
        .collect();

    let mut profiles: BTreeMap<&str, Vec<Suggestion<'_>>> = BTreeMap::new();
    let (mut dropped, mut reported) = (Vec::new(), BTreeSet::new());
    for binding in &map.bindings {
        let Some(&(action, kind)) = actions.get(&binding.action) else { continue };
        let Some(action) = action else {
            dropped.push(DroppedBinding::new(binding.clone(), DropReason::Refused));
            continue;
        };
        let mut warn = |problem: &String, outcome| {
            if reported.insert(problem.clone()) {
                log::warn!(
                    "{}: {problem}; {outcome}",
                    binding.source.as_ref().unwrap_or(&binding.action)
                );
            }
        };
        let reason = match registry::check(&binding.profile, &binding.path, kind, &|name| {
            is_enabled(instance, name)
        }) {
            Verdict::Usable => None,
            Verdict::Unregistered(problem) => {
                warn(&problem, "it is offered to the runtime all the same");
                None
            }
            Verdict::NeedsExtension(extension) => {
                Some(DropReason::NeedsExtension(extension.into()))
            }
            Verdict::Unknown(problem) => {
                warn(&problem, "the binding was left out");
                Some(DropReason::Invalid(problem))
            }
        };
        match reason {
            Some(reason) => dropped.push(DroppedBinding::new(binding.clone(), reason)),
            None => {
                let raw =
                    sys::ActionSuggestedBinding { action, binding: instance.path(&binding.path)? };
                profiles.entry(&binding.profile).or_default().push(Suggestion { binding, raw });
            }
        }
    }

    let mut suggester = Suggester { instance, any_accepted: false, failure: None };
    for (name, suggestions) in &profiles {
        let refused = suggester.suggest_profile(instance.path(name)?, suggestions)?;
        if refused.len() == suggestions.len() {
            log::warn!("the runtime refused the interaction profile {name}");
        } else if !refused.is_empty() {
            let paths: Vec<_> = refused.iter().map(|it| describe(it.binding)).collect();
            log::warn!(
                "the runtime refused these bindings of {name}, which were left out: {}",
                paths.join(", ")
            );
        }
        dropped.extend(
            refused.iter().map(|it| DroppedBinding::new(it.binding.clone(), DropReason::Refused)),
        );
    }
    // A runtime that takes nothing at all is not refusing paths, so another session may do better.
    suggester.failure.filter(|_| !suggester.any_accepted).map_or(Ok(dropped), Err)
}

struct Suggester<'a> {
    instance: &'a RawInstance,
    any_accepted: bool,
    /// The last refusal whose code was not about a path.
    failure: Option<Error>,
}

impl Suggester<'_> {
    /// Gives those that the runtime refused.
    fn suggest_profile<'b>(
        &mut self,
        profile: sys::Path,
        suggestions: &[Suggestion<'b>],
    ) -> Result<Vec<Suggestion<'b>>> {
        let (mut accepted, mut refused, mut untried) = (Vec::new(), Vec::new(), vec![suggestions]);
        // A refusal does not say which path it was for, so the list is halved until it does.
        while let Some(part) = untried.pop() {
            if self.offer(profile, part)? {
                accepted.extend_from_slice(part);
            } else if let [only] = part {
                refused.push(*only);
            } else {
                let (first, second) = part.split_at(part.len() / 2);
                untried.extend([second, first]);
            }
            if part.len() == suggestions.len() && accepted.len() == part.len() {
                return Ok(refused);
            }
        }
        // Each success replaces the one before, so all that works goes last.
        Ok(if accepted.is_empty() || !self.offer(profile, &accepted)? {
            suggestions.to_vec()
        } else {
            refused
        })
    }

    /// Says whether the runtime took the bindings. A code that may be a passing fault gets a second try.
    fn offer(&mut self, profile: sys::Path, suggestions: &[Suggestion<'_>]) -> Result<bool> {
        let bindings: Vec<_> = suggestions.iter().map(|suggestion| suggestion.raw).collect();
        let info = sys::InteractionProfileSuggestedBinding {
            interaction_profile: profile,
            count_suggested_bindings: bindings.len() as u32,
            suggested_bindings: bindings.as_ptr(),
            ..Blank::blank()
        };
        let suggest = self.instance.core.suggest_interaction_profile_bindings;
        for _ in 0..2 {
            // SAFETY: the instance and the actions are live, and `info` and its list outlive the call.
            let result = unsafe { suggest(self.instance.handle, &info) };
            match result.check("xrSuggestInteractionProfileBindings") {
                Ok(_) => {
                    self.any_accepted = true;
                    return Ok(true);
                }
                Err(error) if is_loss(&error) => return Err(error),
                Err(_)
                    if [sys::Result::ERROR_PATH_UNSUPPORTED, sys::Result::ERROR_PATH_INVALID]
                        .contains(&result) =>
                {
                    break;
                }
                Err(error) => {
                    self.failure =
                        (result != sys::Result::ERROR_VALIDATION_FAILURE).then_some(error)
                }
            }
        }
        Ok(false)
    }
}

fn is_enabled(instance: &RawInstance, extension: &str) -> bool {
    extension == crate::raw::VERSION_1_1 && instance.has_1_1()
        || instance.enabled.iter().any(|enabled| enabled.as_bytes() == extension.as_bytes())
}

fn describe(binding: &Binding) -> String {
    format!("{} for {}", binding.path, binding.source.as_ref().unwrap_or(&binding.action))
}
