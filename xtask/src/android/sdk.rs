//! Android's tools: the user's SDK and NDK where they have them, and otherwise Debian's packages.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::host;

const DEBIAN_FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

/// What packs an APK.
pub(super) struct Sdk {
    /// Empty where the tools are on the search path.
    build_tools: PathBuf,
    /// The platform's resources, which a manifest is compiled against.
    pub(super) framework: PathBuf,
}

impl Sdk {
    pub(super) fn find() -> Result<Self> {
        let general = [("zip", "zip"), ("keytool", "default-jre-headless")];
        host::install_programs("zip and Java", &general)?;
        if let Some(sdk) = home().and_then(|home| Self::inside(&home)) {
            return Ok(sdk);
        }
        let packages = ["aapt", "android-framework-res", "apksigner", "zipalign"];
        host::install("Android's build tools (or set ANDROID_HOME)", &packages)?;
        Ok(Self { build_tools: PathBuf::new(), framework: DEBIAN_FRAMEWORK.into() })
    }

    fn inside(home: &Path) -> Option<Self> {
        Some(Self {
            build_tools: newest(&home.join("build-tools"))?,
            framework: newest(&home.join("platforms"))?.join("android.jar"),
        })
    }

    pub(super) fn tool(&self, name: &str) -> Command {
        let script = cfg!(windows) && name == "apksigner";
        Command::new(self.build_tools.join(name).with_extension(if script { "bat" } else { "" }))
    }
}

fn home() -> Option<PathBuf> {
    ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().find_map(host::setting).map(PathBuf::from)
}

pub(super) fn adb() -> Result<PathBuf> {
    match home().map(|home| home.join("platform-tools")).filter(|tools| tools.exists()) {
        Some(tools) => Ok(tools.join("adb")),
        None => host::install_programs("adb", &[("adb", "adb")]).map(|()| "adb".into()),
    }
}

/// The NDK's linker for arm64 and this API level, if the user has an NDK.
pub(super) fn ndk_linker(api_level: u32) -> Option<PathBuf> {
    let named = ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"].into_iter().find_map(host::setting);
    let ndk = named.map(PathBuf::from).or_else(|| newest(&home()?.join("ndk")))?;
    let toolchain = newest(&ndk.join("toolchains/llvm/prebuilt"))?;
    let script = if cfg!(windows) { ".cmd" } else { "" };
    Some(toolchain.join(format!("bin/aarch64-linux-android{api_level}-clang{script}")))
}

/// The subfolder with the highest version in its name.
fn newest(folder: &Path) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.flatten().filter(|entry| entry.path().is_dir());
    let newest = entries.max_by_key(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let numbers = name.split(|letter: char| !letter.is_ascii_digit());
        numbers.filter_map(|digits| digits.parse().ok()).collect::<Vec<u64>>()
    });
    newest.map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_sdk_gives_its_newest_tools_and_platform() -> Result<()> {
        let home = tempfile::tempdir()?;
        assert!(Sdk::inside(home.path()).is_none());
        for folder in [
            "build-tools/9.0.0",
            "build-tools/34.0.0",
            "platforms/android-9",
            "platforms/android-32",
        ] {
            std::fs::create_dir_all(home.path().join(folder))?;
        }
        let sdk = Sdk::inside(home.path()).unwrap();
        assert!(sdk.build_tools.ends_with("34.0.0"));
        assert!(sdk.framework.ends_with("android-32/android.jar"));
        Ok(())
    }
}
