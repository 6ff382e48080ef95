//! A wgpu device that an XR runtime shares.

use std::panic::{self, AssertUnwindSafe};
use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Waker};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use wgpu::hal::{self, Queue as _};
use xr_interface::{
    AcquiredImage, GraphicsApi, GraphicsBindingDescriptor, ImageChain, MAX_VIEWS, NativeHandle,
    QueueHost, SwapchainRequest, ViewGrouping, XRSystemInterface,
};

use super::{formats, vulkan, wgpu};
use crate::{Validation, vulkan::QueueLock};

type DescribeDevice = dyn Fn(&wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> + Send + Sync;

/// How to make a [`Gpu`].
#[derive(Clone)]
#[non_exhaustive]
pub struct GpuDescriptor {
    /// The API that the XR system was initialised with.
    pub api: GraphicsApi,
    /// wgpu's instance flags.
    pub flags: wgpu::InstanceFlags,
    /// Switches the API's validation on. Only Vulkan's messages are counted.
    pub validation: Option<Validation>,
    /// The features and limits to ask of the GPU that was picked. By default no features, and all
    /// of its limits. Multiview is added if the views ask for it and the GPU has it.
    pub device: Arc<DescribeDevice>,
}

debug_by_fields!(GpuDescriptor { api, flags });

impl GpuDescriptor {
    /// The defaults for an API.
    pub fn new(api: GraphicsApi) -> Self {
        let device = Arc::new(|adapter: &wgpu::Adapter| wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        });
        // Without this flag an indirect draw could read past its buffers.
        let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        Self { api, flags, validation: None, device }
    }

    /// Also makes the checks of `request_device`, which a device from wgpu's backend is spared.
    pub(super) fn for_adapter(
        &self,
        adapter: &wgpu::Adapter,
        multiview: bool,
    ) -> Result<wgpu::DeviceDescriptor<'static>> {
        let mut wanted = (self.device)(adapter);
        let most_views = adapter.limits().max_multiview_view_count;
        let has_multiview = adapter.features().contains(wgpu::Features::MULTIVIEW);
        if multiview && has_multiview && most_views as usize >= MAX_VIEWS {
            wanted.required_features |= wgpu::Features::MULTIVIEW;
            wanted.required_limits.max_multiview_view_count = most_views;
        }

        let name = adapter.get_info().name;
        let missing = wanted.required_features - adapter.features();
        ensure!(missing.is_empty(), "{name} lacks the features {missing}");
        let experimental = wanted.required_features & wgpu::Features::all_experimental_mask();
        ensure!(
            experimental.is_empty() || wanted.experimental_features.is_enabled(),
            "{experimental} needs `experimental_features`"
        );
        let mut beyond = Vec::new();
        wanted.required_limits.check_limits_with_fail_fn(
            &adapter.limits(),
            false,
            |limit, asked, has| beyond.push(format!("{limit} is {has}, not {asked}")),
        );
        ensure!(beyond.is_empty(), "on {name} {}", beyond.join(", "));
        Ok(wanted)
    }
}

/// The device as XR knows it.
#[derive(Clone)]
pub(super) struct Native {
    pub(super) binding: GraphicsBindingDescriptor,
    pub(super) device: NativeHandle,
    pub(super) lock: Option<Arc<QueueLock>>,
}

#[derive(Clone)]
pub(super) struct Parts {
    pub(super) native: Native,
    pub(super) queue: wgpu::Queue,
    pub(super) device: wgpu::Device,
    pub(super) adapter: wgpu::Adapter,
    pub(super) instance: wgpu::Instance,
}

/// XR's clone keeps the device alive.
impl QueueHost for Parts {
    fn with_queue(&self, call: &mut dyn FnMut()) {
        match &self.native.lock {
            Some(lock) => lock.hold(call),
            None => call(),
        }
    }
}

/// A wgpu device, and leases on the XR images that it may still be working on.
///
/// Any thread may submit to its queue at any time: on Vulkan, wgpu and the runtime take one lock.
/// It knows nothing of frames, and leaves wgpu's error and loss callbacks to the caller.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

debug_by_fields!(Gpu {});

struct Shared {
    parts: Parts,
    /// The XR system does not say which device its images belong to.
    trusts_unbound_chains: bool,
    leases: Mutex<Vec<ImageChain>>,
    /// On Direct3D 12, threads that wait for the queue would share one event.
    waiting: Mutex<()>,
}

impl Gpu {
    /// A device on the fastest GPU, for when there is no headset.
    pub fn flat(descriptor: &GpuDescriptor) -> Result<Self> {
        Ok(Self::new(open(descriptor, None, false)?, false))
    }

