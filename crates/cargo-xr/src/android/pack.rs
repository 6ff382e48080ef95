//! From libraries, a manifest and assets to an APK that is aligned but not signed.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::link::{MIN_API_LEVEL, PAGE_SIZE};
use super::manifest;
use super::sdk::Sdk;
use crate::app::App;
use crate::shell::Run;

const DEFAULT_TARGET_SDK: u32 = 32;
const LIBRARY_FOLDER: &str = "lib/arm64-v8a";

/// What goes into an APK beside the app's icon and assets.
pub(super) struct Contents {
    pub(super) manifest: String,
    /// Each file's name and bytes.
    pub(super) libraries: Vec<(String, Vec<u8>)>,
    pub(super) target_sdk: u32,
    pub(super) debuggable: bool,
}

pub(super) fn target_sdk(app: &App) -> Result<u32> {
    let level = app.target_sdk.unwrap_or(DEFAULT_TARGET_SDK);
    let is_valid = (MIN_API_LEVEL..1000).contains(&level);
    ensure!(
        is_valid,
        "`target-sdk` must be an API level of {MIN_API_LEVEL} or more, and is {level}"
    );
    Ok(level)
}

/// Writes the APK into the empty folder `stage`.
pub(super) fn pack(app: &App, contents: &Contents, sdk: &Sdk, stage: &Path) -> Result<PathBuf> {
    let mut resources = ZipArchive::new(File::open(link_resources(app, contents, sdk, stage)?)?)?;
    let path = stage.join("unsigned.apk");
    let mut apk = ZipWriter::new(BufWriter::new(File::create(&path)?));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let deflated = stored.compression_method(CompressionMethod::Deflated);

    // Android 11 installs nothing whose resource table is compressed or not aligned.
    for index in 0..resources.len() {
        let mut file = resources.by_index(index)?;
        apk.start_file(file.name()?, stored.with_alignment(4))?;
        io::copy(&mut file, &mut apk)?;
    }
    // Stored and page-aligned, the libraries are mapped straight from the APK.
    for (name, bytes) in &contents.libraries {
        apk.start_file(format!("{LIBRARY_FOLDER}/{name}"), stored.with_alignment(PAGE_SIZE))?;
        apk.write_all(bytes)?;
    }
    for (name, file) in &app.assets {
        apk.start_file(format!("assets/{name}"), deflated)?;
        File::open(file)
            .and_then(|mut file| io::copy(&mut file, &mut apk))
            .with_context(|| format!("cannot pack {}", file.display()))?;
    }
    apk.finish()?.flush()?;
    Ok(path)
}

/// Compiles the manifest, the label and the icon into an archive.
fn link_resources(app: &App, contents: &Contents, sdk: &Sdk, stage: &Path) -> Result<PathBuf> {
    fs::write(stage.join("AndroidManifest.xml"), &contents.manifest)?;
    fs::create_dir_all(stage.join("res/values"))?;
    fs::write(stage.join("res/values/strings.xml"), manifest::strings(app))?;
    if let Some(icon) = &app.icon {
        fs::create_dir(stage.join("res/mipmap-nodpi"))?;
        fs::write(stage.join("res/mipmap-nodpi/icon.png"), icon)?;
    }

    sdk.tool("aapt2")
        .args(["compile", "--dir", "res", "-o", "flat.zip"])
        .current_dir(stage)
        .run()?;
    sdk.tool("aapt2")
        .args(["link", "flat.zip", "--manifest", "AndroidManifest.xml", "-o", "resources.apk"])
        .args(["--min-sdk-version", &MIN_API_LEVEL.to_string()])
        .args(["--target-sdk-version", &contents.target_sdk.to_string()])
        .args(contents.debuggable.then_some("--debug-mode"))
        // An old aapt2 knows no <queries>, <property> or <uses-native-library>, but compiles them.
        .args(["--warn-manifest-validation", "-I"])
        .arg(&sdk.framework)
        .current_dir(stage)
        .run()?;
    Ok(stage.join("resources.apk"))
}
