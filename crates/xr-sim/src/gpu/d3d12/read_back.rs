//! Copies part of a released texture to the host.

use windows::Win32::Graphics::Direct3D12::*;
use windows::Win32::Graphics::Dxgi::Common::DXGI_SAMPLE_DESC;

use super::{Device, borrowed, resting_state, transition};
use crate::gpu::GpuResult;
use crate::{SubImage, SwapchainInfo};

pub(super) fn read(
    device: &Device,
    texture: &ID3D12Resource,
    info: &SwapchainInfo,
    part: SubImage,
) -> GpuResult<Vec<u8>> {
    if info.samples > 1 {
        return Err("multisampled D3D12 images are not read back".into());
    }
    // The whole layer is copied, because D3D12 allows no less of a depth texture.
    let subresource = part.array_layer * info.mips;
    let mut footprint = D3D12_PLACED_SUBRESOURCE_FOOTPRINT::default();
    // SAFETY: the subresource exists, and every pointer is to a live local.
    unsafe {
        let (about, into) = (texture.GetDesc(), Some(&raw mut footprint));
        device.device.GetCopyableFootprints(&about, subresource, 1, 0, into, None, None, None);
    }
    let pitch = footprint.Footprint.RowPitch as usize;
    let length = pitch * info.size[1] as usize;
    let buffer = D3D12_RESOURCE_DESC {
        Dimension: D3D12_RESOURCE_DIMENSION_BUFFER,
        Width: length as u64,
        Height: 1,
        DepthOrArraySize: 1,
        MipLevels: 1,
        SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
        Layout: D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
        ..Default::default()
    };
    let buffer =
        device.resource(D3D12_HEAP_TYPE_READBACK, &buffer, D3D12_RESOURCE_STATE_COPY_DEST)?;
    let commands = device.record(|list| {
        let from = D3D12_TEXTURE_COPY_LOCATION {
            pResource: borrowed(texture),
            Type: D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX,
            Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 { SubresourceIndex: subresource },
        };
        let to = D3D12_TEXTURE_COPY_LOCATION {
            pResource: borrowed(&buffer),
            Type: D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
            Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 { PlacedFootprint: footprint },
        };
        let resting = resting_state(info.format);
        transition(list, texture, [resting, D3D12_RESOURCE_STATE_COPY_SOURCE]);
        // SAFETY: the buffer was made to the footprint of this subresource.
        unsafe { list.CopyTextureRegion(&to, 0, 0, 0, &from, None) };
        transition(list, texture, [D3D12_RESOURCE_STATE_COPY_SOURCE, resting]);
    })?;
    commands.run(&device.queue)?;
    commands.wait(u64::MAX)?;

    let mut mapped = std::ptr::null_mut();
    // SAFETY: the buffer is `length` long, the GPU is done with it, and it stays mapped until it
    // is dropped.
    let bytes = unsafe {
        buffer.Map(0, Some(&D3D12_RANGE { Begin: 0, End: length }), Some(&mut mapped))?;
        std::slice::from_raw_parts(mapped.cast::<u8>(), length)
    };
    let [left, width] =
        [part.offset[0], part.size[0]].map(|texels| texels as usize * info.format.texel_size());
    let rows = bytes.chunks_exact(pitch).skip(part.offset[1] as usize).take(part.size[1] as usize);
    Ok(rows.map(|row| &row[left..left + width]).collect::<Vec<_>>().concat())
}
