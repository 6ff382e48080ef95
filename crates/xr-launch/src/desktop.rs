//! A desktop program: flags, log, Ctrl-C and exit status.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use log::Level;
use xr_driver::{BadInput, Launch, Options};

use crate::interrupt::quit_on_request;
use crate::wiring::{Wired, wire};
use crate::{Modules, NoFlags, parse_arguments};

/// The body of the `main` that [`main!`](crate::main) writes.
pub fn run_main<A: clap::Args>(
    name: &'static str,
    run: impl FnOnce(Launch, A) -> Result<()>,
    add_modules: impl FnOnce(&mut Modules, &A),
) -> ExitCode {
    quieten_runtime();
    let arguments = std::env::args_os().skip(1);
    let (options, own) = parse_arguments(name, arguments).unwrap_or_else(|error| error.exit());
    start_log();
    let mut modules = Modules::default();
    add_modules(&mut modules, &own);
    match launch(name, options, modules, |launch| run(launch, own)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // The terminal may be gone, at which `eprintln!` would panic.
            writeln!(std::io::stderr(), "error: {error:#}").ok();
            ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
        }
    }
}

/// Does [`connect`](crate::connect) with the process's flags, for a program that keeps its own
/// `main`, log and Ctrl-C. Bad flags and `--help` end the process.
pub fn connect_by_flags(name: &'static str) -> Result<Launch> {
    quieten_runtime();
    let parsed = parse_arguments(name, std::env::args_os().skip(1));
    let (options, NoFlags { .. }) = parsed.unwrap_or_else(|error| error.exit());
    Ok(wire(name, for_display(options), Modules::default())?.launch)
}

fn launch(
    name: &'static str,
    options: Options,
    modules: Modules,
    run: impl FnOnce(Launch) -> Result<()>,
) -> Result<()> {
    let Wired { launch, simulator, system } = wire(name, for_display(options), modules)?;
    quit_on_request(launch.signals.clone())?;
    let outcome = run(launch);
    let recorded = system.map_or(Ok(()), |system| system.finish_recording());

    let violations = simulator.map(|simulator| simulator.violations()).unwrap_or_default();
    violations.iter().for_each(|violation| log::error!("{violation}"));
    outcome?;
    recorded?;
    ensure!(violations.is_empty(), "the simulator saw OpenXR's rules broken");
    Ok(())
}

fn for_display(mut options: Options) -> Options {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display =
        cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    if !options.no_window && !has_display {
        log::info!("there is no display, so there is no window");
        options.no_window = true;
    }
    options
}

/// The Khronos loader and Monado would print the same lines at every retry, where XR says it once.
fn quieten_runtime() {
    // `main!` runs this first, but safe code can call that `main` again from any thread.
    let threads = std::fs::read_dir("/proc/self/task").map(Iterator::count);
    if !(cfg!(windows) || threads.is_ok_and(|count| count == 1)) {
        return;
    }
    for (name, value) in [("XR_LOADER_DEBUG", "none"), ("OXR_NO_PRINTING_STDERR", "1")] {
        if std::env::var_os(name).is_none() {
            // SAFETY: there is no other thread, or this is Windows, which locks the environment.
            unsafe { std::env::set_var(name, value) };
        }
    }
}

fn start_log() {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("info"))
        .filter_module("naga", log::LevelFilter::Warn)
        .format(|out, record| match record.level() {
            Level::Error => writeln!(out, "error: {}", record.args()),
            Level::Warn => writeln!(out, "warning: {}", record.args()),
            Level::Info => writeln!(out, "{}", record.args()),
            Level::Debug | Level::Trace => writeln!(out, "{}: {}", record.target(), record.args()),
        })
        .init();
}
