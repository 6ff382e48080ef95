//! A model's JSON, in the `gltf` crate's schema.

use gltf::json::Root;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Context, Error, Result};
use crate::limits::Limits;

/// The typed document, and the plain one for what its types leave out.
pub(crate) fn parse(text: &[u8], limits: &Limits) -> Result<(Root, Value)> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    limits.json_values.spend(text.iter().filter(|&&byte| byte == b',').count() as u64)?;
    let parsed = serde_json::from_slice(text).and_then(|mut plain| {
        fit_schema(&mut plain);
        Ok((Root::deserialize(&plain).map_err(|error| with_line(error, text))?, plain))
    });
    parsed.map_err(Error::damaged).context("this is not a glTF 2.0 file (.glb or .gltf)")
}

/// Only text has lines, so the same mistake is looked for there.
fn with_line(error: serde_json::Error, text: &[u8]) -> serde_json::Error {
    let in_text = Root::from_slice(text).err();
    in_text.filter(|found| found.to_string().starts_with(&error.to_string())).unwrap_or(error)
}

/// Rewrites what glTF allows and the schema's types refuse.
fn fit_schema(root: &mut Value) {
    fit_values(root);
    for scene in items(root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    // A channel with no node belongs to an extension, which is named in a warning of its own.
    for animation in items(root, "animations") {
        if let Some(Value::Array(channels)) = animation.get_mut("channels") {
            channels.retain(|channel| {
                channel["target"].as_object().is_none_or(|it| it.contains_key("node"))
            });
        }
    }
}

/// `extras` may be any value, and an integer may be written as `1.0` or `1e3`. The parser has
/// bounded the depth.
fn fit_values(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.remove("extras");
            fields.values_mut().for_each(fit_values);
        }
        Value::Array(items) => items.iter_mut().for_each(fit_values),
        Value::Number(number) => {
            let whole = number.as_f64().filter(|&it| f64::from(it as u32) == it);
            *number = whole.map_or(number.clone(), |whole| (whole as u32).into());
        }
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
