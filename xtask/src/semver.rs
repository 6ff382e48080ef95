//! `cargo xtask semver`: cargo-semver-checks on each crate that the last release has under crates/.
//!
//! The tool is handed rustdoc's JSON. Left to itself it would compile each crate's dependencies in
//! folders of its own, once for either side.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_xr::cargo::Build;
use cargo_xr::windows::CROSS_TARGET;

use crate::shell::{Run, announce, step};
use crate::{cargo, cross, host};

const RELEASE: &str = "6fd655da968e8ddd3351c4cb08ba195688bd7376";

const TOOL: &str = "cargo-semver-checks@0.51.0";
/// On any other target it is empty.
const WINDOWS_ONLY: &str = "openxr-dx12";
const RUSTDOC_FLAGS: &str = "-Zunstable-options --output-format=json --document-private-items \
    --document-hidden-items --cap-lints=allow";

/// Each crate's name and cargo features.
type Crates = BTreeMap<String, BTreeSet<String>>;

pub(crate) fn check() -> Result<()> {
    let tool = step("installing cargo-semver-checks", install_tool)?;
    let release = step("documenting the release", document_release)?;
    let released: Crates = serde_json::from_slice(&fs::read(release.join("crates.json"))?)?;
    let mut broken = lost_features(&released, &crates(cargo::workspace())?);

    let target = cargo::target_folder()?;
    // The whole workspace, so that cargo picks the features that clippy has checked already.
    let whole = ["--workspace".to_owned()];
    step("documenting the workspace", || document(cargo::workspace(), &whole, &target))?;
    for name in released.keys() {
        let mut compare = Command::new(&tool);
        compare.args(["semver-checks", "--release-type=minor", "--baseline-rustdoc"]);
        compare.arg(release.join(name).with_extension("json"));
        compare.arg("--current-rustdoc").arg(json_file(&target, name));
        if step(&format!("comparing {name}"), || compare.run()).is_err() {
            broken.push(format!("the API of {name}"));
        }
    }
    ensure!(broken.is_empty(), "programs written for the release need {}", broken.join(", "));
    announce(format!("{} crates keep their API", released.len()));
    Ok(())
}

fn install_tool() -> Result<PathBuf> {
    let root = host::cached("semver-checks", TOOL, |root| {
        // Optimised, as its own manifest asks even for --debug, it takes several times as long to build.
        let quickly = ["opt-level=0", "debug=false"];
        let quickly =
            quickly.map(|setting| format!(r#"--config=profile.dev.package."*".{setting}"#));
        let mut install = cargo::cargo();
        install.args(["install", "--locked", "--debug", TOOL]).args(quickly);
        install.arg("--root").arg(root).run()
    })?;
    Ok(root.join("bin/cargo-semver-checks"))
}

/// The folder with the release's list of crates, and the JSON of each.
fn document_release() -> Result<PathBuf> {
    let rustc = cross::rustc().arg("--version").read()?;
    host::cached("release-api", (RELEASE, rustc, RUSTDOC_FLAGS), |folder| {
        let scratch = tempfile::tempdir()?;
        let archive = scratch.path().join("release.tar");
        Command::new("git")
            .args(["archive", RELEASE, "--output"])
            .arg(&archive)
            .current_dir(cargo::workspace())
            .run()
            .context("this clone lacks the released commit: run `git fetch --unshallow`")?;
        Command::new("tar").arg("-xf").arg(archive).current_dir(&scratch).run()?;

        let crates = crates(scratch.path())?;
        let selection: Vec<_> = crates.keys().map(|name| format!("--package={name}")).collect();
        // In our own target folder, cargo would take the release's crates for today's.
        let target = scratch.path().join("target");
        document(scratch.path(), &selection, &target)?;
        fs::create_dir(folder)?;
        for name in crates.keys() {
            fs::copy(json_file(&target, name), folder.join(name).with_extension("json"))?;
        }
        Ok(fs::write(folder.join("crates.json"), serde_json::to_vec(&crates)?)?)
    })
}

fn crates(workspace: &Path) -> Result<Crates> {
    let build = Build { manifest_path: Some(workspace.join("Cargo.toml")), ..Default::default() };
    let metadata = build.metadata(&["--no-deps"])?;
    let found = metadata["packages"].as_array().into_iter().flatten().filter_map(|package| {
        let mut folders = Path::new(package["manifest_path"].as_str()?).ancestors();
        let features = package["features"].as_object()?.keys().cloned().collect();
        let name = package["name"].as_str()?.to_owned();
        folders.nth(2)?.ends_with("crates").then_some((name, features))
    });
    let found: Crates = found.collect();
    ensure!(!found.is_empty(), "{} has no crates", workspace.display());
    Ok(found)
}

/// rustdoc's JSON does not list features.
fn lost_features(released: &Crates, current: &Crates) -> Vec<String> {
    let lost = released.iter().flat_map(|(name, features)| match current.get(name) {
        Some(now) => {
            features.difference(now).map(|it| format!("the feature {name}/{it}")).collect()
        }
        None => vec![format!("the crate {name}")],
    });
    lost.collect()
}

fn document(workspace: &Path, selection: &[String], target: &Path) -> Result<()> {
    // Only rustdoc may see RUSTC_BOOTSTRAP: if cargo did, it would rebuild nearly everything.
    let script = "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n";
    let wrapper = host::cached("rustdoc", script, |folder| {
        fs::create_dir(folder)?;
        fs::write(folder.join("rustdoc"), script)?;
        Command::new("chmod").arg("+x").arg(folder.join("rustdoc")).run()
    })?;
    let doc = || {
        let mut doc = cargo::cargo();
        doc.args(["doc", "--no-deps", "--target-dir"]).arg(target).current_dir(workspace);
        doc.env("RUSTDOC", wrapper.join("rustdoc")).env("RUSTDOCFLAGS", RUSTDOC_FLAGS);
        doc
    };
    doc().args(selection).run()?;
    let mut for_windows = doc();
    cross::aim(&mut for_windows, CROSS_TARGET)?;
    for_windows.args(["--package", WINDOWS_ONLY]).run()
}

fn json_file(target: &Path, name: &str) -> PathBuf {
    let platform = if name == WINDOWS_ONLY { CROSS_TARGET } else { "" };
    target.join(platform).join("doc").join(name.replace('-', "_")).with_extension("json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_crate_or_feature_is_named_and_a_new_one_is_not() -> Result<()> {
        let released = serde_json::from_str(r#"{ "a": ["kept", "lost"], "b": [] }"#)?;
        let current = serde_json::from_str(r#"{ "a": ["kept", "new"], "c": [] }"#)?;
        assert_eq!(lost_features(&released, &current), ["the feature a/lost", "the crate b"]);
        Ok(())
    }
}
