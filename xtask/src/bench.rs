//! `cargo xtask bench`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::shell::{Run, announce};
use crate::{cargo, lab, vulkan};

/// Each package, and the file of it that the benchmarks need.
const PARTS: [(&str, &str); 5] = [
    ("cubes", "cubes"),
    ("showcase", "showcase"),
    ("xr-bench", "xr-bench"),
    ("frame-probe", "libframe_probe.so"),
    ("xr-sim-runtime", "libxr_sim_runtime.so"),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only gather the programs, to be run on another machine
    #[arg(long)]
    no_run: bool,
    /// Run with this machine's own drivers, Monado and hello_xr, and not in the lab on lavapipe
    #[arg(long)]
    native: bool,
    /// Arguments for the benchmarks; try `-- --help`
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let folder = cargo::output_folder("bench")?;
    for (_, file) in PARTS {
        // Every package each time, so that cargo picks the same features and builds once.
        let mut build = cargo::cargo();
        build
            .args(["build", "--profile=dist"])
            .args(PARTS.map(|(package, _)| format!("--package={package}")));
        let built = cargo::artifact(&mut build, &format!("/{file}"))?;
        std::fs::copy(built, folder.join(file)).with_context(|| format!("cannot copy {file}"))?;
    }
    let program = folder.join("xr-bench");
    if options.no_run {
        announce(format!("copy {} to the other machine, and run xr-bench there", folder.display()));
        Ok(ExitCode::SUCCESS)
    } else if options.native {
        vulkan::provide_driver()?;
        std::process::Command::new(program).args(&options.arguments).hand_over()
    } else {
        lab::MONADO.enter()?.arg(program).args(&options.arguments).hand_over()
    }
}
