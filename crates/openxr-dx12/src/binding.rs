use crate::images;
use openxr_common::{Check, Graphics, NativeImage, RawSystem, sys};
use std::ffi::{CStr, c_void};
use windows::{
    Win32::Graphics::{
        Direct3D::D3D_FEATURE_LEVEL,
        Direct3D12::{
            D3D12_FEATURE_DATA_FEATURE_LEVELS, D3D12_FEATURE_FEATURE_LEVELS, ID3D12Device,
        },
    },
    core::Interface,
};
use xr_interface::{
    Adapter, D3D12Binding, DeviceDescriptor, Error, Format, GraphicsApi, GraphicsBindingDescriptor,
    GraphicsNeed, NativeHandle, Result, SystemDescriptor,
};

/// The Direct3D 12 binding.
#[derive(Debug)]
#[non_exhaustive]
pub struct D3D12;

impl Graphics for D3D12 {
    const API: GraphicsApi = GraphicsApi::D3D12;

    fn binding_extensions(&self, _: &SystemDescriptor) -> &[&'static CStr] {
        &[c"XR_KHR_D3D12_enable"]
    }

    fn format_code(format: Format) -> i64 {
        format.dxgi().into()
    }

    unsafe fn device_descriptor(
        &self,
        system: RawSystem<'_>,
        _: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor> {
        requirements(system)
    }

    unsafe fn graphics_need(
        &self,
        system: RawSystem<'_>,
        binding: &GraphicsBindingDescriptor,
    ) -> Result<GraphicsNeed> {
        let needed = requirements(system)?;
        let pointer = d3d12(binding)?.device.as_ptr();
        // SAFETY: the caller says that this is an `ID3D12Device`.
        let device = unsafe { ID3D12Device::from_raw_borrowed(&pointer) };
        let device =
            device.ok_or_else(|| Error::invalid_argument("the binding's ID3D12Device is null"))?;
        // SAFETY: the device is live.
        let luid = unsafe { device.GetAdapterLuid() };
        let fits = adapter(luid.HighPart, luid.LowPart) == needed.adapter
            && has_level(device, needed.min_feature_level);
        Ok(if fits { GraphicsNeed::Keep } else { GraphicsNeed::NewDevice })
    }

    fn with_binding(
        &self,
        binding: &GraphicsBindingDescriptor,
        next: *const c_void,
        create: &mut dyn FnMut(*const c_void) -> Result<sys::Session>,
    ) -> Result<sys::Session> {
        let D3D12Binding { device, queue, .. } = *d3d12(binding)?;
        let raw = sys::GraphicsBindingD3D12KHR {
            ty: sys::GraphicsBindingD3D12KHR::TYPE,
            next,
            device: device.as_ptr(),
            queue: queue.as_ptr(),
        };
        create((&raw const raw).cast())
    }

    fn images(
        list: &dyn Fn(u32, &mut u32, *mut sys::SwapchainImageBaseHeader) -> sys::Result,
        _with_density_maps: bool,
    ) -> Result<Vec<NativeImage>> {
        images::list(list)
    }
}

fn d3d12(binding: &GraphicsBindingDescriptor) -> Result<&D3D12Binding> {
    match binding {
        GraphicsBindingDescriptor::D3D12(binding) => Ok(binding),
        _ => Err(Error::invalid_argument(
            "this XR system was initialised for Direct3D 12, and needs a D3D12 binding",
        )),
    }
}

fn requirements(system: RawSystem<'_>) -> Result<DeviceDescriptor> {
    let mut needed = sys::GraphicsRequirementsD3D12KHR {
        ty: sys::GraphicsRequirementsD3D12KHR::TYPE,
        next: std::ptr::null_mut(),
        adapter_luid: sys::platform::LUID { LowPart: 0, HighPart: 0 },
        min_feature_level: 0,
    };
    let table = system.instance.extensions().khr_d3d12_enable;
    let table =
        table.ok_or_else(|| Error::unimplemented("the functions of XR_KHR_D3D12_enable"))?;
    // SAFETY: the instance is live, and `needed` has its type set.
    unsafe {
        (table.get_d3d12_graphics_requirements)(system.instance.handle(), system.id, &mut needed)
    }
    .check("xrGetD3D12GraphicsRequirementsKHR")?;
    let mut descriptor =
        DeviceDescriptor::new(adapter(needed.adapter_luid.HighPart, needed.adapter_luid.LowPart));
    descriptor.min_feature_level = needed.min_feature_level.cast_unsigned();
    Ok(descriptor)
}

fn adapter(high: i32, low: u32) -> Adapter {
    Adapter::Luid(u64::from(high.cast_unsigned()) << 32 | u64::from(low))
}

fn has_level(device: &ID3D12Device, level: u32) -> bool {
    let level = D3D_FEATURE_LEVEL(level.cast_signed());
    let mut query = D3D12_FEATURE_DATA_FEATURE_LEVELS {
        NumFeatureLevels: 1,
        pFeatureLevelsRequested: &level,
        ..Default::default()
    };
    let size = size_of_val(&query) as u32;
    // SAFETY: `query` is that feature's structure, and points to one level.
    let answered = unsafe {
        device.CheckFeatureSupport(D3D12_FEATURE_FEATURE_LEVELS, (&raw mut query).cast(), size)
    };
    // Where the device will not say, the runtime is left to judge.
    answered.is_err() || query.MaxSupportedFeatureLevel.0 >= level.0
}
