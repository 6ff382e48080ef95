//! `XR_KHR_D3D12_enable`.

use windows::Win32::Graphics::Direct3D::D3D_FEATURE_LEVEL_11_0;

use crate::api::prelude::*;
use crate::gpu::d3d12::{self, Device, Luid};
use crate::gpu::{Api, Gpu, NoGpu};

typed! { GraphicsBindingD3D12KHR GraphicsRequirementsD3D12KHR SwapchainImageD3D12KHR }

/// The adapter that was last said to be the right one.
#[derive(Default)]
struct Named(Option<Luid>);

impl Stored for Named {}

/// An adapter that DXGI does not have gets an identifier that it does not have either.
fn headset_adapter(state: &State) -> Checked<Luid> {
    let place = state.quirks.adapter.unwrap_or(0);
    let real = if state.has_gpu { d3d12::adapter(place)? } else { None };
    Ok(real.unwrap_or((place as u32, 0xada0)))
}

pub(in crate::api) fn requirements(
    state: &mut State,
    _: xr::Instance,
    system: xr::SystemId,
    mut out: Out<xr::GraphicsRequirementsD3D12KHR>,
) -> Outcome {
    state.check_system(system)?;
    if state.refuses_real_devices {
        return Err(super::vulkan::refuse_real_device());
    }
    let (out, adapter) = (out.get()?, headset_adapter(state)?);
    out.adapter_luid = xr::platform::LUID { LowPart: adapter.0, HighPart: adapter.1 };
    out.min_feature_level = D3D_FEATURE_LEVEL_11_0.0;
    state.instance_mut()?.storage.get_or_default::<Named>().0 = Some(adapter);
    SUCCESS
}

pub(in crate::api) fn bind(
    state: &State,
    binding: &xr::GraphicsBindingD3D12KHR,
) -> Checked<Box<dyn Gpu>> {
    let Some(named) = state.instance()?.storage.get::<Named>().and_then(|it| it.0) else {
        return Err(violation!(
            ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING,
            "the D3D12 graphics requirements have not been asked for"
        ));
    };
    require!(
        named == headset_adapter(state)?,
        ERROR_GRAPHICS_DEVICE_INVALID,
        "the headset has moved to another adapter; ask for the requirements again"
    );
    if !state.has_gpu {
        return Ok(Box::new(NoGpu { api: Api::D3d12, slot: state.slot }));
    }
    // SAFETY: the binding promises a live device and queue.
    match unsafe { Device::adopt(binding.device, binding.queue) } {
        Some(device) if device.adapter() == named => Ok(Box::new(device)),
        _ => Err(violation!(
            ERROR_GRAPHICS_DEVICE_INVALID,
            "the binding needs a device on the adapter that the runtime named, and a direct queue"
        )),
    }
}
