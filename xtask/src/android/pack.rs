//! From a library to a signed APK on the headset.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::sdk::Sdk;
use super::{link, loader};
use crate::shell::{Run, announce};

const MANIFEST: &str = include_str!("../../android/AndroidManifest.xml");
/// RenderDoc and ovrgpuprofiler reach the app through a socket.
const DEBUGGING: &str = r#"<uses-permission android:name="android.permission.INTERNET" />"#;
const TARGET_API_LEVEL: u32 = 32;
pub(super) const LIBRARY_FOLDER: &str = "lib/arm64-v8a";

/// The alias and the password that Android's tools give every developer's debug key.
const KEY_ALIAS: &str = "androiddebugkey";
const KEY_PASSWORD: &str = "android";

/// What goes into an APK.
pub(super) struct App<'a> {
    /// A package name that cargo has accepted, and so nothing that XML or a shell would interpret.
    pub(super) name: &'a str,
    pub(super) library: &'a Path,
    pub(super) loader: Option<&'a [u8]>,
    pub(super) debuggable: bool,
}

impl App<'_> {
    fn identifier(&self) -> String {
        self.name.replace('-', "_")
    }

    fn package(&self) -> String {
        format!("com.example.xr.{}", self.identifier())
    }

    /// Writes an APK that is aligned, and signed with the user's debug key.
    pub(super) fn pack(&self, sdk: &Sdk, apk: &Path) -> Result<()> {
        let stage = tempfile::tempdir()?;
        self.lay_out(stage.path())?;
        let step = |command: &mut Command| command.current_dir(&stage).run();

        step(sdk.tool("aapt2").args(["compile", "--dir", "res", "-o", "resources.zip"]))?;
        step(
            sdk.tool("aapt2")
                .args([
                    "link",
                    "resources.zip",
                    "--manifest",
                    "AndroidManifest.xml",
                    "-o",
                    "raw.apk",
                ])
                .args(["--min-sdk-version", &link::MIN_API_LEVEL.to_string()])
                .args(["--target-sdk-version", &TARGET_API_LEVEL.to_string()])
                .args(self.debuggable.then_some("--debug-mode"))
                // Debian 12's aapt2 knows neither <queries> nor <uses-native-library>, but compiles them.
                .arg("--warn-manifest-validation")
                // Android 11 installs nothing whose resource table is compressed.
                .args(["-0", "arsc", "-I"])
                .arg(&sdk.framework),
        )?;
        // Stored and page-aligned, the libraries are mapped straight from the APK.
        step(Command::new("zip").args(["-q", "-0", "-r", "-D", "-X", "raw.apk", "lib"]))?;
        // Not `-p`, which stands for 4 KB pages.
        let page = link::PAGE_SIZE.to_string();
        step(sdk.tool("zipalign").args([&page, "raw.apk", "aligned.apk"]))?;
        step(
            sdk.tool("apksigner")
                .args(["sign", "--v2-signing-enabled", "true", "--ks-key-alias", KEY_ALIAS])
                .args(["--ks-pass", &format!("pass:{KEY_PASSWORD}"), "--ks"])
                .arg(debug_keystore()?)
                .arg("aligned.apk"),
        )?;
        fs::copy(stage.path().join("aligned.apk"), apk)?;
        Ok(())
    }

    fn lay_out(&self, stage: &Path) -> Result<()> {
        let identifier = self.identifier();
        let manifest = MANIFEST
            .replace("{package}", &self.package())
            .replace("{library}", &identifier)
            .replace("<!-- {debugging} -->", if self.debuggable { DEBUGGING } else { "" });
        fs::write(stage.join("AndroidManifest.xml"), manifest)?;

        let values = stage.join("res/values");
        fs::create_dir_all(&values)?;
        let strings =
            format!(r#"<resources><string name="label">{}</string></resources>"#, self.name);
        fs::write(values.join("strings.xml"), strings)?;

        let libraries = stage.join(LIBRARY_FOLDER);
        fs::create_dir_all(&libraries)?;
        fs::copy(self.library, libraries.join(format!("lib{identifier}.so")))?;
        if let Some(bytes) = self.loader {
            fs::write(libraries.join(loader::FILE_NAME), bytes)?;
        }
        Ok(())
    }

    /// Installs `apk` on the connected device, and starts it.
    pub(super) fn install(&self, adb: &Path, apk: &Path) -> Result<()> {
        Command::new(adb).args(["install", "-r"]).arg(apk).run().context(
            "cannot install; is the headset connected, in developer mode, and listed by `adb devices`?",
        )?;
        let activity = format!("{}/android.app.NativeActivity", self.package());
        Command::new(adb).args(["shell", "am", "start", "-S", "-n", &activity]).run()
    }
}

/// The key that Android Studio uses too. An app can be updated only with the key it was signed with.
fn debug_keystore() -> Result<PathBuf> {
    let folder = std::env::home_dir().context("there is no home folder")?.join(".android");
    let keystore = folder.join("debug.keystore");
    if !keystore.exists() {
        announce(format!("making a debug key in {}", keystore.display()));
        fs::create_dir_all(folder)?;
        Command::new("keytool")
            .args(["-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-validity", "10000"])
            .args(["-alias", KEY_ALIAS, "-storepass", KEY_PASSWORD, "-keypass", KEY_PASSWORD])
            .args(["-dname", "CN=Android Debug,O=Android,C=US", "-keystore"])
            .arg(&keystore)
            .run()?;
    }
    Ok(keystore)
}
