//! All that can be checked of an APK with no headset, read back by Android's own tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_xr::android::{self, Sdk, link, loader};
use tempfile::TempDir;

use super::Options;
use crate::shell::{Run, step};
use crate::{cargo, cross, host};

const SAMPLES: [&str; 2] = ["cubes", "showcase"];

/// What a Quest demands of the compiled manifest, as aapt2 prints it without attribute ids.
const MANIFEST_ENTRIES: &[&str] = &[
    "minSdkVersion=30",
    r#"name="android.hardware.vr.headtracking""#,
    r#"name="oculus.software.handtracking""#,
    r#"name="com.oculus.feature.PASSTHROUGH""#,
    r#"name="com.oculus.permission.HAND_TRACKING""#,
    r#"name="org.khronos.openxr.permission.OPENXR""#,
    r#"name="org.khronos.openxr.permission.OPENXR_SYSTEM""#,
    r#"authorities="org.khronos.openxr.runtime_broker;org.khronos.openxr.system_runtime_broker""#,
    r#"name="org.khronos.openxr.OpenXRRuntimeService""#,
    r#"name="com.oculus.supportedDevices""#,
    r#"value="quest2|"#,
    r#"name="libopenxr_forwardloader.oculus.so""#,
    r#"name="android.app.NativeActivity""#,
    r#"name="com.oculus.intent.category.VR""#,
    r#"name="org.khronos.openxr.intent.category.IMMERSIVE_HMD""#,
    "configChanges=",
    "exported=true",
    "hasCode=false",
    "launchMode=2",        // singleTask
    "screenOrientation=0", // landscape
];

/// Lints, builds and packs each sample, and checks its APK.
pub(crate) fn check_samples(tool_tests: &str) -> Result<()> {
    let inspector = Inspector::new()?;
    step("cargo-xr's tests of APKs", || {
        inspector.equip(&mut cargo::tool_tests(tool_tests)?)?.run()
    })?;
    step("clippy for Android", || {
        let mut clippy = cargo::cargo();
        cross::aim(&mut clippy, link::TARGET)?;
        clippy.args(["clippy", "--lib"]).args(SAMPLES.map(|sample| format!("--package={sample}")));
        clippy.args(["--", "-Dwarnings"]).run()
    })?;
    for name in SAMPLES {
        step(&format!("the APK of {name}"), || {
            let apk = android::Options { loader: Some(inspector.aar()), ..Default::default() };
            inspector.inspect(&super::apk(Options { sample: name.into(), dev: true, apk })?, name)
        })?;
    }
    Ok(())
}

/// The tools that read an APK back, and a stand-in for Khronos's AAR, which spares a download.
pub(crate) struct Inspector {
    sdk: Sdk,
    folder: TempDir,
    loader: Vec<u8>,
}

impl Inspector {
    pub(crate) fn new() -> Result<Self> {
        let tools = [("zip", "zip"), ("unzip", "unzip"), ("readelf", "binutils")];
        host::install_programs("zip, unzip and readelf", &tools)?;
        let folder = tempfile::tempdir()?;
        let libraries = folder.path().join("prefab/modules/openxr_loader/libs/android.arm64-v8a");
        fs::create_dir_all(&libraries)?;
        link::make_stand_in(&libraries, loader::FILE_NAME, loader::ENTRY_POINT)?;
        Command::new("zip")
            .args(["-q", "-r", "loader.aar", "prefab"])
            .current_dir(&folder)
            .run()?;
        let loader = fs::read(libraries.join(loader::FILE_NAME))?;
        Ok(Self { sdk: super::sdk()?, folder, loader })
    }

    /// What to give `cargo xr apk` as its loader.
    pub(crate) fn aar(&self) -> PathBuf {
        self.folder.path().join("loader.aar")
    }

    /// Gives `command` the variables with which `cargo xr apk` works on this machine.
    pub(crate) fn equip<'a>(&self, command: &'a mut Command) -> Result<&'a mut Command> {
        Ok(command.env("ANDROID_HOME", &self.sdk.home).envs(cross::provide_std(link::TARGET)?))
    }

    /// Checks the APK of the library `name`.
    pub(crate) fn inspect(&self, apk: &Path, name: &str) -> Result<()> {
        check_apk(&self.sdk, apk, name, &self.loader).with_context(|| apk.display().to_string())
    }
}

