//! Nested cargo commands. They inherit our environment, and so the user's cargo settings.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_xr::cargo::Build;
pub(crate) use cargo_xr::cargo::{JSON_MESSAGES, cargo};
use serde_json::{Value, json};

use crate::shell::Run;

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// What `cargo metadata` says, given these further arguments.
pub(crate) fn metadata(arguments: &[&str]) -> Result<Value> {
    Build::default().metadata(arguments)
}

/// The copy of Khronos's OpenXR SDK inside the openxr-sys that we build against.
pub(crate) fn openxr_sdk() -> Result<PathBuf> {
    cargo_xr::cargo::openxr_sdk(&Build::default())
}

pub(crate) fn target_folder() -> Result<PathBuf> {
    Ok(serde_json::from_value(metadata(&["--no-deps"])?["target_directory"].take())?)
}

/// A folder of this name in cargo's target folder, for what we make for the user.
pub(crate) fn output_folder(name: &str) -> Result<PathBuf> {
    let folder = target_folder()?.join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A cargo that starts the programs it builds for `cfg` through `xtask SUBCOMMAND`.
pub(crate) fn with_runner(cfg: &str, subcommand: &str) -> Result<Command> {
    let runner = json!([own_program()?, subcommand, "--"]);
    let mut command = cargo();
    command.arg("--config").arg(format!("target.'cfg({cfg})'.runner = {runner}"));
    Ok(command)
}

/// This program. `current_exe` would name a deleted file once a nested build has replaced it.
pub(crate) fn own_program() -> Result<PathBuf> {
    Ok(std::path::absolute(std::env::args_os().next().context("xtask has no name")?)?)
}

/// Runs a cargo build command, and returns the last file that it made whose name ends in `suffix`.
pub(crate) fn artifact(build: &mut Command, suffix: &str) -> Result<PathBuf> {
    cargo_xr::cargo::artifact(&build.arg(JSON_MESSAGES).read()?, suffix)
}

/// Builds the program of a package for this machine.
pub(crate) fn program(package: &str, release: bool) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(["build", "--package", package, "--bin", package]);
    let file = format!("{package}{}", std::env::consts::EXE_SUFFIX);
    artifact(build.args(release.then_some("--release")), &file)
}

/// A command that runs those of cargo-xr's ignored tests that have `marker` in their name. It is
/// not a cargo, so that variables meant for the tests' own builds do not change the workspace's.
pub(crate) fn tool_tests(marker: &str) -> Result<Command> {
    // The whole workspace, so that cargo picks the features that it has built already.
    let build = ["test", "--no-run", "--workspace", "--test=commands", JSON_MESSAGES];
    let messages = cargo().args(build).read()?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut built = messages.rfind(|it| it["target"]["name"] == "commands").context("no test")?;
    let mut tests = Command::new(serde_json::from_value::<PathBuf>(built["executable"].take())?);
    tests.args(["--ignored", marker]);
    Ok(tests)
}
