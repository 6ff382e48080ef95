//! The sample as a program, in a folder of its own.

use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use xr_lab::picture::{self, RgbaImage};
use xr_lab::{PATIENCE, Process, validation};

use super::RHI;

pub(crate) struct Program {
    pub(crate) folder: TempDir,
}

impl Program {
    pub(crate) const PATH: &str = env!("CARGO_BIN_EXE_cubes");

    pub(crate) fn new() -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()? })
    }

    /// Starts `command`, which names [`Program::PATH`], with more flags.
    pub(crate) fn spawn(&self, mut command: Command, flags: &str) -> Result<Process> {
        command.current_dir(self.folder.path()).env("RUST_LOG", "info,xr_core=debug");
        Process::spawn(command.arg(RHI).args(flags.split_whitespace()))
    }

    /// A command for a small, validated run with no window.
    pub(crate) fn command() -> Command {
        let mut command = Command::new(Self::PATH);
        command.args(["--no-window", "--validate", "--render-scale", "0.15"]);
        command
    }

    /// Runs [`Program::command`] to a clean end, and returns what it printed.
    pub(crate) fn run(&self, flags: &str) -> Result<String> {
        let output = self.spawn(Self::command(), flags)?.finish()?;
        validation::ensure_clean(&output)?;
        Ok(output)
    }

    /// Runs `command`, which must end with `status` and not by a panic.
    pub(crate) fn ends_with(&self, status: i32, command: Command, flags: &str) -> Result<String> {
        let mut process = self.spawn(command, flags)?;
        let (ended, output) = (process.wait(PATIENCE)?, process.output()?);
        ensure!(ended.code() == Some(status), "{flags}: {ended}, not {status}:\n{output}");
        ensure!(!output.contains("panicked"), "{flags}:\n{output}");
        Ok(output)
    }

    /// Runs `command`, which must say once why XR cannot start, draw flat, and succeed. Returns
    /// that message.
    #[cfg(target_os = "linux")]
    pub(crate) fn falls_back_to_flat(&self, command: Command) -> Result<String> {
        let flags = "-xr=openxr --frames 40 --msaa 1 --capture flat.png --report flat.json";
        let output = self.ends_with(0, command, flags)?;
        let report = self.json("flat.json")?;
        ensure!(report["flat_frames"] == 40 && report["runtime"].is_null(), "{report}");
        let blue = picture::find(&self.picture("flat.png")?, |colour| colour == [0, 0, 255]);
        ensure!(blue.is_some(), "the flat picture shows no cube");
        Self::only_complaint(&output)
    }

    /// The sample's one warning or error in `output`.
    pub(crate) fn only_complaint(output: &str) -> Result<String> {
        let is_complaint = |line: &&str| line.starts_with("warning:") || line.starts_with("error:");
        let complaints: Vec<_> = output.lines().filter(is_complaint).collect();
        ensure!(complaints.len() == 1, "expected one message:\n{output}");
        Ok(complaints[0].to_owned())
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(std::fs::write(self.folder.path().join(name), text)?)
    }

    pub(crate) fn picture(&self, name: &str) -> Result<RgbaImage> {
        picture::load(self.folder.path().join(name))
    }

    pub(crate) fn json(&self, name: &str) -> Result<serde_json::Value> {
        Ok(serde_json::from_slice(&std::fs::read(self.folder.path().join(name))?)?)
    }
}