fn check_apk(sdk: &Sdk, apk: &Path, name: &str, given_loader: &[u8]) -> Result<()> {
    // Told of an older Android, apksigner looks at the v2 signature even though there is a v3.
    let verify = ["verify", "--verbose", "--min-sdk-version", "24"];
    let signatures = sdk.apksigner().args(verify).arg(apk).read()?;
    ensure!(signatures.contains("(APK Signature Scheme v2): true"), "it has no v2 signature");
    sdk.tool("zipalign").args(["-c", "-p", "4"]).arg(apk).run()?;
    let entries = Command::new("unzip").arg("-v").arg(apk).args(["*.so", "*.arsc"]).read()?;
    ensure!(entries.matches(" Stored ").count() == 3, "not all of these are stored:\n{entries}");
    check_manifest(sdk, apk, name)?;

    let unpacked = tempfile::tempdir()?;
    Command::new("unzip").arg("-q").arg(apk).current_dir(&unpacked).run()?;
    let libraries = unpacked.path().join("lib/arm64-v8a");
    let packed_loader = fs::read(libraries.join(loader::FILE_NAME))?;
    ensure!(packed_loader == given_loader, "it holds another loader than it was given");
    let library = libraries.join(format!("lib{name}.so"));
    check_on_page_boundaries(&fs::read(apk)?, [&fs::read(&library)?, &packed_loader])?;
    check_library(&library)
}

/// Before build tools 35, zipalign checks libraries against 4 KB pages only.
fn check_on_page_boundaries(apk: &[u8], libraries: [&[u8]; 2]) -> Result<()> {
    let pages = || (0..apk.len()).step_by(link::PAGE_SIZE.into());
    let starts_a_page = |library| pages().any(|start| apk[start..].starts_with(library));
    ensure!(libraries.into_iter().all(starts_a_page), "a library does not start on a 16 KB page");
    Ok(())
}

fn check_manifest(sdk: &Sdk, apk: &Path, name: &str) -> Result<()> {
    let dump = ["dump", "xmltree", "--file", "AndroidManifest.xml"];
    let tree = sdk.tool("aapt2").args(dump).arg(apk).read()?;
    // An attribute is printed as `namespace:name(0x01010003)=value`.
    let attributes: Vec<_> = tree
        .lines()
        .filter_map(|line| {
            let (name, rest) = line.split_once("(0x")?;
            Some(format!("{}={}", name.rsplit_once(':')?.1, rest.split_once(")=")?.1))
        })
        .collect();
    let library = format!(r#"value="{name}""#);
    for entry in MANIFEST_ENTRIES.iter().copied().chain([library.as_str()]) {
        let found = attributes.iter().any(|attribute| attribute.starts_with(entry));
        ensure!(found, "its manifest lacks {entry}:\n{tree}");
    }
    Ok(())
}

fn check_library(library: &Path) -> Result<()> {
    let readelf = |part| Command::new("readelf").args(["--wide", part]).arg(library).read();
    ensure!(readelf("--file-header")?.contains("AArch64"), "its library is not for arm64");

    let symbols = readelf("--dyn-syms")?;
    for entry_point in ["ANativeActivity_onCreate", "android_main"] {
        let defines = |line: &str| line.ends_with(entry_point) && !line.contains(" UND ");
        ensure!(symbols.lines().any(defines), "its library does not export {entry_point}");
    }

    let dynamic = readelf("--dynamic")?;
    let needed = dynamic.lines().filter(|line| line.contains("(NEEDED)"));
    let needed: Vec<_> = needed.filter_map(|line| line.split(['[', ']']).nth(1)).collect();
    for name in ["libandroid.so", "libc.so", "libdl.so", "liblog.so"] {
        ensure!(needed.contains(&name), "its library does not load {name}, only {needed:?}");
    }
    let system = link::SYSTEM_LIBRARIES.map(|(name, _)| name);
    ensure!(needed.iter().all(|name| system.contains(name)), "Android lacks one of {needed:?}");

    let segments = readelf("--segments")?;
    let alignment = format!(" {:#x}", link::PAGE_SIZE);
    let loads: Vec<_> = segments.lines().filter(|line| line.contains(" LOAD ")).collect();
    let aligned = !loads.is_empty() && loads.iter().all(|line| line.ends_with(&alignment));
    ensure!(aligned, "its library is not aligned for 16 KB pages:\n{segments}");
    Ok(())
}
