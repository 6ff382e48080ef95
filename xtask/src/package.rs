//! `cargo xtask package-check`: the crates as someone outside this checkout gets them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::shell::{Run, announce};
use crate::{cargo, vulkan};

/// The bindings of OpenXR and of the graphics APIs, which a user of the interface is spared.
pub(crate) const BINDINGS: [&str; 3] = ["ash", "openxr-sys", "windows"];

/// A package's name, and the folder that its `.crate` file was unpacked to.
type Unpacked = (String, PathBuf);

pub(crate) fn check() -> Result<()> {
    vulkan::provide_driver()?;
    let sources = tempfile::tempdir()?;
    let packages = package_into(sources.path())?;
    let folder_of = |wanted: &str| {
        let package = packages.iter().find(|(name, _)| name == wanted);
        package.map(|(_, folder)| folder).with_context(|| format!("{wanted} was not packaged"))
    };

    announce("building a new crate on xr-interface alone");
    build_interface_user(folder_of("xr-interface")?)?;

    announce("installing cubes from its package");
    let from_package = tempfile::tempdir()?;
    let mut command = install_into(from_package.path())?;
    for (name, folder) in packages.iter().filter(|(name, _)| name != "cubes") {
        command.arg("--config").arg(format!("patch.crates-io.{name}.path = {}", json!(folder)));
    }
    command.arg("--path").arg(folder_of("cubes")?).run()?;
    // The program must not lean on the files that it was built from.
    sources.close()?;
    run_cubes(from_package.path())?;

    announce("installing cubes from the last commit");
    let from_git = tempfile::tempdir()?;
    let url = format!("file://{}", cargo::workspace().display());
    install_into(from_git.path())?.args(["--locked", "--git", &url, "cubes"]).run()?;
    run_cubes(from_git.path())?;
    announce("the packages pass their checks");
    Ok(())
}

/// Packages all that can be published, which builds each from its `.crate` file, and unpacks them.
fn package_into(sources: &Path) -> Result<Vec<Unpacked>> {
    let metadata = cargo::metadata(&["--no-deps"])?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let published: Vec<_> = packages
        .filter(|package| package["publish"].is_null())
        .filter_map(|package| package["name"].as_str().zip(package["version"].as_str()))
        .collect();
    let selection = published.iter().map(|(name, _)| format!("--package={name}"));
    cargo::cargo().args(["package", "--allow-dirty"]).args(selection).run()?;

    let archives = cargo::output_folder("package")?;
    let unpack = |(name, version): (&str, &str)| {
        let archive = archives.join(format!("{name}-{version}.crate"));
        Command::new("tar").arg("-xzmf").arg(archive).current_dir(sources).run()?;
        Ok((name.to_owned(), sources.join(format!("{name}-{version}"))))
    };
    published.into_iter().map(unpack).collect()
}

/// A cargo in `folder`, outside the checkout. Its builds share what they can with each other.
fn cargo_in(folder: &Path) -> Result<Command> {
    let mut command = cargo::cargo();
    command.current_dir(folder).env("CARGO_TARGET_DIR", cargo::output_folder("package-check")?);
    Ok(command)
}

fn install_into(root: &Path) -> Result<Command> {
    let mut command = cargo_in(root)?;
    command.args(["install", "--debug", "--root"]).arg(root);
    Ok(command)
}

fn run_cubes(root: &Path) -> Result<()> {
    let arguments = ["--frames", "3", "--no-window", "--capture", "eyes.png"];
    Command::new(root.join("bin/cubes")).args(arguments).current_dir(root).run()?;
    ensure!(root.join("eyes.png").exists(), "the installed cubes wrote no picture");
    Ok(())
}

fn build_interface_user(interface: &Path) -> Result<()> {
    let user = tempfile::tempdir()?;
    let cargo = || cargo_in(user.path());
    cargo()?.args(["init", "--quiet", "--lib", "--vcs=none", "--name=engine"]).run()?;
    cargo()?.args(["add", "--quiet", "--path"]).arg(interface).run()?;
    fs::write(user.path().join("src/lib.rs"), "pub use xr_interface::XRSystemInterface;\n")?;
    cargo()?.arg("build").run()?;

    let lock = fs::read_to_string(user.path().join("Cargo.lock"))?;
    for binding in BINDINGS {
        ensure!(!lock.contains(&format!("\"{binding}\"")), "xr-interface pulls in {binding}");
    }
    Ok(())
}
