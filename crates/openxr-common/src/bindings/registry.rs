//! Judges bindings against the Khronos registry, since a runtime answers one wrong path by
//! refusing every binding of the controller, and does not say which.

mod table;
#[cfg(test)]
mod tests;

use crate::raw::VERSION_1_1;
use table::{EXTENSIONS, HEIRS, PROFILES};
use xr_interface::ActionKind;

/// Longer than any path that OpenXR allows.
const MAX_PATH_BYTES: usize = 256;

/// Profiles that runtimes ship and the registry lacks, each with its extension. Their paths cannot be
/// judged here.
const UNREGISTERED: [(&str, &str); 2] = [
    ("/interaction_profiles/bytedance/pico4s_controller", "XR_BD_controller_interaction"),
    ("/interaction_profiles/valve/frame_controller_valve", "XR_VALVE_frame_controller_interaction"),
];

/// Extensions that must all be enabled. OpenXR 1.1 counts as one.
type Needs = &'static [&'static str];

struct Profile {
    path: &'static str,
    /// Any one of these provides it.
    needs: &'static [Needs],
    users: &'static [&'static str],
    groups: &'static [Group],
}

/// Inputs and outputs that exist under the same conditions.
struct Group {
    needs: Needs,
    /// The one user that has them, unless all do.
    only: Option<&'static str>,
    components: &'static [(&'static str, ActionKind)],
}

/// A user path that has the inputs of another, wherever that one has the input `condition`.
struct Heir {
    user: &'static str,
    inherits: &'static str,
    condition: &'static str,
    needs: Needs,
}

/// One input or output of one user.
struct Component {
    user: &'static str,
    subpath: &'static str,
    kind: ActionKind,
    needs: [Needs; 3],
}

/// Whether a path can be given to the runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Usable,
    /// It is right, but only with this extension, which is not enabled.
    NeedsExtension(&'static str),
    /// The registry lacks its profile, which a runtime may have all the same. The text says so.
    Unregistered(String),
    /// It is wrong on every runtime. The text says why, and what would be right.
    Unknown(String),
}

/// Every extension that adds a profile or a path to one, and those that they depend on.
pub(crate) fn controller_extensions() -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().copied().chain(UNREGISTERED.map(|(_, extension)| extension))
}

/// Judges binding an action of type `kind` to `path` in an interaction profile.
pub(crate) fn check(
    profile: &str,
    path: &str,
    kind: ActionKind,
    is_enabled: &dyn Fn(&str) -> bool,
) -> Verdict {
    let Some(known) = PROFILES.iter().find(|known| known.path == profile) else {
        return check_unregistered(profile, path, is_enabled);
    };

    let fitting = || known.components().filter(|component| component.suits(kind));
    let matches = fitting().filter(|component| component.answers_to(path, kind));
    best(matches.map(|component| component.needs.concat()), is_enabled).unwrap_or_else(|| {
        let problem = if known.components().any(|component| component.below(path).is_some()) {
            format!("{path:?} of {profile} does not suit a {kind} action")
        } else {
            format!("{profile} has no {path:?}")
        };
        unknown(problem, path, fitting().map(|each| [each.user, each.subpath].concat()))
    })
}

fn check_unregistered(profile: &str, path: &str, is_enabled: &dyn Fn(&str) -> bool) -> Verdict {
    let with_nearest = |problem| {
        let profiles = PROFILES.iter().map(|known| known.path.into());
        with_nearest(format!("{profile:?} {problem}"), profile, profiles)
    };
    if !(profile.starts_with("/interaction_profiles/") && is_well_formed(profile)) {
        Verdict::Unknown(with_nearest("is not an interaction profile"))
    } else if !(path.starts_with("/user/") && is_well_formed(path)) {
        Verdict::Unknown(format!("{path:?} is not the path of an input or an output"))
    } else {
        match UNREGISTERED.iter().find(|(known, _)| *known == profile) {
            Some((_, extension)) if is_enabled(extension) => Verdict::Usable,
            Some((_, extension)) => Verdict::NeedsExtension(extension),
            None => Verdict::Unregistered(with_nearest("is not in the OpenXR registry")),
        }
    }
}

