//! Choosing the GPU, and asking what it can do.

use super::{Check, convert, receive};
use crate::{Capabilities, Error, Format, ImageUsage, Result, limits::Limits};
use windows::Win32::{
    Foundation::LUID,
    Graphics::{
        Direct3D::{D3D_FEATURE_LEVEL, D3D_FEATURE_LEVEL_11_0},
        Direct3D12::*,
        Dxgi::*,
    },
};
use xr_interface::XRSystemInterface;

/// Those of shader model 5.0 on resource binding tier 1, less what the backend takes for itself.
pub(super) const LIMITS: Limits = Limits {
    uniform_size: 64 << 10,
    storage_size: u32::MAX,
    uniforms: 12,
    dynamic_uniforms: 12,
    storage_buffers: 128,
    textures: 128,
    samplers: 16,
    resources: 128,
    attributes: 30,
    varyings: 29,
    workgroup_size: [1024, 1024, 64],
    workgroup_invocations: 1024,
    workgroup_memory: 32 << 10,
};

pub(super) struct Adapter {
    pub(super) device: ID3D12Device,
    pub(super) name: String,
    pub(super) capabilities: Capabilities,
}

impl Adapter {
    pub(super) fn choose(
        factory: &IDXGIFactory4,
        xr: Option<&dyn XRSystemInterface>,
    ) -> Result<Self> {
        let Some(xr) = xr else {
            let open = |adapter| Self::open(&adapter, D3D_FEATURE_LEVEL_11_0).ok();
            return (0..).map_while(|index| nth_fastest(factory, index)).find_map(open).ok_or_else(
                || {
                    Error::Unavailable(
                        "no GPU has Direct3D 12; update its driver, or try -rhi=vulkan".into(),
                    )
                },
            );
        };
        // SAFETY: Direct3D 12 takes no instance.
        let needs = unsafe { xr.device_descriptor(None) }?;
        let xr_interface::Adapter::Luid(luid) = needs.adapter else {
            return Err(Error::Invalid(
                "XR was initialised for another API than Direct3D 12".into(),
            ));
        };
        // SAFETY: Any LUID may be asked for.
        let adapter = unsafe {
            factory.EnumAdapterByLuid(LUID { LowPart: luid as u32, HighPart: (luid >> 32) as i32 })
        };
        let adapter = adapter.map_err(|_| {
            Error::Unavailable(format!(
                "the XR runtime names a GPU that is not there (LUID {luid:#x}); restart the runtime"
            ))
        })?;
        Self::open(
            &adapter,
            D3D_FEATURE_LEVEL(D3D_FEATURE_LEVEL_11_0.0.max(needs.min_feature_level as i32)),
        )
    }

    fn open(adapter: &IDXGIAdapter1, level: D3D_FEATURE_LEVEL) -> Result<Self> {
        // SAFETY: The adapter is live.
        let description = unsafe { adapter.GetDesc1() }.check("IDXGIAdapter1::GetDesc1")?;
        // What follows the first zero is not cleared.
        let name = description.Description.split(|&unit| unit == 0).next().unwrap_or_default();
        let name = String::from_utf16_lossy(name);
        // SAFETY: As above.
        let device =
            receive("D3D12CreateDevice", |out| unsafe { D3D12CreateDevice(adapter, level, out) })
                .map_err(|error| {
                Error::Unavailable(format!(
                    "{name} has no Direct3D 12 at feature level {:#x} ({error})",
                    level.0
                ))
            })?;
        let mut rates = D3D12_FEATURE_DATA_D3D12_OPTIONS6::default();
        // SAFETY: This is the feature's structure.
        let has_rate_images = unsafe { ask(&device, D3D12_FEATURE_D3D12_OPTIONS6, &mut rates) }
            && rates.VariableShadingRateTier.0 >= D3D12_VARIABLE_SHADING_RATE_TIER_2.0;
        let capabilities = Capabilities {
            shading_rate_texel: has_rate_images.then_some(rates.ShadingRateImageTileSize),
            max_views: crate::backend::MAX_VIEWS,
            max_extent: D3D12_REQ_TEXTURE2D_U_OR_V_DIMENSION,
            depth_resolve: true,
            timestamps: true,
            fragment_statistics: true,
            software: description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE.0 as u32 != 0,
            ..Capabilities::default()
        };
        Ok(Self { device, name, capabilities })
    }
}

fn nth_fastest(factory: &IDXGIFactory4, index: u32) -> Option<IDXGIAdapter1> {
    // SAFETY: An index past the last is an error, and no more.
    unsafe {
        match windows::core::Interface::cast::<IDXGIFactory6>(factory) {
            Ok(factory) => {
                factory.EnumAdapterByGpuPreference(index, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE).ok()
            }
            Err(_) => factory.EnumAdapters1(index).ok(),
        }
    }
}

pub(super) fn supports(
    device: &ID3D12Device,
    format: Format,
    usage: ImageUsage,
    samples: u32,
) -> bool {
    let has = |use_, format, needed| {
        let mut support =
            D3D12_FEATURE_DATA_FORMAT_SUPPORT { Format: format, ..Default::default() };
        // SAFETY: This is the feature's structure.
        !usage.contains(use_)
            || unsafe { ask(device, D3D12_FEATURE_FORMAT_SUPPORT, &mut support) }
                && support.Support1.contains(needed)
    };
    let typed = convert::format(format);
    let mut levels = D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS {
        Format: typed,
        SampleCount: samples,
        ..Default::default()
    };
    // SAFETY: This is the feature's structure.
    let answered = unsafe { ask(device, D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, &mut levels) };
    !usage.is_empty()
        && (samples == 1 || answered && levels.NumQualityLevels > 0)
        && has(ImageUsage::COLOR_TARGET, typed, D3D12_FORMAT_SUPPORT1_RENDER_TARGET)
        && has(ImageUsage::DEPTH_TARGET, typed, D3D12_FORMAT_SUPPORT1_DEPTH_STENCIL)
        && has(
            ImageUsage::SAMPLED,
            convert::sampled_format(format),
            D3D12_FORMAT_SUPPORT1_SHADER_LOAD,
        )
}

/// # Safety
/// `T` is the structure that belongs to `feature`.
unsafe fn ask<T>(device: &ID3D12Device, feature: D3D12_FEATURE, data: &mut T) -> bool {
    // SAFETY: The caller's promise.
    unsafe {
        device.CheckFeatureSupport(feature, std::ptr::from_mut(data).cast(), size_of::<T>() as u32)
    }
    .is_ok()
}
