//! Generates the tables in `src/registry` from the `xr.xml` inside openxr-sys, and checks that the
//! committed ones match. After an upgrade, run this with `UPDATE_REGISTRY=1`.
#![cfg(not(windows))] // It runs cargo, which Wine does not have.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};
use xr_sim::Call;

const CORE: &str = "XR_VERSION_1_0";
const USERS: [&str; 6] = [
    "/user/head",
    "/user/vive_tracker_htcx/role/",
    "/user/hand/left",
    "/user/hand/right",
    "/user/gamepad",
    "/user/eyes_ext",
];

fn registry_text() -> Result<String> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let mut packages = metadata["packages"].as_array().context("packages")?.iter();
    let package = packages.find(|package| package["name"] == "openxr-sys").context("openxr-sys")?;
    let manifest = Path::new(package["manifest_path"].as_str().context("its manifest")?);
    Ok(std::fs::read_to_string(
        manifest.with_file_name("OpenXR-SDK/specification/registry/xr.xml"),
    )?)
}

fn within<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> + Clone {
    node.descendants().filter(move |it| it.has_tag_name(tag))
}

fn get<'a>(node: Node<'a, '_>, attribute: &str) -> &'a str {
    node.attribute(attribute).unwrap_or_default()
}

fn profiles(root: Node) -> Result<String> {
    let extensions = within(root, "extension").filter(|it| get(*it, "supported") == "openxr");
    let blocks = || {
        let owners = within(root, "feature").chain(extensions.clone());
        owners.flat_map(|owner| within(owner, "require").map(move |it| (get(owner, "name"), it)))
    };
    let mut providers = HashMap::<_, Vec<_>>::new();
    for (owner, block) in blocks() {
        for profile in within(block, "interaction_profile").filter(|it| it.parent() == Some(block))
        {
            providers.entry(get(profile, "name")).or_default().push(owner);
        }
    }
    let is_simulated = |name: &str| {
        name == "XR_EXT_palm_pose" || providers.values().flatten().any(|it| *it == name)
    };
    let mut added = HashMap::<_, Vec<_>>::new();
    for (owner, block) in blocks() {
        let needs: Vec<_> = [owner].into_iter().chain(block.attribute("depends")).collect();
        for extend in within(block, "extend").filter(|_| needs.iter().all(|it| is_simulated(it))) {
            let components = within(extend, "component").map(|it| (it, needs.join("+")));
            added.entry(get(extend, "interaction_profile_path")).or_default().extend(components);
        }
    }
    let mut table = String::new();
    for profile in within(root, "interaction_profile").filter(|it| it.has_attribute("title")) {
        let name = get(profile, "name");
        let users: Vec<_> = within(profile, "user_path").map(|user| get(user, "path")).collect();
        let Some(providers) = providers
            .get(name)
            .filter(|_| users.iter().all(|it| USERS.iter().any(|user| it.starts_with(user))))
        else {
            continue;
        };
        writeln!(table, "{name} {} {}", providers.join(","), get(profile, "title"))?;
        let own = within(profile, "component").map(|it| (it, CORE.to_owned()));
        for (component, needs) in own.chain(added.remove(name).unwrap_or_default()) {
            let users = component.attribute("user_path").map_or(users.join(","), str::to_owned);
            writeln!(table, " {users} {} {needs}", get(component, "subpath"))?;
        }
    }
    Ok(table)
}

fn results(root: Node) -> Result<String> {
    let mut values = HashMap::new();
    for value in within(root, "enum") {
        let parent = value.parent().context("a parent")?;
        if get(parent, "name") == "XrResult" {
            values.insert(get(value, "name"), get(value, "value").parse()?);
        } else if get(value, "extends") == "XrResult" && value.has_attribute("offset") {
            let own = parent.parent().and_then(|extension| extension.attribute("number"));
            let extension: i64 =
                value.attribute("extnumber").or(own).context("a number")?.parse()?;
            let size =
                1_000_000_000 + (extension - 1) * 1000 + get(value, "offset").parse::<i64>()?;
            values
                .insert(get(value, "name"), if value.has_attribute("dir") { -size } else { size });
        }
    }
    let defined = within(root, "commands").flat_map(|all| within(all, "command"));
    let name_of =
        |command| within(command, "name").next().map_or(command.attribute("name"), |it| it.text());
    let commands: HashMap<_, _> = defined.filter_map(|it| Some((name_of(it)?, it))).collect();
    let mut names: Vec<_> = Call::ALL.iter().map(|call| call.name()).collect();
    names.sort_unstable();
    let mut table = String::new();
    for name in names {
        let command = commands[commands[name].attribute("alias").unwrap_or(name)];
        let codes =
            ["successcodes", "errorcodes"].into_iter().flat_map(|it| get(command, it).split(','));
        let codes: Vec<_> = codes.map(|code| values[code].to_string()).collect();
        writeln!(table, "{name} {}", codes.join(" "))?;
    }
    Ok(table)
}

#[test]
fn the_tables_are_those_of_the_registry() -> Result<()> {
    let text = registry_text()?;
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = Document::parse_with_options(&text, options)?;
    for (name, table) in
        [("profiles", profiles(document.root())?), ("results", results(document.root())?)]
    {
        let path = format!("{}/src/registry/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_REGISTRY").is_some() {
            std::fs::write(&path, &table)?;
        }
        assert!(std::fs::read_to_string(&path)?.lines().eq(table.lines()), "{path} is out of date");
    }
    assert!(Call::EndFrame.allowed_errors().any(|it| it == xr_sim::XrResult::ERROR_POSE_INVALID));
    Ok(())
}
