//! Running other programs, beyond what cargo-xr does.

use std::ffi::OsStr;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Context, Result};
pub(crate) use cargo_xr::shell::Run;
use cargo_xr::shell::{cannot_start, line};

pub(crate) trait HandOver {
    /// Runs a user's program and returns its status to pass on. Ctrl-C is left to the program,
    /// so that whatever we started for it stays up while it shuts down.
    fn hand_over(&mut self) -> Result<ExitCode>;
}

impl HandOver for Command {
    fn hand_over(&mut self) -> Result<ExitCode> {
        let mut child = self.spawn().with_context(|| cannot_start(self))?;
        #[cfg(unix)]
        // SAFETY: ignoring a signal installs no handler.
        unsafe {
            libc::signal(libc::SIGINT, libc::SIG_IGN);
        }
        let status = child.wait()?;
        let code = status.code().with_context(|| format!("{} ended: {status}", line(self)))?;
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }
}

/// The command whose program and arguments are `words`.
pub(crate) fn command(words: &[impl AsRef<OsStr>]) -> Result<Command> {
    let (program, arguments) = words.split_first().context("no command was given")?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

/// Tells the user what happens next.
pub(crate) fn announce(step: impl std::fmt::Display) {
    eprintln!("xtask: {step}");
}

/// Does one step of a long check, and says how long it took.
pub(crate) fn step<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    announce(what);
    let start = Instant::now();
    let outcome = work().with_context(|| what.to_owned())?;
    announce(format!("{} s for {what}", start.elapsed().as_secs()));
    Ok(outcome)
}
