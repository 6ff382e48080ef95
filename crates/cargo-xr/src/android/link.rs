//! Building a library for Android, with the NDK or without it.
//!
//! Pure Rust needs the NDK only to link, and a linker needs only the names in the system's
//! libraries. So without one we link against stand-ins, made from the lists in `android/symbols`.
//! A name that is in no list fails the link here instead of the start on the headset.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::sdk::Sdk;
use crate::app::App;
use crate::cache::CACHE;
use crate::cargo::{self, Build};
use crate::shell::{Run, setting};

/// The one target that all these headsets run.
pub const TARGET: &str = "aarch64-linux-android";
/// Android 11, the first whose libc has the unwinder that Rust's standard library calls.
pub(super) const MIN_API_LEVEL: u32 = 30;
/// Segments must suit the largest page that a device may have.
pub const PAGE_SIZE: u16 = 16384;

/// The system's libraries that we use, and the names that each is known to have.
pub const SYSTEM_LIBRARIES: [(&str, &str); 5] = [
    ("libandroid.so", include_str!("../../android/symbols/libandroid.txt")),
    ("libc.so", include_str!("../../android/symbols/libc.txt")),
    ("libdl.so", include_str!("../../android/symbols/libdl.txt")),
    ("liblog.so", include_str!("../../android/symbols/liblog.txt")),
    ("libm.so", include_str!("../../android/symbols/libm.txt")),
];

/// How to link for Android.
pub struct Linker {
    /// For cargo: the linker, and with an NDK the compilers that the `cc` crate is to use.
    pub environment: Vec<(String, PathBuf)>,
    /// For rustc, on the crate that is linked.
    pub flags: Vec<String>,
    has_ndk: bool,
}

impl Linker {
    /// The NDK's if there is one, and otherwise Rust's own.
    pub fn find(sdk: &Sdk) -> Result<Self> {
        let linker = "CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER".to_owned();
        let Some(ndk) = sdk.ndk_tools()? else {
            let flags = vec![
                "-Clinker-flavor=ld.lld".to_owned(),
                format!("-Clink-args=--no-undefined -zmax-page-size={PAGE_SIZE}"),
                format!("-Lnative={}", stand_ins()?.display()),
            ];
            let environment = vec![(linker, "rust-lld".into())];
            return Ok(Self { environment, flags, has_ndk: false });
        };
        let script = if cfg!(windows) { ".cmd" } else { "" };
        let compiler = |name| ndk.join(format!("{TARGET}{MIN_API_LEVEL}-{name}{script}"));
        let mut environment = vec![
            (linker, compiler("clang")),
            (format!("CC_{TARGET}"), compiler("clang")),
            (format!("CXX_{TARGET}"), compiler("clang++")),
            (format!("AR_{TARGET}"), ndk.join(format!("llvm-ar{EXE_SUFFIX}"))),
        ];
        environment.retain(|(name, _)| setting(name).is_none());
        let flags = vec![format!("-Clink-arg=-Wl,--no-undefined,-zmax-page-size={PAGE_SIZE}")];
        Ok(Self { environment, flags, has_ndk: true })
    }
}

pub(super) fn library_name(app: &App) -> Result<&str> {
    let is_library = |kind: &String| kind.ends_with("lib");
    let library = app.targets.iter().find(|target| target.kind.iter().any(is_library));
    let missing = || format!("{} has no src/lib.rs, which is what Android starts", app.name);
    Ok(&library.with_context(missing)?.name)
}

/// Builds the app's library as a shared one. Its manifest need not ask for that, which would make
/// every desktop build link one too.
pub(super) fn library(build: &Build, app: &App, sdk: &Sdk) -> Result<Vec<u8>> {
    let linker = Linker::find(sdk)?;
    let messages = build
        .rustc(app)
        .args(["--lib", "--crate-type=cdylib", "--target", TARGET, "--"])
        .args(linker.flags)
        .envs(linker.environment)
        // xr-launch takes this prefix off a path to find the file in the APK.
        .env("CARGO_XR_ASSETS", &app.assets_folder)
        .read()
        .context(match linker.has_ndk {
            true => "cannot build for Android",
            false => {
                "cannot build for Android. For an `undefined symbol`, or for C and C++ code, \
                 install the NDK into the SDK or set ANDROID_NDK_HOME"
            }
        })?;
    let library = fs::read(cargo::artifact(&messages, ".so")?)?;
    let entry_point = b"ANativeActivity_onCreate";
    ensure!(
        library.windows(entry_point.len()).any(|word| word == entry_point),
        "Android could not start {}: put `xr_launch::android_main!` in its src/lib.rs",
        app.name
    );
    Ok(library)
}

fn stand_ins() -> Result<PathBuf> {
    CACHE.get("android-stand-ins", SYSTEM_LIBRARIES, |folder| {
        fs::create_dir(folder)?;
        for (library, symbols) in SYSTEM_LIBRARIES {
            make_stand_in(folder, library, symbols)?;
        }
        // The standard library asks for this archive, but libc has all that it would hold.
        Ok(fs::write(folder.join("libunwind.a"), "!<arch>\n")?)
    })
}

/// Makes an arm64 library named `library` in `folder`, which defines each word of `symbols`.
pub fn make_stand_in(folder: &Path, library: &str, symbols: &str) -> Result<()> {
    let definitions: String =
        symbols.split_whitespace().map(|symbol| format!("{symbol} = .; LONG(0)\n")).collect();
    let scratch = tempfile::tempdir()?;
    fs::write(
        scratch.path().join("script"),
        format!("SECTIONS {{ .text : {{ {definitions} }} }}"),
    )?;
    // The linker insists on an input file.
    fs::write(scratch.path().join("empty"), "")?;

    let rustc = setting("RUSTC").unwrap_or_else(|| "rustc".into());
    let host_libraries = Command::new(rustc).args(["--print", "target-libdir"]).read()?;
    Command::new(Path::new(host_libraries.trim()).with_file_name("bin").join("rust-lld"))
        .args(["-flavor", "gnu", "-m", "aarch64linux", "-shared", "-soname", library])
        .args(["--script=script", "--format=binary", "empty", "-o"])
        .arg(folder.join(library))
        .current_dir(&scratch)
        .run()
}
