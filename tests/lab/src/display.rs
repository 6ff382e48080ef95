//! A virtual X display.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::Process;

/// An Xvfb server with no window manager. Dropping it ends the server.
#[derive(Debug)]
pub struct Display {
    name: String,
    _server: Process,
    #[cfg_attr(not(feature = "screen"), expect(dead_code, reason = "only kept alive"))]
    frame_buffer: TempDir,
}

impl Display {
    /// Starts a server with one screen of this size, and waits until it takes clients.
    pub fn start(width: u32, height: u32) -> Result<Self> {
        let frame_buffer = tempfile::tempdir()?;
        let mut command = Command::new("Xvfb");
        command.args(["-screen", "0", &format!("{width}x{height}x24")]);
        command.args(["-displayfd", "1", "-noreset", "-nocursor"]);
        // That leaves the abstract socket, which cannot clash with a display outside the lab.
        command.args(["-nolisten", "tcp", "-nolisten", "unix"]);
        let mut server = Process::spawn(command.arg("-fbdir").arg(frame_buffer.path()))?;
        let number = server.wait_until("a display number", |server| {
            Ok(server.output()?.lines().find_map(|line| line.parse::<u32>().ok()))
        })?;
        Ok(Self { name: format!(":{number}"), _server: server, frame_buffer })
    }

    /// The value for `DISPLAY`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A command that runs `program` on this display.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Sends real input through xdotool, such as `["keydown", "w"]`, `["mousemove", "9", "9"]` or
    /// `["click", "1"]`, and returns what it prints.
    pub fn xdotool(&self, arguments: &[&str]) -> Result<String> {
        Process::run(self.command("xdotool").args(arguments))
    }

    /// The whole screen as it is now.
    #[cfg(feature = "screen")]
    pub fn screenshot(&self) -> Result<image::RgbaImage> {
        // An XWD file: big-endian header words, a colour map, then rows of BGRX pixels.
        const COLOUR_MAP_ENTRY_SIZE: u32 = 12;
        let file = std::fs::read(self.frame_buffer.path().join("Xvfb_screen0"))?;
        let word = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]);
        let [header_size, width, height, row_size, colours] = [0, 4, 5, 12, 19].map(word);
        let pixels = header_size + colours * COLOUR_MAP_ENTRY_SIZE;
        Ok(image::RgbaImage::from_fn(width, height, |x, y| {
            let at = (pixels + y * row_size + x * 4) as usize;
            image::Rgba([file[at + 2], file[at + 1], file[at], u8::MAX])
        }))
    }
}
