//! The CPU time of a frame of cubes, against other programs on the same runtime.

use crate::{
    Options, beside, measured, median,
    table::{self, Target},
};
use anyhow::{Context, Result};
use serde_json::json;
use std::{fs, path::Path, process::Command};
use xr_lab::Process;

const PROBE: &str = "XR_APILAYER_frame_probe";
const MONADO_MANIFEST: &str = "/usr/share/openxr/1/openxr_monado.json";
const WARM_UP_FRAMES: usize = 40;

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

pub(crate) fn run(runtime: Runtime, options: &Options) -> Result<()> {
    let cubes_flags = ["-xr=openxr", "--no-window", "--msaa=1", "--depth=off", "--hidden-area=off"];
    let mut programs =
        vec![(beside("cubes")?, &cubes_flags[..]), ("hello_xr".into(), &["-g", "Vulkan2"])];
    programs.extend(options.openxr_example.clone().map(|example| (example, &[][..])));

    let mut runs = vec![Vec::new(); programs.len()];
    for _ in 0..options.runs {
        for ((program, flags), costs) in programs.iter().zip(&mut runs) {
            let cost = measure(measured(program).args(*flags), runtime, options.frames);
            costs.push(cost.with_context(|| format!("while measuring {}", program.display()))?);
        }
    }
    let thread = |program: usize| median(runs[program].iter().map(|cost| cost.thread).collect());
    let process = |program: usize| median(runs[program].iter().map(|cost| cost.process).collect());

    let (place, target) = match runtime {
        Runtime::Simulator => ("the simulator", 0.5),
        Runtime::Monado => ("Monado", 0.65),
    };
    let row = |name: String, ours, baseline, target| {
        table::row(&name, "µs", ours, Some(baseline), Target::Ratio(target))
    };
    row(
        format!("cubes' frame thread against hello_xr's, on {place}"),
        thread(0),
        thread(1),
        target,
    );
    row(
        format!("cubes' whole process against hello_xr's, on {place}"),
        process(0),
        process(1),
        1.0,
    );
    if options.openxr_example.is_some() {
        row(
            format!("cubes' frame thread against the `openxr` example's, on {place}"),
            thread(0),
            thread(2),
            1.0,
        );
    } else {
        eprintln!("the openxr crate's example was not measured: name it with --openxr-example");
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
    service.wait_until("Monado's socket", |_| {
        Ok(folder.join("monado_comp_ipc").exists().then_some(()))
    })?;
    Ok(service)
}
