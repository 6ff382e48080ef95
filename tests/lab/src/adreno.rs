//! Mesa's driver for Adreno over a kernel that does nothing. It compiles shaders and lays out tiles,
//! and executes nothing, so what it reports is static and no timing.

use std::collections::HashMap;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{BACKPORTS, Process, validation};

/// The nearest to Quest 2's 650 that Mesa can stand in for.
const GPU: &str = "660";

/// What the compiler made of a fragment shader.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    /// With the `nop`s that wait for results.
    pub instructions: u32,
    /// How many a core can hold at once, of 16.
    pub waves: u32,
}

/// What the driver reported of a sample's run.
#[derive(Debug)]
pub struct Run {
    /// All that was printed.
    pub output: String,
    /// The sample's `--report`.
    pub report: serde_json::Value,
    trace: String,
}

/// Runs a sample for some frames with the Quest profile and Vulkan validation.
pub fn run(program: &str, flags: &[&str]) -> Result<Run> {
    let (folder, libraries) =
        (tempfile::tempdir()?, format!("{BACKPORTS}/usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let mut command = Command::new(program);
    command.args(["--profile", "quest", "--no-window", "--validate", "--frames", "12"]);
    command.args(["--report", "report.json"]).args(flags).current_dir(&folder);
    command.env("LD_PRELOAD", format!("{libraries}/libfreedreno_noop_drm_shim.so"));
    command.env("LD_LIBRARY_PATH", libraries).env("FD_GPU_ID", GPU);
    command
        .env("VK_DRIVER_FILES", format!("{BACKPORTS}/usr/share/vulkan/icd.d/freedreno_icd.json"));
    command.envs([("NODEVICE_SELECT", "1"), ("MESA_SHADER_CACHE_DISABLE", "1")]);
    command.envs([
        ("IR3_SHADER_DEBUG", "fs"),
        ("TU_DEBUG", "perf"),
        ("RUST_LOG", "info,rhi=debug"),
    ]);
    command.envs([("MESA_GPU_TRACES", "print"), ("MESA_GPU_TRACEFILE", "trace")]);
    let output = Process::run(&mut command)?;
    validation::ensure_clean(&output)?;
    let read = |name| std::fs::read_to_string(folder.path().join(name));
    Ok(Run { output, report: serde_json::from_str(&read("report.json")?)?, trace: read("trace")? })
}

impl Run {
    /// The fragment shader of the first pipeline whose line in the log starts with this.
    pub fn shader(&self, pipeline: &str) -> Result<Shader> {
        let (before, _) = self
            .output
            .split_once(&format!("made the pipeline {pipeline}"))
            .context("no such pipeline")?;
        let own = before.rsplit("made the pipeline").next().unwrap_or_default();
        let figure = |name| {
            let mut lines =
                own.lines().filter_map(|line| line.split_once("; FRAG prog")?.1.split_once(name));
            lines.next_back()?.0.rsplit(' ').next()?.parse().ok()
        };
        let (instructions, waves) =
            figure(" instr,").zip(figure(" max_waves")).context("it compiled no shader")?;
        Ok(Shader { instructions, waves })
    }

    /// Fails unless every frame's eyes are one pass in tile memory, with 4x MSAA and a density map,
    /// which loads nothing and stores one sample of its colour, and of its depth if that is submitted.
    pub fn ensure_eyes_stay_in_tiles(&self, submits_depth: bool) -> Result<()> {
        let passes = self.trace.split("start_render_pass:").skip(1);
        let fields = passes.map(|pass| {
            let lines = pass
                .lines()
                .take(1)
                .chain(pass.lines().find_map(|it| Some(it.split_once("end_render_pass:")?.1)));
            lines
                .flat_map(|line| line.split(','))
                .filter_map(|it| it.trim().split_once('='))
                .collect::<HashMap<_, _>>()
        });
        let width = self.report["views"][0][0].to_string();
        let eyes: Vec<_> = fields.filter(|pass| pass.get("width") == Some(&&*width)).collect();
        ensure!(self.report["frames"] == eyes.len(), "the eyes had {} passes", eyes.len());
        let (attachments, bytes) = if submits_depth { ("5", "8") } else { ("4", "4") };
        let expected = [
            ("tiledRender", "true"),
            ("maxSamples", "4"),
            ("attachment_count", attachments),
            ("loadCPP", "0"),
            ("storeCPP", bytes),
        ];
        for pass in eyes {
            ensure!(expected.iter().all(|(name, value)| pass.get(name) == Some(value)), "{pass:?}");
        }
        let complaint = self
            .output
            .lines()
            .find(|it| it.contains("Disabling fragment density") || it.starts_with("warning:"));
        ensure!(complaint.is_none(), "{complaint:?}");
        Ok(())
    }
}
