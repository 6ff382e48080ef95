//! Set-up, the test lab and packaging: `cargo xtask --help`.

mod android;
mod bench;
mod cargo;
mod conformance;
mod cross;
mod demo;
mod host;
mod lab;
#[cfg(test)]
mod layering;
mod monado;
mod package;
mod pgo;
mod profiles;
mod semver;
mod shell;
mod soak;
mod test;
mod vulkan;
mod windows;
mod wine;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Builds, runs and tests the XR subsystem, and installs what that needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Show the cubes on the simulated Quest 2; with no display, write a picture of them
    Demo {
        /// Further arguments for the sample
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Run the tests
    Test(test::Options),
    /// Run a million frames and a thousand losses on the simulator, and fail if anything grows
    Soak {
        /// --frames N and --losses N, for a shorter or longer run
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Run a sample on Monado, a real OpenXR runtime, with no headset
    Monado(monado::Options),
    /// Run Khronos's conformance suite on the simulator
    Conformance(conformance::Options),
    /// Run a command in the lab, a Debian 13 system that has Monado
    ///
    /// A cargo command builds on the host, and runs its programs and tests in the lab.
    Lab {
        /// The program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
    /// Run a cargo command for Windows, with its programs and tests under Wine
    ///
    /// For example `cargo xtask wine -- test -p rhi` or `cargo xtask wine -- clippy --workspace`.
    Wine(wine::Options),
    /// Cargo's runner for Windows programs
    #[command(hide = true)]
    WineRunner {
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
    /// Build a sample for Windows, in a folder with Khronos's OpenXR loader beside it
    Windows {
        /// The sample's package, such as cubes
        sample: String,
    },
    /// Build a sample as an app for standalone headsets
    Apk(android::Options),
    /// Run a cargo command for Android, such as `cargo xtask android -- clippy --lib -p cubes`
    Android {
        /// The arguments for cargo
        #[arg(last = true, required = true)]
        arguments: Vec<OsString>,
    },
    /// Print each performance figure beside its baseline and target
    Bench(bench::Options),
    /// Fail if a crate's API has lost anything that the last release has
    Semver,
    /// Copy the workspace to target/publish under the names that it can be published by, and package it
    Package,
    /// Check the packages, and make, test, run and pack each template's game outside the checkout
    PackageCheck,
    /// Regenerate the table of interaction profiles from the Khronos registry
    Profiles,
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Demo { arguments } => demo::run(&arguments),
        Task::Test(options) => test::run(&options),
        Task::Soak { arguments } => soak::run(&arguments),
        Task::Monado(options) => monado::run(options),
        Task::Conformance(options) => conformance::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Semver => semver::check().map(|()| ExitCode::SUCCESS),
        Task::Package => package::run().map(|()| ExitCode::SUCCESS),
        Task::PackageCheck => package::check().map(|()| ExitCode::SUCCESS),
        Task::Profiles => profiles::run(),
        Task::Lab { command } => lab::run(&command),
        Task::Wine(options) => wine::run(&options),
        Task::WineRunner { command } => wine::run_program(&command),
        Task::Apk(options) => android::apk(options).map(|_| ExitCode::SUCCESS),
        Task::Android { arguments } => android::run_cargo(&arguments),
        Task::Windows { sample } => windows::distribute(sample).map(|()| ExitCode::SUCCESS),
    }
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
