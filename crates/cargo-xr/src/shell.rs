//! Running other programs, with errors that name the command.

use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

/// Ways to run a command.
pub trait Run {
    /// Runs the command on our own terminal, and fails if it does.
    fn run(&mut self) -> Result<()>;

    /// Runs the command and returns its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        check(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        check(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn check(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{} failed ({status})", line(command));
    Ok(())
}

/// The message for a program that is missing.
pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// A command's words, for a message.
pub fn line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!("`{}`", words.collect::<Vec<_>>().join(OsStr::new(" ")).display())
}

/// The value of an environment variable, unless it is empty.
pub fn setting(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// Tells the user what happens next.
pub fn announce(step: impl std::fmt::Display) {
    eprintln!("xr: {step}");
}
