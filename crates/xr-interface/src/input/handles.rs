use super::{Action, ActionId, ActionKind, ActionType};
use crate::{Error, Result};

/// A handle to an action set. It outlives sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActionSetId(u32);

impl ActionSetId {
    /// For implementations: the id of the set that was declared `index`th.
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// The number given to [`new`](Self::new).
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The handles of a declared map. Look each up once, and keep it.
#[derive(Clone, Debug, Default)]
pub struct Actions {
    sets: Vec<(String, ActionSetId)>,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    user: Option<String>,
    kind: ActionKind,
    id: ActionId,
}

impl Actions {
    /// The action `"set/name"`, for all of its users together: the strongest input wins.
    pub fn get<T: ActionType>(&self, name: &str) -> Result<Action<T>> {
        self.find(name, None)
    }

    /// The action `"set/name"`, for one of its users, such as a [`Hand`](crate::Hand).
    pub fn get_for<T: ActionType>(&self, name: &str, user: impl AsRef<str>) -> Result<Action<T>> {
        self.find(name, Some(user.as_ref()))
    }

    /// The set with this name.
    pub fn set(&self, name: &str) -> Result<ActionSetId> {
        let found = self.sets.iter().find(|(set, _)| set == name);
        found.map(|&(_, id)| id).ok_or_else(|| {
            let known: Vec<_> = self.sets.iter().map(|(set, _)| set).collect();
            Error::invalid_argument(format!("the map has no action set {name:?}; it has {known:?}"))
        })
    }

    /// For implementations: lists a set.
    pub fn insert_set(&mut self, name: &str, id: ActionSetId) {
        self.sets.push((name.into(), id));
    }

    /// For implementations: lists the action `"set/name"` for a user, or for all of them.
    pub fn insert(&mut self, name: &str, user: Option<&str>, kind: ActionKind, id: ActionId) {
        self.entries.push(Entry { name: name.into(), user: user.map(Into::into), kind, id });
    }

    fn find<T: ActionType>(&self, name: &str, user: Option<&str>) -> Result<Action<T>> {
        let named = || self.entries.iter().filter(|entry| entry.name == name);
        let problem = match (named().find(|entry| entry.user.as_deref() == user), user) {
            (Some(entry), _) if entry.kind == T::KIND => return Ok(Action::new(entry.id)),
            (Some(entry), _) => {
                format!("the action {name:?} is a {}, not a {}", entry.kind, T::KIND)
            }
            (None, Some(user)) if named().next().is_some() => {
                format!("the action {name:?} does not list {user:?} among its users")
            }
            (None, _) => {
                let whole = self.entries.iter().filter(|entry| entry.user.is_none());
                let known: Vec<_> = whole.map(|entry| &entry.name).collect();
                format!("the map has no action {name:?}; it has {known:?}")
            }
        };
        Err(Error::invalid_argument(problem))
    }
}
