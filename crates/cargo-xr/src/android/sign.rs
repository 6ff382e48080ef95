//! Signing. A password goes through the environment or the terminal, and never on a command line.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::sdk::{self, Sdk};
use crate::shell::{Run, announce, setting};

/// Where the user may put the keystore's password, and the key's if that differs.
pub(crate) const PASSWORD_VARIABLES: [&str; 2] = ["XR_KEYSTORE_PASSWORD", "XR_KEY_PASSWORD"];

/// The alias and the password that Android's tools give every developer's debug key.
const DEBUG_ALIAS: &str = "androiddebugkey";
const DEBUG_PASSWORD: &str = "android";

pub(super) struct Key {
    keystore: PathBuf,
    alias: Option<String>,
    is_debug: bool,
}

impl Key {
    pub(super) fn own(keystore: &Path, alias: Option<&str>) -> Result<Self> {
        ensure!(keystore.is_file(), "there is no keystore {}", keystore.display());
        let keystore = std::path::absolute(keystore)?;
        Ok(Self { keystore, alias: alias.map(str::to_owned), is_debug: false })
    }

    /// The key that Android Studio uses too. An app can be updated only with the key it was signed with.
    pub(super) fn debug() -> Result<Self> {
        let folder = match setting("ANDROID_USER_HOME") {
            Some(folder) => std::path::absolute(folder)?,
            None => std::env::home_dir().context("there is no home folder")?.join(".android"),
        };
        let keystore = folder.join("debug.keystore");
        if !keystore.exists() {
            announce(format!("making a debug key in {}", keystore.display()));
            fs::create_dir_all(folder)?;
            let [variable, _] = PASSWORD_VARIABLES;
            sdk::java("keytool")
                .args(["-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-validity", "10000"])
                .args(["-alias", DEBUG_ALIAS, "-storepass:env", variable, "-keypass:env", variable])
                .args(["-dname", "CN=Android Debug,O=Android,C=US", "-keystore"])
                .arg(&keystore)
                .env(variable, DEBUG_PASSWORD)
                .run()?;
        }
        Ok(Self { keystore, alias: Some(DEBUG_ALIAS.into()), is_debug: true })
    }

    /// Writes a signed copy beside `apk`, and returns its path.
    pub(super) fn sign(&self, sdk: &Sdk, apk: &Path) -> Result<PathBuf> {
        const SIGNED: &str = "signed.apk";
        let (folder, file) = apk.parent().zip(apk.file_name()).context("the APK has no name")?;
        let mut command = sdk.apksigner();
        command.args(["sign", "--v2-signing-enabled", "true", "--out", SIGNED, "--ks"]);
        command.arg(&self.keystore);
        command.args(self.alias.iter().flat_map(|alias| ["--ks-key-alias", alias]));
        for (flag, variable) in ["--ks-pass", "--key-pass"].into_iter().zip(PASSWORD_VARIABLES) {
            if self.is_debug {
                command.env(variable, DEBUG_PASSWORD);
            } else if setting(variable).is_none() {
                continue;
            }
            command.args([flag, &format!("env:{variable}")]);
        }
        command.arg(file).current_dir(folder).run().with_context(|| {
            format!(
                "cannot sign with {}; are its password and alias right?",
                self.keystore.display()
            )
        })?;
        Ok(folder.join(SIGNED))
    }
}
