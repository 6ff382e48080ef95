//! APKs, read back by Android's own tools. xtask inspects those of the samples and the templates.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::read_to_string;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use cargo_xr::android::Sdk;

use crate::support::{AWKWARD, PNG, Package, assert_refused, output};

fn pack(package: &Package) -> Command {
    package.cargo_xr(&["apk", "--without-loader"])
}

fn apk(package: &Package) -> PathBuf {
    package.folder.join("target/apk/tiny-game.apk")
}

fn dump(package: &Package, what: &[&str]) -> Result<String> {
    output(Sdk::installed()?.tool("aapt2").arg("dump").args(what).arg(apk(package)))
}

fn manifest(package: &Package) -> Result<String> {
    dump(package, &["xmltree", "--file", "AndroidManifest.xml"])
}

/// A program that adds its arguments to `NAME.log` beside it, and then does `then`.
fn spy(package: &Package, file: &str, then: &str) -> Result<PathBuf> {
    package.write(file, format!("#!/bin/sh\necho \"$@\" >> \"$0.log\"\n{then}\n"))?;
    fs::set_permissions(package.folder.join(file), PermissionsExt::from_mode(0o755))?;
    Ok(package.folder.join(format!("{file}.log")))
}

#[test]
#[ignore = "needs Android's tools: cargo xtask test --only android"]
fn the_table_arrives_unchanged_with_android_sdk() -> Result<()> {
    let package = Package::new(&format!(
        "id = 'org.example.Golf'\nlabel = {}\nicon = 'my icon.png'\nassets = './data/game'\n\
         version-code = 7\ntarget-sdk = 34\npermissions = ['android.permission.RECORD_AUDIO']",
        toml::Value::from(AWKWARD)
    ))?;
    package.write("my icon.png", PNG)?;
    let assets = [".hidden", "_models/Tom's 遊び.glb"];
    for name in assets {
        package.write(&format!("data/game/{name}"), name)?;
    }
    output(&mut pack(&package))?;

    assert!(
        dump(&package, &["strings"])?.lines().any(|line| line.ends_with(&format!(": {AWKWARD}")))
    );
    let badging = dump(&package, &["badging"])?;
    for fact in [
        "name='org.example.Golf' versionCode='7' versionName='1.2.3'",
        "targetSdkVersion:'34'",
        "icon='res/mipmap-nodpi",
        "uses-permission: name='android.permission.RECORD_AUDIO'",
    ] {
        assert!(badging.contains(fact), "{fact} is not in {badging}");
    }
    let mut archive = zip::ZipArchive::new(File::open(apk(&package))?)?;
    for name in assets {
        assert_eq!(read_to_string(archive.by_name(&format!("assets/{name}"))?)?, name);
    }
    Ok(())
}

#[test]
#[ignore = "needs Android's tools: cargo xtask test --only android"]
fn each_headset_gets_its_own_entries_and_no_others_with_android_sdk() -> Result<()> {
    let entries = [
        ("quest", ["com.oculus.intent.category.VR", "com.oculus.permission.EYE_TRACKING"]),
        ("pico", ["pvr.app.type", "com.picovr.permission.EYE_TRACKING"]),
        ("vive-focus", ["com.htc.intent.category.VRAPP", "wave.feature.eyetracking"]),
        ("android-xr", ["FULL_SPACE_UNMANAGED", "android.permission.EYE_TRACKING_FINE"]),
    ];
    for (headset, _) in entries {
        let table = format!("headsets = ['{headset}']\npermissions = ['eye-tracking']");
        let package = Package::new(&table)?;
        output(&mut pack(&package))?;
        let manifest = manifest(&package)?;
        for (owner, names) in entries {
            for name in names {
                assert_eq!(manifest.contains(name), owner == headset, "{name} on {headset}");
            }
        }
        assert!(!manifest.contains("HAND_TRACKING") && !manifest.contains("INTERNET"));
    }
    Ok(())
}

#[test]
#[ignore = "needs Android's tools: cargo xtask test --only android"]
fn a_password_reaches_neither_a_command_line_nor_the_build_with_android_sdk() -> Result<()> {
    const PASSWORD: &str = "open 'sesame' $1";
    let package = Package::new("")?;
    package.write(
        "build.rs",
        r#"fn main() { std::env::var("XR_KEYSTORE_PASSWORD").unwrap_err(); }"#,
    )?;
    let java_home = std::env::var("JAVA_HOME").map(|home| home + "/bin/").unwrap_or_default();
    let log = spy(&package, "jdk/bin/java", &format!(r#"exec '{java_home}java' "$@""#))?;
    output(
        Command::new(format!("{java_home}keytool"))
            .args(["-genkeypair", "-keyalg", "RSA", "-alias", "my key", "-dname", "CN=Studio"])
            .args(["-keystore", "my keys", "-storepass:env", "PASSWORD"])
            .env("PASSWORD", PASSWORD)
            .current_dir(&package.folder),
    )?;
    let sign = |password| {
        let mut command = pack(&package);
        command.args(["--keystore", "my keys", "--key-alias", "my key"]);
        command.env("JAVA_HOME", "jdk").env("XR_KEYSTORE_PASSWORD", password);
        command
    };

    output(&mut sign(PASSWORD))?;
    assert_refused(&mut sign("wrong"), "are its password and alias right?");
    let verify = ["verify", "--print-certs"];
    let signer = output(Sdk::installed()?.apksigner().args(verify).arg(apk(&package)))?;
    assert!(signer.contains("CN=Studio"), "{signer}");
    let log = fs::read_to_string(log)?;
    assert!(log.contains(" sign ") && !log.contains("sesame"), "{log}");
    assert_refused(pack(&package).args(["--keystore", "missing"]), "there is no keystore");
    Ok(())
}

#[test]
#[ignore = "needs Android's tools: cargo xtask test --only android"]
fn an_ndk_is_the_linker_and_a_library_needs_an_entry_point_with_android_sdk() -> Result<()> {
    let package = Package::new("")?;
    let clang = "ndk/toolchains/llvm/prebuilt/host/bin/aarch64-linux-android30-clang";
    let log = spy(&package, clang, "exit 1")?;
    assert_refused(pack(&package).env("ANDROID_NDK_HOME", "ndk"), "cannot build for Android");
    assert!(fs::read_to_string(log)?.contains("-zmax-page-size=16384"));
    assert_refused(pack(&package).env("ANDROID_NDK_HOME", "src"), "is no NDK");

    package.write("src/lib.rs", "")?;
    assert_refused(&mut pack(&package), "xr_launch::android_main!");
    Ok(())
}
