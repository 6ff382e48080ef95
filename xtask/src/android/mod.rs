//! The samples as Android apps: cargo-xr's work, with Debian's tools where the user has no SDK.

mod check;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Result;
use cargo_xr::android::link::{Linker, TARGET};
use cargo_xr::android::{self, Sdk};
use cargo_xr::cargo::Build;

pub(crate) use self::check::{Inspector, check_samples};
use crate::shell::{HandOver, Run};
use crate::{cargo, cross, host};

/// Where an SDK has each file, and where Debian does.
const DEBIAN_SDK: [(&str, &str); 5] = [
    ("build-tools/debian/aapt2", "/usr/bin/aapt2"),
    ("build-tools/debian/zipalign", "/usr/bin/zipalign"),
    ("build-tools/debian/lib/apksigner.jar", "/usr/share/java/apksigner.jar"),
    ("platform-tools/adb", "/usr/bin/adb"),
    ("platforms/debian/android.jar", "/usr/share/android-framework-res/framework-res.apk"),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The sample's package: cubes, showcase or room
    sample: String,
    /// Build without optimisation
    #[arg(long)]
    dev: bool,
    #[command(flatten)]
    apk: android::Options,
}

/// `cargo xtask apk`. It returns the APK's path.
pub(crate) fn apk(options: Options) -> Result<PathBuf> {
    if options.apk.install && Sdk::home().is_none() {
        host::install("adb", &["adb"])?;
    }
    let build = Build {
        package: Some(options.sample),
        dev: options.dev,
        environment: cross::provide_std(TARGET)?,
        ..Default::default()
    };
    android::run(&build, &options.apk, sdk)
}

/// The user's SDK, or else Debian's packages, linked into a folder of the same shape.
fn sdk() -> Result<Sdk> {
    if host::setting("JAVA_HOME").is_none() {
        host::install_programs("Java", &[("keytool", "default-jre-headless")])?;
    }
    if Sdk::home().is_some() {
        return Sdk::installed();
    }
    let packages = ["aapt", "android-framework-res", "apksigner", "zipalign"];
    host::install("Android's build tools (or set ANDROID_HOME)", &packages)?;
    Sdk::at(&host::cached("android-sdk", DEBIAN_SDK, |home| {
        DEBIAN_SDK.into_iter().try_for_each(|(place, file)| link(file, &home.join(place)))
    })?)
}

fn link(file: &str, place: &Path) -> Result<()> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    Command::new("ln").args(["-s", file]).arg(place).run()
}

/// `cargo xtask android`.
pub(crate) fn run_cargo(arguments: &[OsString]) -> Result<ExitCode> {
    let linker = Linker::find(&sdk()?)?;
    let mut command = cargo::cargo();
    cross::aim(&mut command, TARGET)?;
    command.envs(linker.environment).env("CARGO_ENCODED_RUSTFLAGS", linker.flags.join("\x1f"));
    command.args(arguments).hand_over()
}
