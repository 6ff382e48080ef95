//! Set-up, the test lab and packaging: `cargo xtask --help`.

mod cargo;
mod host;
mod lab;
mod monado;
mod profiles;
mod shell;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Builds, runs and tests the XR subsystem, and installs what that needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run a sample on Monado, a real OpenXR runtime, with no headset
    Monado(monado::Options),
    /// Regenerate the table of interaction profiles from the Khronos registry
    Profiles,
    /// Run a command in the lab, a Debian 13 system that has Monado
    ///
    /// A cargo command builds on the host, and runs its programs and tests in the lab.
    Lab {
        /// The program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Monado(options) => monado::run(options),
        Task::Profiles => profiles::run(),
        Task::Lab { command } => lab::run(&command),
    }
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
