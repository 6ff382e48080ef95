//! The GPU device, and replacing it when it is lost or XR needs another.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rhi::{DeviceDescriptor, GraphicsApi, Pacing};
use sample_launch::{BadInput, Launch};
use xr_interface::{GraphicsNeed, XRSystemInterface};

use crate::desktop::{Desktop, WINDOW_EXTENT};
use crate::{Options, Setup};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// The run fails once this many devices in a row are lost, or cannot be made, with no frame drawn.
const MOST_LOSSES: u32 = 5;

/// A device, and all that is made from it.
pub(super) struct Gpu {
    pub(super) renderer: rpi::Renderer,
    pub(super) surface: Option<rhi::Surface>,
    pub(super) encoder: rhi::Encoder,
    /// The renderer has kept a copy of some frame.
    pub(super) holds_capture: bool,
}

pub(super) struct GpuKeeper<'a> {
    launch: &'a Launch,
    options: &'a Options,
    desktop: Option<&'a Desktop>,
    setup: Setup,
    /// `None` only while it is being replaced, or once that has failed the run.
    gpu: Option<Gpu>,
    validations: Vec<rhi::Validation>,
    losses: u32,
    refusal: Option<Refusal>,
}

/// The last failure to make a device that XR accepts.
struct Refusal {
    reason: String,
    at: Instant,
    retry_after: Duration,
}

impl<'a> GpuKeeper<'a> {
    pub(super) fn open(
        launch: &'a Launch,
        options: &'a Options,
        desktop: Option<&'a Desktop>,
        setup: Setup,
    ) -> Result<Self> {
        let mut keeper = Self {
            launch,
            options,
            desktop,
            setup,
            gpu: None,
            validations: Vec::new(),
            losses: 0,
            refusal: None,
        };
        keeper.rebuild()?;
        Ok(keeper)
    }

    pub(super) fn gpu(&mut self) -> &mut Gpu {
        self.gpu.as_mut().expect("the loop ends when a device cannot be made")
    }

    pub(super) fn gpu_if_any(&mut self) -> Option<&mut Gpu> {
        self.gpu.as_mut()
    }

    pub(super) fn release_retired(&mut self) -> rpi::Result<()> {
        Ok(self.gpu.as_mut().map_or(Ok(()), |gpu| gpu.encoder.release_retiring_images())?)
    }

    pub(super) fn await_next_frame(&mut self) -> rpi::Result<()> {
        Ok(self.gpu().encoder.await_next_frame()?)
    }

    pub(super) fn note_success(&mut self) {
        self.losses = 0;
    }

    /// Lets XR do its work between frames, and gives it a new device if it needs one.
    pub(super) fn maintain(&mut self) -> Result<()> {
        let need = self.launch.xr.as_ref().map_or(GraphicsNeed::Keep, |xr| xr.maintain());
        let is_waiting = |refusal: &Refusal| refusal.at.elapsed() < refusal.retry_after;
        if need == GraphicsNeed::Keep || self.refusal.as_ref().is_some_and(is_waiting) {
            return Ok(());
        }
        log::info!("XR needs another GPU device");
        self.rebuild()
    }

    pub(super) fn replace_lost_device(&mut self) -> Result<()> {
        log::warn!("the GPU device was lost: making a new one");
        loop {
            self.losses += 1;
            ensure!(self.losses <= MOST_LOSSES, "the GPU device is lost again and again");
            match self.rebuild() {
                // A driver that is still resetting refuses new devices.
                Err(_) if self.losses < MOST_LOSSES => {
                    std::thread::sleep(FIRST_RETRY * self.losses)
                }
                outcome => return outcome,
            }
        }
    }

    /// Makes a device for the headset if there is one that takes it, and otherwise a flat one.
    fn rebuild(&mut self) -> Result<()> {
        profiling::scope!("make the GPU device");
        self.destroy()?;
        let launch = self.launch;
        let with_headset = launch.xr.as_deref().filter(|xr| xr.system_info().is_some());
        let gpu = match self.create(with_headset) {
            Err(error) if with_headset.is_some() => {
                self.destroy()?;
                // If this fails too, the fault is not XR's, and one message is enough.
                let flat = self.create(None)?;
                self.note_refusal(format!("{error:#}"));
                flat
            }
            outcome => {
                self.refusal = None;
                outcome?
            }
        };
        (self.setup.on_device)(gpu.encoder.device());
        self.gpu = Some(gpu);
        Ok(())
    }

    fn note_refusal(&mut self, reason: String) {
        let previous = self.refusal.take();
        if previous.as_ref().is_none_or(|previous| previous.reason != reason) {
            log::warn!("running flat, since no GPU device could be made for XR: {reason}");
        }
        let retry_after = previous.map_or(FIRST_RETRY, |it| LONGEST_RETRY.min(it.retry_after * 2));
        self.refusal = Some(Refusal { reason, at: Instant::now(), retry_after });
    }

    fn create(&mut self, xr: Option<&dyn XRSystemInterface>) -> Result<Gpu> {
        let descriptor = DeviceDescriptor::new(self.launch.name, self.launch.options.rhi.into())
            .validation(self.options.validate)
            .debug_names(self.options.debug_names)
            .window(self.desktop.is_some())
            .quest2_floor(self.options.quest2_floor);
        let (device, encoder) = rhi::open(&descriptor, xr)?;
        if self.options.validate {
            self.watch_validation(&device)?;
        }
        let (pipeline, mut settings) = (&self.setup.pipeline, self.setup.settings);
        if self.desktop.is_some() && device.capabilities().software {
            self.options.lighten_for_software(&mut settings);
        }
        let renderer = rpi::Renderer::new(&device, pipeline, settings).map_err(|error| {
            if error.is_bad_file() { BadInput::error(error) } else { error.into() }
        })?;
        if let Some(xr) = xr {
            device.initialize_session(xr, &renderer.swapchain_request())?;
        }
        let surface = self.desktop.and_then(|desktop| {
            let extent = desktop.extent().unwrap_or(WINDOW_EXTENT);
            let surface = device.create_surface(desktop.window(), extent, Pacing::Never);
            surface.inspect_err(|error| log::warn!("the window stays empty: {error}")).ok()
        });
        Ok(Gpu { renderer, surface, encoder, holds_capture: false })
    }

    fn watch_validation(&mut self, device: &rhi::Device) -> Result<()> {
        let validation = device.validation();
        match device.api() {
            _ if validation.is_active() => {}
            GraphicsApi::Vulkan => bail!(
                "--validate needs VK_LAYER_KHRONOS_validation: install the Vulkan SDK, or the \
                 package vulkan-validationlayers"
            ),
            _ => log::warn!("the debug layer is not installed, so only rhi's own checks run"),
        }
        self.validations.push(validation);
        Ok(())
    }

    /// XR gets its images back, then lets go of the device, which goes last.
    fn destroy(&mut self) -> Result<()> {
        let _device = self.gpu.take().map(|gpu| gpu.encoder.device().clone());
        match &self.launch.xr {
            Some(xr) => xr.release_graphics().context("XR cannot let go of the GPU device"),
            None => Ok(()),
        }
    }

    /// Destroys the device, and fails if validation had anything to say about any of them.
    pub(super) fn close(mut self) -> Result<()> {
        self.destroy()?;
        let messages: usize = self.validations.iter().map(rhi::Validation::count).sum();
        ensure!(messages == 0, "validation gave {messages} messages");
        Ok(())
    }
}
