use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Text that XML, Android's resources, TOML and shells each give a meaning to.
pub(crate) const AWKWARD: &str = r#"@Tom's  <"Jeu"> & 100%s \n {id} $HOME 遊び"#;

/// An 8-bit grey PNG of one pixel.
pub(crate) const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
    \0\0\0\nIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01\x48\xaf\xa4\x71\0\0\0\0IEND\xae\x42\x60\x82";

pub(crate) fn cargo_xr(folder: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-xr"));
    command.arg("xr").args(words).current_dir(folder).env_remove("CARGO_TARGET_DIR");
    command
}

/// The standard output of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

#[track_caller]
pub(crate) fn assert_refused(command: &mut Command, reason: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{command:?}: {message}");
    assert!(message.contains(reason), "{command:?} does not say {reason:?}: {message}");
}

/// A package with no dependencies, in a folder with an awkward name.
pub(crate) struct Package {
    pub(crate) folder: PathBuf,
    _parent: TempDir,
}

impl Package {
    /// `table` is the content of its `[package.metadata.xr]`.
    pub(crate) fn new(table: &str) -> Result<Self> {
        let parent = tempfile::tempdir()?;
        let package = Self { folder: parent.path().join("it's a & b"), _parent: parent };
        let head = "[package]\nname = \"tiny-game\"\nversion = \"1.2.3\"\nedition = \"2024\"";
        package.write("Cargo.toml", format!("{head}\n[package.metadata.xr]\n{table}"))?;
        package.write("src/main.rs", "fn main() {}")?;
        let entry = "#[unsafe(no_mangle)] extern \"C\" fn ANativeActivity_onCreate() {}";
        package.write("src/lib.rs", entry)?;
        Ok(package)
    }

    pub(crate) fn write(&self, file: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        Ok(fs::write(path, content)?)
    }

    pub(crate) fn cargo_xr(&self, words: &[&str]) -> Command {
        cargo_xr(&self.folder, words)
    }
}
