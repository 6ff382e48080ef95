//! Nested cargo commands. They inherit our environment, and so the user's cargo settings.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::android::PASSWORD_VARIABLES;
use crate::app::App;
use crate::shell::Run;

/// Which package to build, and how.
#[derive(clap::Args, Default)]
pub struct Build {
    /// The package, in a workspace that has several
    #[arg(short, long, value_name = "NAME")]
    pub package: Option<String>,
    /// The package's or workspace's Cargo.toml [default: that of the current folder]
    #[arg(long, value_name = "FILE")]
    pub manifest_path: Option<PathBuf>,
    /// Build without optimisation
    #[arg(long)]
    pub dev: bool,
    /// Further arguments for cargo, such as --features or --profile
    #[arg(last = true)]
    pub cargo_arguments: Vec<OsString>,
    /// Further variables for cargo.
    #[arg(skip)]
    pub environment: Vec<(&'static str, OsString)>,
}

impl Build {
    /// What `cargo metadata` says of the workspace, given these further arguments.
    pub fn metadata(&self, arguments: &[&str]) -> Result<Value> {
        let mut command = cargo();
        command.args(["metadata", "--format-version=1"]).args(arguments);
        if let Some(manifest) = &self.manifest_path {
            command.arg("--manifest-path").arg(manifest);
        }
        Ok(serde_json::from_str(&command.read()?)?)
    }

    /// A `cargo rustc` for `app`, to which the caller adds the target.
    pub(crate) fn rustc(&self, app: &App) -> Command {
        let names_profile = |word: &OsString| {
            let word = word.to_string_lossy();
            word.starts_with("--profile") || word == "--release" || word == "-r"
        };
        let release = !self.dev && !self.cargo_arguments.iter().any(names_profile);
        let mut command = cargo();
        command.args(["rustc", JSON_MESSAGES, "--manifest-path"]).arg(&app.manifest);
        command.args(["--package", &app.package_id]);
        command.args(release.then_some("--release")).args(&self.cargo_arguments);
        command.envs(self.environment.iter().cloned());
        command
    }
}

/// Makes cargo name the files that it builds, for [`artifact`].
pub const JSON_MESSAGES: &str = "--message-format=json-render-diagnostics";

/// The cargo that started us, in the current folder.
pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        // `cargo run` describes us in these. Build scripts that watch them would be run again.
        let describes_us = ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|it| text.starts_with(it));
        if describes_us || PASSWORD_VARIABLES.contains(&&*text) {
            command.env_remove(name);
        }
    }
    command
}

/// The last file whose name ends in `suffix`, of those that cargo's messages say it made.
pub fn artifact(messages: &str, suffix: &str) -> Result<PathBuf> {
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter_map(|mut message| serde_json::from_value(message["filenames"].take()).ok())
        .flat_map(|files: Vec<PathBuf>| files)
        .rfind(|file| file.to_string_lossy().ends_with(suffix))
        .with_context(|| format!("cargo built no file whose name ends in {suffix}"))
}

/// The copy of Khronos's OpenXR SDK inside the openxr-sys that the workspace builds against.
pub fn openxr_sdk(build: &Build) -> Result<PathBuf> {
    let metadata = build.metadata(&["--filter-platform=host-tuple"])?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "openxr-sys")
        .and_then(|package| package["manifest_path"].as_str())
        .context("the workspace does not depend on openxr-sys")?;
    Ok(PathBuf::from(manifest).with_file_name("OpenXR-SDK"))
}
