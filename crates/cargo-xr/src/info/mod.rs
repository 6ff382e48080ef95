//! `cargo xr info`: what the installed runtime and its headset offer.
//!
//! It calls OpenXR itself, because the subsystem tells only of what it has enabled and chosen.

mod probe;
mod report;
mod session;
mod vulkan;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use libloading::Library;

pub use self::probe::probe;
use crate::shell::announce;

#[cfg(windows)]
const LOADER: [&str; 2] = [
    crate::windows::loader::FILE_NAME,
    "pass the one from Khronos's OpenXR SDK, or from `cargo xr windows`, as --loader FILE",
];
#[cfg(target_os = "macos")]
const LOADER: [&str; 2] = ["libopenxr_loader.dylib", "pass Khronos's as --loader FILE"];
#[cfg(not(any(windows, target_os = "macos")))]
const LOADER: [&str; 2] =
    ["libopenxr_loader.so.1", "install it (on Debian and Ubuntu: apt install libopenxr-loader1)"];

/// Time to put the headset on.
const PATIENCE: Duration = Duration::from_secs(30);

/// The flags of `cargo xr info`.
#[derive(clap::Args)]
pub struct Options {
    /// Also write a headset file, which the simulator takes as --headset FILE.toml
    #[arg(long, value_name = "FILE.toml")]
    save: Option<PathBuf>,
    /// Khronos's OpenXR loader [default: the system's]
    #[arg(long, value_name = "FILE")]
    loader: Option<PathBuf>,
}

/// Prints the runtime and its headset, and saves them if asked to.
pub fn run(options: &Options) -> Result<()> {
    if let Some(file) = &options.save {
        let name = file.display();
        ensure!(file.symlink_metadata().is_err(), "{name} already exists: give another name");
    }
    let path = options.loader.as_ref().map_or(Ok(LOADER[0].into()), std::path::absolute)?;
    let missing = || format!("cannot open the OpenXR loader {}: {}", path.display(), LOADER[1]);
    // SAFETY: it is an OpenXR loader, whose initialisers are sound.
    let loader = unsafe { Library::new(&path) }.with_context(missing)?;
    // SAFETY: that is the symbol's type.
    let entry_point = *unsafe { loader.get(b"xrGetInstanceProcAddr\0") }.with_context(missing)?;
    // SAFETY: `loader` stays open until this returns.
    let headset = unsafe { probe(entry_point, PATIENCE, &mut std::io::stdout()) }?;
    options.save.as_deref().map_or(Ok(()), |file| save(&headset, file))
}

fn save(headset: &xr_sim::Headset, file: &Path) -> Result<()> {
    let name = file.display();
    let text = headset.to_toml().context("the simulator cannot stand in for this headset")?;
    File::create_new(file)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {name}"))?;
    announce(format!("made {name}, which a game takes as --headset"));
    Ok(())
}
