//! Running a test's body in a process of its own.
//!
//! The Khronos loader allows one instance in a process, and it and Monado's client read the
//! environment, which a test cannot change safely while others run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use crate::monado::{self, Monado, MonadoOptions};
use crate::{PATIENCE, Process, validation};

/// Set in the child alone: a folder that its parent made for it.
const FOLDER: &str = "XR_LAB_TEST_FOLDER";
/// Left there by the child, since a test binary that matches no test also exits with success.
const FINISHED: &str = "finished";

/// Runs `body` in a new process that has `environment` added, and returns all that it printed.
///
/// The calling test is run again in that process, where this call runs `body` and exits. So call
/// it once, first thing, on the test's own thread.
pub fn isolated(
    environment: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    body: impl FnOnce() -> Result<()>,
) -> Result<String> {
    rerun(
        |command, _| {
            command.envs(environment);
        },
        |_| body(),
    )
}

/// Runs `body` as [`isolated`] does, with a new Monado as the process's OpenXR runtime and with
/// Vulkan and OpenXR validation on. Any message from those fails the call.
///
/// ```no_run
/// # use xr_lab::{MonadoOptions, with_monado};
/// # fn test() -> anyhow::Result<()> {
/// with_monado(MonadoOptions::default(), |monado| {
///     // Start XR through the Khronos loader here.
///     monado.devices(|devices| devices.right.trigger = 1.0)?;
///     monado.restart()
/// })
/// # }
/// ```
pub fn with_monado(
    options: MonadoOptions,
    body: impl FnOnce(&mut Monado) -> Result<()>,
) -> Result<()> {
    let output = rerun(
        |command, folder| {
            command.envs(monado::client_environment(folder)).envs(validation::environment());
        },
        |folder| body(&mut Monado::start_in(folder, options)?),
    )?;
    validation::ensure_clean(&output)
}

fn rerun(
    prepare: impl FnOnce(&mut Command, &Path),
    body: impl FnOnce(&Path) -> Result<()>,
) -> Result<String> {
    if let Some(folder) = env::var_os(FOLDER).map(PathBuf::from) {
        body(&folder)?;
        fs::write(folder.join(FINISHED), "")?;
        std::process::exit(0);
    }

    let thread = thread::current();
    let test = thread.name().context("only a test's own thread can rerun the test")?;
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(env::current_exe()?);
    command.args([test, "--exact", "--include-ignored", "--nocapture"]).env(FOLDER, folder.path());
    prepare(&mut command, folder.path());

    let mut child = Process::spawn(&mut command)?;
    // Longer than any one wait in the child, whose own error says more.
    let status = child.wait(3 * PATIENCE)?;
    let output = child.output()?;
    let finished = status.success() && folder.path().join(FINISHED).exists();
    ensure!(finished, "{test} did not finish in its own process ({status}):\n{output}");
    print!("{output}");
    Ok(output)
}
