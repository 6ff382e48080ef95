//! `cargo xtask test`.

use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::Result;

use crate::shell::{Run, announce, step};
use crate::{android, cargo, host, lab, vulkan, windows, wine};

/// A part of the tests.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Part {
    /// The tests that need only a Vulkan driver
    Host,
    /// The ignored tests, on Monado and a virtual display
    Lab,
    /// Clippy, rustdoc and all tests of the Bevy workspace
    Bevy,
    /// Clippy for Windows, and the tests under Wine
    Windows,
    /// Clippy for Android, and the checks of the APKs
    Android,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Also test on Monado, with Bevy and under Wine, and check the APKs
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
/// In the names of cargo-xr's ignored tests that build for Android and for Windows.
const WITH_SDK: &str = "with_android_sdk";
const WITH_MINGW: &str = "with_mingw";

/// The packages that have Windows code of their own, or draw with it.
const WINE_PACKAGES: &[&str] = &[
    "--package=cubes",
    "--package=openxr-dx12",
    "--package=rhi",
    "--package=rpi",
    "--package=system-tests",
    "--package=xr-host",
    "--package=xr-sim",
    "--package=xr-sim-runtime",
    "--package=xr-wgpu",
];

/// In the names of tests that take minutes under Wine, and whose subject is the same on Vulkan.
const SLOW_UNDER_WINE: &str = "hostile_runtime_on_every_preset";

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
            Part::Bevy => for_bevy(),
            Part::Windows => for_windows(),
            Part::Android => android::check_samples(WITH_SDK),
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
        .args(["test", "--workspace", "--no-fail-fast", "--tests", "--", "--ignored"])
        .args([BY_HAND, UNDER_WINE, WITH_SDK, WITH_MINGW].map(|marker| format!("--skip={marker}")))
        .run()
}

fn for_bevy() -> Result<()> {
    let run = |mut cargo: Command, words: &[&str]| {
        // Bevy asks for a newer Rust than it needs.
        cargo
            .args([words[0], "--locked", "--workspace", "--ignore-rust-version"])
            .args(&words[1..]);
        cargo.current_dir(cargo::workspace().join("bevy")).env("RUSTDOCFLAGS", "-Dwarnings").run()
    };
    run(cargo::cargo(), &["clippy", "--all-targets", "--", "-Dwarnings"])?;
    run(cargo::cargo(), &["doc", "--no-deps"])?;
    run(cargo::cargo(), &["test", "--doc"])?;
    run(lab::cargo()?, &["test", "--tests", "--no-fail-fast", "--", "--include-ignored"])
}

fn for_windows() -> Result<()> {
    step("cargo-xr's tests of Windows folders", || {
        host::install_programs("a reader of Windows resources", &[("wrestool", "icoutils")])?;
        cargo::tool_tests(WITH_MINGW)?.envs(windows::provide_toolchain()?).run()
    })?;
    step("clippy for Windows", || {
        wine::cargo()?.args(["clippy", "--workspace", "--all-targets", "--", "-Dwarnings"]).run()
    })?;

    // The same packages each time, so that cargo picks the same features and builds once.
    let test = [&["test", "--tests", "--no-fail-fast"][..], WINE_PACKAGES].concat();
    let build = [&test[..], &["--no-run"]].concat();
    let openxr = step("building for Windows", || wine::openxr_environment(&build))?;
    let plain = wine::cargo()?.args(&test).args(["--", "--skip", SLOW_UNDER_WINE]).run();
    wine::cargo()?.args(&test).args(["--", "--ignored", UNDER_WINE]).envs(openxr).run().and(plain)
}
