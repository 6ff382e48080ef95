//! A swapchain's D3D12 textures, which are typeless.

use openxr_sys::SwapchainUsageFlags as Usage;
use windows::Win32::Graphics::Direct3D12::*;
use windows::Win32::Graphics::Dxgi::Common::DXGI_SAMPLE_DESC;
use windows::core::Interface;

use super::{Commands, Device, formats, read_back, resting_state, transition};
use crate::gpu::{GpuResult, Images};
use crate::{SubImage, SwapchainInfo};

pub(super) struct Swapchain {
    images: Vec<Image>,
    info: SwapchainInfo,
    device: Device,
}

struct Image {
    /// Barriers out of the required state and back, which the debug layer objects to if the
    /// application left another. First, so that it is waited for before the texture goes.
    check: Commands,
    texture: ID3D12Resource,
}

fn description(info: &SwapchainInfo) -> Option<D3D12_RESOURCE_DESC> {
    let usage = Usage::from_raw(info.usage);
    let mut flags = match (info.format.is_depth(), usage.contains(Usage::SAMPLED)) {
        (false, _) => D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
        (true, true) => D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL,
        (true, false) => {
            D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL | D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE
        }
    };
    if usage.contains(Usage::UNORDERED_ACCESS) {
        if info.format.is_depth() || info.samples > 1 {
            return None;
        }
        flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    }
    Some(D3D12_RESOURCE_DESC {
        Dimension: D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        Width: info.size[0].into(),
        Height: info.size[1],
        DepthOrArraySize: info.layers.try_into().ok()?,
        MipLevels: info.mips.try_into().ok()?,
        Format: formats(info.format).typeless,
        SampleDesc: DXGI_SAMPLE_DESC { Count: info.samples, Quality: 0 },
        Flags: flags,
        ..Default::default()
    })
}

impl Swapchain {
    pub(super) fn new(
        device: &Device,
        info: &SwapchainInfo,
        count: u32,
    ) -> GpuResult<Option<Self>> {
        let Some(description) = description(info) else { return Ok(None) };
        let resting = resting_state(info.format);
        let mut images = Vec::new();
        for _ in 0..count {
            let texture = device.resource(D3D12_HEAP_TYPE_DEFAULT, &description, resting)?;
            let check = device.record(|list| {
                transition(list, &texture, [resting, D3D12_RESOURCE_STATE_COPY_SOURCE]);
                transition(list, &texture, [D3D12_RESOURCE_STATE_COPY_SOURCE, resting]);
            })?;
            images.push(Image { check, texture });
        }
        Ok(Some(Self { images, info: *info, device: device.clone() }))
    }
}

impl Images for Swapchain {
    fn handle(&self, index: u32) -> u64 {
        self.images[index as usize].texture.as_raw() as u64
    }

    fn acquire(&self, _: u32) -> GpuResult {
        Ok(())
    }

    fn wait(&self, index: u32, timeout: u64) -> GpuResult<bool> {
        self.images[index as usize].check.wait(timeout)
    }

    fn release(&self, index: u32) -> GpuResult {
        self.images[index as usize].check.run(&self.device.queue)
    }

    fn read(&self, part: SubImage) -> GpuResult<Vec<u8>> {
        read_back::read(&self.device, &self.images[part.index as usize].texture, &self.info, part)
    }
}
