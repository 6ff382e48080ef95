//! `cargo xtask package-check` builds and plays what this writes.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::support::{AWKWARD, assert_refused, cargo_xr, output};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn new(folder: &Path, name: &str, source: &str) -> Command {
    cargo_xr(folder, &["new", "--source", source, "--", name])
}

fn manifest(game: &Path) -> Result<toml::Table> {
    Ok(fs::read_to_string(game.join("Cargo.toml"))?.parse()?)
}

#[test]
fn cargo_reads_each_game_even_inside_another_workspace() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("Cargo.toml"), "[workspace]")?;
    for (engine, name) in [("reference", "space-golf"), ("wgpu", "my_game-2"), ("bevy", "b")] {
        let words = ["new", name, "--engine", engine, "--source", CHECKOUT];
        output(&mut cargo_xr(folder.path(), &words))?;

        let game = folder.path().join(name);
        let metadata = ["metadata", "--no-deps", "--format-version=1"];
        let metadata = output(Command::new(env!("CARGO")).args(metadata).current_dir(&game))?;
        let package = &serde_json::from_str::<serde_json::Value>(&metadata)?["packages"][0];
        assert_eq!(package["name"], name);
        let dependencies = package["dependencies"].as_array().unwrap();
        let ours: Vec<_> = dependencies.iter().filter_map(|it| it["path"].as_str()).collect();
        assert!(ours.len() > 1 && ours.iter().all(|it| Path::new(it).join("Cargo.toml").exists()));
        let library = format!("{}::", name.replace('-', "_"));
        assert!(fs::read_to_string(game.join("src/main.rs"))?.contains(&library));
    }
    Ok(())
}

#[test]
fn an_awkward_source_stays_text() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let url = format!("file:///my-game/SOURCE/{AWKWARD}");
    output(&mut new(folder.path(), "by-url", &url))?;
    let written = manifest(&folder.path().join("by-url"))?;
    assert_eq!(written["dependencies"]["xr-launch"]["git"].as_str(), Some(url.as_str()));

    let checkout = "Tom's my_game, {v2}";
    for entry in Path::new(CHECKOUT).join("crates").read_dir()? {
        let package = folder.path().join(checkout).join("crates").join(entry?.file_name());
        fs::create_dir_all(&package)?;
        fs::write(package.join("Cargo.toml"), "")?;
    }
    output(&mut new(folder.path(), "by-path", checkout))?;
    let written = manifest(&folder.path().join("by-path"))?;
    let path = Path::new(written["dependencies"]["xr-launch"]["path"].as_str().unwrap());
    assert!(path.is_absolute() && path.ends_with(format!("{checkout}/crates/xr-launch")));
    Ok(())
}

#[test]
fn a_bad_name_or_source_is_refused_and_nothing_is_written() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let too_long = "a".repeat(65);
    for name in ["", "My Game", "3d", "-x", "../up", "a/b", "jeu-été", "a\"b", &too_long] {
        assert_refused(&mut new(folder.path(), name, CHECKOUT), "cannot name a package");
    }
    for name in ["fn", "test", "proc-macro", "build", "nul"] {
        assert_refused(&mut new(folder.path(), name, CHECKOUT), "reserves the name");
    }
    assert_refused(&mut new(folder.path(), "xr-core", CHECKOUT), "one of the XR crates");
    assert_refused(&mut new(folder.path(), "xr_launch", "file:///xr"), "depends on a crate called");
    for source in [".", "missing", "git@example.com:xr.git"] {
        assert_refused(&mut new(folder.path(), "game", source), "neither a checkout");
    }
    assert_eq!(folder.path().read_dir()?.count(), 0);
    Ok(())
}

#[test]
fn only_an_empty_folder_is_taken_over() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [file, used, empty] = ["file", "used", "empty"].map(|name| folder.path().join(name));
    fs::write(&file, "mine")?;
    fs::create_dir(&used)?;
    fs::write(used.join("Cargo.toml"), "mine")?;
    fs::create_dir(&empty)?;

    assert_refused(&mut new(folder.path(), "file", CHECKOUT), "already exists");
    assert_refused(&mut new(folder.path(), "used", CHECKOUT), "already exists");
    assert_eq!(fs::read_to_string(file)?, "mine");
    assert_eq!(fs::read_to_string(used.join("Cargo.toml"))?, "mine");
    assert_eq!(used.read_dir()?.count(), 1);
    output(&mut new(folder.path(), "empty", CHECKOUT))?;
    assert!(empty.join("src/lib.rs").exists());
    Ok(())
}
