//! A package, and what its `[package.metadata.xr]` says.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::android::manifest::{Headset, Permission};
use crate::cargo::Build;

const DEFAULT_ASSETS: &str = "assets";

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
    workspace_default_members: Vec<String>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
    metadata: Value,
}

#[derive(Deserialize)]
pub(crate) struct Target {
    pub(crate) name: String,
    pub(crate) kind: Vec<String>,
}

/// `[package.metadata.xr]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    id: Option<String>,
    label: Option<String>,
    icon: Option<PathBuf>,
    assets: Option<PathBuf>,
    headsets: Option<Vec<Headset>>,
    #[serde(default)]
    permissions: Vec<Permission>,
    version_code: Option<u32>,
    target_sdk: Option<u32>,
}

/// A package to pack.
pub(crate) struct App {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) package_id: String,
    pub(crate) manifest: PathBuf,
    pub(crate) targets: Vec<Target>,
    pub(crate) default_run: Option<String>,
    pub(crate) target_folder: PathBuf,
    pub(crate) id: String,
    pub(crate) label: String,
    /// A PNG file's content.
    pub(crate) icon: Option<Vec<u8>>,
    /// Relative to the package, with `/` between its parts.
    pub(crate) assets_folder: String,
    /// Each file in that folder: its name there, with `/` between its parts, and its path.
    pub(crate) assets: Vec<(String, PathBuf)>,
    pub(crate) headsets: Vec<Headset>,
    pub(crate) permissions: Vec<Permission>,
    pub(crate) version_code: u32,
    pub(crate) target_sdk: Option<u32>,
}

impl App {
    pub(crate) fn find(build: &Build) -> Result<Self> {
        let workspace: Workspace = serde_json::from_value(build.metadata(&["--no-deps"])?)?;
        let names: Vec<_> = workspace.packages.iter().map(|it| it.name.as_str()).collect();
        let names = names.join(", ");
        let mut chosen = workspace.packages.into_iter().filter(|package| match &build.package {
            Some(name) => package.name == *name,
            None => workspace.workspace_default_members.contains(&package.id),
        });
        let (Some(package), None) = (chosen.next(), chosen.next()) else {
            bail!("name one of the workspace's packages with --package: {names}");
        };
        let place = format!("in [package.metadata.xr] of {}", package.manifest_path.display());
        Self::new(package, workspace.target_directory).context(place)
    }

    fn new(package: Package, target_folder: PathBuf) -> Result<Self> {
        // Read as TOML again, because its errors name the key.
        let given = package.metadata.get("xr").map(toml::Value::try_from).transpose()?;
        let table: Table = given.unwrap_or_else(|| toml::Table::new().into()).try_into()?;
        let root = package.manifest_path.parent().context("the manifest lies in no folder")?;

        let label = table.label.unwrap_or_else(|| package.name.clone());
        let is_text =
            |letter: char| !letter.is_control() && !('\u{fffe}'..='\u{ffff}').contains(&letter);
        let is_line = !label.trim().is_empty() && label.chars().all(is_text);
        ensure!(is_line, "`label` must be one line of text, and is {label:?}");
        let headsets = table.headsets.unwrap_or_else(|| Headset::ALL.into());
        ensure!(!headsets.is_empty(), "`headsets` is empty: leave it out to get them all");
        let version_code = table.version_code.unwrap_or(1);
        let is_valid = (1..=2_100_000_000).contains(&version_code);
        ensure!(is_valid, "`version-code` must be from 1 to 2100000000");

        let assets_folder = table.assets.as_deref().map_or(Ok(DEFAULT_ASSETS.into()), subfolder)?;
        let mut assets = Vec::new();
        if table.assets.is_some() || root.join(&assets_folder).is_dir() {
            list_files(&root.join(&assets_folder), "", &mut assets).context("`assets`")?;
            assets.sort();
        }
        Ok(Self {
            id: table
                .id
                .unwrap_or_else(|| format!("com.example.{}", package.name.replace('-', "_"))),
            label,
            icon: table.icon.map(|file| read_png(&root.join(file))).transpose()?,
            assets_folder,
            assets,
            headsets,
            permissions: table.permissions,
            version_code,
            target_sdk: table.target_sdk,
            name: package.name,
            version: package.version,
            package_id: package.id,
            manifest: package.manifest_path,
            targets: package.targets,
            default_run: package.default_run,
            target_folder,
        })
    }
}

fn read_png(file: &Path) -> Result<Vec<u8>> {
    let name = file.display();
    let bytes = fs::read(file).with_context(|| format!("cannot read the `icon` {name}"))?;
    let has_header = bytes.starts_with(b"\x89PNG\r\n\x1a\n") && bytes.len() > 24;
    ensure!(has_header, "the `icon` {name} is not a PNG file");
    Ok(bytes)
}

fn subfolder(path: &Path) -> Result<String> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let names = parts.map(|part| match part {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    let names = names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty());
    let rule = || format!("`assets` must name a folder inside the package, and is {path:?}");
    Ok(names.with_context(rule)?.join("/"))
}

fn list_files(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    let unreadable = |path: &Path| format!("cannot read {}", path.display());
    for entry in folder.read_dir().with_context(|| unreadable(folder))? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.with_context(|| format!("the name of {path:?} is not Unicode"))?;
        let about = path.metadata().with_context(|| unreadable(&path))?;
        if about.is_dir() {
            list_files(&path, &format!("{prefix}{name}/"), files)?;
        } else {
            ensure!(about.is_file(), "{} is not a plain file", path.display());
            files.push((format!("{prefix}{name}"), path));
        }
    }
    Ok(())
}
