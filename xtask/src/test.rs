//! `cargo xtask test`.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use crate::shell::{Run, announce};
use crate::{android, cargo, lab, vulkan, wine};

/// A part of the tests.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Part {
    /// The tests that need only a Vulkan driver
    Host,
    /// The ignored tests, on Monado and a virtual display
    Lab,
    /// Clippy for Windows, and the tests under Wine
    Windows,
    /// Clippy for Android, and the checks of the APKs
    Android,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Also test on Monado and under Wine, and check the APKs
    #[arg(long)]
    all: bool,
    /// Run these parts of --all
    #[arg(long, value_delimiter = ',', default_value = "host", conflicts_with = "all")]
    only: Vec<Part>,
}

/// In the name of an ignored test that needs a GPU or a long time, so that `--all` leaves it out.
const BY_HAND: &str = "by_hand";
/// In the name of an ignored test that needs the loader and a runtime under Wine.
const UNDER_WINE: &str = "under_wine";

/// The packages that have Windows code of their own, or draw with it.
const WINE_PACKAGES: [&str; 9] = [
    "--package=cubes",
    "--package=openxr-dx12",
    "--package=rhi",
    "--package=rpi",
    "--package=showcase",
    "--package=system-tests",
    "--package=xr-host",
    "--package=xr-sim",
    "--package=xr-sim-runtime",
];

/// Runs every chosen part, also after one has failed.
pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let parts = if options.all { clap::ValueEnum::value_variants() } else { &options.only[..] };
    let mut summary = Vec::new();
    let mut status = ExitCode::SUCCESS;
    for part in parts {
        let start = Instant::now();
        let result = match part {
            Part::Host => on_host(),
            Part::Lab => in_lab(),
            Part::Windows => for_windows(),
            Part::Android => android::check_samples(),
        };
        let seconds = start.elapsed().as_secs();
        summary.push(match result {
            Ok(()) => format!("{part:?}: passed in {seconds} s"),
            Err(error) => {
                status = ExitCode::FAILURE;
                format!("{part:?}: FAILED after {seconds} s: {error:#}")
            }
        });
    }
    summary.into_iter().for_each(announce);
    Ok(status)
}

fn on_host() -> Result<()> {
    vulkan::provide_driver()?;
    vulkan::provide_validation_layer()?;
    cargo::cargo().args(["test", "--workspace", "--no-fail-fast"]).run()
}

fn in_lab() -> Result<()> {
    lab::cargo()?
        .args(["test", "--workspace", "--no-fail-fast", "--tests", "--"])
        .args(["--ignored", "--skip", BY_HAND, "--skip", UNDER_WINE])
        .run()
}

fn for_windows() -> Result<()> {
    wine::cargo()?.args(["clippy", "--workspace", "--all-targets", "--", "-Dwarnings"]).run()?;

    // The same packages each time, so that cargo picks the same features and builds once.
    let test = [&["test", "--tests", "--no-fail-fast"], &WINE_PACKAGES[..]].concat();
    let openxr = wine::openxr_environment(&[&test[..], &["--no-run"]].concat())?;
    let plain = wine::cargo()?.args(&test).run();
    wine::cargo()?.args(&test).args(["--", "--ignored", UNDER_WINE]).envs(openxr).run().and(plain)
}
