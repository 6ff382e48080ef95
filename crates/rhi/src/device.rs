use crate::{
    Capabilities, DeviceDescriptor, Encoder, Error, Format, GraphicsApi, ImageUsage, Result,
    Validation, backend,
    format::Texels,
    lifetime::{DeletionQueue, Owned},
    pipeline::Layout,
    texture::Image,
    vulkan,
};
use parking_lot::Mutex;
use std::{
    fmt,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};
use xr_interface::{
    AcquiredImage, GraphicsBindingDescriptor, QueueHost, SwapchainRequest, XRSystemInterface,
};

/// Opens a device and its encoder.
///
/// With `xr`, whose system must be initialised and have a headset, the device is on the GPU that
/// the runtime names and has what the runtime needs. Without, it is on the fastest-looking GPU.
pub fn open(
    descriptor: &DeviceDescriptor,
    xr: Option<&dyn XRSystemInterface>,
) -> Result<(Device, Encoder)> {
    let validation = Validation::default();
    let backend::Opened { adapter, device, encoder } = match descriptor.api {
        GraphicsApi::Vulkan => vulkan::open(descriptor, xr, &validation)?,
        #[cfg(windows)]
        GraphicsApi::D3D12 => crate::dx12::open(descriptor, xr, &validation)?,
        api => {
            return Err(Error::Unavailable(format!(
                "{api} needs Windows; use Vulkan on this system (-rhi=vulkan)"
            )));
        }
    };
    if descriptor.validation && !validation.is_active() {
        log::warn!("validation was asked for, but {}'s layer is not installed", descriptor.api);
    }
    log::info!("{} on {}", descriptor.api, adapter.name);
    let device = Device(Arc::new(Shared {
        api: descriptor.api,
        adapter,
        validation,
        // The Direct3D 12 debug layer reports a label that is not in PIX's own encoding as corruption.
        labels: if descriptor.validation {
            descriptor.api != GraphicsApi::D3D12
        } else {
            descriptor.debug_names
        },
        lost: AtomicBool::new(false),
        pipelines_made: AtomicU64::new(0),
        takes_unbound_chains: xr.is_some_and(|xr| !xr.chains_have_bindings()).into(),
        deletions: DeletionQueue::new(),
        new_images: Mutex::default(),
        layouts: Mutex::default(),
        samplers: Mutex::default(),
        raw: device,
    }));
    Ok((device.clone(), Encoder::new(device, encoder)))
}

pub(crate) struct Shared {
    api: GraphicsApi,
    pub(crate) adapter: backend::Adapter,
    validation: Validation,
    pub(crate) labels: bool,
    lost: AtomicBool,
    pub(crate) pipelines_made: AtomicU64,
    /// It was joined to a provider whose chains do not name their device, and whose word it takes.
    takes_unbound_chains: AtomicBool,
    pub(crate) deletions: Arc<DeletionQueue>,
    /// Images that the encoder has yet to make ready, in case they are bound before any write.
    pub(crate) new_images: Mutex<Vec<Weak<Image>>>,
    /// Equal layouts are one object, so that recording compares them by address.
    pub(crate) layouts: Mutex<Vec<Arc<Layout>>>,
    /// Equal samplers are one object too. There are fewer kinds than the 4,000 that Vulkan allows.
    pub(crate) samplers: Mutex<Vec<crate::Sampler>>,
    pub(crate) raw: Box<dyn backend::Device>,
}

impl QueueHost for Shared {
    fn with_queue(&self, call: &mut dyn FnMut()) {
        self.raw.with_queue(call);
    }
}

/// A GPU device, which makes resources. Clones are the same device.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

impl Device {
    /// Its graphics API.
    pub fn api(&self) -> GraphicsApi {
        self.0.api
    }

    /// The GPU's name.
    pub fn adapter_name(&self) -> &str {
        &self.0.adapter.name
    }

    /// What it can do beyond the floor.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.adapter.capabilities
    }

    /// Whether it can make such a texture.
    pub fn supports(&self, format: Format, usage: ImageUsage, samples: u32) -> bool {
        samples.is_power_of_two()
            && Texels::of(format).is_ok()
            && !usage.contains(ImageUsage::STORAGE)
            && self.0.raw.supports(format, usage, samples)
    }

    /// Its native handles, which are valid while it or its [`queue_host`](Self::queue_host) lives.
    pub fn graphics_binding(&self) -> GraphicsBindingDescriptor {
        self.0.adapter.binding
    }

    /// The lock on its queue, which also keeps it alive. The thread that holds it may still use
    /// the encoder.
    pub fn queue_host(&self) -> Arc<dyn QueueHost> {
        self.0.clone()
    }

    /// Gives the device to XR, which makes a session on it.
    pub fn initialize_session(
        &self,
        xr: &dyn XRSystemInterface,
        swapchains: &SwapchainRequest,
    ) -> Result<()> {
        self.0.takes_unbound_chains.fetch_or(!xr.chains_have_bindings(), Ordering::Relaxed);
        // SAFETY: The host keeps the handles alive, and holds the lock that every submission takes.
        Ok(unsafe {
            xr.initialize_session(self.graphics_binding(), self.queue_host(), swapchains)
        }?)
    }

    /// How many pipelines it has made. A frame in which this rises is likely to be late.
    pub fn pipelines_made(&self) -> u64 {
        self.0.pipelines_made.load(Ordering::Relaxed)
    }

    /// What validation has found.
    pub fn validation(&self) -> Validation {
        self.0.validation.clone()
    }

    /// Whether a call has found the device lost.
    pub fn is_lost(&self) -> bool {
        self.0.lost.load(Ordering::Relaxed)
    }

    /// Makes later calls fail with [`Error::DeviceLost`], to test an engine's recovery.
    pub fn simulate_loss(&self) {
        self.0.lost.store(true, Ordering::Relaxed);
    }

    /// Makes a backend call unless the device is lost, and remembers if the call finds that it is.
    pub(crate) fn attempt<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_lost() {
            std::hint::cold_path();
            return Err(Error::DeviceLost);
        }
        call().inspect_err(|error| {
            std::hint::cold_path();
            if matches!(error, Error::DeviceLost) {
                self.0.lost.store(true, Ordering::Relaxed);
            }
        })
    }

    /// As [`attempt`](Self::attempt), for a call whose failure drops recorded commands. The images'
    /// tracked states are wrong from then on, so the device counts as lost.
    pub(crate) fn attempt_or_lose<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        self.attempt(call).inspect_err(|_| self.0.lost.store(true, Ordering::Relaxed))
    }

    pub(crate) fn make(
        &self,
        create: impl FnOnce(&dyn backend::Device) -> Result<backend::Raw>,
    ) -> Result<Owned> {
        Ok(self.0.deletions.own(self.attempt(|| create(&*self.0.raw))?))
    }

    /// Checks that an image of XR's is this device's, and has not been handed back.
    #[inline]
    pub(crate) fn check_loan(&self, image: &AcquiredImage) -> Result<()> {
        if self.0.takes_unbound_chains.load(Ordering::Relaxed) && image.chain().binding().is_none()
        {
            return Ok(());
        }
        Ok(image.check(self.0.adapter.handle)?)
    }

    #[inline]
    pub(crate) fn check_owns(&self, raw: &Owned, name: &str) -> Result<()> {
        ensure!(raw.belongs_to(&self.0.deletions), "`{name}` belongs to another device");
        Ok(())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Device({} on {})", self.api(), self.adapter_name())
    }
}
