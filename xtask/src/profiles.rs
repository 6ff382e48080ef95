//! Generates the table of interaction profiles from the Khronos registry, `xr.xml`.
//!
//! OpenXR 1.1 counts as an extension of 1.0, so what it promoted has two providers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use roxmltree::{Document, Node, ParsingOptions};

use crate::cargo::{openxr_sdk, workspace};
use crate::shell::announce;

const TABLE: &str = "crates/openxr-common/src/bindings/registry/table.rs";

pub(crate) fn run() -> Result<ExitCode> {
    std::fs::write(workspace().join(TABLE), generate()?)?;
    announce(format_args!("wrote {TABLE}"));
    Ok(ExitCode::SUCCESS)
}

/// The registry that ships inside the openxr-sys that we build against.
fn registry_text() -> Result<String> {
    let path = openxr_sdk()?.join("specification/registry/xr.xml");
    std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

fn children<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> Result<&'a str> {
    node.attribute(name).with_context(|| format!("<{}> has no {name}", node.tag_name().name()))
}

/// The extensions in a `depends` attribute, which must all be enabled.
fn dependencies<'a>(node: Node<'a, 'a>) -> Result<Vec<&'a str>> {
    let Some(text) = node.attribute("depends") else { return Ok(Vec::new()) };
    ensure!(!text.contains([',', '(']), "cannot express the dependency {text}");
    Ok(text.split('+').filter(|&name| name != "XR_VERSION_1_0").collect())
}

#[derive(Default)]
struct Profile<'a> {
    /// For each version or extension that offers the profile.
    needs: Vec<Vec<&'a str>>,
    users: Vec<&'a str>,
    /// Components, by the extensions that they need and the one user that has them.
    groups: BTreeMap<(Vec<&'a str>, Option<&'a str>), Vec<String>>,
}

