//! Building for Windows with MinGW: our programs, and Khronos's loader to go beside them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, announce};
use crate::{cargo, cross, host};

const TARGET: &str = "x86_64-pc-windows-gnu";
const C_COMPILER: &str = "x86_64-w64-mingw32-gcc";
const CPP_COMPILER: &str = "x86_64-w64-mingw32-g++";

/// Makes `cargo` build for Windows.
pub(crate) fn aim(cargo: &mut Command) -> Result<()> {
    host::install_programs("a Windows linker", &[(C_COMPILER, "gcc-mingw-w64-x86-64-posix")])?;
    cross::aim(cargo, TARGET)
}

/// The folder that holds `openxr_loader.dll` and its licence, built from the copy of Khronos's SDK
/// inside the openxr-sys crate. The DLL needs nothing that Windows does not have.
pub(crate) fn loader_folder() -> Result<PathBuf> {
    let sdk = cargo::openxr_sdk()?;
    let settings = [
        "-DCMAKE_SYSTEM_NAME=Windows".to_owned(),
        format!("-DCMAKE_C_COMPILER={C_COMPILER}"),
        format!("-DCMAKE_CXX_COMPILER={CPP_COMPILER}"),
        "-DCMAKE_BUILD_TYPE=MinSizeRel".to_owned(),
        // MinGW's headers lack this macro, and the SDK makes an error of that.
        "-DCMAKE_CXX_FLAGS=-DWINAPI_PARTITION_SYSTEM=0".to_owned(),
        "-DCMAKE_SHARED_LINKER_FLAGS=-static -s".to_owned(),
        "-DDYNAMIC_LOADER=ON".to_owned(),
        "-DBUILD_WITH_SYSTEM_JSONCPP=OFF".to_owned(),
    ];
    host::cached("windows-loader", (&sdk, &settings), |folder| {
        let tools =
            [(CPP_COMPILER, "g++-mingw-w64-x86-64-posix"), ("cmake", "cmake"), ("make", "make")];
        host::install_programs("the tools that build Khronos's loader", &tools)?;
        announce("building Khronos's OpenXR loader for Windows");
        let build = tempfile::tempdir()?;
        let jobs = format!("--parallel={}", std::thread::available_parallelism()?);
        Command::new("cmake").args(&settings).arg(&sdk).current_dir(&build).read()?;
        Command::new("cmake").args(["--build", ".", &jobs]).current_dir(&build).read()?;

        fs::create_dir(folder)?;
        let built = build.path().join("src/loader/libopenxr_loader.dll");
        fs::copy(built, folder.join("openxr_loader.dll"))?;
        fs::copy(sdk.join("LICENSE"), folder.join("openxr_loader.LICENSE.txt"))?;
        Ok(())
    })
}

/// `cargo xtask windows`.
pub(crate) fn distribute(sample: &str) -> Result<()> {
    let mut build = cargo::cargo();
    aim(&mut build)?;
    build.args(["build", "--release", "--package", sample, "--bin", sample]);
    let name = format!("{sample}.exe");
    let program = cargo::artifact(&mut build, &name)?;

    let folder = cargo::output_folder(&format!("windows/{sample}"))?;
    fs::copy(program, folder.join(name))?;
    for file in loader_folder()?.read_dir()? {
        let file = file?;
        fs::copy(file.path(), folder.join(file.file_name()))?;
    }
    announce(format!("copy {} to the Windows machine", folder.display()));
    Ok(())
}
