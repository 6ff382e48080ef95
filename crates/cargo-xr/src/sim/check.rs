//! `cargo xr check`: what a program survives.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};

use super::library::Library;
use super::run::Run;
use crate::shell::cannot_start;

/// The flags of `cargo xr check`.
#[derive(clap::Args)]
pub struct Options {
    /// Try only these troubles, and show the program's output
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(troubles().into_iter().map(|it| it.0)))]
    only: Vec<String>,
    /// Seconds that the program has to start, and to get over a trouble
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=3600))]
    timeout: u32,
    #[command(flatten)]
    library: Library,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    program: Vec<OsString>,
}

/// Troubles that are a preset, with the quirks of its runtime.
const RUNTIMES: [&str; 4] = ["steamvr", "quest-link", "pico4", "bare"];

/// Each trouble's name and commands. After them, the program must show a frame with focus.
fn troubles() -> Vec<(&'static str, Vec<Value>)> {
    let plain = |name| json!({ "do": name });
    let set = |name, value| json!({ "do": name, "value": value });
    let lose = |name, loss| json!({ "do": name, "loss": loss });
    let until = |goal| json!({ "do": "step_until", "goal": goal });
    let step = |frames| json!({ "do": "step", "frames": frames });
    let pause = || json!({ "do": "sleep", "seconds": 1 });
    let inject = |call, result| json!({ "do": "inject", "call": call, "result": result });
    let track = |tracking| {
        ["head", "left", "right"]
            .map(|device| json!({ "do": "set_tracking", "device": device, "tracking": tracking }))
    };
    let connect = |value| {
        ["left", "right"].map(|hand| json!({ "do": "set_connected", "hand": hand, "value": value }))
    };
    let while_shown = [
        ("none", vec![step(5)]),
        ("menu", vec![set("set_focused", false), step(5), set("set_focused", true)]),
        ("hidden", vec![set("set_visible", false), step(5), set("set_visible", true)]),
        ("taken-off", vec![plain("take_off"), until("idle"), plain("put_on")]),
        ("recentred", vec![plain("recenter"), step(5)]),
        ("tracking-lost", [&track("lost")[..], &[step(5)], &track("tracked")].concat()),
        ("controllers-off", [&connect(false)[..], &[step(5)], &connect(true)].concat()),
        ("frames-missed", vec![json!({ "do": "skip_time", "seconds": 5 }), step(5)]),
        ("events-lost", vec![plain("lose_events"), step(5)]),
        ("frame-refused", vec![inject("xrEndFrame", "XR_ERROR_RUNTIME_FAILURE")]),
        ("session-lost", vec![lose("lose_session", "announced")]),
        ("session-lost-suddenly", vec![lose("lose_session", "sudden")]),
        ("instance-lost", vec![lose("lose_instance", "announced")]),
        ("instance-lost-suddenly", vec![lose("lose_instance", "sudden")]),
        ("unplugged", vec![lose("unplug", "announced"), pause(), plain("plug_in")]),
        ("runtime-killed", vec![lose("kill_runtime", "sudden"), pause(), plain("start_runtime")]),
    ];
    let mut all =
        while_shown.map(|(name, rest)| (name, [vec![until("shown")], rest].concat())).to_vec();
    all.push(("plugged-in-late", vec![lose("unplug", "sudden"), pause(), plain("plug_in")]));
    all.extend(RUNTIMES.map(|name| (name, vec![until("shown"), plain("recenter"), step(30)])));
    let hostile = json!({ "do": "turn_hostile", "seed": 1 });
    all.push((
        "hostile",
        vec![until("shown"), hostile, plain("run"), pause(), pause(), plain("calm_down")],
    ));
    all
}

/// Prints a row for each trouble, and fails if the program did not survive them all.
pub fn run(options: &Options) -> Result<ExitCode> {
    let library = options.library.provide()?;
    let mut failed = Vec::new();
    for (name, commands) in troubles() {
        if options.only.is_empty() || options.only.iter().any(|it| it == name) {
            match attempt(options, &library, name, commands)? {
                Ok(()) => println!("{name:<24}survived"),
                Err(why) => {
                    println!("{name:<24}FAILED: {why}");
                    failed.push(name);
                }
            }
        }
    }
    if failed.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    let program: Vec<_> = options.program.iter().map(|word| word.to_string_lossy()).collect();
    let program = shlex::try_join(program.iter().map(|word| &**word))?;
    println!("\nTo repeat one, with the program's output:");
    for name in failed {
        println!("cargo xr check --only {name} -- {program}");
    }
    Ok(ExitCode::FAILURE)
}

fn script(mut commands: Vec<Value>, timeout: u32) -> String {
    commands.insert(0, json!({ "version": 1 }));
    commands.push(json!({ "do": "step_until", "goal": "shown" }));
    commands.push(json!({ "do": "step", "frames": 3 }));
    let lines = commands.into_iter().map(|mut command| {
        if command["do"] == "step" || command["do"] == "step_until" {
            command["timeout"] = timeout.into();
        }
        format!("{command}\n")
    });
    lines.collect()
}

fn attempt(
    options: &Options,
    library: &Path,
    name: &str,
    commands: Vec<Value>,
) -> Result<Result<(), String>> {
    let (run, mut command) = Run::prepare(library, &options.program)?;
    fs::write(run.file("script"), script(commands, options.timeout))?;
    command.env("XR_SIM_SCRIPT", run.file("script")).env("XR_SIM_SCALE", "0.1");
    command.env("XR_SIM_HEADSET", if RUNTIMES.contains(&name) { name } else { "quest2" });
    // Some programs quit when their input ends.
    command.stdin(Stdio::piped());
    if options.only.is_empty() {
        command.stdout(Stdio::null()).stderr(Stdio::null());
    } else {
        command.stdout(std::io::stderr());
    }
    let mut program = command.spawn().with_context(|| cannot_start(&command))?;
    let start = Instant::now();
    let outcome = loop {
        let status = program.try_wait()?;
        let is_late = start.elapsed().as_secs() >= options.timeout.into();
        match (run.outcome(), status) {
            (Some(outcome), _) => break outcome,
            (None, Some(status)) => break Err(format!("the program ended ({status})")),
            _ if is_late && run.answers().is_empty() => {
                break Err("the simulator never started in the program".into());
            }
            _ => std::thread::sleep(Duration::from_millis(20)),
        }
    };
    program.kill()?;
    program.wait()?;
    Ok(run.violations().into_iter().flatten().next().map_or(outcome, Err))
}
