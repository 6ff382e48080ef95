//! wgpu on a Vulkan instance and device of our making.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use ash::vk::{self, Handle};
use wgpu::hal::{self, api::Vulkan};
use xr_interface::{Adapter, ImageDescriptor, XRSystemInterface};

use super::gpu::{GpuDescriptor, Native, Parts, fastest_adapter};
use super::{formats, wgpu};
use crate::vulkan::{Device, Instance, Loader, QUEUE_FAMILY};

/// The oldest Android that XR runs on. wgpu ignores it elsewhere.
const ANDROID_SDK: u32 = 30;

pub(super) fn open(
    descriptor: &GpuDescriptor,
    xr: Option<&dyn XRSystemInterface>,
    multiview: bool,
) -> Result<Parts> {
    let (owned, hal_instance) = create_instance(descriptor, xr)?;
    let named = xr.map(|xr| named_adapter(xr, &owned, &hal_instance)).transpose()?;
    // SAFETY: `create_instance` met the demands of `from_raw`.
    let instance = unsafe { wgpu::Instance::from_hal::<Vulkan>(hal_instance) };
    let adapter = match named {
        // SAFETY: the adapter is that instance's.
        Some(exposed) => unsafe { instance.create_adapter_from_hal(exposed) },
        None => fastest_adapter(&instance)?,
    };

    let wanted = descriptor.for_adapter(&adapter, multiview)?;
    let features = wanted.required_features;
    // SAFETY: nothing is destroyed through it.
    let hal_adapter = unsafe { adapter.as_hal::<Vulkan>() }.context("not a Vulkan adapter")?;
    let extensions = hal_adapter.required_device_extensions(features);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY);
    let queues = [queue.queue_priorities(&[1.0])];
    let mut enabled = hal_adapter.physical_device_features(&extensions, features);
    let info = enabled.add_to_device_create(
        vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names),
    );

    // SAFETY: this is the GPU that XR named, if it named one, and `info` is valid.
    let owned = unsafe { Device::new(owned, xr, hal_adapter.raw_physical_device(), &info) }?;
    let native =
        Native { binding: owned.binding(), device: owned.handle(), lock: Some(owned.lock.clone()) };
    // SAFETY: the device is new, is of this adapter, and has these extensions, features and queue.
    let (device, queue) = unsafe {
        let open = hal_adapter.device_from_raw(
            owned.raw.clone(),
            Some(Box::new(move || drop(owned))),
            &extensions,
            features,
            &wanted.required_limits,
            &wanted.memory_hints,
            QUEUE_FAMILY,
            0,
        )?;
        adapter.create_device_from_hal(open, &wanted)?
    };
    drop(hal_adapter);
    Ok(Parts { native, queue, device, adapter, instance })
}

fn create_instance(
    descriptor: &GpuDescriptor,
    xr: Option<&dyn XRSystemInterface>,
) -> Result<(Arc<Instance>, hal::vulkan::Instance)> {
    let loader = Loader::load()?;
    let (entry, version, flags) = (loader.entry.clone(), loader.version, descriptor.flags);
    let names = hal::vulkan::Instance::desired_extensions(&entry, version, flags)?;
    let owned = Arc::new(Instance::new(loader, xr, &names, descriptor.validation.as_ref())?);

    let (raw, kept, budget) = (owned.raw.clone(), owned.clone(), Default::default());
    let on_drop: Option<hal::DropCallback> = Some(Box::new(move || drop(kept)));
    let from_raw = hal::vulkan::Instance::from_raw;
    // SAFETY: the instance comes from `entry`, has this version and these extensions, and lives
    // until `on_drop` runs.
    let instance = unsafe {
        by_version! {
            30 => from_raw(entry, raw, version, ANDROID_SDK, None, names, flags, budget, false, on_drop),
            31 => from_raw(
                entry, raw, version, ANDROID_SDK, None, names, flags, budget, false,
                wgpu::wgt::VulkanSwapchainKind::Native, None, on_drop,
            ),
        }
    };
    Ok((owned, instance?))
}

fn named_adapter(
    xr: &dyn XRSystemInterface,
    owned: &Instance,
    instance: &hal::vulkan::Instance,
) -> Result<hal::ExposedAdapter<Vulkan>> {
    // SAFETY: the instance is live.
    let named = unsafe { xr.device_descriptor(Some(owned.handle())) }?.adapter;
    let Adapter::Vulkan(physical) = named else { bail!("XR named no Vulkan GPU: {named:?}") };
    let exposed = instance.expose_adapter(vk::PhysicalDevice::from_raw(physical.0));
    exposed.context("wgpu cannot use the headset's GPU")
}

/// The image as a texture of wgpu's backend, which will not destroy it.
///
/// # Safety
/// The image was made on `device`, as both descriptors say.
pub(super) unsafe fn texture(
    device: &hal::vulkan::Device,
    image: &ImageDescriptor,
    descriptor: &wgpu::TextureDescriptor<'_>,
) -> hal::vulkan::Texture {
    let descriptor = by_version! {
        hal::TextureDescriptor {
            label: None,
            size: descriptor.size,
            mip_level_count: 1,
            sample_count: descriptor.sample_count,
            dimension: descriptor.dimension,
            format: descriptor.format,
            usage: formats::backend_usage(image.usage),
            memory_flags: hal::MemoryFlags::empty(),
            view_formats: Vec::new(),
        }
        31 => { texture_binding_view_dimension: None }
    };
    let (image, memory) =
        (vk::Image::from_raw(image.handle.0), hal::vulkan::TextureMemory::External);
    // SAFETY: the caller's promise. Any callback tells wgpu that the image is not its to destroy.
    unsafe { device.texture_from_raw(image, &descriptor, Some(Box::new(|| ())), memory) }
}
