//! The system's requests to end. Each asks the engine to quit, so that it leaves XR in good order
//! and writes its files. Only a second Ctrl-C does not wait for that: other requests often come twice.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use xr_driver::Signals;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static HAD_CTRL_C: AtomicBool = AtomicBool::new(false);

#[cfg(unix)]
pub(crate) fn quit_on_request(signals: Arc<Signals>) -> Result<()> {
    use std::io::{self, PipeWriter, Read, Write};

    static WAKE: OnceLock<PipeWriter> = OnceLock::new();
    static WOKEN: AtomicBool = AtomicBool::new(false);

    extern "C" fn on_signal(signal: libc::c_int) {
        if signal == libc::SIGINT && HAD_CTRL_C.swap(true, Relaxed) {
            // SAFETY: unlike `exit`, this is allowed here, and runs no driver's code that may hang.
            unsafe { libc::_exit(INTERRUPTED) };
        }
        if let (Some(mut wake), false) = (WAKE.get(), WOKEN.swap(true, Relaxed)) {
            wake.write_all(&[0]).ok();
        }
    }

    let (mut woken, wake) = io::pipe()?;
    ensure!(WAKE.set(wake).is_ok(), "`main` may run only once");
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || woken.read_exact(&mut [0]).map(|()| signals.quit()))?;
    let handler = on_signal as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: the handler uses only atomics, `write` and `_exit`, which a signal handler may.
    unsafe {
        libc::signal(libc::SIGINT, handler);
        libc::signal(libc::SIGTERM, handler);
        // `nohup` has the program ignore its terminal's end.
        if libc::signal(libc::SIGHUP, libc::SIG_IGN) != libc::SIG_IGN {
            libc::signal(libc::SIGHUP, handler);
        }
        // A write past the limit on file size then fails, with its cause.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    Ok(())
}

#[cfg(windows)]
pub(crate) fn quit_on_request(signals: Arc<Signals>) -> Result<()> {
    use windows::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
    use windows::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

    static SIGNALS: OnceLock<Arc<Signals>> = OnceLock::new();

    /// Windows runs it on a thread of its own.
    extern "system" fn on_event(event: u32) -> windows::core::BOOL {
        SIGNALS.get().inspect(|signals| signals.quit());
        if !matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
            // The console is closing, and Windows ends the process as soon as this returns.
            loop {
                std::thread::park();
            }
        }
        if HAD_CTRL_C.swap(true, Relaxed) {
            // SAFETY: the handle is this process's own. No driver's code runs, which may hang.
            unsafe { TerminateProcess(GetCurrentProcess(), INTERRUPTED.cast_unsigned()) }.ok();
        }
        true.into()
    }

    ensure!(SIGNALS.set(signals).is_ok(), "`main` may run only once");
    // SAFETY: the handler is sound on any thread, at any time.
    Ok(unsafe { SetConsoleCtrlHandler(Some(on_event), true) }?)
}
