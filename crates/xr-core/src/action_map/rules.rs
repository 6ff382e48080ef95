//! What OpenXR demands of names, labels and user paths, checked before a runtime can refuse them.

use super::nearest;
use std::collections::HashSet;
use xr_interface::{ActionDescriptor, ActionMap, ActionSetDescriptor, Hand};

const MAX_NAME_BYTES: usize = 63;
const MAX_LABEL_BYTES: usize = 127;
const MAX_PATH_BYTES: usize = 255;

/// A broken rule.
pub(super) struct Mistake {
    /// The keys that lead to it in the map's TOML form.
    pub(super) keys: Vec<String>,
    pub(super) cause: String,
}

impl Mistake {
    fn at(keys: &[&str], cause: String) -> Self {
        Self { keys: keys.iter().map(|&key| key.into()).collect(), cause }
    }
}

/// The names and labels taken so far, among sets or among the actions of one set.
#[derive(Default)]
struct Siblings<'a> {
    names: HashSet<&'a str>,
    labels: HashSet<&'a str>,
}

impl<'a> Siblings<'a> {
    fn admit(
        &mut self,
        noun: &str,
        keys: &[&str],
        name: &'a str,
        label: &'a str,
    ) -> Result<(), Mistake> {
        if name.len() > MAX_NAME_BYTES || !is_path_level(name) {
            let cause = format!(
                "the {noun} name {name:?} is not legal: use 1 to {MAX_NAME_BYTES} of a-z, 0-9, \
                 '-', '_' and '.', as in {:?}",
                legal_name(name)
            );
            return Err(Mistake::at(keys, cause));
        }
        if !self.names.insert(name) {
            return Err(Mistake::at(keys, format!("the {noun} {name:?} is declared twice")));
        }
        let problem = if label.is_empty() || label.len() > MAX_LABEL_BYTES {
            format!("has {} bytes, and must have 1 to {MAX_LABEL_BYTES}", label.len())
        } else if label.contains('\0') {
            "holds a NUL character".into()
        } else if !self.labels.insert(label) {
            format!("is {label:?}, like another {noun}'s; each needs its own")
        } else {
            return Ok(());
        };
        let cause = format!("the label of the {noun} {name:?} {problem}");
        Err(Mistake::at(&[keys, &["label"]].concat(), cause))
    }
}

pub(super) fn check(map: &ActionMap) -> Result<(), Mistake> {
    let mut sets = Siblings::default();
    let mut actions = Vec::new();
    for set in &map.sets {
        sets.admit("set", &["sets", &set.name], &set.name, &set.label)?;
        check_actions(set)?;
        actions.extend(set.actions.iter().map(|action| format!("{}/{}", set.name, action.name)));
    }

    let known: HashSet<&String> = actions.iter().collect();
    let Some(stray) = map.bindings.iter().find(|binding| !known.contains(&binding.action)) else {
        return Ok(());
    };
    let cure = match nearest(&stray.action, actions.iter().map(String::as_str)) {
        Some(action) => format!("did you mean {action:?}?"),
        None => "the map declares none".into(),
    };
    let cause = format!("a binding names the unknown action {:?}; {cure}", stray.action);
    Err(Mistake::at(&["bindings", &stray.profile, &stray.action], cause))
}

fn check_actions(set: &ActionSetDescriptor) -> Result<(), Mistake> {
    let mut siblings = Siblings::default();
    for action in &set.actions {
        let keys = ["sets", &set.name, "actions", &action.name, "users"];
        siblings.admit("action", &keys[..4], &action.name, &action.label)?;
        check_users(action).map_err(|cause| Mistake::at(&keys, cause))?;
    }
    Ok(())
}

fn check_users(action: &ActionDescriptor) -> Result<(), String> {
    let name = &action.name;
    let mut seen = HashSet::new();
    for user in &action.users {
        if !is_user_path(user) {
            let hand = nearest(user, Hand::BOTH.map(Hand::path)).unwrap_or_default();
            return Err(format!(
                "the action {name:?} lists {user:?}, which is not a user path such as {hand:?}"
            ));
        }
        if !seen.insert(user) {
            return Err(format!("the action {name:?} lists the user {user:?} twice"));
        }
    }
    Ok(())
}

/// Extensions add user paths, so only the form is checked, and the two hands.
fn is_user_path(path: &str) -> bool {
    let Some(levels) = path.strip_prefix("/user/") else { return false };
    if levels.split('/').next() == Some("hand") {
        return Hand::BOTH.iter().any(|hand| hand.path() == path);
    }
    path.len() <= MAX_PATH_BYTES
        && levels
            .split('/')
            .all(|level| is_path_level(level) && !matches!(level, "input" | "output"))
}

fn is_path_level(text: &str) -> bool {
    text.chars().all(is_name_character) && text.contains(|character| character != '.')
}

fn is_name_character(character: char) -> bool {
    matches!(character, 'a'..='z' | '0'..='9' | '-' | '_' | '.')
}

fn legal_name(name: &str) -> String {
    let mend = |character| if is_name_character(character) { character } else { '_' };
    let mended: String = name.to_lowercase().chars().take(MAX_NAME_BYTES).map(mend).collect();
    if is_path_level(&mended) { mended } else { "name".into() }
}
