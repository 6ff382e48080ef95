//! `cargo xr windows`: a folder with a package's program, its assets and Khronos's loader.

pub mod loader;
mod resources;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::app::App;
use crate::cargo::{self, Build};
use crate::shell::{Run, announce};

/// What a machine other than Windows builds for, with MinGW.
pub const CROSS_TARGET: &str = "x86_64-pc-windows-gnu";

/// The flags of `cargo xr windows`.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Options {
    /// The program, in a package that has several
    #[arg(long, value_name = "NAME")]
    pub bin: Option<String>,
    /// Khronos's openxr_loader.dll [default: built from their source, with CMake]
    #[arg(long, value_name = "FILE")]
    pub loader: Option<PathBuf>,
    /// Add no loader, because the program has one linked in
    #[arg(long, conflicts_with = "loader")]
    pub without_loader: bool,
}

/// Builds the program and fills the folder, whose path it returns.
pub fn run(build: &Build, options: &Options) -> Result<PathBuf> {
    let app = App::find(build)?;
    let program = program_name(&app, options.bin.as_deref())?;
    let mut files = match &options.loader {
        Some(file) => vec![(loader::FILE_NAME.to_owned(), loader::checked(file)?)],
        None if options.without_loader => Vec::new(),
        None => {
            let folder = loader::from_source(build)?;
            [loader::FILE_NAME, loader::LICENCE].map(|it| (it.to_owned(), folder.join(it))).into()
        }
    };
    let assets = app.assets.iter();
    files
        .extend(assets.map(|(name, file)| (format!("{}/{name}", app.assets_folder), file.clone())));

    let mut rustc = build.rustc(&app);
    rustc.args(["--bin", program]);
    if !cfg!(windows) {
        rustc.args(["--target", CROSS_TARGET]).envs([loader::mingw_flags()]);
    }
    let built = fs::read(cargo::artifact(&rustc.read()?, ".exe")?)?;
    let described = resources::describe(&built, &app).context("cannot set the icon and label")?;

    let folder = app.target_folder.join("windows").join(&app.name);
    // An asset that the package no longer has must not be shipped.
    let old_assets = folder.join(&app.assets_folder);
    if old_assets.exists() {
        fs::remove_dir_all(old_assets)?;
    }
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("{program}.exe")), described)?;
    for (name, file) in files {
        let copy = folder.join(name);
        fs::create_dir_all(copy.parent().unwrap_or(&folder))?;
        // Not `fs::copy`, which would empty a loader that is given from this very folder.
        fs::read(&file)
            .and_then(|bytes| fs::write(copy, bytes))
            .with_context(|| format!("cannot copy {}", file.display()))?;
    }
    announce(format!("made {}; ship the whole folder", folder.display()));
    Ok(folder)
}

fn program_name<'a>(app: &'a App, asked: Option<&'a str>) -> Result<&'a str> {
    let programs = app.targets.iter().filter(|target| target.kind == ["bin"]);
    let programs: Vec<_> = programs.map(|target| target.name.as_str()).collect();
    match (asked.or(app.default_run.as_deref()), &programs[..]) {
        (_, []) => bail!("{} has no program: it needs a src/main.rs", app.name),
        (None, [only]) => Ok(only),
        (Some(name), _) if programs.contains(&name) => Ok(name),
        _ => bail!("name one of the package's programs with --bin: {}", programs.join(", ")),
    }
}
