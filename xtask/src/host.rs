//! The machine that we run on: its packages and the user's cache folder.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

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

/// The value of an environment variable, unless it is empty.
pub(crate) fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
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

/// Our folder in the user's cache. All of it can be deleted, and is made again on demand.
pub(crate) fn cache_folder() -> Result<PathBuf> {
    let cache = match setting("XDG_CACHE_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => env::home_dir().context("there is no home folder")?.join(".cache"),
    };
    let folder = cache.join("xr-lab");
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// The cached folder that `make` creates from `recipe`. Another recipe gives another folder, an
/// interrupted attempt is never taken for a finished one, and concurrent callers share one attempt.
pub(crate) fn cached(
    name: &str,
    recipe: impl Hash,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    let folder = cache_folder()?.join(format!("{name}-{:08x}", hasher.finish() as u32));
    let lock = File::create(folder.with_extension("lock"))?;
    lock.lock()?;
    if !folder.exists() {
        let partial = folder.with_extension("partial");
        if partial.exists() && fs::remove_dir_all(&partial).is_err() {
            as_root("rm").args(["-rf", "--one-file-system"]).arg(&partial).run()?;
        }
        make(&partial)?;
        fs::rename(&partial, &folder)?;
    }
    Ok(folder)
}
