//! The GPU device and all that is made from it, which the driver replaces as a whole.

use std::sync::Arc;

use anyhow::{Result, bail};
use parking_lot::Mutex;
use rhi::{DeviceDescriptor, GraphicsApi, Pacing};
use xr_driver::{BadInput, Failure, Graphics, Launch};
use xr_interface::XRSystemInterface;
use xr_window::{DEFAULT_EXTENT, Window};

use super::pipeline_cache::CacheFile;
use crate::{Options, Setup};

pub(super) struct Gpu {
    pub(super) renderer: rpi::Renderer,
    pub(super) surface: Option<rhi::Surface>,
    pub(super) encoder: rhi::Encoder,
    pub(super) cache: Option<CacheFile>,
    /// The renderer has kept a copy of some frame.
    pub(super) holds_capture: bool,
}

pub(super) struct GpuConfig {
    pub(super) options: Options,
    pub(super) window: Option<Arc<Window>>,
    pub(super) setup: Setup,
    /// One for each device. They are read once the last has been destroyed.
    pub(super) validations: Arc<Mutex<Vec<rhi::Validation>>>,
}

impl Graphics for Gpu {
    type Config = GpuConfig;

    fn create(config: &mut GpuConfig, xr: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> {
        profiling::scope!("make the GPU device");
        let GpuConfig { options, window, setup, validations } = config;
        let Launch { name, options: flags, .. } = &setup.launch;
        let descriptor = DeviceDescriptor::new(name, flags.rhi)
            .validation(flags.validate)
            .debug_names(options.debug_names)
            .window(window.is_some())
            .quest2_floor(options.quest2_floor);
        let (device, encoder) = rhi::open(&descriptor, xr).map_err(failure)?;
        if flags.validate {
            validations.lock().push(validation(&device)?);
        }
        let cache = CacheFile::load(&setup.launch, options, &device);
        let mut settings = setup.settings;
        if window.is_some() && device.capabilities().software && flags.capture.is_none() {
            options.lighten_for_software(&mut settings);
        }
        let renderer = rpi::Renderer::new(&device, &setup.pipeline, settings).map_err(failure)?;
        if let Some(xr) = xr {
            device.initialize_session(xr, &renderer.swapchain_request()).map_err(failure)?;
        }
        let surface = window.as_ref().and_then(|window| {
            let extent = window.extent().unwrap_or(DEFAULT_EXTENT);
            let surface = device.create_surface(window.clone(), extent, Pacing::Never);
            surface.inspect_err(|error| log::warn!("the window stays empty: {error}")).ok()
        });
        (setup.on_device)(&device);
        Ok(Self { renderer, surface, encoder, cache, holds_capture: false })
    }

    fn release_retiring_images(&mut self) -> Result<(), Failure> {
        self.encoder.release_retiring_images().map_err(failure)
    }
}

/// What an error of rpi's or rhi's costs, for a loop of your own on an [`xr_driver::Driver`].
pub fn failure(error: impl Into<rpi::Error>) -> Failure {
    match error.into() {
        rpi::Error::XR(error) => Failure::Frame(error),
        error if error.is_device_lost() => Failure::DeviceLost,
        error if error.is_bad_file() => Failure::Fatal(BadInput::error(error)),
        error => Failure::fatal(error),
    }
}

fn validation(device: &rhi::Device) -> Result<rhi::Validation> {
    let validation = device.validation();
    match device.api() {
        _ if validation.is_active() => {}
        GraphicsApi::Vulkan => bail!(
            "--validate needs VK_LAYER_KHRONOS_validation: install the Vulkan SDK, or the package \
             vulkan-validationlayers"
        ),
        _ => log::warn!("the debug layer is not installed, so only rhi's own checks run"),
    }
    Ok(validation)
}