fn is_well_formed(path: &str) -> bool {
    let is_legal =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.".contains(&byte);
    let is_name = |name: &str| name.bytes().all(is_legal) && name.bytes().any(|byte| byte != b'.');
    path.len() < MAX_PATH_BYTES && path.split('/').skip(1).all(is_name)
}

/// Judges a top-level user path of an action. A runtime refuses the whole action over a wrong one.
pub(crate) fn check_user(user: &str, is_enabled: &dyn Fn(&str) -> bool) -> Verdict {
    let users = || {
        let own = PROFILES.iter().flat_map(|each| {
            each.users.iter().flat_map(|&user| each.needs.iter().map(move |&needs| (user, needs)))
        });
        // OpenXR reserves the treadmill, though no profile has one.
        own.chain(HEIRS.iter().map(|heir| (heir.user, heir.needs)))
            .chain([("/user/treadmill", [].as_slice())])
    };
    let matches = users().filter(|&(known, _)| known == user);
    best(matches.map(|(_, needs)| needs.to_vec()), is_enabled).unwrap_or_else(|| {
        unknown(format!("{user:?} is not a user path"), user, users().map(|(user, _)| user.into()))
    })
}

/// The verdict on a path that any one of these sets of extensions would provide.
fn best(
    alternatives: impl Iterator<Item = Vec<&'static str>>,
    is_enabled: &dyn Fn(&str) -> bool,
) -> Option<Verdict> {
    // `None`, for nothing missing, is the least, and an extension is named rather than a version.
    let missing = alternatives.map(|needs| needs.into_iter().find(|name| !is_enabled(name)));
    let missing = missing.min_by_key(|name| name.map(|name| (name == VERSION_1_1, name)))?;
    Some(missing.map_or(Verdict::Usable, Verdict::NeedsExtension))
}

fn unknown(problem: String, wrong: &str, candidates: impl Iterator<Item = String>) -> Verdict {
    Verdict::Unknown(with_nearest(problem, wrong, candidates))
}

fn with_nearest(problem: String, wrong: &str, candidates: impl Iterator<Item = String>) -> String {
    let wrong = wrong[..wrong.floor_char_boundary(MAX_PATH_BYTES)].to_lowercase();
    // Shared letter pairs also find a name whose words were put in another order.
    let nearest = candidates
        .map(|candidate| (strsim::sorensen_dice(&wrong, &candidate), candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, name)) => format!("{problem}; the nearest right name is {name:?}"),
        None => problem,
    }
}

impl Profile {
    fn components(&self) -> impl Iterator<Item = Component> {
        let own = self.users.iter().flat_map(|user| self.components_of(user));
        let heirs = HEIRS.iter().filter(|heir| {
            self.users.contains(&heir.inherits)
                && self.components_of(heir.inherits).any(|each| each.subpath == heir.condition)
        });
        own.chain(heirs.flat_map(|heir| {
            self.components_of(heir.inherits).map(|mut component| {
                component.user = heir.user;
                component.needs[2] = heir.needs;
                component
            })
        }))
    }

    fn components_of(&self, user: &'static str) -> impl Iterator<Item = Component> {
        let groups = self.groups.iter().filter(move |group| group.only.is_none_or(|u| u == user));
        groups.flat_map(move |group| {
            self.needs.iter().flat_map(move |&needs| {
                let needs = [needs, group.needs, &[]];
                let component = move |&(subpath, kind)| Component { user, subpath, kind, needs };
                group.components.iter().map(component)
            })
        })
    }
}

impl Component {
    /// Runtimes convert between bools and floats, and between no other types.
    fn suits(&self, kind: ActionKind) -> bool {
        let is_scalar = |kind| matches!(kind, ActionKind::Bool | ActionKind::Float);
        self.kind == kind || is_scalar(self.kind) && is_scalar(kind)
    }

    /// Whether `path` is this component, or a parent that the runtime resolves to it.
    fn answers_to(&self, path: &str, kind: ActionKind) -> bool {
        match self.below(path) {
            Some("") => true,
            Some("/click" | "/value") => matches!(kind, ActionKind::Bool | ActionKind::Float),
            Some("/pose") => kind == ActionKind::Pose,
            _ => false,
        }
    }

    /// What this component's path adds to `path`, if that is the same path or an ancestor.
    fn below(&self, path: &str) -> Option<&'static str> {
        let rest = self.subpath.strip_prefix(path.strip_prefix(self.user)?)?;
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)
    }
}
