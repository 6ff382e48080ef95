//! Running Windows programs under Wine, whose Direct3D 12 draws through Vulkan.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use xr_lab::Display;

use crate::lab::Root;
use crate::shell::{HandOver, Run, announce};
use crate::{cargo, host, windows};

const WINE: Root = Root {
    name: "wine",
    packages: &["libegl1", "libgl1", "libgl1-mesa-dri", "wine", "wine64"],
    backports: &[],
};

/// Where the loader looks for the runtime.
const OPENXR_KEY: &str = r"HKLM\SOFTWARE\Khronos\OpenXR\1";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Provide Khronos's loader, with the simulator's DLL as the installed OpenXR runtime
    #[arg(long)]
    openxr: bool,
    /// The arguments for cargo
    #[arg(last = true, required = true)]
    arguments: Vec<OsString>,
}

/// `cargo xtask wine`.
pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let mut command = cargo()?;
    if options.openxr {
        command.envs(openxr_environment(&["build", "--package", "xr-sim-runtime"])?);
    }
    command.args(&options.arguments).hand_over()
}

/// A cargo that builds for Windows, and runs what it built under Wine.
pub(crate) fn cargo() -> Result<Command> {
    let mut command = cargo::with_runner("windows", "wine-runner")?;
    // Wine's Vulkan layer has aborted while two tests were making devices at once.
    command.env("RUST_TEST_THREADS", "1");
    windows::aim(&mut command)?;
    Ok(command)
}

/// The environment in which a Windows program finds the loader and, through it, the simulator
/// that cargo makes when given `build`.
pub(crate) fn openxr_environment(build: &[&str]) -> Result<[(&'static str, OsString); 2]> {
    let library = cargo::artifact(cargo()?.args(build), "xr_sim_runtime.dll")?;
    let simulator = library.parent().context("the simulator lies in no folder")?;
    let search_path = [simulator, &windows::loader_folder()?].map(windows_path).join(";");
    let manifest = cargo::workspace().join("crates/xr-sim-runtime/windows.json");
    Ok([("XR_RUNTIME_JSON", manifest.into()), ("WINEPATH", search_path.into())])
}

/// Runs a Windows program on a display and with a registry of its own.
pub(crate) fn run_program(words: &[OsString]) -> Result<ExitCode> {
    if !xr_lab::inside_lab() {
        let mut inside = WINE.enter()?;
        return inside
            .arg(cargo::own_program()?)
            .args(["wine-runner", "--"])
            .args(words)
            .hand_over();
    }

    // Direct3D needs a display even to draw offscreen.
    let display = Display::start(1280, 720)?;
    let prefix = tempfile::tempdir()?;
    copy_prefix(&template_prefix(&display)?, prefix.path())?;
    let session = Session { display: &display, prefix: prefix.path() };
    if let Some(manifest) = host::setting("XR_RUNTIME_JSON") {
        // The loader ignores that variable in an administrator's process, as all of Wine's are.
        let manifest = windows_path(&std::path::absolute(manifest)?);
        let arguments = ["reg", "add", OPENXR_KEY, "/f", "/v", "ActiveRuntime", "/d", &manifest];
        session.command("wine").args(arguments).stdout(std::process::Stdio::null()).run()?;
    }
    session.command("wine").args(words).env_remove("XR_RUNTIME_JSON").hand_over()
}

/// The Wine processes of one prefix, which end when this is dropped.
struct Session<'a> {
    display: &'a Display,
    prefix: &'a Path,
}

impl Session<'_> {
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.display.command(program);
        command.env("WINEPREFIX", self.prefix);
        // Without this Wine offers to download .NET and a browser, and writes desktop menus.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        // lavapipe crashes on 16-bit floats unless libm is in the global scope, where Wine has none.
        command.env("LD_PRELOAD", "libm.so.6");
        command.env("WINEDEBUG", host::setting("WINEDEBUG").unwrap_or_else(|| "-all".into()));
        command
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        for step in ["--kill", "--wait"] {
            self.command("wineserver").arg(step).status().ok();
        }
    }
}

/// A booted prefix. Booting takes many seconds, so each run starts from a copy of this one.
fn template_prefix(display: &Display) -> Result<PathBuf> {
    host::cached("wine-prefix", WINE.folder()?, |prefix| {
        announce("setting Wine up");
        let session = Session { display, prefix };
        session.command("wine").args(["wineboot", "--init"]).run()?;
        session.command("wineserver").arg("--wait").run()
    })
}

/// Copies the registry and the drive letters, and shares the large C: drive.
fn copy_prefix(template: &Path, prefix: &Path) -> Result<()> {
    let own = ["dosdevices", "system.reg", "user.reg", "userdef.reg", ".update-timestamp"];
    Command::new("cp").arg("-a").args(own).arg(prefix).current_dir(template).run()?;
    Command::new("ln").arg("-s").arg(template.join("drive_c")).arg(prefix).run()
}

fn windows_path(absolute: &Path) -> String {
    format!("Z:{}", absolute.display()).replace('/', r"\")
}
