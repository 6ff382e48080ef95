//! The figures that come from running the samples on the simulator, and reading their reports.

use crate::{
    Options, beside, measured, median,
    table::{self, Target},
};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::{
    fs,
    time::{Duration, Instant},
};

const STARTUP_RUNS: usize = 9;
/// Small enough that no CPU figure includes waiting for the GPU.
const CPU_BOUND_SCALE: &str = "--render-scale=0.1";

/// Several runs of showcase with the same flags.
struct Runs(Vec<Value>);

impl Runs {
    fn of(options: &Options, flags: &[&[&str]]) -> Result<Self> {
        Self::in_turns(options, [flags]).map(|[runs]| runs)
    }

    /// Turns keep a machine whose speed drifts from favouring one set of flags.
    fn in_turns<const N: usize>(options: &Options, sets: [&[&[&str]]; N]) -> Result<[Self; N]> {
        let mut all = [(); N].map(|()| Self(Vec::new()));
        for _ in 0..options.runs {
            for (runs, flags) in all.iter_mut().zip(sets) {
                runs.0.push(run_showcase(&flags.concat(), options.frames)?);
            }
        }
        Ok(all)
    }

    /// The median of the report's figure at a JSON pointer.
    fn figure(&self, pointer: &str) -> Result<f64> {
        let values = self.0.iter().map(|report| report.pointer(pointer)?.as_f64());
        values
            .collect::<Option<_>>()
            .map(median)
            .with_context(|| format!("this GPU does not report {pointer}"))
    }

    fn compare(
        &self,
        baseline: &Self,
        pointer: &str,
        name: &str,
        unit: &str,
        ratio: f64,
    ) -> Result<()> {
        table::row(
            name,
            unit,
            self.figure(pointer)?,
            Some(baseline.figure(pointer)?),
            Target::Ratio(ratio),
        );
        Ok(())
    }
}

/// The report, with the peak of resident memory added as `peak_mib`.
fn run_showcase(flags: &[&str], frames: usize) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let report = folder.path().join("report.json");
    let mut showcase = measured(beside("showcase")?);
    showcase
        .args(["--no-window", "--frames", &frames.to_string(), "--report"])
        .arg(&report)
        .args(flags);
    let mut child = showcase.env("RUST_LOG", "warn").stdout(std::process::Stdio::null()).spawn()?;
    let mut peak_kib = None;
    while child.try_wait()?.is_none() {
        peak_kib = peak_memory_kib(child.id()).or(peak_kib);
        std::thread::sleep(Duration::from_millis(10));
    }
    ensure!(child.wait()?.success(), "{showcase:?} failed");
    let mut report: Value = serde_json::from_slice(&fs::read(report)?)?;
    report["peak_mib"] = peak_kib.map(|kib| kib / 1024.0).into();
    Ok(report)
}

fn peak_memory_kib(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

pub(crate) fn showcase(options: &Options) -> Result<()> {
    many_draws(options)?;
    many_objects(options)?;
    gpu_savings(options)
}

fn many_draws(options: &Options) -> Result<()> {
    let draws: &[&str] = &["--objects=2000", "--draw-per-object", CPU_BOUND_SCALE];
    let [multiview, per_view, latched] = Runs::in_turns(
        options,
        [&[draws], &[draws, &["--stereo=per-view"]], &[draws, &["--late-latch"]]],
    )?;
    ensure!(multiview.figure("/draw_calls")? >= 2000.0, "fewer than 2,000 objects were drawn");
    multiview.compare(
        &per_view,
        "/record_us",
        "Recording 2,000 draws: multiview against per-view",
        "µs",
        0.55,
    )?;
    latched.compare(
        &multiview,
        "/pose_age_us",
        "Last pose sample to submit, 2,000 draws: latched against not",
        "µs",
        0.1,
    )
}

fn many_objects(options: &Options) -> Result<()> {
    let [few, many] = Runs::in_turns(
        options,
        [&[&["--objects=10000", CPU_BOUND_SCALE]], &[&["--objects=100000", CPU_BOUND_SCALE]]],
    )?;
    table::row(
        "CPU a frame with 10,000 objects",
        "µs",
        few.figure("/cpu_us")?,
        None,
        Target::Limit(1000.0),
    );
    many.compare(&few, "/cpu_us", "CPU a frame: 100,000 objects against 10,000", "µs", 10.0)?;
    many.compare(&few, "/peak_mib", "Peak memory: 100,000 objects against 10,000", "MiB", 10.0)
}

fn gpu_savings(options: &Options) -> Result<()> {
    /// The part of each of the Index's views that its lenses hide.
    const HIDDEN_SHARE: f64 = 0.2488;
    let scale = format!("--render-scale={}", options.render_scale);
    let on_index = |flags: &[&str]| Runs::of(options, &[&["--headset=index", &scale], flags]);
    let mask = |pipeline| {
        let flag = format!("--pipeline={pipeline}");
        let masked = on_index(&[&flag, "--hidden-area=on"])?;
        let plain = on_index(&[&flag, "--hidden-area=off"])?;
        let name =
            format!("Fragment invocations, {pipeline}: with the hidden area mask against without");
        masked.compare(&plain, "/fragment_invocations", &name, "", 1.0 - 0.9 * HIDDEN_SHARE)?;
        anyhow::Ok(masked)
    };
    mask("mobile")?;
    let masked = mask("desktop")?;
    let best = on_index(&["--hidden-area=on", "--foveation=medium"])?;
    let name = "The forward pass's fragment invocations: medium foveation against none";
    best.compare(&masked, "/passes/forward/fragment_invocations", name, "", 0.65)
}

/// The whole of a one-frame run, which bounds the time to its first frame from above.
pub(crate) fn startup() -> Result<()> {
    let once = |_| {
        let start = Instant::now();
        let output = measured(beside("cubes")?).args(["--no-window", "--frames=1"]).output()?;
        ensure!(
            output.status.success(),
            "cubes failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let times = (0..STARTUP_RUNS).map(once).collect::<Result<_>>()?;
    table::row(
        "cubes from start, through its first frame, to exit",
        "ms",
        median(times),
        None,
        Target::Limit(500.0),
    );
    Ok(())
}
