//! The samples as Quest apps.

mod check;
mod link;
mod loader;
mod pack;
mod sdk;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

pub(crate) use self::check::check_samples;
use self::pack::App;
use self::sdk::Sdk;
use crate::cargo;
use crate::shell::{Run, announce};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The sample's package: cubes or showcase
    sample: String,
    /// Khronos's OpenXR loader for Android, as their AAR or its arm64 .so [default: from Maven]
    #[arg(long, value_name = "FILE")]
    loader: Option<PathBuf>,
    /// Pack no loader. The app cannot start XR, so this serves only to check the build
    #[arg(long, conflicts_with_all = ["loader", "install"])]
    without_loader: bool,
    /// Let RenderDoc, ovrgpuprofiler and debuggers attach to the app
    #[arg(long)]
    debuggable: bool,
    /// Build without optimisation
    #[arg(long)]
    dev: bool,
    /// Install the app through adb, and start it
    #[arg(long)]
    install: bool,
}

/// `cargo xtask apk`.
pub(crate) fn apk(options: &Options) -> Result<()> {
    // Whatever can be missing is settled before the long build.
    let loader = match &options.loader {
        Some(file) => Some(loader::read(file)?),
        None if options.without_loader => None,
        None => Some(loader::from_maven()?),
    };
    let sdk = Sdk::find()?;
    let adb = options.install.then(sdk::adb).transpose()?;

    let app = App {
        name: &options.sample,
        library: &link::library(&options.sample, !options.dev)?,
        loader: loader.as_deref(),
        debuggable: options.debuggable,
    };
    let apk = cargo::output_folder("apk")?.join(format!("{}.apk", options.sample));
    app.pack(&sdk, &apk)?;
    announce(format!("made {}", apk.display()));
    adb.map_or(Ok(()), |adb| app.install(&adb, &apk))
}

/// `cargo xtask android`.
pub(crate) fn run_cargo(arguments: &[OsString]) -> Result<ExitCode> {
    link::cargo()?.args(arguments).hand_over()
}
