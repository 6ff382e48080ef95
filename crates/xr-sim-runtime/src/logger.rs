//! Passes the simulator's messages out of a program that knows nothing of them.

use std::fs::File;
use std::io::Write;

use log::{LevelFilter, Log, Metadata, Record};
use xr_sim::Violation;

/// `eprintln!` would panic on a closed pipe, and a panic in a C call ends the program.
pub(crate) fn report(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "xr-sim: {message}");
}

struct Logger {
    violations: Option<File>,
}

impl Log for Logger {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        let line = format!("{}\n", record.args());
        report(record.args());
        if let Some(mut file) = self.violations.as_ref()
            && record.target() == Violation::LOG_TARGET
            && let Err(error) = file.write_all(line.as_bytes())
        {
            report(format_args!("XR_SIM_VIOLATIONS: {error}"));
        }
    }

    fn flush(&self) {}
}

/// A dynamic library has a copy of `log` to itself, so this cannot displace the program's logger.
pub(crate) fn install(violations: Option<File>) {
    if log::set_boxed_logger(Box::new(Logger { violations })).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}
