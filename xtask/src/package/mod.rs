//! `cargo xtask package` and `package-check`: the crates as someone outside this checkout gets them.
//!
//! Every build here uses the workspace's target folder, lock file and profile, so that a third-party
//! crate is compiled once for each set of features.

mod games;
mod stage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use toml::{Table, toml};

use self::stage::{Package, RENAMES};
use crate::shell::{Run, announce, step};
use crate::{cargo, vulkan};

/// The bindings of OpenXR and of the graphics APIs, which a user of the interface is spared.
pub(crate) const BINDINGS: [&str; 3] = ["ash", "openxr-sys", "windows"];

/// What every package carries beside its code.
const PAPERS: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];

pub(crate) fn run() -> Result<()> {
    stage::package()?;
    announce(format!("the .crate files are in {}", cargo::output_folder("package")?.display()));
    Ok(())
}

pub(crate) fn check() -> Result<()> {
    vulkan::provide_driver()?;
    let scratch = tempfile::tempdir()?;
    share_profile(scratch.path())?;
    let sources = scratch.path().join("packages");
    let ours = step("packaging", stage::package)?;
    step("compiling the packages", || check_packages(&ours, &sources))?;
    step("a new crate on xr-interface alone", || check_interface_user(&ours, &sources))?;

    let from_package = step("installing cargo-xr from its package", || {
        let folder = named("cargo-xr", &ours)?.folder(&sources);
        install(&scratch.path().join("from-package"), &ours, |cargo| {
            cargo.arg("--path").arg(folder)
        })
    })?;
    // The program must not lean on the files that it was built from.
    fs::remove_dir_all(sources)?;
    let url = commit_copy(&scratch.path().join("repository"))?;
    let from_git = step("installing cargo-xr from git", || {
        install(&scratch.path().join("from-git"), &ours, |cargo| {
            cargo.args(["--git", &url, "cargo-xr"])
        })
    })?;

    games::check([&from_package, &from_git], &url, scratch.path())?;
    announce("the packages and the templates pass their checks");
    Ok(())
}

/// Makes every package under `folder` build with the workspace's profile in place of its own.
fn share_profile(folder: &Path) -> Result<()> {
    let mut profile = stage::read_manifest(cargo::workspace())?["profile"].clone();
    for keys in [&["dev"][..], &["dev", "package", "*"]] {
        let table = keys.iter().try_fold(&mut profile, |table, key| table.get_mut(key));
        let table =
            table.and_then(|it| it.as_table_mut()).context("the dev profile has changed")?;
        table.entry("opt-level").or_insert(0.into());
    }
    fs::create_dir(folder.join(".cargo"))?;
    Ok(fs::write(folder.join(".cargo/config.toml"), toml! { profile = profile }.to_string())?)
}

fn named<'a>(name: &str, ours: &'a [Package]) -> Result<&'a Package> {
    let package = ours.iter().find(|package| package.name == name);
    package.with_context(|| format!("{name} was not packaged"))
}

/// Unpacks the packages as the members of one workspace, and compiles it.
fn check_packages(ours: &[Package], sources: &Path) -> Result<()> {
    fs::create_dir(sources)?;
    let (mut members, mut patches) = (Vec::new(), Table::new());
    for package in ours {
        Command::new("tar").arg("-xzmf").arg(&package.archive).current_dir(sources).run()?;
        for paper in PAPERS {
            ensure!(
                package.folder(sources).join(paper).is_file(),
                "{} lacks {paper}",
                package.name
            );
        }
        // A package names its siblings as registry crates. These give it the unpacked ones.
        let path = package.folder(Path::new("")).display().to_string();
        members.push(path.clone());
        patches.insert(package.name.clone(), toml! { path = path }.into());
    }
    for (taken, free) in RENAMES {
        let manifest = stage::read_manifest(&named(free, ours)?.folder(sources))?;
        let library = manifest.get("lib").and_then(|lib| lib.get("name")?.as_str());
        ensure!(library == Some(&taken.replace('-', "_")), "{free}'s library is {library:?}");
    }

    let manifest = toml! {
        workspace = { resolver = "3", members = members }
        patch = { crates-io = patches }
    };
    fs::write(sources.join("Cargo.toml"), manifest.to_string())?;
    copy_lock_file(sources)?;
    build(cargo_in(sources)?.args(["check", "--workspace"]), ours)
}

