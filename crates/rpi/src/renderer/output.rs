//! Copies of the finished views: the mirror window and the capture.

use super::Frame;
use crate::{Mirror, Result};
use rhi::{
    Attachment, Device, Encoder, Format, ImageUsage, Load, Rect, Region, RenderPassDescriptor,
    Surface, Texture, TextureDescriptor,
};
use xr_interface::MAX_VIEWS;

/// A captured frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The sum of the views' widths.
    pub width: u32,
    /// The height of the tallest view. Below a shorter one the picture is opaque black.
    pub height: u32,
    /// sRGB-encoded pixels with premultiplied alpha, in rows from the top.
    pub rgba: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Capture {
    views: [Option<Texture>; MAX_VIEWS],
}

impl Capture {
    /// Copies the views on the GPU, which also brings any swapchain format to 8-bit sRGB.
    #[inline(never)]
    pub(super) fn keep(&mut self, encoder: &mut Encoder, frame: &Frame<'_>) -> Result<()> {
        let mut regions = frame.view_regions();
        for slot in &mut self.views {
            let Some(region) = regions.next() else {
                *slot = None;
                continue;
            };
            let copy = picture_texture(encoder.device(), slot, "capture", region.rect.extent)?;
            encoder.blit(region, Region::new(&copy))?;
        }
        Ok(())
    }

    pub(super) fn read(&self, encoder: &mut Encoder) -> Result<Option<Picture>> {
        let views = || self.views.iter().flatten();
        let Some(height) = views().map(|view| view.extent()[1]).max() else { return Ok(None) };
        let width: u32 = views().map(|view| view.extent()[0]).sum();
        let mut rgba = [0, 0, 0, 255].repeat(width as usize * height as usize);
        let mut left = 0;
        for view in views() {
            let readback = encoder.read_texture(Region::new(view))?;
            let pixels = encoder.wait_for(readback)?;
            let row_bytes = view.extent()[0] as usize * 4;
            for (row, part) in rgba.chunks_mut(width as usize * 4).zip(pixels.chunks(row_bytes)) {
                row[left..left + row_bytes].copy_from_slice(part);
            }
            left += row_bytes;
        }
        Ok(Some(Picture { width, height, rgba }))
    }
}

/// The sRGB texture in `slot`, made anew if it has another size.
pub(super) fn picture_texture(
    device: &Device,
    slot: &mut Option<Texture>,
    name: &str,
    extent: [u32; 2],
) -> Result<Texture> {
    if let Some(texture) = slot.as_ref().filter(|texture| texture.extent() == extent) {
        return Ok(texture.clone());
    }
    let usage = ImageUsage::COLOR_TARGET | ImageUsage::COPY_SRC | ImageUsage::COPY_DST;
    let descriptor = TextureDescriptor::new(name, Format::Rgba8Srgb, extent, usage);
    Ok(slot.insert(device.create_texture(&descriptor)?).clone())
}

/// Copies views to a window's image, without stretching them.
#[inline(never)]
pub(super) fn mirror(
    encoder: &mut Encoder,
    frame: &Frame<'_>,
    mirror: Mirror,
    window: &Texture,
) -> Result<()> {
    profiling::scope!("rpi mirror");
    let (first, count) = match mirror {
        Mirror::AllViews => (0, frame.views.len()),
        Mirror::View(index) => (index.min(frame.views.len() - 1), 1),
    };
    let regions = frame.view_regions().skip(first).take(count);
    let black = Attachment::new(window, Load::Clear([0.0, 0.0, 0.0, 1.0]));
    drop(encoder.render_pass(&RenderPassDescriptor::new("mirror").color(black))?);
    let [window_width, height] = window.extent();
    let width = window_width / count as u32;
    for (index, view) in (0..).zip(regions).filter(|_| width > 0) {
        let column = Rect { offset: [index * width, 0], extent: [width, height] };
        encoder.blit(view, Region::new(window).rect(fit(view.rect.extent, column)))?;
    }
    Ok(())
}

/// The largest rectangle with the proportions of `shape` in the middle of `room`.
fn fit(shape: [u32; 2], room: Rect) -> Rect {
    let [across, down] = [0, 1].map(|axis| room.extent[axis] as f32 / shape[axis] as f32);
    let scaled = |axis: usize| (shape[axis] as f32 * across.min(down)).round() as u32;
    let extent = [0, 1].map(|axis| scaled(axis).max(1).min(room.extent[axis]));
    let offset = [0, 1].map(|axis| room.offset[axis] + (room.extent[axis] - extent[axis]) / 2);
    Rect { offset, extent }
}

/// The frame's one submit, which also shows `window` if an image of it was drawn.
pub(super) fn submit(encoder: &mut Encoder, window: Option<&mut Surface>) -> Result<()> {
    profiling::scope!("rpi submit");
    match window {
        Some(surface) => Ok(encoder.present(surface)?),
        None => Ok(encoder.submit()?),
    }
}