impl<'a> Profile<'a> {
    fn add(&mut self, parent: Node<'a, 'a>, needs: &[&'a str]) -> Result<()> {
        for component in children(parent, "component") {
            let kind = match attribute(component, "type")? {
                "XR_ACTION_TYPE_BOOLEAN_INPUT" => "Bool",
                "XR_ACTION_TYPE_FLOAT_INPUT" => "Float",
                "XR_ACTION_TYPE_VECTOR2F_INPUT" => "Vec2",
                "XR_ACTION_TYPE_POSE_INPUT" => "Pose",
                "XR_ACTION_TYPE_VIBRATION_OUTPUT" => "Haptic",
                other => bail!("unknown action type {other}"),
            };
            let group = self.groups.entry((needs.to_vec(), component.attribute("user_path")));
            group.or_default().push(format!("({:?}, {kind})", attribute(component, "subpath")?));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Registry<'a> {
    profiles: BTreeMap<&'a str, Profile<'a>>,
    extensions: BTreeSet<&'a str>,
    heirs: Vec<String>,
}

impl<'a> Registry<'a> {
    fn read(root: Node<'a, 'a>) -> Result<Self> {
        let mut registry = Self::default();
        let all = |list, item| children(root, list).flat_map(move |list| children(list, item));
        for node in all("interaction_profiles", "interaction_profile") {
            let profile = registry.profiles.entry(attribute(node, "name")?).or_default();
            for user in children(node, "user_path") {
                profile.users.push(attribute(user, "path")?);
            }
            profile.add(node, &[])?;
        }
        for feature in children(root, "feature") {
            registry
                .require(feature, feature.attribute("name").filter(|&it| it != "XR_VERSION_1_0"))?;
        }
        for extension in all("extensions", "extension") {
            if extension.attribute("supported") == Some("openxr") {
                registry.require(extension, Some(attribute(extension, "name")?))?;
            }
        }
        registry.extensions.retain(|name| !name.starts_with("XR_VERSION"));
        Ok(registry)
    }

    /// Applies the `<require>` blocks of one version or extension.
    fn require(&mut self, owner: Node<'a, 'a>, extension: Option<&'a str>) -> Result<()> {
        for block in children(owner, "require") {
            let offers = children(block, "interaction_profile");
            for node in offers.chain(children(block, "extend")) {
                let target = node.attribute("name").or(node.attribute("interaction_profile_path"));
                if target.is_none() && !node.has_attribute("interaction_profile_predicate") {
                    continue;
                }
                let mut needs = Vec::from_iter(extension);
                needs.extend(dependencies(block)?);
                self.extensions.extend(needs.iter().chain(&dependencies(owner)?));

                let Some(target) = target else {
                    self.add_heir(node, &needs)?;
                    continue;
                };
                let profile = self.profiles.get_mut(target).context("unknown profile")?;
                if node.has_tag_name("extend") {
                    ensure!(children(node, "user_path").count() == 0, "{target} gains a user");
                    profile.add(node, &needs)?;
                } else {
                    profile.needs.push(needs);
                }
            }
        }
        Ok(())
    }

    /// A user path that has another's inputs, in each profile where that one has a certain input.
    fn add_heir(&mut self, extend: Node<'a, 'a>, needs: &[&str]) -> Result<()> {
        let user = children(extend, "user_path").next().context("a predicate adds no user")?;
        let condition = (extend.descendants().find(|node| node.has_tag_name("component")))
            .context("a predicate names no component")?;
        self.heirs.push(format!(
            "Heir {{ user: {:?}, inherits: {:?}, condition: {:?}, needs: &{needs:?} }}",
            attribute(user, "path")?,
            attribute(user, "inherit")?,
            attribute(condition, "subpath")?,
        ));
        Ok(())
    }

    fn write(&self, out: &mut String) -> std::fmt::Result {
        out.push_str(
            "// @generated by `cargo xtask profiles` from the Khronos OpenXR registry, xr.xml\n\
             // (The Khronos Group Inc., Apache-2.0 OR MIT).\n\n\
             use super::{Group, Heir, Profile};\n\
             use xr_interface::ActionKind::{Bool, Float, Haptic, Pose, Vec2};\n",
        );
        let quoted = |name: &&str| format!("{name:?}");
        write_list(out, "EXTENSIONS", "&str", self.extensions.iter().map(quoted))?;
        write_list(out, "HEIRS", "Heir", self.heirs.iter().cloned())?;

        let profiles = self.profiles.iter().filter(|(_, profile)| !profile.needs.is_empty());
        let profiles = profiles.map(|(path, profile)| {
            let needs: Vec<_> = profile.needs.iter().map(|it| format!("&{it:?}")).collect();
            let (needs, users) = (needs.join(", "), &profile.users);
            let mut lines = vec![format!(
                "Profile {{ path: {path:?}, needs: &[{needs}], users: &{users:?}, groups: &["
            )];
            lines.extend(profile.groups.iter().map(|((needs, only), components)| {
                let components = components.join(", ");
                format!(
                    "    Group {{ needs: &{needs:?}, only: {only:?}, components: &[{components}] }},"
                )
            }));
            lines.join("\n    ") + "\n    ] }"
        });
        write_list(out, "PROFILES", "Profile", profiles)
    }
}

fn write_list(
    out: &mut String,
    name: &str,
    item_type: &str,
    mut items: impl Iterator<Item = String>,
) -> std::fmt::Result {
    writeln!(out, "\n#[rustfmt::skip]\npub(super) static {name}: &[{item_type}] = &[")?;
    items.try_for_each(|item| writeln!(out, "    {item},"))?;
    writeln!(out, "];")
}

fn generate() -> Result<String> {
    let text = registry_text()?;
    let document = Document::parse_with_options(
        &text,
        ParsingOptions { allow_dtd: true, ..Default::default() },
    )?;
    let mut table = String::new();
    Registry::read(document.root_element())?.write(&mut table)?;
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_table_is_current() {
        let committed = std::fs::read_to_string(workspace().join(TABLE)).unwrap();
        assert!(committed.lines().eq(generate().unwrap().lines()), "run `cargo xtask profiles`");
    }
}
