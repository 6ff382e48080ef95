//! A Monado service with folders of its own, so that many can run side by side.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use crate::remote::{Devices, Remote};
use crate::{Display, Process, inside_lab, validation};

const RUNTIME_MANIFEST: &str = "/usr/share/openxr/1/openxr_monado.json";
const SOCKET: &str = "monado_comp_ipc";
/// The compositor's window: half the remote headset's panel each way.
const WINDOW_SIZE: [u32; 2] = [960, 540];

/// Where Monado shows what it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compositor {
    /// Nowhere. The cheapest; it paces frames at 20 Hz.
    #[default]
    Null,
    /// On a virtual display of its own, from which its picture can be read back.
    Offscreen,
    /// In a window on the display that `DISPLAY` names.
    Desktop,
}

/// How to start a [`Monado`].
#[derive(Clone, Copy, Debug)]
pub struct MonadoOptions {
    /// Where the picture goes.
    pub compositor: Compositor,
    /// The recommended eye image, in percent of 960 x 1080. The null compositor has its own size.
    pub scale_percent: u32,
}

impl Default for MonadoOptions {
    fn default() -> Self {
        Self { compositor: Compositor::Null, scale_percent: 40 }
    }
}

/// A Monado service whose head and Index controllers are scripted. Dropping it ends the service.
#[derive(Debug)]
pub struct Monado {
    service: Option<(Process, Remote)>,
    display: Option<Display>,
    options: MonadoOptions,
    devices: Devices,
    folder: PathBuf,
    _owned_folder: Option<TempDir>,
}

/// What makes a process a client of the Monado whose files are in `folder`.
pub(crate) fn client_environment(folder: &Path) -> [(&'static str, OsString); 3] {
    [
        ("XDG_RUNTIME_DIR", folder.into()),
        ("XDG_CONFIG_HOME", folder.into()),
        ("XR_RUNTIME_JSON", RUNTIME_MANIFEST.into()),
    ]
}

impl Monado {
    /// Starts a service and waits until it takes clients.
    pub fn start(options: MonadoOptions) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut monado = Self::start_in(folder.path(), options)?;
        monado._owned_folder = Some(folder);
        Ok(monado)
    }

    pub(crate) fn start_in(folder: &Path, options: MonadoOptions) -> Result<Self> {
        // The remote driver listens on every address, and only the lab has none but loopback.
        ensure!(inside_lab(), "Monado runs only in the lab: cargo xtask lab -- cargo test ...");
        let [width, height] = WINDOW_SIZE;
        let offscreen = options.compositor == Compositor::Offscreen;
        let mut monado = Self {
            service: None,
            display: offscreen.then(|| Display::start(width, height)).transpose()?,
            options,
            devices: Devices::default(),
            folder: folder.to_owned(),
            _owned_folder: None,
        };
        monado.restart()?;
        Ok(monado)
    }

    /// A command that runs `program` with this service as its OpenXR runtime.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(client_environment(&self.folder));
        command
    }

    /// Changes the head, controllers and hands, and returns their new state.
    ///
    /// Monado takes the change within moments but does not acknowledge it, so run frames until it
    /// shows. The state outlives a restart.
    pub fn devices(&mut self, change: impl FnOnce(&mut Devices)) -> Result<Devices> {
        change(&mut self.devices);
        if let Some((_, remote)) = &mut self.service {
            remote.send(&self.devices)?;
        }
        Ok(self.devices)
    }

    /// Recentres the local space on the head, as a user does from the system menu.
    pub fn recentre(&self) -> Result<()> {
        Process::run(self.command("monado-ctl").arg("-c")).map(drop)
    }

    /// Kills the service without warning, as a crash would.
    pub fn kill(&mut self) {
        self.service = None;
        for leftover in [SOCKET, "monado.pid"] {
            fs::remove_file(self.folder.join(leftover)).ok();
        }
    }

    /// Kills the service if it runs, starts it again and waits until it takes clients.
    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let remote = json!({ "version": 0, "port": address.port(), "view_count": 2 });
        let config = json!({ "active": "remote", "remote": remote });
        fs::create_dir_all(self.folder.join("monado"))?;
        fs::write(self.folder.join("monado/config_v0.json"), config.to_string())?;

        let mut service = Process::spawn(&mut self.service_command())?;
        let stream =
            service.wait_until("the remote driver", |_| Ok(TcpStream::connect(address).ok()))?;
        let mut remote = Remote::new(stream)?;
        remote.send(&self.devices)?;
        service.wait_for_listener(&self.folder.join(SOCKET))?;
        self.service = Some((service, remote));
        Ok(())
    }

    /// What the running service has printed.
    pub fn log(&self) -> Result<String> {
        self.service.as_ref().context("Monado is not running")?.0.output()
    }

    /// What the compositor shows now: both eyes, side by side. See [`crate::picture::halves`].
    #[cfg(feature = "screen")]
    pub fn picture(&self) -> Result<image::RgbaImage> {
        self.display.as_ref().context("only Compositor::Offscreen has a picture")?.screenshot()
    }

    fn service_command(&self) -> Command {
        let mut command = self.command("monado-service");
        command.env("XRT_NO_STDIN", "1");
        command.env("XRT_COMPOSITOR_SCALE_PERCENTAGE", self.options.scale_percent.to_string());
        match self.options.compositor {
            Compositor::Null => command.env("XRT_COMPOSITOR_NULL", "1"),
            _ => command.env("XRT_COMPOSITOR_FORCE_XCB", "1"),
        };
        if let Some(display) = &self.display {
            command.env("DISPLAY", display.name());
        }
        // Validation is for the client under test; it would only slow the service down.
        for (name, _) in validation::environment() {
            command.env_remove(name);
        }
        command
    }
}
