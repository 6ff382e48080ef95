//! Nested cargo commands. They inherit our environment, and so the user's cargo settings.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::shell::Run;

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

/// Runs a cargo build command, and returns the last file built with this extension ("" for none).
pub(crate) fn artifact(build: &mut Command, extension: &str) -> Result<PathBuf> {
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter_map(|mut message| serde_json::from_value(message["filenames"].take()).ok())
        .flat_map(|files: Vec<PathBuf>| files)
        .rfind(|file| file.extension().unwrap_or_default() == OsStr::new(extension))
        .context("cargo built no such file")
}

/// Builds the program of a package for this machine.
pub(crate) fn program(package: &str, release: bool) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(["build", "--package", package, "--bin", package]);
    artifact(build.args(release.then_some("--release")), std::env::consts::EXE_EXTENSION)
}
