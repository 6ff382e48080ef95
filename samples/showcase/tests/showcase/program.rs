//! The sample as a program.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use xr_lab::picture::{self, RgbaImage};
use xr_lab::{PATIENCE, Process, validation};

use crate::RHI;

/// The left eye of a Quest 2 is then 144 x 158.
const SMALL: &str = "--no-window --frames 2 --render-scale 0.1";

pub(crate) struct Drawn {
    pub(crate) picture: RgbaImage,
    pub(crate) report: Value,
}

fn spawn(folder: &Path, flags: &str) -> Result<Process> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_showcase"));
    command.current_dir(folder).arg(RHI).args(SMALL.split(' ')).args(flags.split_whitespace());
    Process::spawn(&mut command)
}

/// Draws two small frames with validation on, in a folder that holds `files`.
pub(crate) fn draw_with(files: &[(&str, &[u8])], flags: &str) -> Result<Drawn> {
    let folder = folder_of(files)?;
    // Wine shows a Windows program no Vulkan layers.
    let validate = if cfg!(windows) && flags.contains("-rhi=vulkan") { "" } else { "--validate" };
    let flags = format!("{validate} --capture eyes.png --report run.json {flags}");
    validation::ensure_clean(&spawn(folder.path(), &flags)?.finish()?)?;
    Ok(Drawn {
        picture: picture::load(folder.path().join("eyes.png"))?,
        report: serde_json::from_slice(&std::fs::read(folder.path().join("run.json"))?)?,
    })
}

pub(crate) fn draw(flags: &str) -> Result<Drawn> {
    draw_with(&[], flags)
}

/// Fails unless the run ends with status 2 and says `cause`.
pub(crate) fn ensure_refused(files: &[(&str, &[u8])], flags: &str, cause: &str) -> Result<()> {
    let folder = folder_of(files)?;
    let mut process = spawn(folder.path(), flags)?;
    let (status, said) = (process.wait(PATIENCE)?, process.output()?);
    ensure!(status.code() == Some(2) && said.contains(cause), "{flags}: {status}:\n{said}");
    Ok(())
}

fn folder_of(files: &[(&str, &[u8])]) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes)?;
    }
    Ok(folder)
}

#[test]
fn it_outlasts_a_hostile_runtime_on_every_preset() -> Result<()> {
    let flags = [crate::RHI, "--render-scale", "0.15", "--msaa", "1", "--pipeline", "mobile"];
    xr_launch::Playtest::stress_with(&flags, showcase::run, 800..809, |_| Ok(()))
}
