//! Writes an action map in its TOML form.

use super::document::VERSION;
use toml::{Table, Value};
use xr_interface::{ActionDescriptor, ActionMap, ActionSetDescriptor};

pub(super) fn document(map: &ActionMap) -> Table {
    let mut bindings = Table::new();
    for binding in &map.bindings {
        let profile = bindings.entry(&binding.profile).or_insert_with(|| Table::new().into());
        if let Value::Table(actions) = profile
            && let Value::Array(paths) =
                actions.entry(&binding.action).or_insert(Value::Array(vec![]))
        {
            paths.push(binding.path.as_str().into());
        }
    }
    let sets: Table = map.sets.iter().map(|each| (each.name.clone(), set(each))).collect();
    table([
        ("version", Some(VERSION.into())),
        ("sets", Some(sets.into())),
        ("bindings", Some(bindings.into())),
    ])
}

fn set(set: &ActionSetDescriptor) -> Value {
    let actions: Table = set.actions.iter().map(|each| (each.name.clone(), action(each))).collect();
    Value::Table(table([
        ("label", (set.label != set.name).then(|| set.label.as_str().into())),
        ("priority", (set.priority != 0).then(|| set.priority.into())),
        ("actions", Some(actions.into())),
    ]))
}

fn action(action: &ActionDescriptor) -> Value {
    Value::Table(table([
        ("type", Some(action.kind.to_string().into())),
        ("label", (action.label != action.name).then(|| action.label.as_str().into())),
        ("users", (!action.users.is_empty()).then(|| action.users.clone().into())),
    ]))
}

/// A key that would hold its default is given as `None`, and left out.
fn table<const N: usize>(fields: [(&str, Option<Value>); N]) -> Table {
    fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}
