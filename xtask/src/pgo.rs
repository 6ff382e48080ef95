//! A profile-guided build of cubes, trained on the simulator.
//!
//! A paced frame wakes with cold caches, so it gains most from having its code laid side by side.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{Run, announce};
use crate::{cargo, cross};

/// Enough that the frame outweighs start-up in the profile.
const FRAMES: &str = "--frames=20000";
const TRAINING: [&[&str]; 2] = [&[], &["--msaa=1", "--depth=off", "--hidden-area=off"]];

/// `runtime_folder` holds the simulator's library. `start` gives the command for a program that
/// needs Khronos's loader and a Vulkan driver.
pub(crate) fn cubes(
    runtime_folder: &Path,
    start: impl Fn(&Path) -> Result<Command>,
) -> Result<PathBuf> {
    let mut merge = Command::new(profile_tool()?);
    merge.arg("merge");
    let counts = tempfile::tempdir()?;
    let instrumented = build(&["-Cprofile-generate"])?;

    announce("training cubes on the simulator");
    for (run, flags) in TRAINING.into_iter().enumerate() {
        let [counted, picture] =
            ["profraw", "png"].map(|kind| counts.path().join(format!("{run}.{kind}")));
        start(&instrumented)?
            .args(["-xr=openxr", "--no-window", FRAMES])
            .args(flags)
            .env("LLVM_PROFILE_FILE", &counted)
            .env("XR_RUNTIME_JSON", cargo::workspace().join("crates/xr-sim-runtime/linux.json"))
            .env("LD_LIBRARY_PATH", runtime_folder)
            .envs([("XR_SIM_CLOCK", "virtual"), ("XR_SIM_SCALE", "0.02")])
            .env("XR_SIM_PICTURE", &picture)
            .run()?;
        ensure!(picture.exists(), "cubes ran flat; is Khronos's OpenXR loader installed?");
        merge.arg(counted);
    }
    let profile = cargo::output_folder("pgo")?.join("cubes.profdata");
    merge.arg("-o").arg(&profile).run()?;

    // Without this the linker scatters the hot functions among the others again.
    let keep_together = "-Clink-arg=-Wl,-z,keep-text-section-prefix";
    build(&[&format!("-Cprofile-use={}", profile.display()), keep_together])
}

fn build(flags: &[&str]) -> Result<PathBuf> {
    let mut build = cargo::cargo();
    // With a target named, the flags leave build scripts and macros alone.
    build.args(["build", "--profile=dist", "--package=cubes", "--target=host-tuple"]);
    cargo::artifact(build.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")), "/cubes")
}

/// The `llvm-profdata` of rustc's own LLVM.
fn profile_tool() -> Result<PathBuf> {
    let libraries = cross::rustc().args(["--print", "target-libdir"]).read()?;
    let tool = Path::new(libraries.trim()).with_file_name("bin/llvm-profdata");
    if !tool.exists() {
        announce("adding LLVM's tools");
        Command::new("rustup").args(["component", "add", "llvm-tools"]).run()?;
    }
    Ok(tool)
}
