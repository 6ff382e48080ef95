use super::ActionKind;
use crate::Hand;

/// Actions, in sets, and the inputs that they are bound to on each kind of controller.
///
/// ```
/// use xr_interface::{ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor};
///
/// let grab = ActionDescriptor::new("grab", ActionKind::Float).per_hand();
/// let map = ActionMap::default().with_set(ActionSetDescriptor::new("play").with_action(grab)).bind(
///     "/interaction_profiles/oculus/touch_controller",
///     "play/grab",
///     ["/user/hand/left/input/squeeze/value", "/user/hand/right/input/squeeze/value"],
/// );
/// assert_eq!(map.bindings.len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ActionMap {
    /// The sets.
    pub sets: Vec<ActionSetDescriptor>,
    /// The bindings of their actions.
    pub bindings: Vec<Binding>,
}

impl ActionMap {
    /// Adds a set.
    #[must_use]
    pub fn with_set(mut self, set: ActionSetDescriptor) -> Self {
        self.sets.push(set);
        self
    }

    /// Binds the action `"set/name"` to inputs of an interaction profile.
    #[must_use]
    pub fn bind(
        mut self,
        profile: &str,
        action: &str,
        paths: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.bindings.extend(paths.into_iter().map(|path| Binding::new(profile, action, path)));
        self
    }

    /// Whether two maps have the same sets and bindings. Unlike `==`, it ignores the order of the
    /// bindings and the [lines that they came from](Binding::source).
    pub fn is_equivalent(&self, other: &Self) -> bool {
        self.sets == other.sets && self.sorted_bindings() == other.sorted_bindings()
    }

    fn sorted_bindings(&self) -> Vec<[&str; 3]> {
        let mut bindings: Vec<[&str; 3]> =
            self.bindings.iter().map(|it| [&*it.profile, &*it.action, &*it.path]).collect();
        bindings.sort_unstable();
        bindings
    }
}

/// Actions that are switched on and off together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrActionSet")]
pub struct ActionSetDescriptor {
    /// Up to 63 of a-z, 0-9, `-`, `_` and `.`.
    pub name: String,
    /// The name that users see, of up to 127 bytes. No two sets share one.
    pub label: String,
    /// Where active sets share an input, only the highest sees it.
    pub priority: u32,
    /// Its actions.
    pub actions: Vec<ActionDescriptor>,
}

impl ActionSetDescriptor {
    /// An empty set of priority 0, labelled with its name.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { label: name.clone(), name, priority: 0, actions: Vec::new() }
    }

    /// Sets the label.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Sets the priority.
    #[must_use]
    pub fn with_priority(self, priority: u32) -> Self {
        Self { priority, ..self }
    }

    /// Adds an action.
    #[must_use]
    pub fn with_action(mut self, action: ActionDescriptor) -> Self {
        self.actions.push(action);
        self
    }
}

/// Something that the user can do, or feel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionDescriptor {
    /// Up to 63 of a-z, 0-9, `-`, `_` and `.`.
    pub name: String,
    /// The name that users see, of up to 127 bytes. No two actions of a set share one.
    pub label: String,
    /// Its type.
    pub kind: ActionKind,
    /// The user paths, such as `/user/hand/left`, for which it can be read apart.
    pub users: Vec<String>,
}

impl ActionDescriptor {
    /// An action with no users, labelled with its name.
    pub fn new(name: impl Into<String>, kind: ActionKind) -> Self {
        let name = name.into();
        Self { label: name.clone(), name, kind, users: Vec::new() }
    }

    /// Sets the label.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Makes both hands its users.
    #[must_use]
    pub fn per_hand(self) -> Self {
        Self { users: Hand::BOTH.map(|hand| hand.path().into()).into(), ..self }
    }
}

/// One input or output that an action is suggested for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrActionSuggestedBinding")]
pub struct Binding {
    /// The interaction profile, such as `/interaction_profiles/khr/simple_controller`.
    pub profile: String,
    /// The action, as `"set/name"`.
    pub action: String,
    /// The input or output, such as `/user/hand/left/input/select/click`.
    pub path: String,
    /// The file and line that it was read from, for warnings.
    pub source: Option<String>,
}

/// A binding that the session goes without.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DroppedBinding {
    /// The binding, as it was declared.
    pub binding: Binding,
    /// Why.
    pub reason: DropReason,
}

impl DroppedBinding {
    /// For backends.
    pub fn new(binding: Binding, reason: DropReason) -> Self {
        Self { binding, reason }
    }
}

/// Why a binding was dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DropReason {
    /// It is wrong on every runtime. The text says why, and what would be right.
    Invalid(String),
    /// It needs this extension, which the runtime lacks. That is normal for another vendor's controller.
    NeedsExtension(String),
    /// The runtime refused it, its action or its whole profile.
    Refused,
}

impl Binding {
    /// A binding made in code.
    pub fn new(
        profile: impl Into<String>,
        action: impl Into<String>,
        path: impl Into<String>,
    ) -> Self {
        Self { profile: profile.into(), action: action.into(), path: path.into(), source: None }
    }
}
