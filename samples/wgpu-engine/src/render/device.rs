//! A wgpu device whose Vulkan instance and device are made through XR.

use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Waker};

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, Handle};
use wgpu::hal::{api::Vulkan, vulkan as hal};
use xr_interface::{
    Adapter, GraphicsBindingDescriptor, NativeHandle, QueueHost, SwapchainRequest, VulkanBinding,
    XRSystemInterface,
};

const API_VERSION: u32 = vk::API_VERSION_1_3;
/// The family that wgpu itself always takes.
const QUEUE_FAMILY: u32 = 0;

#[derive(Clone)]
pub(super) struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) adapter: wgpu::Adapter,
    pub(super) instance: wgpu::Instance,
}

/// XR's clone keeps the device alive. It takes no lock, since the schedule keeps the queue to one
/// thread.
impl QueueHost for Gpu {}

impl Gpu {
    /// A device made in wgpu's usual way.
    pub(super) fn flat() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = at_once(instance.request_adapter(&Default::default()))??;
        let (device, queue) = at_once(adapter.request_device(&device_descriptor(&adapter)))??;
        Ok(Self { device, queue, adapter, instance })
    }

    /// A device on the headset's GPU, with a session on it.
    pub(super) fn for_xr(xr: &dyn XRSystemInterface, request: &SwapchainRequest) -> Result<Self> {
        let hal_instance = create_instance(xr)?;
        let shared = hal_instance.shared_instance();
        let (loader, raw_instance) = (loader_of(shared.entry()), shared.raw_instance().clone());
        let instance_handle = NativeHandle(raw_instance.handle().as_raw());

        // SAFETY: the instance is live.
        let named = unsafe { xr.device_descriptor(Some(instance_handle)) }?.adapter;
        let Adapter::Vulkan(physical_device) = named else { bail!("XR named no Vulkan GPU") };
        let exposed = hal_instance
            .expose_adapter(vk::PhysicalDevice::from_raw(physical_device.0))
            .context("wgpu cannot use the headset's GPU")?;
        // SAFETY: `create_instance` met the demands of `from_raw`.
        let instance = unsafe { wgpu::Instance::from_hal::<Vulkan>(hal_instance) };
        // SAFETY: the adapter is that instance's.
        let adapter = unsafe { instance.create_adapter_from_hal(exposed) };

        let (device, queue, device_handle) = create_device(xr, loader, &raw_instance, &adapter)?;
        let gpu = Self { device, queue, adapter, instance };
        let binding = GraphicsBindingDescriptor::Vulkan(VulkanBinding::new(
            instance_handle,
            physical_device,
            device_handle,
            QUEUE_FAMILY,
        ));
        // SAFETY: the host keeps the handles alive, and whichever thread has the render world is
        // the only one to submit or to call XR's submitting half.
        unsafe { xr.initialize_session(binding, Arc::new(gpu.clone()), request) }?;
        Ok(gpu)
    }

    pub(super) fn wait_until_idle(&self) {
        if let Err(error) = self.device.poll(wgpu::PollType::wait_indefinitely()) {
            log::warn!("the GPU did not finish its work: {error}");
        }
    }
}

fn create_instance(xr: &dyn XRSystemInterface) -> Result<hal::Instance> {
    // SAFETY: the system's Vulkan loader is sound to load.
    let entry = unsafe { ash::Entry::load() }?;
    let flags = wgpu::InstanceFlags::empty();
    let extensions = hal::Instance::desired_extensions(&entry, API_VERSION, flags)?;
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let application = vk::ApplicationInfo::default().api_version(API_VERSION);
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_extension_names(&names);

    // SAFETY: `info` is valid, and wgpu keeps `entry` for as long as the instance.
    let handle = unsafe { xr.create_vulkan_instance(loader_of(&entry), (&raw const info).cast()) }?;
    // SAFETY: the instance is new, comes from `entry`, and has this version and these extensions.
    let instance = unsafe {
        let raw = ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handle.0));
        hal::Instance::from_raw(
            entry,
            raw,
            API_VERSION,
            0,
            None,
            extensions,
            flags,
            Default::default(),
            false,
            wgpu::wgt::VulkanSwapchainKind::Native,
            None,
            None,
        )
    };
    Ok(instance?)
}

fn create_device(
    xr: &dyn XRSystemInterface,
    loader: NativeHandle,
    instance: &ash::Instance,
    adapter: &wgpu::Adapter,
) -> Result<(wgpu::Device, wgpu::Queue, NativeHandle)> {
    let descriptor = device_descriptor(adapter);
    let features = descriptor.required_features;
    ensure!(adapter.features().contains(features), "the headset's GPU lacks {features}");
    // SAFETY: nothing is destroyed through it.
    let hal_adapter = unsafe { adapter.as_hal::<Vulkan>() }.context("not a Vulkan adapter")?;
    let physical_device = NativeHandle(hal_adapter.raw_physical_device().as_raw());

    let extensions = hal_adapter.required_device_extensions(features);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY);
    let queues = [queue.queue_priorities(&[1.0])];
    let mut enabled = hal_adapter.physical_device_features(&extensions, features);
    let info = enabled.add_to_device_create(
        vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names),
    );

    // SAFETY: this is the GPU that XR named, and `info` is valid.
    let handle =
        unsafe { xr.create_vulkan_device(loader, physical_device, (&raw const info).cast()) }?;
    // SAFETY: the device is new, is of this adapter, and has these extensions, features and queue.
    let (device, queue) = unsafe {
        let open = hal_adapter.device_from_raw(
            ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(handle.0)),
            None,
            &extensions,
            features,
            &descriptor.required_limits,
            &descriptor.memory_hints,
            QUEUE_FAMILY,
            0,
        )?;
        adapter.create_device_from_hal(open, &descriptor)?
    };
    Ok((device, queue, handle))
}

fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_features: wgpu::Features::MULTIVIEW,
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

fn loader_of(entry: &ash::Entry) -> NativeHandle {
    NativeHandle::from_ptr(entry.static_fn().get_instance_proc_addr as *const ())
}

/// wgpu's futures are ready from the start, except on the web.
fn at_once<T>(future: impl Future<Output = T>) -> Result<T> {
    match pin!(future).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Ok(value),
        Poll::Pending => bail!("wgpu did not answer at once"),
    }
}
