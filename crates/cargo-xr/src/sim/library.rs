//! The simulator as a library for Khronos's loader.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cache::CACHE;
use crate::cargo::{JSON_MESSAGES, artifact, cargo};
use crate::shell::Run;

/// Where the library comes from.
#[derive(clap::Args)]
pub(super) struct Library {
    /// A build of xr-sim-runtime [default: built from the sources that cargo-xr was installed from]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

impl Library {
    pub(super) fn provide(&self) -> Result<PathBuf> {
        let Some(file) = &self.library else { return build() };
        ensure!(file.is_file(), "--library {} is not a file", file.display());
        Ok(std::path::absolute(file)?)
    }
}

/// `cargo install` installs only programs.
fn build() -> Result<PathBuf> {
    let manifest =
        Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("xr-sim-runtime/Cargo.toml");
    ensure!(
        manifest.is_file(),
        "{} is gone: build xr-sim-runtime, and give its library as --library",
        manifest.display()
    );
    let target = CACHE.get("simulator", &manifest, |folder| Ok(fs::create_dir(folder)?))?;
    let mut command = cargo();
    command.args(["build", "--release", "--locked", JSON_MESSAGES]);
    command.arg("--manifest-path").arg(manifest).arg("--target-dir").arg(target);
    artifact(&command.read().context("cannot build the simulator")?, DLL_SUFFIX)
}
