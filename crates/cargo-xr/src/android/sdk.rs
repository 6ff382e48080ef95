//! Android's SDK and NDK, and Java.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, setting};

/// What packs an APK.
pub struct Sdk {
    /// The SDK's folder.
    pub home: PathBuf,
    build_tools: PathBuf,
    /// The platform's resources, which a manifest is compiled against.
    pub(super) framework: PathBuf,
}

impl Sdk {
    /// The folder that `ANDROID_HOME` names.
    pub fn home() -> Option<PathBuf> {
        ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().find_map(setting).map(PathBuf::from)
    }

    /// The user's SDK.
    pub fn installed() -> Result<Self> {
        Self::at(&Self::home().context(
            "set ANDROID_HOME to the folder of an Android SDK. Android Studio installs one, and so \
             does `sdkmanager \"build-tools;35.0.0\" \"platforms;android-35\" platform-tools`",
        )?)
    }

    /// The SDK in `home`, given that there is a Java to run its signer.
    pub fn at(home: &Path) -> Result<Self> {
        let sdk = Self::inside(&std::path::absolute(home)?)?;
        let java = sdk.apksigner().arg("--version").read();
        java.context("an APK is signed by a Java program: set JAVA_HOME to the folder of a JDK")?;
        Ok(sdk)
    }

    fn inside(home: &Path) -> Result<Self> {
        let part = |folder: &str, package: &str| {
            newest(&home.join(folder)).with_context(|| {
                let home = home.display();
                format!("the Android SDK in {home} has no {folder}: run `sdkmanager \"{package}\"`")
            })
        };
        Ok(Self {
            home: home.to_owned(),
            build_tools: part("build-tools", "build-tools;35.0.0")?,
            framework: part("platforms", "platforms;android-35")?.join("android.jar"),
        })
    }

    /// One of the build tools that is a native program.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.build_tools.join(format!("{name}{EXE_SUFFIX}")))
    }

    /// The signer, without the SDK's script for it, which on Unix ignores `JAVA_HOME`.
    pub fn apksigner(&self) -> Command {
        let mut command = java("java");
        command.arg("-jar").arg(self.build_tools.join("lib").join("apksigner.jar"));
        command
    }

    pub(super) fn adb(&self) -> Result<PathBuf> {
        let adb = self.home.join("platform-tools").join(format!("adb{EXE_SUFFIX}"));
        ensure!(adb.exists(), "there is no {}: run `sdkmanager platform-tools`", adb.display());
        Ok(adb)
    }

    /// The folder of the NDK's compilers, if the user has an NDK.
    pub(super) fn ndk_tools(&self) -> Result<Option<PathBuf>> {
        let named = ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"].into_iter().find_map(setting);
        let Some(ndk) = named.map(PathBuf::from).or_else(|| newest(&self.home.join("ndk"))) else {
            return Ok(None);
        };
        let toolchain = newest(&ndk.join("toolchains/llvm/prebuilt"))
            .with_context(|| format!("{} is no NDK: it has no toolchains/llvm", ndk.display()))?;
        Ok(Some(std::path::absolute(toolchain.join("bin"))?))
    }
}

/// One of Java's programs, from `JAVA_HOME` or else the search path.
pub(super) fn java(program: &str) -> Command {
    let home = setting("JAVA_HOME").and_then(|home| std::path::absolute(home).ok());
    let folder = home.map(|home| home.join("bin")).unwrap_or_default();
    Command::new(folder.join(format!("{program}{EXE_SUFFIX}")))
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
        assert!(Sdk::inside(home.path()).is_err());
        for folder in [
            "build-tools/9.0.0",
            "build-tools/34.0.0",
            "platforms/android-9",
            "platforms/android-32",
        ] {
            std::fs::create_dir_all(home.path().join(folder))?;
        }
        let sdk = Sdk::inside(home.path())?;
        assert!(sdk.build_tools.ends_with("34.0.0"));
        assert!(sdk.framework.ends_with("android-32/android.jar"));
        Ok(())
    }
}
