//! Starts an XR game, packs it for headsets and Windows, and describes the installed OpenXR runtime.
//! `cargo xr --help` lists the commands.

use std::process::ExitCode;

use anyhow::Result;
use cargo_xr::android::{self, Sdk};
use cargo_xr::cargo::Build;
use cargo_xr::{new, windows};
use clap::Parser;

/// Starts an XR game, packs it for headsets and Windows, and describes the installed OpenXR runtime.
#[derive(Parser)]
#[command(bin_name = "cargo xr", version)]
enum Task {
    /// Write a small game, with a test, into a new folder
    New(new::Options),
    /// Build a package as an app for Quest, Pico, Vive Focus and Android XR
    Apk {
        #[command(flatten)]
        build: Build,
        #[command(flatten)]
        options: android::Options,
    },
    /// Build a package for Windows, in a folder with Khronos's OpenXR loader beside it
    Windows {
        #[command(flatten)]
        build: Build,
        #[command(flatten)]
        options: windows::Options,
    },
    /// Run any OpenXR program on a simulated headset
    #[cfg(feature = "sim")]
    Sim(cargo_xr::sim::Options),
    /// Put any OpenXR program through what runtimes do, and print what it survives
    #[cfg(feature = "sim")]
    Check(cargo_xr::sim::check::Options),
    /// Print the installed OpenXR runtime's extensions, views, formats and refresh rates
    #[cfg(feature = "info")]
    Info(cargo_xr::info::Options),
}

fn run(task: Task) -> Result<ExitCode> {
    let done = match task {
        Task::New(options) => new::run(&options),
        Task::Apk { build, options } => android::run(&build, &options, Sdk::installed).map(drop),
        Task::Windows { build, options } => windows::run(&build, &options).map(drop),
        #[cfg(feature = "info")]
        Task::Info(options) => cargo_xr::info::run(&options),
        #[cfg(feature = "sim")]
        Task::Sim(options) => return cargo_xr::sim::run(&options),
        #[cfg(feature = "sim")]
        Task::Check(options) => return cargo_xr::sim::check::run(&options),
    };
    done.map(|()| ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    // Cargo passes on the subcommand's name.
    let words = std::env::args_os().enumerate().filter(|(place, word)| *place != 1 || word != "xr");
    match run(Task::parse_from(words.map(|(_, word)| word))) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
