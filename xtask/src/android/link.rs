//! Building a library for Android, with the NDK or without it.
//!
//! Pure Rust needs the NDK only to link, and a linker needs only the names in the system's
//! libraries. So without one we link against stand-ins, made from the lists in `android/symbols`.
//! A name that is in no list fails the link here instead of the start on the headset.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::sdk;
use crate::shell::Run;
use crate::{cargo, cross, host};

const TARGET: &str = "aarch64-linux-android";
/// Android 11, the first whose libc has the unwinder that Rust's standard library calls.
pub(super) const MIN_API_LEVEL: u32 = 30;
/// Segments must suit the largest page that a device may have.
pub(super) const PAGE_SIZE: u32 = 16384;

/// The system's libraries that we use, and the names that each is known to have.
pub(super) const SYSTEM_LIBRARIES: [(&str, &str); 5] = [
    ("libandroid.so", include_str!("../../android/symbols/libandroid.txt")),
    ("libc.so", include_str!("../../android/symbols/libc.txt")),
    ("libdl.so", include_str!("../../android/symbols/libdl.txt")),
    ("liblog.so", include_str!("../../android/symbols/liblog.txt")),
    ("libm.so", include_str!("../../android/symbols/libm.txt")),
];

/// A cargo that builds for Android.
pub(super) fn cargo() -> Result<Command> {
    let flags = match sdk::ndk_linker(MIN_API_LEVEL) {
        Some(clang) => json!([
            format!("-Clinker={}", clang.display()),
            format!("-Clink-arg=-Wl,--no-undefined,-zmax-page-size={PAGE_SIZE}"),
        ]),
        None => json!([
            "-Clinker=rust-lld",
            "-Clinker-flavor=ld.lld",
            format!("-Clink-args=--no-undefined -zmax-page-size={PAGE_SIZE}"),
            format!("-Lnative={}", stand_ins()?.display()),
        ]),
    };
    let mut command = cargo::cargo();
    command.arg("--config").arg(format!("target.{TARGET}.rustflags = {flags}"));
    cross::aim(&mut command, TARGET)?;
    Ok(command)
}

/// Builds the library of `package` as a shared one. Its manifest does not ask for that, which
/// would make every desktop build link one too.
pub(super) fn library(package: &str, release: bool) -> Result<PathBuf> {
    let mut build = cargo()?;
    build.args(["rustc", "--package", package, "--lib", "--crate-type=cdylib"]);
    cargo::artifact(build.args(release.then_some("--release")), ".so")
}

/// The folder of stand-ins. Its path is among the compiler's flags, so it stays the same when a
/// list changes, and nothing but the link is done again.
fn stand_ins() -> Result<PathBuf> {
    let folder = host::cache_folder()?.join("android-stand-ins");
    fs::create_dir_all(&folder)?;
    let lock = File::create(folder.with_extension("lock"))?;
    lock.lock()?;
    for (library, symbols) in SYSTEM_LIBRARIES {
        let made_from = folder.join(library).with_extension("txt");
        if fs::read_to_string(&made_from).ok().as_deref() != Some(symbols) {
            make_stand_in(&folder, library, symbols)?;
            fs::write(made_from, symbols)?;
        }
    }
    // The standard library asks for this archive, but libc has all that it would hold.
    fs::write(folder.join("libunwind.a"), "!<arch>\n")?;
    Ok(folder)
}

/// Makes an arm64 library named `library` in `folder`, which defines each word of `symbols`.
pub(super) fn make_stand_in(folder: &Path, library: &str, symbols: &str) -> Result<()> {
    let definitions: String =
        symbols.split_whitespace().map(|symbol| format!("{symbol} = .; LONG(0)\n")).collect();
    let scratch = tempfile::tempdir()?;
    fs::write(
        scratch.path().join("script"),
        format!("SECTIONS {{ .text : {{ {definitions} }} }}"),
    )?;
    // The linker insists on an input file.
    fs::write(scratch.path().join("empty"), "")?;

    let host_libraries = cross::rustc().args(["--print", "target-libdir"]).read()?;
    Command::new(Path::new(host_libraries.trim()).with_file_name("bin").join("rust-lld"))
        .args(["-flavor", "gnu", "-m", "aarch64linux", "-shared", "-soname", library])
        .args(["--script=script", "--format=binary", "empty", "-o"])
        .arg(folder.join(library))
        .current_dir(&scratch)
        .run()
}
