//! An engine on a thread of its own, which a test watches from the runtime's side.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;
use xr_driver::{Launch, Signals};
use xr_lab::picture::{self, RgbaImage};

use crate::systems::XR;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Engine {
    Wgpu,
    Ash,
}

pub(crate) struct Running {
    thread: Option<JoinHandle<Result<()>>>,
    signals: Arc<Signals>,
    capture: PathBuf,
    _folder: TempDir,
}

impl Running {
    pub(crate) fn start(engine: Engine, xr: XR) -> Result<Self> {
        let mut launch = Launch::new("test", Default::default());
        launch.options.no_window = true;
        launch.xr = Some(xr);
        let signals = launch.signals.clone();
        let folder = tempfile::tempdir()?;
        let capture = folder.path().join("capture.png");
        launch.options.capture = (engine == Engine::Wgpu).then(|| capture.clone());
        let thread = thread::spawn(move || match engine {
            Engine::Wgpu => wgpu_engine::run(launch, Default::default()),
            Engine::Ash => raw_ash::run(&launch),
        });
        Ok(Self { thread: Some(thread), signals, capture, _folder: folder })
    }

    /// Waits until `probe` gives a value, and fails at once if the engine ends.
    pub(crate) fn until<T>(
        &mut self,
        what: &str,
        mut probe: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        xr_lab::wait_until(what, || {
            if self.thread.as_ref().is_some_and(JoinHandle::is_finished) {
                bail!("the engine ended before {what}: {:?}", self.stop());
            }
            probe()
        })
    }

    pub(crate) fn stop(&mut self) -> Result<()> {
        self.signals.quit();
        let thread = self.thread.take().context("the engine has already stopped")?;
        thread.join().map_err(|_| anyhow!("the engine panicked"))?
    }

    /// What wgpu-engine's mirror showed when it stopped.
    pub(crate) fn capture(&self) -> Result<RgbaImage> {
        picture::load(&self.capture)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop().ok();
    }
}
