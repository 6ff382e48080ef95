use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::support::{AWKWARD, PNG, Package, output};

#[test]
#[ignore = "needs MinGW: cargo xtask test --only windows"]
fn the_folder_has_the_described_program_its_assets_and_the_loader_with_mingw() -> Result<()> {
    let package =
        Package::new(&format!("label = {}\nicon = 'icon.png'", toml::Value::from(AWKWARD)))?;
    let folder = package.folder.join("target/windows/tiny-game");
    package.write("icon.png", PNG)?;
    package.write("loader.dll", "MZ xrGetInstanceProcAddr")?;
    package.write("assets/old.txt", "old")?;
    output(&mut package.cargo_xr(&["windows", "--loader", "loader.dll"]))?;

    fs::remove_file(package.folder.join("assets/old.txt"))?;
    package.write("assets/a b/遊び.txt", "new")?;
    output(package.cargo_xr(&["windows", "--loader"]).arg(folder.join("openxr_loader.dll")))?;
    assert!(!folder.join("assets/old.txt").exists());
    assert_eq!(fs::read_to_string(folder.join("assets/a b/遊び.txt"))?, "new");
    assert_eq!(fs::read_to_string(folder.join("openxr_loader.dll"))?, "MZ xrGetInstanceProcAddr");

    let resource = |kind| {
        let arguments = ["--extract", "--raw", "--type", kind, "tiny-game.exe"];
        Command::new("wrestool").args(arguments).current_dir(&folder).output().map(|it| it.stdout)
    };
    assert_eq!(resource("icon")?, PNG);
    let version = resource("version")?;
    let units = version.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
    let text = String::from_utf16_lossy(&units.collect::<Vec<_>>());
    // The last is 1.2.3.0 as the numbers that Windows compares.
    for fact in [AWKWARD, "com.example.tiny_game", "1.2.3", "\u{2}\u{1}\0\u{3}"] {
        assert!(text.contains(fact), "{fact:?} is not in {text:?}");
    }
    Ok(())
}
