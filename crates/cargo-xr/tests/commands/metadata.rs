//! What `apk` and `windows` refuse before they build anything.

use anyhow::Result;

use crate::support::{Package, assert_refused};

#[test]
fn a_mistake_in_the_table_is_named() -> Result<()> {
    for (table, reason) in [
        ("lable = 'x'", "unknown field `lable`"),
        ("label = 3", "`label`"),
        ("label = ' '", "`label` must be one line"),
        ("label = \"a\\nb\"", "`label` must be one line"),
        ("id = 'game'", "no application id"),
        ("id = 'com.x\" y=\"z'", "no application id"),
        ("id = 'com.3d.game'", "no application id"),
        ("headsets = ['quest3']", "`quest`, `pico`, `vive-focus`, `android-xr`"),
        ("headsets = []", "`headsets` is empty"),
        ("permissions = ['hands']", "use hand-tracking, "),
        ("permissions = ['a.b\"/><x']", "is no permission"),
        ("icon = 'missing.png'", "cannot read the `icon`"),
        ("icon = 'src/main.rs'", "is not a PNG"),
        ("assets = 'missing'", "`assets`: cannot read"),
        ("assets = '..'", "inside the package"),
        ("assets = '.'", "inside the package"),
        ("version-code = 0", "`version-code`"),
        ("target-sdk = 29", "`target-sdk`"),
    ] {
        let package = Package::new(table)?;
        assert_refused(&mut package.cargo_xr(&["apk"]), reason);
        assert!(!package.folder.join("target").exists());
    }
    Ok(())
}

#[test]
fn a_missing_part_is_named_with_its_cure() -> Result<()> {
    let package = Package::new("")?;
    let apk = || package.cargo_xr(&["apk"]);
    assert_refused(apk().env("ANDROID_HOME", "").env("ANDROID_SDK_ROOT", ""), "set ANDROID_HOME");
    assert_refused(apk().env("ANDROID_HOME", "src"), "has no build-tools");
    package.write("sdk/build-tools/35.0.0/aapt2", "")?;
    package.write("sdk/platforms/android-35/android.jar", "")?;
    assert_refused(apk().env("ANDROID_HOME", "sdk").env("JAVA_HOME", "src"), "set JAVA_HOME");
    assert_refused(apk().args(["-p", "other"]), "--package: tiny-game");

    let windows = || package.cargo_xr(&["windows"]);
    assert_refused(windows().args(["--loader", "Cargo.toml"]), "not an OpenXR loader");
    assert_refused(&mut windows(), "--loader FILE");
    package.write("src/bin/editor.rs", "fn main() {}")?;
    assert_refused(&mut windows(), "--bin: editor, tiny-game");
    std::fs::remove_file(package.folder.join("src/lib.rs"))?;
    assert_refused(&mut apk(), "has no src/lib.rs");
    Ok(())
}
