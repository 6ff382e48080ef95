//! One run of a program on the simulator, and what it leaves.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(super) struct Run {
    folder: TempDir,
}

impl Run {
    /// The command differs from the user's own only in its environment.
    pub(super) fn prepare(library: &Path, program: &[OsString]) -> Result<(Self, Command)> {
        let run = Self { folder: tempfile::tempdir()? };
        let runtime = json!({ "name": "xr-sim", "library_path": library.to_string_lossy() });
        let manifest = json!({ "file_format_version": "1.0.0", "runtime": runtime });
        fs::write(run.file("runtime.json"), manifest.to_string())?;
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]).env("XR_RUNTIME_JSON", run.file("runtime.json"));
        command.env("XR_SIM_VIOLATIONS", run.file("violations"));
        command.env("XR_SIM_ANSWERS", run.file("answers"));
        Ok((run, command))
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `None` if the simulator never started.
    pub(super) fn violations(&self) -> Option<Vec<String>> {
        Some(fs::read_to_string(self.file("violations")).ok()?.lines().map(Into::into).collect())
    }

    /// The script's answers so far.
    pub(super) fn answers(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.file("answers")).unwrap_or_default();
        text.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    /// How the script ended, or `None` if it has not.
    pub(super) fn outcome(&self) -> Option<Result<(), String>> {
        let last = self.answers().pop()?;
        match last["error"].as_str() {
            Some(error) => Some(Err(format!("line {}: {error}", last["line"]))),
            None => (last["end"] == true).then_some(Ok(())),
        }
    }
}