fn check_interface_user(ours: &[Package], sources: &Path) -> Result<()> {
    let user = sources.with_file_name("engine");
    fs::create_dir(&user)?;
    let interface = named("xr-interface", ours)?.folder(sources);
    cargo_in(&user)?.args(["init", "--quiet", "--lib", "--vcs=none"]).run()?;
    copy_lock_file(&user)?;
    cargo_in(&user)?.args(["add", "--quiet", "--path"]).arg(interface).run()?;
    fs::write(user.join("src/lib.rs"), "pub use xr_interface::XRSystemInterface;\n")?;
    build(cargo_in(&user)?.arg("check"), ours)?;

    let lock = fs::read_to_string(user.join("Cargo.lock"))?;
    for binding in BINDINGS {
        ensure!(
            !lock.contains(&format!("name = \"{binding}\"")),
            "xr-interface pulls in {binding}"
        );
    }
    Ok(())
}

/// Installs cargo-xr into `root`, and returns the program's path.
fn install(
    root: &Path,
    ours: &[Package],
    source: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<PathBuf> {
    fs::create_dir(root)?;
    let mut cargo = cargo_in(root)?;
    build(source(cargo.args(["install", "--locked", "--debug", "--root"]).arg(root)), ours)?;
    Ok(root.join("bin/cargo-xr"))
}

/// Commits the working tree to a new repository, and returns its URL. Cargo takes a git checkout
/// never to change, so under an old URL it would reuse what it built of another commit.
fn commit_copy(folder: &Path) -> Result<String> {
    stage::copy_workspace(folder)?;
    let identity = ["-c", "user.name=xtask", "-c", "user.email=", "-c", "commit.gpgsign=false"];
    for words in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message=Copy"]]
    {
        Command::new("git").args(identity).args(words).current_dir(folder).run()?;
    }
    Ok(format!("file://{}", folder.display()))
}

fn copy_lock_file(folder: &Path) -> Result<()> {
    fs::copy(cargo::workspace().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(())
}

/// A cargo in `folder`, outside the checkout.
fn cargo_in(folder: &Path) -> Result<Command> {
    let mut command = cargo::cargo();
    command.current_dir(folder).env("CARGO_TARGET_DIR", cargo::target_folder()?);
    Ok(command)
}

/// Runs a cargo command that builds, and fails if a registry supplied a crate with one of our names.
fn build(command: &mut Command, ours: &[Package]) -> Result<()> {
    check_origins(&command.arg(cargo::JSON_MESSAGES).read()?, ours)
}

fn check_origins(messages: &str, ours: &[Package]) -> Result<()> {
    let mut saw_ours = false;
    for message in messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let Some(id) = message["package_id"].as_str() else { continue };
        let is_local = id.starts_with("path+file:") || id.starts_with("git+file:");
        let names = ours.iter().map(|package| package.name.as_str());
        let mut names = names.chain(RENAMES.map(|(taken, _)| taken));
        let is_namesake = names.any(|name| id.contains(&format!("#{name}@")));
        ensure!(is_local || !is_namesake, "cargo built {id}, which is not our crate");
        saw_ours |= is_local;
    }
    ensure!(saw_ours, "cargo did not say that it built any crate of ours");
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_registrys_crate_with_one_of_our_names_fails_the_check() {
        let ours = [Package { name: "rpi".into(), archive: PathBuf::new() }];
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
        assert!(!check(&[own, "registry+https://example.com/index#rpi@0.1.0"]));
        assert!(!check(&[other]));
    }
}
