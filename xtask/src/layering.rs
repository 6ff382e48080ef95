//! Tests that hold the crates' layering true. Dev-dependencies are free.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::cargo;
use crate::package::BINDINGS;

/// Every library crate, and those of ours that it may name.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("xr-interface", &[]),
    ("xr-core", &["xr-interface"]),
    ("openxr-common", &["xr-core", "xr-interface"]),
    ("openxr-vk", &["openxr-common", "xr-core", "xr-interface"]),
    ("openxr-dx12", &["openxr-common", "xr-core", "xr-interface"]),
    ("rhi", &["xr-interface"]),
    ("rpi", &["rhi", "xr-interface"]),
    ("rpi-gltf", &["rpi", "xr-interface"]),
    ("xr-ecs", &["xr-interface"]),
    ("xr-driver", &["xr-interface"]),
    ("xr-window", &["xr-driver", "xr-interface"]),
    ("xr-wgpu", &["xr-driver", "xr-interface", "xr-window"]),
    ("xr-host", &["rhi", "rpi", "rpi-gltf", "xr-driver", "xr-ecs", "xr-interface", "xr-window"]),
    (
        "xr-launch",
        &[
            "openxr-common",
            "openxr-dx12",
            "openxr-vk",
            "xr-core",
            "xr-driver",
            "xr-interface",
            "xr-sim",
        ],
    ),
    ("xr-sim", &["xr-driver"]),
    ("xr-sim-runtime", &["xr-driver", "xr-sim", "xr-window"]),
    ("cargo-xr", &["xr-sim"]),
];

/// The example that extends a backend.
const ENTRY_POINTS: &[&str] = &["custom-extension"];

/// What only those may name.
const BEHIND_THE_INTERFACE: &[&str] =
    &["xr-core", "openxr-common", "openxr-vk", "openxr-dx12", "xr-sim"];

fn list(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

fn name(entry: &Value) -> String {
    entry["name"].as_str().unwrap().to_owned()
}

fn find<'a>(entries: &'a [Value], key: &str, wanted: &Value) -> &'a Value {
    entries.iter().find(|entry| entry[key] == *wanted).unwrap()
}

fn is_built(dependency: &Value) -> bool {
    dependency["kind"] != "dev"
}

/// The workspace's packages in `folder`, each with the names of ours that it depends on.
fn packages_in(folder: &str) -> Result<Vec<(String, Vec<String>)>> {
    let folder = cargo::workspace().join(folder);
    let mut found = Vec::new();
    for package in list(&cargo::metadata(&["--no-deps"])?["packages"]) {
        if Path::new(package["manifest_path"].as_str().unwrap()).starts_with(&folder) {
            let needed = list(&package["dependencies"]).iter().filter(|entry| is_built(entry));
            let ours = needed.filter(|entry| entry["path"].is_string());
            found.push((name(package), ours.map(name).collect()));
        }
    }
    assert!(!found.is_empty(), "{} holds no package", folder.display());
    Ok(found)
}

#[test]
fn each_library_names_only_those_below_it() -> Result<()> {
    for (name, dependencies) in packages_in("crates")? {
        let Some((_, allowed)) = LIBRARIES.iter().find(|(library, _)| *library == name) else {
            panic!("{name} has no place in the layering");
        };
        for dependency in dependencies {
            assert!(allowed.contains(&dependency.as_str()), "{name} depends on {dependency}");
        }
    }
    Ok(())
}

#[test]
fn samples_see_the_interface_alone_outside_their_entry_point() -> Result<()> {
    for (name, dependencies) in packages_in("samples")? {
        let hidden = dependencies.iter().find(|ours| BEHIND_THE_INTERFACE.contains(&ours.as_str()));
        let is_entry = ENTRY_POINTS.contains(&name.as_str());
        assert!(is_entry || hidden.is_none(), "{name} depends on {hidden:?}");
    }
    Ok(())
}

/// The names of all crates that `package` is built from on Linux, Windows or Android, with every
/// feature that the workspace switches on.
fn built_from(package: &str) -> Result<BTreeSet<String>> {
    let metadata = cargo::metadata(&[
        "--filter-platform=x86_64-unknown-linux-gnu",
        "--filter-platform=x86_64-pc-windows-gnu",
        "--filter-platform=aarch64-linux-android",
    ])?;
    let packages = list(&metadata["packages"]);
    let mut found = BTreeSet::new();
    let mut pending = vec![&find(packages, "name", &package.into())["id"]];
    while let Some(id) = pending.pop() {
        if found.insert(id.as_str().unwrap()) {
            let edges = list(&find(list(&metadata["resolve"]["nodes"]), "id", id)["deps"]);
            let built = |edge: &&Value| list(&edge["dep_kinds"]).iter().any(is_built);
            pending.extend(edges.iter().filter(built).map(|edge| &edge["pkg"]));
        }
    }
    Ok(found.into_iter().map(|id| name(find(packages, "id", &id.into()))).collect())
}

#[test]
fn the_interface_pulls_in_no_graphics_api_and_no_openxr() -> Result<()> {
    let (interface, cubes) = (built_from("xr-interface")?, built_from("cubes")?);
    for binding in BINDINGS {
        assert!(!interface.contains(binding), "xr-interface pulls in {binding}");
        assert!(cubes.contains(binding), "{binding} is not found where it is used");
    }
    Ok(())
}

#[test]
fn the_wgpu_engine_uses_none_of_our_renderer() -> Result<()> {
    assert!(!built_from("wgpu-engine")?.contains("rhi"));
    Ok(())
}
