//! Running other programs, with errors that name the command.

use std::ffi::OsStr;
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

pub(crate) trait Run {
    /// Runs the command on our own terminal, and fails if it does.
    fn run(&mut self) -> Result<()>;

    /// Runs the command and returns its standard output.
    fn read(&mut self) -> Result<String>;

    /// Runs a user's program and returns its status to pass on. Ctrl-C is left to the program,
    /// so that whatever we started for it stays up while it shuts down.
    fn hand_over(&mut self) -> Result<ExitCode>;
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

fn check(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{} failed ({status})", line(command));
    Ok(())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

fn line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!("`{}`", words.collect::<Vec<_>>().join(OsStr::new(" ")).display())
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
