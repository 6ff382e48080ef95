//! `cargo xtask package-check`: the crates as someone outside this checkout gets them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::shell::{Run, announce};
use crate::{cargo, vulkan};

/// The bindings of OpenXR and of the graphics APIs, which a user of the interface is spared.
pub(crate) const BINDINGS: [&str; 3] = ["ash", "openxr-sys", "windows"];

/// What every package carries beside its code.
const PAPERS: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];

/// One of our packages, unpacked from its `.crate` file.
struct Package {
    name: String,
    folder: PathBuf,
}

pub(crate) fn check() -> Result<()> {
    vulkan::provide_driver()?;
    let sources = tempfile::tempdir()?;
    let ours = package_into(sources.path())?;
    let named = |name: &str| {
        let package = ours.iter().find(|package| package.name == name);
        package.with_context(|| format!("{name} was not packaged"))
    };

    for package in &ours {
        announce(format!("checking the package of {}", package.name));
        for paper in PAPERS {
            ensure!(package.folder.join(paper).is_file(), "{} lacks {paper}", package.name);
        }
        build(cargo_in(&package.folder)?.arg("check").args(patches(package, &ours)?), &ours)?;
    }

    announce("building a new crate on xr-interface alone");
    build_interface_user(named("xr-interface")?, &ours)?;

    announce("installing cubes from its package");
    let (cubes, from_package) = (named("cubes")?, tempfile::tempdir()?);
    let mut install = install_into(from_package.path())?;
    build(install.args(patches(cubes, &ours)?).arg("--path").arg(&cubes.folder), &ours)?;
    // The program must not lean on the files that it was built from.
    sources.close()?;
    run_cubes(from_package.path())?;

    announce("installing cubes from the last commit");
    let from_git = tempfile::tempdir()?;
    let url = format!("file://{}", cargo::workspace().display());
    let mut install = install_into(from_git.path())?;
    // Cargo takes a git checkout never to change, and would reuse what it built of another commit.
    install.env("CARGO_TARGET_DIR", from_git.path().join("target"));
    build(install.args(["--git", &url, "cubes"]), &ours)?;
    run_cubes(from_git.path())?;
    announce("the packages pass their checks");
    Ok(())
}

/// Packages all that can be published, and unpacks each `.crate` file.
fn package_into(sources: &Path) -> Result<Vec<Package>> {
    let metadata = cargo::metadata(&["--no-deps"])?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let published: Vec<_> = packages
        .filter(|package| package["publish"].is_null())
        .filter_map(|package| package["name"].as_str().zip(package["version"].as_str()))
        .collect();
    let selection = published.iter().map(|(name, _)| format!("--package={name}"));
    // Cargo's own verification keeps the first copy that it sees of each version of a sibling, and
    // so builds against old code from the second run on. `check` compiles the unpacked files instead.
    cargo::cargo().args(["package", "--allow-dirty", "--no-verify"]).args(selection).run()?;

    let archives = cargo::output_folder("package")?;
    let unpack = |(name, version): (&str, &str)| {
        let archive = archives.join(format!("{name}-{version}.crate"));
        Command::new("tar").arg("-xzmf").arg(archive).current_dir(sources).run()?;
        Ok(Package { name: name.to_owned(), folder: sources.join(format!("{name}-{version}")) })
    };
    published.into_iter().map(unpack).collect()
}

/// A package names its siblings as registry crates. These arguments give it the unpacked ones.
fn patches(package: &Package, ours: &[Package]) -> Result<Vec<String>> {
    let lock = fs::read_to_string(package.folder.join("Cargo.lock"))?;
    let needed = ours.iter().filter(|it| it.name != package.name && is_locked(&lock, &it.name));
    let patch =
        |it: &Package| format!("--config=patch.crates-io.{}.path = {}", it.name, json!(it.folder));
    Ok(needed.map(patch).collect())
}

fn is_locked(lock: &str, name: &str) -> bool {
    lock.contains(&format!("name = \"{name}\""))
}

/// Runs a cargo command that builds, and fails if a registry supplied a crate with one of our names.
fn build(command: &mut Command, ours: &[Package]) -> Result<()> {
    check_origins(&command.arg("--message-format=json-render-diagnostics").read()?, ours)
}

fn check_origins(messages: &str, ours: &[Package]) -> Result<()> {
    let mut saw_ours = false;
    for message in messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let Some(id) = message["package_id"].as_str() else { continue };
        let is_local = id.starts_with("path+file:") || id.starts_with("git+file:");
        let is_namesake = ours.iter().any(|package| id.contains(&format!("#{}@", package.name)));
        ensure!(is_local || !is_namesake, "cargo built {id}, which is not our crate");
        saw_ours |= is_local;
    }
    ensure!(saw_ours, "cargo did not say that it built any crate of ours");
    Ok(())
}

/// A cargo in `folder`, outside the checkout. Its builds share what they can with each other.
fn cargo_in(folder: &Path) -> Result<Command> {
    let mut command = cargo::cargo();
    command.current_dir(folder).env("CARGO_TARGET_DIR", cargo::output_folder("package-check")?);
    Ok(command)
}

fn install_into(root: &Path) -> Result<Command> {
    let mut command = cargo_in(root)?;
    command.args(["install", "--locked", "--debug", "--root"]).arg(root);
    Ok(command)
}

fn run_cubes(root: &Path) -> Result<()> {
    let arguments = ["--frames", "3", "--no-window", "--capture", "eyes.png"];
    Command::new(root.join("bin/cubes")).args(arguments).current_dir(root).run()?;
    ensure!(root.join("eyes.png").exists(), "the installed cubes wrote no picture");
    Ok(())
}

fn build_interface_user(interface: &Package, ours: &[Package]) -> Result<()> {
    let user = tempfile::tempdir()?;
    let cargo = || cargo_in(user.path());
    cargo()?.args(["init", "--quiet", "--lib", "--vcs=none", "--name=engine"]).run()?;
    cargo()?.args(["add", "--quiet", "--path"]).arg(&interface.folder).run()?;
    fs::write(user.path().join("src/lib.rs"), "pub use xr_interface::XRSystemInterface;\n")?;
    build(cargo()?.arg("build"), ours)?;

    let lock = fs::read_to_string(user.path().join("Cargo.lock"))?;
    for binding in BINDINGS {
        ensure!(!is_locked(&lock, binding), "xr-interface pulls in {binding}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registrys_crate_with_one_of_our_names_fails_the_check() {
        let ours = [Package { name: "xr-core".into(), folder: PathBuf::new() }];
        let check = |ids: &[&str]| {
            let lines: Vec<_> =
                ids.iter().map(|id| json!({ "package_id": id }).to_string()).collect();
            check_origins(&lines.join("\n"), &ours).is_ok()
        };
        let own = "path+file:///sources/xr-core-0.1.0#xr-core@0.1.0";
        let other = "registry+https://example.com/index#log@0.4.0";
        let namesake = "registry+https://example.com/index#xr-core@0.1.0";

        assert!(check(&[other, own]));
        assert!(!check(&[own, namesake]));
        assert!(!check(&[other]));
    }
}
