//! Copies between images and buffers.

use super::{
    Shared,
    barriers::Barriers,
    lend,
    recorder::Recorder,
    resource::{Buffer, Image},
};
use crate::{Rect, Region, backend::Transfer};
use windows::Win32::Graphics::Direct3D12::*;

fn in_image(image: &Image, layer: u32, mip: u32) -> D3D12_TEXTURE_COPY_LOCATION {
    D3D12_TEXTURE_COPY_LOCATION {
        pResource: lend(&image.raw),
        Type: D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX,
        Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 {
            SubresourceIndex: image.subresource(layer, mip),
        },
    }
}

pub(super) fn transfer(
    shared: &Shared,
    recorder: &mut Recorder,
    barriers: &Barriers,
    transfer: &Transfer,
    upload: bool,
) {
    let Transfer { image, layer, mip, buffer, offset, row_pitch } = *transfer;
    let image = Image::of(image);
    let mut footprint = D3D12_PLACED_SUBRESOURCE_FOOTPRINT::default();
    // SAFETY: The image has this subresource, and one footprint is asked for.
    unsafe {
        let (description, index) = (image.raw.GetDesc(), image.subresource(layer, mip));
        shared.raw.GetCopyableFootprints(
            &description,
            index,
            1,
            0,
            Some(&mut footprint),
            None,
            None,
            None,
        );
    }
    (footprint.Offset, footprint.Footprint.RowPitch) = (offset, row_pitch);
    let rows = D3D12_TEXTURE_COPY_LOCATION {
        pResource: lend(&Buffer::of(buffer).raw),
        Type: D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 { PlacedFootprint: footprint },
    };
    let texels = in_image(image, layer, mip);
    let (from, to, state) = match upload {
        true => (&rows, &texels, D3D12_RESOURCE_STATE_COPY_DEST),
        false => (&texels, &rows, D3D12_RESOURCE_STATE_COPY_SOURCE),
    };
    barriers.check(image, mip..mip + 1, state, "a copy");
    let Some(list) = recorder.directly() else { return };
    // SAFETY: The list is recording, and the buffer holds the level.
    unsafe { list.CopyTextureRegion(to, 0, 0, 0, from, None) };
}

pub(super) fn copy(recorder: &mut Recorder, barriers: &Barriers, from: Region, to: Region) {
    let locate = |region: Region, state| {
        let (image, (layer, mip)) = (Image::of(&region.texture.0.image), region.subresource());
        barriers.check(image, mip..mip + 1, state, "a copy");
        in_image(image, layer, mip)
    };
    let (source, destination) = (
        locate(from, D3D12_RESOURCE_STATE_COPY_SOURCE),
        locate(to, D3D12_RESOURCE_STATE_COPY_DEST),
    );
    let Rect { offset: [left, top], extent: [width, height] } = from.rect;
    let part =
        D3D12_BOX { left, top, front: 0, right: left + width, bottom: top + height, back: 1 };
    // Depth is copied whole, and may not have a box.
    let part = (from.rect != from.texture.rect()).then_some(&raw const part);
    let Some(list) = recorder.directly() else { return };
    // SAFETY: The list is recording, and the regions are alike and within their images.
    unsafe {
        list.CopyTextureRegion(&destination, to.rect.offset[0], to.rect.offset[1], 0, &source, part)
    };
}
