//! `cargo xtask demo`: from a fresh machine to the cubes on the simulator.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::shell::{HandOver, announce};
use crate::{cargo, host, vulkan};

/// What winit opens at run time for an X11 window.
const X11_LIBRARIES: &[&str] = &["libx11-xcb1", "libxcursor1", "libxi6", "libxkbcommon-x11-0"];

pub(crate) fn run(arguments: &[OsString]) -> Result<ExitCode> {
    vulkan::provide_driver()?;
    let [x11, wayland] = ["DISPLAY", "WAYLAND_DISPLAY"].map(|name| host::setting(name).is_some());
    if x11 && !wayland && host::has_apt() {
        host::install("the libraries for a window", X11_LIBRARIES)?;
    }

    let mut cubes = Command::new(cargo::program("cubes", true)?);
    cubes.args(arguments);
    if x11 || wayland || !cfg!(target_os = "linux") {
        return cubes.hand_over();
    }

    let given = |flag| arguments.iter().any(|word| word.to_string_lossy().starts_with(flag));
    if !given("--frames") {
        cubes.args(["--frames", "10"]);
    }
    if given("--capture") {
        return cubes.hand_over();
    }
    let picture = cargo::output_folder("demo")?.join("cubes.png");
    let status = cubes.arg("--capture").arg(&picture).hand_over()?;
    if status == ExitCode::SUCCESS {
        announce(format!("there is no display, so both eyes' picture is in {}", picture.display()));
    }
    Ok(status)
}
