//! The files that a run writes, each of which takes its name only once it is whole.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Options;

pub(super) struct Output<'a> {
    flag: &'static str,
    file: &'a Path,
    folder: tempfile::TempDir,
}

impl<'a> Output<'a> {
    pub(super) fn all(options: &'a Options, command: &mut Command) -> Result<Vec<Self>> {
        let inputs = [&options.headset, &options.replay, &options.script].into_iter().flatten();
        let mut taken: Vec<_> = inputs.filter_map(|it| it.canonicalize().ok()).collect();
        let mut outputs = Vec::new();
        for (flag, variable, file) in [
            ("--capture", "XR_SIM_PICTURE", &options.capture),
            ("--record", "XR_SIM_RECORD", &options.record),
        ] {
            let Some(file) = file else { continue };
            let real = file.canonicalize().or_else(|_| std::path::absolute(file))?;
            ensure!(!taken.contains(&real), "{flag} {} is also an input or output", file.display());
            let folder = tempfile::tempdir_in(real.parent().unwrap_or(&real));
            let folder = folder.with_context(|| format!("cannot write {}", file.display()))?;
            let output = outputs.push_mut(Self { flag, file, folder });
            command.env(variable, output.partial());
            taken.push(real);
        }
        Ok(outputs)
    }

    fn partial(&self) -> PathBuf {
        self.folder.path().join("partial")
    }

    pub(super) fn keep(self) -> Result<()> {
        let is_written = self.partial().metadata().is_ok_and(|it| it.len() > 0);
        ensure!(is_written, "there is no frame for {}", self.flag);
        let moved = std::fs::rename(self.partial(), self.file);
        moved.with_context(|| format!("cannot write {}", self.file.display()))
    }
}
