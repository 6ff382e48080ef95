//! `cargo xtask bench`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::shell::{HandOver, announce};
use crate::{cargo, lab, pgo, vulkan};

/// Each package, and the file of it that the benchmarks need.
const PARTS: [(&str, &str); 7] = [
    ("cubes", "cubes"),
    ("showcase", "showcase"),
    ("template-wgpu", "template-wgpu"),
    ("raw-wgpu", "raw-wgpu"),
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
    /// Also measure a profile-guided build of cubes, trained on the simulator
    #[arg(long)]
    pgo: bool,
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
        fs::copy(built, folder.join(file)).with_context(|| format!("cannot copy {file}"))?;
    }
    let guided = folder.join("cubes-pgo");
    if options.pgo {
        fs::copy(pgo::cubes(&folder, |program| options.start(program))?, guided)?;
    } else if guided.exists() {
        // It was built from older code.
        fs::remove_file(guided)?;
    }
    if options.no_run {
        announce(format!("copy {} to the other machine, and run xr-bench there", folder.display()));
        return Ok(ExitCode::SUCCESS);
    }
    options.start(&folder.join("xr-bench"))?.args(&options.arguments).hand_over()
}

impl Options {
    fn start(&self, program: &Path) -> Result<Command> {
        if self.native {
            vulkan::provide_driver()?;
            return Ok(Command::new(program));
        }
        let mut in_lab = lab::MONADO.enter()?;
        in_lab.arg(program);
        Ok(in_lab)
    }
}
