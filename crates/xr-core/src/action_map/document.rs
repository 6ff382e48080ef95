//! The TOML form of an action map. It is walked by hand so that every mistake has a line.

use super::{nearest, rules};
use std::ops::Range;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};
use xr_interface::{
    ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor, Binding, Error, Result,
    ResultCode,
};

pub(super) const VERSION: u32 = 1;
const KINDS: [ActionKind; 5] =
    [ActionKind::Bool, ActionKind::Float, ActionKind::Vec2, ActionKind::Pose, ActionKind::Haptic];

type Value<'a> = Spanned<DeValue<'a>>;

pub(super) fn parse(file: &str, text: &str) -> Result<ActionMap> {
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let reader = Reader { file, line_ends };
    let root = DeTable::parse(text)
        .map_err(|error| reader.error(error.span().unwrap_or_default(), error.message()))?;
    let root = Spanned::new(0..0, DeValue::Table(root.into_inner()));

    let map = reader.map(&root)?;
    rules::check(&map).map_err(|mistake| {
        let place = mistake.keys.iter().fold(&root, |value, key| {
            // A label that was left out has no line of its own.
            value.get_ref().get(key.as_str()).unwrap_or(value)
        });
        reader.error(place.span(), &mistake.cause)
    })?;
    Ok(map)
}

struct Reader<'a> {
    file: &'a str,
    line_ends: Vec<usize>,
}

impl Reader<'_> {
    fn map(&self, root: &Value) -> Result<ActionMap> {
        // The version comes first, because a newer format may have keys that we do not know.
        self.check_version(root)?;
        let [_, sets, bindings] = self.fields(root, "the map", ["version", "sets", "bindings"])?;

        let mut map = ActionMap::default();
        for (name, set) in self.entries(sets, "`sets`")? {
            map.sets.push(self.set(name, set)?);
        }
        for (profile, actions) in self.entries(bindings, "`bindings`")? {
            for (action, paths) in self.entries(Some(actions), "a profile's bindings")? {
                for path in self.list(paths, &format!("the binding of {action:?}"))? {
                    let mut binding = Binding::new(profile, action, self.string(path, "a path")?);
                    binding.source = Some(self.source(path.span()));
                    map.bindings.push(binding);
                }
            }
        }
        Ok(map)
    }

    fn check_version(&self, root: &Value) -> Result<()> {
        let Some(value) = root.get_ref().get("version") else {
            return Err(self.error(0..0, &format!("the map must begin with `version = {VERSION}`")));
        };
        match self.number(value, "`version`")? {
            VERSION => Ok(()),
            other => Err(self.error(
                value.span(),
                &format!("this is a version {other} map, and only version {VERSION} can be read"),
            )),
        }
    }

    fn set(&self, name: &str, value: &Value) -> Result<ActionSetDescriptor> {
        let [label, priority, actions] =
            self.fields(value, &format!("the set {name:?}"), ["label", "priority", "actions"])?;
        let mut set = ActionSetDescriptor::new(name);
        if let Some(label) = label {
            set.label = self.string(label, "`label`")?.into();
        }
        if let Some(priority) = priority {
            set.priority = self.number(priority, "`priority`")?;
        }
        for (name, action) in self.entries(actions, "`actions`")? {
            set.actions.push(self.action(name, action)?);
        }
        Ok(set)
    }

    fn action(&self, name: &str, value: &Value) -> Result<ActionDescriptor> {
        let what = format!("the action {name:?}");
        let [kind, label, users] = self.fields(value, &what, ["type", "label", "users"])?;
        let kinds = KINDS.map(|kind| kind.to_string());
        let kinds = kinds.each_ref().map(String::as_str);
        let Some(kind) = kind else {
            let cause = format!("{what} needs a `type`, one of {}", kinds.join(", "));
            return Err(self.error(value.span(), &cause));
        };
        let kind = KINDS[self.choice(self.string(kind, "`type`")?, kind.span(), "type", &kinds)?];

        let mut action = ActionDescriptor::new(name, kind);
        if let Some(label) = label {
            action.label = self.string(label, "`label`")?.into();
        }
        if let Some(users) = users {
            for user in self.list(users, "`users`")? {
                action.users.push(self.string(user, "a user path")?.into());
            }
        }
        Ok(action)
    }

    /// The values of a table that may have these keys and no others.
    fn fields<'v, 'i, const N: usize>(
        &self,
        value: &'v Value<'i>,
        what: &str,
        keys: [&str; N],
    ) -> Result<[Option<&'v Value<'i>>; N]> {
        let mut fields = [None; N];
        for (key, field) in self.table(value, what)? {
            fields[self.choice(key.get_ref(), key.span(), "key", &keys)?] = Some(field);
        }
        Ok(fields)
    }

    /// The entries of an optional table whose keys the user chooses.
    fn entries<'v, 'i>(
        &self,
        value: Option<&'v Value<'i>>,
        what: &str,
    ) -> Result<impl Iterator<Item = (&'v str, &'v Value<'i>)> + use<'v, 'i>> {
        let table = value.map(|value| self.table(value, what)).transpose()?;
        Ok(table.into_iter().flatten().map(|(key, value)| (key.get_ref().as_ref(), value)))
    }

    fn choice(&self, word: &str, span: Range<usize>, noun: &str, among: &[&str]) -> Result<usize> {
        among.iter().position(|&known| known == word).ok_or_else(|| {
            let nearest = nearest(word, among.iter().copied()).unwrap_or_default();
            let all = among.join(", ");
            let cause =
                format!("unknown {noun} {word:?}; did you mean {nearest:?}? (one of {all})");
            self.error(span, &cause)
        })
    }

    fn table<'v, 'i>(&self, value: &'v Value<'i>, what: &str) -> Result<&'v DeTable<'i>> {
        value.get_ref().as_table().ok_or_else(|| self.wrong_type(value, what, "a table"))
    }

    fn list<'v, 'i>(&self, value: &'v Value<'i>, what: &str) -> Result<&'v [Value<'i>]> {
        let list = value.get_ref().as_array().map(|list| &list[..]);
        list.ok_or_else(|| self.wrong_type(value, what, "a list of paths, as in [\"/user/...\"]"))
    }

    fn string<'v>(&self, value: &'v Value, what: &str) -> Result<&'v str> {
        value.get_ref().as_str().ok_or_else(|| self.wrong_type(value, what, "a string in quotes"))
    }

    fn number(&self, value: &Value, what: &str) -> Result<u32> {
        let expected = format!("a whole number from 0 to {}", u32::MAX);
        let integer =
            value.get_ref().as_integer().ok_or_else(|| self.wrong_type(value, what, &expected))?;
        u32::from_str_radix(integer.as_str(), integer.radix())
            .map_err(|_| self.error(value.span(), &format!("{what} must be {expected}")))
    }

    fn wrong_type(&self, value: &Value, what: &str, expected: &str) -> Error {
        let found = value.get_ref().type_str();
        self.error(value.span(), &format!("{what} must be {expected}, and is of type {found}"))
    }

    fn source(&self, span: Range<usize>) -> String {
        format!("{}:{}", self.file, 1 + self.line_ends.partition_point(|&end| end < span.start))
    }

    fn error(&self, span: Range<usize>, cause: &str) -> Error {
        Error::new(ResultCode::BadFile, format!("{}: {cause}", self.source(span)))
    }
}
