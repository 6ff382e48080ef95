//! Rust's standard library for another target.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::host;
use crate::shell::{Run, announce};

pub(crate) fn rustc() -> Command {
    Command::new(host::setting("RUSTC").unwrap_or_else(|| "rustc".into()))
}

/// Makes `cargo` build for `target`.
pub(crate) fn aim(cargo: &mut Command, target: &str) -> Result<()> {
    cargo.env("CARGO_BUILD_TARGET", target).envs(provide_std(target)?);
    Ok(())
}

/// The standard library comes from rustup, or where rustup cannot fetch it, is built from the source
/// that conda-forge has. Returns the variables that cargo needs for that.
pub(crate) fn provide_std(target: &str) -> Result<Vec<(&'static str, OsString)>> {
    let libraries = rustc().args(["--print", "target-libdir", "--target", target]).read()?;
    if Path::new(libraries.trim()).exists() {
        return Ok(Vec::new());
    }
    announce(format!("adding Rust's standard library for {target}"));
    if Command::new("rustup").args(["target", "add", target]).run().is_ok() {
        return Ok(Vec::new());
    }

    ensure!(
        host::has_program("micromamba"),
        "please install Rust's standard library for {target}, or micromamba to fetch its source"
    );
    let version = rustc().arg("--version").read()?;
    let package = format!("rust-src={}", version.split(' ').nth(1).context("no rustc version")?);
    let source = host::cached("rust-src", &package, |folder| {
        Command::new("micromamba")
            .args(["create", "--yes", "--quiet", "--no-deps", "--channel=conda-forge", &package])
            .arg("--prefix")
            .arg(folder)
            .run()
    })?;
    Ok(vec![
        ("RUSTC_BOOTSTRAP", "1".into()),
        ("CARGO_UNSTABLE_BUILD_STD", "std,panic_abort".into()),
        ("__CARGO_TESTS_ONLY_SRC_ROOT", source.join("lib/rustlib/src/rust/library").into()),
    ])
}
