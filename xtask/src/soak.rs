//! `cargo xtask soak`: a long run on the simulator, in which nothing may grow.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::cargo;
use crate::shell::HandOver;

/// It is not optimised, so that overflow checks and debug assertions stay in.
pub(crate) fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let mut soak = cargo::cargo();
    soak.args(["run", "--package=system-tests", "--example=soak", "--"]).args(arguments).hand_over()
}