    /// *Submitting half.* A device on the headset's GPU, with a session on it. Declare actions first.
    ///
    /// The request is narrowed to what the device can do: each view gets an image of its own if
    /// there is no multiview, formats that wgpu cannot draw are passed over, and there are neither
    /// density maps nor other view formats.
    pub fn for_xr(
        descriptor: &GpuDescriptor,
        xr: &dyn XRSystemInterface,
        request: &SwapchainRequest,
    ) -> Result<Self> {
        let parts = open(descriptor, Some(xr), request.grouping == ViewGrouping::Multiview)?;
        let features = parts.device.features();
        let mut request = request.clone();
        if !features.contains(wgpu::Features::MULTIVIEW) {
            request.grouping = ViewGrouping::PerView;
        }
        let SwapchainRequest { color_formats, depth_formats, motion_depth_formats, .. } =
            &mut request;
        for list in [color_formats, depth_formats, motion_depth_formats] {
            list.retain(|&format| formats::drawable(format, features).is_some());
        }
        ensure!(!request.color_formats.is_empty(), "wgpu can draw none of the colour formats");
        (request.density_maps, request.view_formats) = (false, Vec::new());

        // SAFETY: the host keeps the handles alive. On Vulkan it takes the lock that every use of
        // the queue by wgpu takes, and a Direct3D 12 queue may be used from several threads.
        unsafe { xr.initialize_session(parts.native.binding, Arc::new(parts.clone()), &request) }?;
        Ok(Self::new(parts, !xr.chains_have_bindings()))
    }

    fn new(parts: Parts, trusts_unbound_chains: bool) -> Self {
        let (leases, waiting) = Default::default();
        Self(Arc::new(Shared { parts, trusts_unbound_chains, leases, waiting }))
    }

    /// The instance.
    pub fn instance(&self) -> &wgpu::Instance {
        &self.0.parts.instance
    }

    /// The adapter.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.0.parts.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.parts.device
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.parts.queue
    }

    /// Lets wgpu free what the GPU has finished with, and gives back the images that XR waits to
    /// destroy. Call it on every turn of the loop, before XR's `maintain`.
    pub fn release_retiring_images(&self) {
        self.0.release(ImageChain::is_retiring);
        self.poll();
    }

    pub(super) fn is_vulkan(&self) -> bool {
        matches!(self.0.parts.native.binding, GraphicsBindingDescriptor::Vulkan(_))
    }

    /// Gives back every image, as XR's `release_graphics` demands. So does dropping the last clone.
    pub fn release_images(&self) {
        self.0.release(|_| true);
    }

    /// Fails unless the image is of this device, and is lent now.
    pub(super) fn check(&self, image: &AcquiredImage) -> xr_interface::Result<()> {
        if self.0.trusts_unbound_chains && image.chain().binding().is_none() {
            return Ok(());
        }
        image.check(self.0.parts.native.device)
    }

    /// Keeps a chain alive for the work that has been submitted.
    pub(super) fn keep(&self, chain: &ImageChain) {
        let mut leases = self.0.leases.lock();
        if !leases.iter().any(|kept| kept.generation() == chain.generation()) {
            leases.push(chain.clone());
        }
    }

    /// Returns `false` if the device is lost, when wgpu's own wait would panic.
    pub(super) fn wait_until_idle(&self) -> bool {
        self.0.wait_until_idle()
    }

    /// Runs wgpu's callbacks. wgpu panics if this is the call that finds the device lost, after it
    /// has run the callback for the loss.
    pub(super) fn poll(&self) {
        let poll = AssertUnwindSafe(|| self.device().poll(wgpu::PollType::Poll));
        if let Err(cause) = panic::catch_unwind(poll)
            && self.wait_until_idle()
        {
            panic::resume_unwind(cause);
        }
    }
}

impl Shared {
    fn release(&self, is_unwanted: impl Fn(&ImageChain) -> bool) {
        let unwanted: Vec<_> = self.leases.lock().extract_if(.., |it| is_unwanted(it)).collect();
        if !unwanted.is_empty() {
            // The submission carries any `write_texture` that wgpu has not sent yet.
            self.parts.queue.submit([]);
            self.wait_until_idle();
        }
    }

    fn wait_until_idle(&self) -> bool {
        fn wait<A: hal::Api>(queue: &wgpu::Queue) -> Option<bool> {
            // SAFETY: on Vulkan the call takes the queue lock, and no other thread is waiting.
            unsafe { Some(queue.as_hal::<A>()?.wait_for_idle().is_ok()) }
        }
        let _alone = self.waiting.lock();
        #[cfg(windows)]
        if let Some(is_alive) = wait::<hal::api::Dx12>(&self.parts.queue) {
            return is_alive;
        }
        wait::<hal::api::Vulkan>(&self.parts.queue) == Some(true)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.release(|_| true);
    }
}

fn open(
    descriptor: &GpuDescriptor,
    xr: Option<&dyn XRSystemInterface>,
    multiview: bool,
) -> Result<Parts> {
    match descriptor.api {
        GraphicsApi::Vulkan => vulkan::open(descriptor, xr, multiview),
        #[cfg(windows)]
        GraphicsApi::D3D12 => super::d3d12::open(descriptor, xr, multiview),
        other => bail!("xr-wgpu does not run on {other} here"),
    }
}

pub(super) fn fastest_adapter(instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    Ok(at_once(instance.request_adapter(&options))??)
}

/// wgpu's futures are ready from the start, except on the web.
pub(super) fn at_once<T>(future: impl Future<Output = T>) -> Result<T> {
    match pin!(future).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Ok(value),
        Poll::Pending => bail!("wgpu did not answer at once"),
    }
}
