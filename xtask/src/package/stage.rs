//! A copy of the workspace in which every package has a name that it can be published by.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use toml::{Table, Value};

use crate::cargo;
use crate::shell::Run;

/// Our packages whose names are other people's on crates.io, and the names that they get there.
pub(super) const RENAMES: [(&str, &str); 3] =
    [("cubes", "xr-cubes"), ("rhi", "xr-rhi"), ("xr-core", "xr-subsystem")];

pub(super) struct Package {
    pub(super) name: String,
    /// Its `.crate` file.
    pub(super) archive: PathBuf,
}

impl Package {
    /// Where it lies once it is unpacked in `sources`.
    pub(super) fn folder(&self, sources: &Path) -> PathBuf {
        sources.join(self.archive.file_stem().unwrap_or_default())
    }
}

/// Makes the copy in `target/publish`, and packages all of it that can be published.
pub(super) fn package() -> Result<Vec<Package>> {
    let stage = cargo::output_folder("publish")?;
    fs::remove_dir_all(&stage)?;
    copy_workspace(&stage)?;

    let metadata = cargo::metadata(&["--no-deps"])?;
    let members = metadata["packages"].as_array().context("the workspace has no packages")?;
    let text =
        |member: &serde_json::Value, key: &str| member[key].as_str().unwrap_or("").to_owned();
    let ours: Vec<_> = members.iter().map(|member| text(member, "name")).collect();
    let archives = cargo::output_folder("package")?;
    let mut folders = vec![stage.clone()];
    let mut packages = Vec::new();
    for member in members {
        let folder = PathBuf::from(text(member, "manifest_path")).with_file_name("");
        folders.push(stage.join(folder.strip_prefix(cargo::workspace())?));
        if member["publish"].is_null() {
            let name = text(member, "name");
            let name = free_name(&name).map_or(name, str::to_owned);
            let archive = archives.join(format!("{name}-{}.crate", text(member, "version")));
            packages.push(Package { name, archive });
        }
    }
    for folder in folders {
        let mut manifest = read_manifest(&folder)?;
        rename_package(&mut manifest);
        rename_dependencies(&mut manifest, &ours);
        fs::write(folder.join("Cargo.toml"), manifest.to_string())?;
    }

    // Cargo's own verification keeps the first copy that it sees of each version of a sibling, and
    // so builds against old code from the second run on. `package-check` compiles the files instead.
    super::cargo_in(&stage)?
        .args(["package", "--allow-dirty", "--no-verify"])
        .args(packages.iter().map(|package| format!("--package={}", package.name)))
        .run()?;
    Ok(packages)
}

/// Copies the files that git tracks or would track, as they are now.
pub(super) fn copy_workspace(folder: &Path) -> Result<()> {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let files = Command::new("git").args(list).current_dir(cargo::workspace()).read()?;
    for file in files.split('\0').filter(|file| cargo::workspace().join(file).is_file()) {
        let copy = folder.join(file);
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        fs::copy(cargo::workspace().join(file), copy)?;
    }
    Ok(())
}

pub(super) fn read_manifest(folder: &Path) -> Result<Table> {
    Ok(fs::read_to_string(folder.join("Cargo.toml"))?.parse()?)
}

fn free_name(name: &str) -> Option<&'static str> {
    RENAMES.iter().find(|(taken, _)| *taken == name).map(|&(_, free)| free)
}

/// The library and the program keep their names, so that users' code and commands do.
fn rename_package(manifest: &mut Table) -> Option<()> {
    let name = manifest.get_mut("package")?.get_mut("name")?;
    let taken = name.as_str()?.to_owned();
    *name = free_name(&taken)?.into();
    let lib = manifest.entry("lib").or_insert(Table::new().into());
    lib.as_table_mut()?.entry("name").or_insert(taken.replace('-', "_").into());

    // Cargo takes src/main.rs only for a program with the package's name.
    let mut programs = manifest.get_mut("bin")?.as_array_mut()?.iter_mut();
    let main = programs.find(|program| program["name"].as_str() == Some(&taken))?;
    main.as_table_mut()?.entry("path").or_insert("src/main.rs".into());
    Some(())
}

fn rename_dependencies(table: &mut Table, ours: &[String]) {
    for (key, value) in table {
        let Value::Table(inner) = value else { continue };
        if key == "dev-dependencies" {
            // Tests are not packaged, and what they need of ours may depend on the package in turn.
            inner.retain(|name, _| !ours.iter().any(|it| it == name));
        } else if let (Some(free), true) = (free_name(key), inner.contains_key("path")) {
            inner.insert("package".into(), free.into());
        } else {
            rename_dependencies(inner, ours);
        }
    }
}
