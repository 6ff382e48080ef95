//! Khronos's OpenXR loader, which Windows does not have.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::android::loader::ENTRY_POINT;
use crate::cache::CACHE;
use crate::cargo::{self, Build};
use crate::shell::{Run, announce, setting};

pub(crate) const FILE_NAME: &str = "openxr_loader.dll";
pub(super) const LICENCE: &str = "openxr_loader.LICENSE.txt";

/// MinGW's headers lack this macro, and the SDK makes an error of that.
const MINGW_FLAG: &str = "-DWINAPI_PARTITION_SYSTEM=0";

const SETTINGS: &[&str] =
    &["-DCMAKE_BUILD_TYPE=MinSizeRel", "-DDYNAMIC_LOADER=ON", "-DBUILD_WITH_SYSTEM_JSONCPP=OFF"];
const MINGW_SETTINGS: &[&str] = &[
    "-DCMAKE_SYSTEM_NAME=Windows",
    "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc",
    "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++",
    // The DLL then needs nothing that Windows does not have.
    "-DCMAKE_SHARED_LINKER_FLAGS=-static -s",
];

/// The variable with which MinGW compiles the loader for the `static-loader` feature.
pub fn mingw_flags() -> (&'static str, OsString) {
    let name = "CXXFLAGS_x86_64_pc_windows_gnu";
    let mut flags = setting(name).unwrap_or_default();
    flags.push(format!(" {MINGW_FLAG}"));
    (name, flags)
}

/// `file`, if it is a loader for Windows.
pub(super) fn checked(file: &Path) -> Result<PathBuf> {
    let name = file.display();
    let bytes = fs::read(file).with_context(|| format!("cannot read the loader {name}"))?;
    let has_entry = bytes.windows(ENTRY_POINT.len()).any(|word| word == ENTRY_POINT.as_bytes());
    ensure!(bytes.starts_with(b"MZ") && has_entry, "{name} is not an OpenXR loader for Windows");
    Ok(file.to_owned())
}

/// The folder that holds the loader and its licence, built from the copy of Khronos's SDK inside
/// the openxr-sys crate.
pub fn from_source(build: &Build) -> Result<PathBuf> {
    let settings = [SETTINGS, if cfg!(windows) { &[] } else { MINGW_SETTINGS }].concat();
    let built = cargo::openxr_sdk(build).and_then(|sdk| {
        CACHE.get("windows-loader", (&sdk, &settings), |folder| compile(&sdk, &settings, folder))
    });
    built.context(
        "cannot build Khronos's OpenXR loader, which takes CMake and a C++ compiler for Windows. \
         Or pass the openxr_loader.dll from a release of their OpenXR SDK as --loader FILE",
    )
}

fn compile(sdk: &Path, settings: &[&str], folder: &Path) -> Result<()> {
    announce("building Khronos's OpenXR loader for Windows");
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("output");
    Command::new("cmake")
        .args(settings)
        .args((!cfg!(windows)).then(|| format!("-DCMAKE_CXX_FLAGS={MINGW_FLAG}")))
        .arg(format!("-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_MINSIZEREL={}", output.display()))
        .arg(sdk)
        .current_dir(&scratch)
        .read()?;
    Command::new("cmake")
        .args(["--build", ".", "--config", "MinSizeRel"])
        .arg(format!("--parallel={}", std::thread::available_parallelism()?))
        .current_dir(&scratch)
        .read()?;

    // MinGW puts `lib` before the name.
    let mut files = output.read_dir()?.flatten().map(|entry| entry.path());
    let built = files.find(|file| file.to_string_lossy().ends_with(FILE_NAME));
    fs::create_dir(folder)?;
    fs::copy(built.context("CMake made no DLL")?, folder.join(FILE_NAME))?;
    fs::copy(sdk.join("LICENSE"), folder.join(LICENCE))?;
    Ok(())
}
