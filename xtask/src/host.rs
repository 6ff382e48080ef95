//! The machine that we run on: its packages and the user's cache folder.

use std::env;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use cargo_xr::cache::Cache;
pub(crate) use cargo_xr::shell::setting;

use crate::shell::{Run, announce};

pub(crate) fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0")
}

/// A command that runs `program` as root, through sudo where needed.
pub(crate) fn as_root(program: &str) -> Command {
    if is_root() {
        return Command::new(program);
    }
    let mut command = Command::new("sudo");
    command.arg(program);
    command
}

pub(crate) fn has_apt() -> bool {
    Path::new("/etc/debian_version").exists()
}

pub(crate) fn has_program(name: &str) -> bool {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(&file).is_file())
}

/// Installs the Debian package of each `(program, package)` whose program is missing.
pub(crate) fn install_programs(what: &str, programs: &[(&str, &str)]) -> Result<()> {
    let missing = programs.iter().filter(|(program, _)| !has_program(program));
    install(what, &missing.map(|&(_, package)| package).collect::<Vec<_>>())
}

/// Installs those of these Debian packages that are missing, saying first `what` they provide.
pub(crate) fn install(what: &str, packages: &[&str]) -> Result<()> {
    let missing: Vec<_> = packages.iter().copied().filter(|name| !is_installed(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    ensure!(has_apt(), "please install {what}; on Debian the packages are: {names}");
    announce(format!("installing {what} with apt-get: {names}"));
    // One unreachable third-party source fails the update, but need not stop the install.
    if let Err(error) = as_root("apt-get").args(["update", "-qq"]).run() {
        announce(format!("{error}; going on with the package lists at hand"));
    }
    as_root("env")
        .args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"])
        .args(["install", "-qq", "--yes", "--no-install-recommends"])
        .args(missing)
        .read()
        .map(drop)
}

fn is_installed(package: &str) -> bool {
    Command::new("dpkg-query")
        .args(["--show", "--showformat=${db:Status-Status}\n", package])
        .output()
        .is_ok_and(|query| query.stdout.split(|&byte| byte == b'\n').any(|s| s == b"installed"))
}

/// The folder in the user's cache that `make` creates from `recipe`.
pub(crate) fn cached(
    name: &str,
    recipe: impl Hash,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    Cache("xr-lab").get(name, recipe, |partial| {
        if partial.exists() {
            as_root("rm").args(["-rf", "--one-file-system"]).arg(partial).run()?;
        }
        make(partial)
    })
}
