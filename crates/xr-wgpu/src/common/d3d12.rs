//! wgpu on Direct3D 12, where it makes the device itself. Its queues need no lock.

use std::ffi::c_void;

use anyhow::{Context, Result, bail};
use wgpu::hal::{api::Dx12, dx12};
use windows::Win32::Graphics::Direct3D12::ID3D12Resource;
use windows::core::Interface;
use xr_interface::{
    Adapter, D3D12Binding, GraphicsBindingDescriptor, ImageDescriptor, NativeHandle,
    XRSystemInterface,
};

use super::gpu::{GpuDescriptor, Native, Parts, at_once, fastest_adapter};
use super::wgpu;

pub(super) fn open(
    descriptor: &GpuDescriptor,
    xr: Option<&dyn XRSystemInterface>,
    multiview: bool,
) -> Result<Parts> {
    let mut options = wgpu::InstanceDescriptor::new_without_display_handle();
    (options.backends, options.flags) = (wgpu::Backends::DX12, descriptor.flags);
    if descriptor.validation.is_some() {
        options.flags |= wgpu::InstanceFlags::VALIDATION;
    }
    // Otherwise a window would make the frame wait for the monitor.
    options.backend_options.dx12.latency_waitable_object =
        wgpu::Dx12UseFrameLatencyWaitableObject::None;
    let instance = wgpu::Instance::new(options);

    let adapter = match xr {
        Some(xr) => named_adapter(xr, &instance)?,
        None => fastest_adapter(&instance)?,
    };
    let wanted = descriptor.for_adapter(&adapter, multiview)?;
    let (device, queue) = at_once(adapter.request_device(&wanted))??;

    // SAFETY: nothing is destroyed through it.
    let raw = unsafe { device.as_hal::<Dx12>() }.context("not a Direct3D 12 device")?;
    let [handle, raw_queue] = [raw.raw_device().as_raw(), raw.raw_queue().as_raw()]
        .map(|pointer| NativeHandle::from_ptr(pointer.cast_const()));
    drop(raw);
    let binding = GraphicsBindingDescriptor::D3D12(D3D12Binding::new(handle, raw_queue));
    let native = Native { binding, device: handle, lock: None };
    Ok(Parts { native, queue, device, adapter, instance })
}

fn named_adapter(xr: &dyn XRSystemInterface, instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    // SAFETY: Direct3D 12 passes no instance.
    let named = unsafe { xr.device_descriptor(None) }?.adapter;
    let Adapter::Luid(wanted) = named else { bail!("XR named no Direct3D 12 GPU: {named:?}") };
    let adapters = at_once(instance.enumerate_adapters(wgpu::Backends::DX12))?;
    let found = adapters.into_iter().find(|adapter| luid(adapter) == Some(wanted));
    found.context("wgpu cannot use the headset's GPU")
}

fn luid(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: the adapter is only asked to describe itself.
    let luid = unsafe { adapter.as_hal::<Dx12>()?.raw_adapter().GetDesc1() }.ok()?.AdapterLuid;
    Some(u64::from(luid.HighPart.cast_unsigned()) << 32 | u64::from(luid.LowPart))
}

/// The image as a texture of wgpu's backend, which holds a COM reference of its own.
///
/// # Safety
/// The image is live, and was made as both descriptors say.
pub(super) unsafe fn texture(
    image: &ImageDescriptor,
    descriptor: &wgpu::TextureDescriptor<'_>,
) -> Result<dx12::Texture> {
    let pointer = image.handle.as_ptr::<c_void>();
    let &wgpu::TextureDescriptor { format, dimension, size, sample_count, .. } = descriptor;
    let from_raw = dx12::Device::texture_from_raw;
    // SAFETY: the caller's promise.
    unsafe {
        let raw = ID3D12Resource::from_raw_borrowed(&pointer).context("a null image")?.clone();
        Ok(by_version! {
            30 => from_raw(raw, format, dimension, size, 1, sample_count),
            31 => from_raw(raw, format, dimension, size, 1, sample_count, None),
        })
    }
}
