//! `cargo xr apk`: a package's library as an app for standalone headsets.

pub mod link;
pub mod loader;
pub(crate) mod manifest;
mod pack;
mod sdk;
mod sign;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::pack::Contents;
pub use self::sdk::Sdk;
use self::sign::Key;
pub(crate) use self::sign::PASSWORD_VARIABLES;
use crate::app::App;
use crate::cargo::Build;
use crate::shell::{Run, announce};

/// The flags of `cargo xr apk`.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Options {
    /// Khronos's OpenXR loader for Android, as their AAR or its arm64 .so [default: from Maven]
    #[arg(long, value_name = "FILE")]
    pub loader: Option<PathBuf>,
    /// Pack no loader. The app cannot start XR, so this serves only to check the build
    #[arg(long, conflicts_with_all = ["loader", "install"])]
    pub without_loader: bool,
    /// Let RenderDoc, ovrgpuprofiler and debuggers attach to the app
    #[arg(long)]
    pub debuggable: bool,
    /// Sign with your own key. Its password is asked for, unless XR_KEYSTORE_PASSWORD holds it
    #[arg(long, value_name = "FILE")]
    pub keystore: Option<PathBuf>,
    /// Which key, in a keystore that has several. XR_KEY_PASSWORD may hold its own password
    #[arg(long, value_name = "NAME", requires = "keystore")]
    pub key_alias: Option<String>,
    /// Install the app through adb, and start it
    #[arg(long)]
    pub install: bool,
}

/// Builds, packs and signs the app, and returns the APK's path.
pub fn run(build: &Build, options: &Options, sdk: impl FnOnce() -> Result<Sdk>) -> Result<PathBuf> {
    // Whatever can be wrong or missing is settled before the long build.
    let app = App::find(build)?;
    let library_name = link::library_name(&app)?;
    let manifest = manifest::manifest(&app, library_name, options.debuggable)?;
    let target_sdk = pack::target_sdk(&app)?;
    let sdk = sdk()?;
    let loader = match &options.loader {
        Some(file) => Some(loader::read(file)?),
        None if options.without_loader => None,
        None => Some(loader::from_maven()?),
    };
    let adb = options.install.then(|| sdk.adb()).transpose()?;
    let key = match &options.keystore {
        Some(keystore) => Key::own(keystore, options.key_alias.as_deref())?,
        None => Key::debug()?,
    };

    let library = link::library(build, &app, &sdk)?;
    let mut libraries = vec![(format!("lib{library_name}.so"), library)];
    libraries.extend(loader.map(|bytes| (loader::FILE_NAME.to_owned(), bytes)));
    let folder = app.target_folder.join("apk");
    fs::create_dir_all(&folder)?;
    // Beside the APK, so that the last one is replaced whole or not at all.
    let stage = tempfile::tempdir_in(&folder)?;
    let contents = Contents { manifest, libraries, target_sdk, debuggable: options.debuggable };
    let signed = key.sign(&sdk, &pack::pack(&app, &contents, &sdk, stage.path())?)?;

    let apk = folder.join(format!("{}.apk", app.name));
    fs::rename(signed, &apk).with_context(|| format!("cannot write {}", apk.display()))?;
    announce(format!("made {}", apk.display()));
    if let Some(adb) = adb {
        install(&adb, &apk, &app.id)?;
    }
    Ok(apk)
}

/// Installs `apk` on the connected device, and starts it.
fn install(adb: &Path, apk: &Path, id: &str) -> Result<()> {
    Command::new(adb).args(["install", "-r"]).arg(apk).run().context(
        "cannot install; is the headset connected, in developer mode, and listed by `adb devices`?",
    )?;
    let activity = format!("{id}/android.app.NativeActivity");
    Command::new(adb).args(["shell", "am", "start", "-S", "-n", &activity]).run()
}
