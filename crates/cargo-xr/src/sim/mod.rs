//! `cargo xr sim`: any OpenXR program on the simulator.

pub mod check;
mod library;
mod output;
mod run;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, ensure};

use crate::shell::{announce, cannot_start};
use library::Library;
use output::Output;
use run::Run;

/// The flags of `cargo xr sim`.
#[derive(clap::Args)]
pub struct Options {
    /// The simulated headset: a preset's name, or a file [default: quest2]
    #[arg(long, value_name = "NAME|FILE.toml")]
    headset: Option<PathBuf>,
    /// The eye images' size against the headset's own
    #[arg(long, value_name = "X")]
    render_scale: Option<f32>,
    /// Ask the program to exit after N frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Save the last frame's views, side by side
    #[arg(long, value_name = "FILE.png", requires = "frames")]
    capture: Option<PathBuf>,
    /// Open no window
    #[arg(long)]
    no_window: bool,
    /// Record tracking and input
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a recording
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Play commands from a file, and print their answers
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Take commands on a Unix socket, or on Windows a named pipe, which is made at this path
    #[arg(long, value_name = "PATH", conflicts_with = "script")]
    socket: Option<PathBuf>,
    #[command(flatten)]
    library: Library,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    program: Vec<OsString>,
}

/// Runs the program, and returns its status unless it broke a rule.
pub fn run(options: &Options) -> Result<ExitCode> {
    let (run, mut command) = Run::prepare(&options.library.provide()?, &options.program)?;
    configure(options, &mut command)?;
    let outputs = Output::all(options, &mut command)?;

    let mut program = command.spawn().with_context(|| cannot_start(&command))?;
    // Ctrl-C reaches the program too, and what it broke on its way out is still to be listed.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_IGN)
    };
    let status = program.wait()?;

    let violations = run.violations().with_context(|| {
        format!("the program ended ({status}), and the simulator never started in it")
    })?;
    for violation in &violations {
        announce(format!("violation: {violation}"));
    }
    for answer in run.answers().iter().filter(|answer| !answer["ok"].is_null()) {
        println!("{answer}");
    }
    let saved = outputs.into_iter().map(Output::keep).fold(Ok(()), Result::and);
    if let Some(script) = &options.script {
        let outcome =
            run.outcome().unwrap_or_else(|| Err(format!("the program ended first ({status})")));
        outcome.map_err(anyhow::Error::msg).with_context(|| script.display().to_string())?;
    }
    saved?;
    ensure!(violations.is_empty(), "violations of OpenXR's rules: {}", violations.len());
    Ok(exit_code(status))
}

fn configure(options: &Options, command: &mut Command) -> Result<()> {
    // The program may change its folder.
    let files = [
        ("XR_SIM_HEADSET", options.headset.as_ref().filter(|it| it.is_file())),
        ("XR_SIM_REPLAY", options.replay.as_ref()),
        ("XR_SIM_SCRIPT", options.script.as_ref()),
        ("XR_SIM_SOCKET", options.socket.as_ref()),
    ];
    command.envs(options.headset.iter().map(|name| ("XR_SIM_HEADSET", name)));
    for (variable, file) in files {
        command.envs(file.map(std::path::absolute).transpose()?.map(|file| (variable, file)));
    }
    command.envs(options.render_scale.map(|scale| ("XR_SIM_SCALE", scale.to_string())));
    command.envs(options.frames.map(|frames| ("XR_SIM_FRAMES", frames.to_string())));
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display = cfg!(windows) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    command.env("XR_SIM_WINDOW", if has_display && !options.no_window { "1" } else { "0" });
    if options.script.is_some() || options.socket.is_some() {
        command.env("XR_SIM_CLOCK", "virtual");
    }
    Ok(())
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, Into::into)
}
