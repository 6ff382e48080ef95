//! Child processes that keep their output and never outlive their test.

use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, mem, thread};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

/// How long a wait lasts before it counts as a hang. Generous, for a busy machine with no GPU.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `probe` gives a value, and fails after [`PATIENCE`], naming `what` was awaited.
pub fn wait_until<T>(what: &str, probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    poll(what, PATIENCE, probe)
}

fn poll<T>(what: &str, limit: Duration, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(value) = probe()? {
            return Ok(value);
        }
        ensure!(start.elapsed() < limit, "waited {limit:?} in vain for {what}");
        thread::sleep((start.elapsed() / 10).clamp(SHORTEST_NAP, LONGEST_NAP));
    }
}

const SHORTEST_NAP: Duration = Duration::from_millis(10);
const LONGEST_NAP: Duration = Duration::from_millis(200);

/// A running program. It is killed when this is dropped, and on Linux when this process dies.
#[derive(Debug)]
pub struct Process {
    name: String,
    child: Child,
    log: NamedTempFile,
    _keeps_parent_thread: mpsc::Sender<()>,
}

impl Process {
    /// Starts `command`, which is used up, with an open standard input and both outputs captured.
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        let mut command = mem::replace(command, Command::new(&name));
        let log = NamedTempFile::new()?;
        let writer = log.reopen()?;
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        #[cfg(target_os = "linux")]
        die_with_parent(&mut command);

        // Linux takes the spawning thread for the parent, so that thread must last as long as we do.
        let (keep, dropped) = mpsc::channel();
        let (spawned, child) = mpsc::channel();
        thread::spawn(move || {
            spawned.send(command.spawn()).ok();
            dropped.recv().ok();
        });
        let child = child.recv()?.with_context(|| format!("cannot start {name}"))?;
        Ok(Self { name, child, log, _keeps_parent_thread: keep })
    }

    /// Runs `command` to a successful end and returns its output.
    pub fn run(command: &mut Command) -> Result<String> {
        Self::spawn(command)?.finish()
    }

    /// The process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Standard output and standard error so far, interleaved.
    pub fn output(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.log.path())?).into_owned())
    }

    /// Like [`wait_until`], but fails at once if the program ends first. Errors carry its output.
    pub fn wait_until<T>(
        &mut self,
        what: &str,
        mut probe: impl FnMut(&Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let result = wait_until(what, || {
            let ended = self.child.try_wait()?;
            match (probe(self)?, ended) {
                (None, Some(status)) => bail!("{} ended ({status}) before {what}", self.name),
                (value, _) => Ok(value),
            }
        });
        self.explain(result)
    }

    /// Waits until the output holds `text`. A C program holds its standard output back in a buffer.
    pub fn wait_for_output(&mut self, text: &str) -> Result<()> {
        let what = format!("the output {text:?}");
        self.wait_until(&what, |process| Ok(process.output()?.contains(text).then_some(())))
    }

    /// Waits until it listens on a Unix socket, which refuses clients when its file first appears.
    pub fn wait_for_listener(&mut self, socket: &std::path::Path) -> Result<()> {
        const LISTENING: &str = " 00010000 ";
        let (table, name) = (format!("/proc/{}/net/unix", self.id()), socket.to_string_lossy());
        self.wait_until(&name, |_| {
            let sockets = std::fs::read_to_string(&table).unwrap_or_default();
            Ok(sockets
                .lines()
                .any(|it| it.contains(LISTENING) && it.ends_with(&*name))
                .then_some(()))
        })
    }

    /// Closes standard input, which is how hello_xr is told to stop.
    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Sends the signal of Ctrl-C.
    #[cfg(unix)]
    pub fn interrupt(&mut self) -> Result<()> {
        self.signal(libc::SIGINT)
    }

    /// Sends it a signal.
    #[cfg(unix)]
    pub fn signal(&mut self, signal: i32) -> Result<()> {
        ensure!(self.child.try_wait()?.is_none(), "{} has already ended", self.name);
        // SAFETY: `kill` takes no pointers, and the id is still ours, as the child is not reaped.
        let result = unsafe { libc::kill(self.id().cast_signed(), signal) };
        ensure!(result == 0, std::io::Error::last_os_error());
        Ok(())
    }

    /// Waits at most `limit` for the program to end, with whatever status.
    pub fn wait(&mut self, limit: Duration) -> Result<ExitStatus> {
        let result = poll("the program to end", limit, || Ok(self.child.try_wait()?));
        self.explain(result)
    }

    /// Waits for the program to end successfully, and returns its output.
    pub fn finish(mut self) -> Result<String> {
        let status = self.wait(PATIENCE)?;
        let output = self.output()?;
        ensure!(status.success(), "{} failed ({status}):\n{output}", self.name);
        Ok(output)
    }

    fn explain<T>(&self, result: Result<T>) -> Result<T> {
        result.or_else(|error| bail!("{error:#}\noutput of {}:\n{}", self.name, self.output()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[cfg(target_os = "linux")]
fn die_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    // Ctrl-C is for the program in the foreground, which may still need this one to shut down.
    command.process_group(0);
    // SAFETY: `prctl` is a bare system call, so it may run between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}
