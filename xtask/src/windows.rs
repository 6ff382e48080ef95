//! Building for Windows with MinGW, which this installs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use cargo_xr::cargo::Build;
use cargo_xr::windows::{self, CROSS_TARGET, loader};

use crate::{cross, host};

/// Installs what builds for Windows, and returns the variables that cargo needs.
pub(crate) fn provide_toolchain() -> Result<Vec<(&'static str, OsString)>> {
    let tools = [
        ("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-posix"),
        ("x86_64-w64-mingw32-g++", "g++-mingw-w64-x86-64-posix"),
        ("cmake", "cmake"),
        ("make", "make"),
    ];
    host::install_programs("MinGW, and the tools that build Khronos's loader", &tools)?;
    cross::provide_std(CROSS_TARGET)
}

/// Makes `cargo` build for Windows.
pub(crate) fn aim(cargo: &mut Command) -> Result<()> {
    cargo.env("CARGO_BUILD_TARGET", CROSS_TARGET).envs(provide_toolchain()?);
    cargo.envs([loader::mingw_flags()]);
    Ok(())
}

/// The folder that holds `openxr_loader.dll`.
pub(crate) fn loader_folder() -> Result<PathBuf> {
    provide_toolchain()?;
    loader::from_source(&Build::default())
}

/// `cargo xtask windows`.
pub(crate) fn distribute(sample: String) -> Result<()> {
    let environment = if cfg!(windows) { Vec::new() } else { provide_toolchain()? };
    let build = Build { package: Some(sample), environment, ..Default::default() };
    windows::run(&build, &Default::default()).map(drop)
}
