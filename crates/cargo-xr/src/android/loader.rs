//! Khronos's OpenXR loader for Android, which every app must carry.

use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::cache::CACHE;
use crate::shell::{Run, announce};

/// Its name in an APK.
pub const FILE_NAME: &str = "libopenxr_loader.so";
/// What every loader exports.
pub const ENTRY_POINT: &str = "xrGetInstanceProcAddr";

const ARTIFACT: &str = "openxr_loader_for_android";
const VERSION: &str = "1.1.43";

/// The arm64 library in `file`, which is an AAR or that library itself.
pub(super) fn read(file: &Path) -> Result<Vec<u8>> {
    let name = file.display();
    let mut bytes = fs::read(file).with_context(|| format!("cannot read the loader {name}"))?;
    if bytes.starts_with(b"PK") {
        bytes = from_aar(&bytes)
            .with_context(|| format!("{name} is not an AAR that holds arm64-v8a/{FILE_NAME}"))?;
    }

    const ELF_MACHINE_ARM64: &[u8] = &[183, 0];
    let arm64 = bytes.starts_with(b"\x7fELF") && bytes.get(18..20) == Some(ELF_MACHINE_ARM64);
    ensure!(arm64, "{name} is neither Khronos's AAR nor a library for arm64");
    let has_entry = bytes.windows(ENTRY_POINT.len()).any(|word| word == ENTRY_POINT.as_bytes());
    ensure!(has_entry, "{name} is not an OpenXR loader: it has no {ENTRY_POINT}");
    Ok(bytes)
}

fn from_aar(aar: &[u8]) -> Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(aar))?;
    let ending = format!("arm64-v8a/{FILE_NAME}");
    let index = archive.file_names_raw().position(|name| name.ends_with(ending.as_bytes()));
    let mut library = Vec::new();
    archive.by_index(index.context("it has no such file")?)?.read_to_end(&mut library)?;
    Ok(library)
}

/// The loader as Maven fetches it, from the repositories that the user has set up.
pub(super) fn from_maven() -> Result<Vec<u8>> {
    let coordinates = format!("org.khronos.openxr:{ARTIFACT}:{VERSION}");
    let fetched = CACHE.get("android-loader", &coordinates, |folder| {
        announce(format!("fetching {coordinates} with Maven"));
        Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" })
            .args(["--batch-mode", "--quiet", "dependency:copy"])
            .arg(format!("-Dartifact={coordinates}:aar"))
            .arg(format!("-DoutputDirectory={}", folder.display()))
            .run()
    });
    let folder = fetched.with_context(|| {
        format!(
            "an APK needs Khronos's OpenXR loader. Install Maven, or download the AAR of \
             {coordinates} from Maven Central and pass it as --loader FILE"
        )
    })?;
    read(&folder.join(format!("{ARTIFACT}-{VERSION}.aar")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_no_arm64_loader_is_refused_with_the_reason() -> Result<()> {
        let library = |machine: u8, names: &str| {
            [b"\x7fELF", &[0; 14][..], &[machine, 0], names.as_bytes()].concat()
        };
        let file = tempfile::NamedTempFile::new()?;
        for (bytes, reason) in [
            (Vec::new(), "neither"),
            (b"<html>Not found</html>".to_vec(), "neither"),
            (b"PK\x03\x04 cut short".to_vec(), "not an AAR"),
            (library(62, ENTRY_POINT), "arm64"),
            (library(183, "vkGetInstanceProcAddr"), "not an OpenXR loader"),
        ] {
            fs::write(&file, bytes)?;
            assert!(read(file.path()).unwrap_err().to_string().contains(reason));
        }
        Ok(())
    }
}
