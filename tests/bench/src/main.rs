//! Prints each figure of docs/performance.md beside its baseline and its target.
//!
//! It runs the programs that lie beside it, so the folder that `cargo xtask bench` fills can be
//! copied to a machine that has a GPU and no Rust.

mod frame_loop;
mod overhead;
mod samples;
mod table;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use std::{
    path::PathBuf,
    process::{Command, ExitCode},
};

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// The subsystem's own cost over raw OpenXR calls
    Overhead,
    /// cubes against hello_xr and the openxr crate's example, on the simulator
    Simulator,
    /// The same on Monado
    Monado,
    /// The wgpu template against the same drawing without our crates
    Wgpu,
    /// showcase: multiview, the GPU savings, many objects and late latching
    Showcase,
    /// cubes from start to first frame
    Startup,
}

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench --")]
struct Options {
    /// The parts to run [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Frames measured in each run
    #[arg(long, default_value_t = 200)]
    frames: usize,
    /// Runs of each program, taken in turns; the median counts
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// A release build of the openxr crate's `vulkan` example
    #[arg(long, value_name = "PROGRAM")]
    openxr_example: Option<PathBuf>,
    /// The size of showcase's eye images against the headset's; lower it on a software driver
    #[arg(long, default_value_t = 1.0)]
    render_scale: f32,
}

/// A file of the benchmark's own folder.
fn beside(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// A command for a program that is measured: no Vulkan layer may add to its time.
fn measured(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("VK_LOADER_LAYERS_DISABLE", "~all~");
    command
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

fn main() -> ExitCode {
    let options = Options::parse();
    let mut status = ExitCode::SUCCESS;
    table::header();
    for part in if options.only.is_empty() { Part::value_variants() } else { &options.only } {
        let result = match part {
            Part::Overhead => overhead::run(),
            Part::Simulator => frame_loop::run(frame_loop::Runtime::Simulator, &options),
            Part::Monado => frame_loop::run(frame_loop::Runtime::Monado, &options),
            Part::Wgpu => frame_loop::wgpu(&options),
            Part::Showcase => samples::showcase(&options),
            Part::Startup => samples::startup(),
        };
        if let Err(error) = result {
            eprintln!("{part:?} could not be measured: {error:#}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
