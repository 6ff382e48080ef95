//! Nested cargo commands. They inherit our environment, and so the user's cargo settings.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::shell::Run;

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// The cargo that started us, in the current folder.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // `cargo run` describes xtask in these. Build scripts that watch them would be run again.
    for (name, _) in std::env::vars_os() {
        let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_"];
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

/// What `cargo metadata` says, given these further arguments.
pub(crate) fn metadata(arguments: &[&str]) -> Result<Value> {
    let text = cargo().args(["metadata", "--format-version=1"]).args(arguments).read()?;
    Ok(serde_json::from_str(&text)?)
}

/// The copy of Khronos's OpenXR SDK inside the openxr-sys that we build against.
pub(crate) fn openxr_sdk() -> Result<PathBuf> {
    let metadata = metadata(&["--filter-platform=host-tuple"])?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "openxr-sys")
        .and_then(|package| package["manifest_path"].as_str())
        .context("the workspace does not depend on openxr-sys")?;
    Ok(Path::new(manifest).with_file_name("OpenXR-SDK"))
}

/// A folder of this name in cargo's target folder, for what we make for the user.
pub(crate) fn output_folder(name: &str) -> Result<PathBuf> {
    let target: PathBuf =
        serde_json::from_value(metadata(&["--no-deps"])?["target_directory"].take())?;
    let folder = target.join(name);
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
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter_map(|mut message| serde_json::from_value(message["filenames"].take()).ok())
        .flat_map(|files: Vec<PathBuf>| files)
        .rfind(|file| file.to_string_lossy().ends_with(suffix))
        .with_context(|| format!("cargo built no file whose name ends in {suffix}"))
}

/// Builds the program of a package for this machine.
pub(crate) fn program(package: &str, release: bool) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(["build", "--package", package, "--bin", package]);
    let file = format!("{package}{}", std::env::consts::EXE_SUFFIX);
    artifact(build.args(release.then_some("--release")), &file)
}
