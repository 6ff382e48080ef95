//! `cargo xtask monado`: a program on a real OpenXR runtime, with no headset.

use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode};

use anyhow::Result;
use xr_lab::{Compositor, Monado, MonadoOptions, validation};

use crate::shell::HandOver;
use crate::{cargo, host, lab};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The sample to build and run, with -xr=openxr
    #[arg(long, default_value = "cubes")]
    sample: String,
    /// Run this program instead, such as hello_xr
    #[arg(long, conflicts_with_all = ["sample", "release"])]
    program: Option<OsString>,
    /// Build the sample with optimisation
    #[arg(long)]
    release: bool,
    /// Switch on Vulkan validation, with synchronisation checks, and OpenXR core validation
    #[arg(long)]
    validate: bool,
    /// The program's arguments
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(options: Options) -> Result<ExitCode> {
    match options.program {
        Some(program) if xr_lab::inside_lab() => {
            let on_desktop = host::setting("DISPLAY").is_some();
            let compositor = if on_desktop { Compositor::Desktop } else { Compositor::Null };
            let monado = Monado::start(MonadoOptions { compositor, ..Default::default() })?;
            let mut client = monado.command(program);
            if options.validate {
                client.envs(validation::environment());
            }
            client.args(options.arguments).hand_over()
        }
        program => {
            let (program, flag) = match program {
                Some(program) => (program, None),
                None => {
                    (cargo::program(&options.sample, options.release)?.into(), Some("-xr=openxr"))
                }
            };
            command(&program, options.validate)?.args(flag).args(options.arguments).hand_over()
        }
    }
}

/// A command that runs `program` in the lab, with a Monado of its own.
pub(crate) fn command(program: &OsStr, validate: bool) -> Result<Command> {
    let mut inside = lab::MONADO.enter()?;
    inside.arg(cargo::own_program()?).args(["monado", "--program"]).arg(program);
    inside.args(validate.then_some("--validate")).arg("--");
    Ok(inside)
}
