//! The CPU time of a frame, against that of other programs on the same runtime.

use crate::{
    Options, beside, measured, median,
    table::{self, Target},
};
use anyhow::{Context, Result};
use serde_json::json;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use xr_lab::Process;

const PROBE: &str = "XR_APILAYER_frame_probe";
const MONADO_MANIFEST: &str = "/usr/share/openxr/1/openxr_monado.json";
const WARM_UP_FRAMES: usize = 40;
const CUBES_FLAGS: &[&str] =
    &["-xr=openxr", "--no-window", "--msaa=1", "--depth=off", "--hidden-area=off"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runtime {
    Simulator,
    Monado,
}

/// Microseconds of CPU time in a steady frame.
#[derive(Clone, Copy)]
struct FrameCost {
    thread: f64,
    process: f64,
}

/// A program, and what each of its runs cost.
struct Contender {
    program: PathBuf,
    flags: &'static [&'static str],
    runs: Vec<FrameCost>,
}

impl Contender {
    fn new(program: impl Into<PathBuf>, flags: &'static [&'static str]) -> Self {
        Self { program: program.into(), flags, runs: Vec::new() }
    }

    fn median(&self) -> FrameCost {
        FrameCost {
            thread: median(self.runs.iter().map(|cost| cost.thread).collect()),
            process: median(self.runs.iter().map(|cost| cost.process).collect()),
        }
    }
}

pub(crate) fn run(runtime: Runtime, options: &Options) -> Result<()> {
    let mut ours = vec![("cubes", Contender::new(beside("cubes")?, CUBES_FLAGS))];
    let guided = beside("cubes-pgo")?;
    ours.extend(guided.exists().then(|| ("cubes with PGO", Contender::new(guided, CUBES_FLAGS))));
    let mut hello_xr = Contender::new("hello_xr", &["-g", "Vulkan2"]);
    let mut example = options.openxr_example.as_ref().map(|path| Contender::new(path, &[]));
    if example.is_none() {
        eprintln!("the openxr crate's example is not measured: name it with --openxr-example");
    }

    let builds = ours.iter_mut().map(|(_, build)| build);
    take_turns(builds.chain([&mut hello_xr]).chain(&mut example).collect(), runtime, options)?;

    let (place, target) = match runtime {
        Runtime::Simulator => ("the simulator", 0.5),
        Runtime::Monado => ("Monado", 1.0),
    };
    let (hello_xr, example) = (hello_xr.median(), example.as_ref().map(Contender::median));
    for (name, build) in ours {
        let row = |what: &str, ours, baseline, target| {
            let name = format!("{name} on {place}: {what}");
            table::row(&name, "µs", ours, Some(baseline), Target::Ratio(target));
        };
        let FrameCost { thread, process } = build.median();
        row("frame thread against hello_xr's", thread, hello_xr.thread, target);
        row("whole process against hello_xr's", process, hello_xr.process, 1.0);
        if let Some(example) = example {
            row("frame thread against the `openxr` example's", thread, example.thread, 1.0);
        }
    }
    Ok(())
}

pub(crate) fn wgpu(options: &Options) -> Result<()> {
    let mut ours = Contender::new(beside("template-wgpu")?, &["-xr=openxr", "--no-window"]);
    let mut raw = Contender::new(beside("raw-wgpu")?, &[]);
    take_turns(vec![&mut ours, &mut raw], Runtime::Simulator, options)?;
    let name = "The wgpu template's frame thread against the same drawing on raw `openxr` and wgpu";
    table::row(name, "µs", ours.median().thread, Some(raw.median().thread), Target::Ratio(1.02));
    Ok(())
}

fn take_turns(mut all: Vec<&mut Contender>, runtime: Runtime, options: &Options) -> Result<()> {
    for _ in 0..options.runs {
        for Contender { program, flags, runs } in &mut all {
            let cost = measure(measured(&program).args(*flags), runtime, options.frames);
            runs.push(cost.with_context(|| format!("while measuring {}", program.display()))?);
        }
    }
    Ok(())
}

fn measure(program: &mut Command, runtime: Runtime, frames: usize) -> Result<FrameCost> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let _service = match runtime {
        Runtime::Monado => Some(start_monado(folder, program)?),
        Runtime::Simulator => {
            let runtime = json!({ "library_path": beside("libxr_sim_runtime.so")? });
            let manifest = folder.join("runtime.manifest");
            fs::write(
                &manifest,
                json!({ "file_format_version": "1.0.0", "runtime": runtime }).to_string(),
            )?;
            program.env("XR_RUNTIME_JSON", manifest);
            None
        }
    };
    let layer = json!({
        "name": PROBE,
        "library_path": beside("libframe_probe.so")?,
        "api_version": "1.1",
        "implementation_version": "1",
        "description": "CPU time per frame",
    });
    fs::write(
        folder.join("probe.json"),
        json!({ "file_format_version": "1.0.0", "api_layer": layer }).to_string(),
    )?;
    let output = folder.join("samples.txt");
    program.env("XR_API_LAYER_PATH", folder).env("XR_ENABLE_API_LAYERS", PROBE);
    program
        .env("FRAME_PROBE_FRAMES", (WARM_UP_FRAMES + frames).to_string())
        .env("FRAME_PROBE_OUTPUT", &output);
    // Its input stays open, since hello_xr ends when that does.
    let mut process = Process::spawn(program)?;
    process.wait(std::time::Duration::from_secs(600))?;
    let samples =
        fs::read_to_string(output).with_context(|| process.output().unwrap_or_default())?;
    steady_cost(&samples)
}

/// The median frame of the thread, and the mean of the process, whose other threads work in bursts.
fn steady_cost(samples: &str) -> Result<FrameCost> {
    let parse = |line: &str| {
        line.split(' ').map(|time| Ok(time.parse::<f64>()? / 1e3)).collect::<Result<Vec<_>>>()
    };
    let samples = samples.lines().skip(WARM_UP_FRAMES).map(parse).collect::<Result<Vec<_>>>()?;
    let steps = |clock: usize| samples.windows(2).map(move |pair| pair[1][clock] - pair[0][clock]);
    Ok(FrameCost {
        thread: median(steps(0).collect()),
        process: steps(1).sum::<f64>() / steps(1).len() as f64,
    })
}

/// A fresh service with simulated devices and no network listener, for `client` alone.
fn start_monado(folder: &Path, client: &mut Command) -> Result<Process> {
    let mut service = measured("monado-service");
    service.envs([
        ("SIMULATED_ENABLE", "1"),
        ("SIMULATED_LEFT", "simple"),
        ("SIMULATED_RIGHT", "simple"),
    ]);
    service.envs([("XRT_NO_STDIN", "1"), ("XRT_COMPOSITOR_NULL", "1")]);
    for command in [&mut service, client] {
        command.env("XDG_RUNTIME_DIR", folder).env("XDG_CONFIG_HOME", folder);
        command.env(
            "XR_RUNTIME_JSON",
            std::env::var_os("XR_RUNTIME_JSON").unwrap_or(MONADO_MANIFEST.into()),
        );
    }
    let mut service = Process::spawn(&mut service)?;
    service.wait_for_listener(&folder.join("monado_comp_ipc"))?;
    Ok(service)
}
