//! The last frame's views side by side, or the flat picture: for the window and for captures.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use wgpu::{TextureFormat, TextureUsages};
use xr_interface::FrameState;

use super::texture::Scratch;
use super::{Config, Gpu, blit::Blit, formats, screen::Screen, wgpu};
use crate::MirrorWindow;

/// The size of the flat picture where there is no window.
const FLAT_EXTENT: [u32; 2] = [960, 540];

pub(super) struct Mirror {
    picture: Scratch,
    screen: Option<Screen>,
    captures: bool,
    /// The window has not been given the picture.
    is_fresh: bool,
    /// How many views this frame copies.
    views: usize,
}

impl Mirror {
    pub(super) fn new<R>(gpu: &Gpu, config: &Config<R>) -> Self {
        let (picture, captures) = (Scratch::default(), config.captures);
        let mut mirror = Self { picture, screen: None, captures, is_fresh: false, views: 0 };
        mirror.set_window(gpu, config.window.clone());
        mirror
    }

    pub(super) fn set_window(&mut self, gpu: &Gpu, window: Option<Arc<dyn MirrorWindow>>) {
        self.screen = window.and_then(|window| {
            let screen = Screen::new(gpu, window);
            screen.inspect_err(|error| log::warn!("the window stays empty: {error:#}")).ok()
        });
    }

    fn window_extent(&self) -> Option<[u32; 2]> {
        self.screen.as_ref()?.window.extent().filter(|extent| !extent.contains(&0))
    }

    /// Where to draw the flat view, unless nobody would see it.
    pub(super) fn flat_picture(&mut self, gpu: &Gpu) -> Option<wgpu::TextureView> {
        let extent = self.window_extent().or(self.captures.then_some(FLAT_EXTENT))?;
        Some(self.picture(gpu, TextureFormat::Rgba8UnormSrgb, extent))
    }

    /// Copies the layers of a group's image to their places in the picture.
    pub(super) fn copy_group(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (frame, group): (&FrameState, usize),
        image: &wgpu::Texture,
    ) {
        if group == 0 {
            self.views = match &self.screen {
                _ if self.captures => frame.views.len(),
                Some(_) if self.window_extent().is_none() => 0,
                Some(screen) if screen.window.shows_one_view() => 1,
                Some(_) => frame.views.len(),
                None => 0,
            };
        }
        let shown = self.views;
        let extents = || {
            let groups = frame.groups.iter();
            groups.flat_map(|group| group.views.clone().map(|_| group.extent)).take(shown)
        };
        let left_of = |view| extents().take(view).map(|[width, _]| width).sum::<u32>();
        let extent = [left_of(shown), extents().map(|[_, height]| height).max().unwrap_or(0)];
        if shown == 0 || extent[0] > gpu.device().limits().max_texture_dimension_2d {
            return;
        }

        let picture = self.picture(gpu, image.format(), extent);
        let one_layer = wgpu::Extent3d { depth_or_array_layers: 1, ..image.size() };
        for (layer, view) in (0..).zip(frame.groups[group].views.clone()) {
            if view < shown {
                let (mut from, mut to) = (image.as_image_copy(), picture.texture().as_image_copy());
                (from.origin.z, to.origin.x) = (layer, left_of(view));
                encoder.copy_texture_to_texture(from, to, one_layer);
            }
        }
    }

    #[inline(never)]
    fn picture(&mut self, gpu: &Gpu, format: TextureFormat, extent: [u32; 2]) -> wgpu::TextureView {
        self.is_fresh = true;
        let usage = TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::COPY_DST
            | TextureUsages::TEXTURE_BINDING;
        let [width, height] = extent;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        self.picture.like(gpu, &formats::texture_2d("mirror", format, size, usage))
    }

    pub(super) fn present(&mut self, gpu: &Gpu) {
        if let (Some(screen), Some(picture)) = (&mut self.screen, self.picture.current())
            && std::mem::take(&mut self.is_fresh)
        {
            screen.show(gpu, picture);
        }
    }

    /// The picture's size, and its pixels as sRGB-encoded RGBA.
    pub(super) fn read(&self, gpu: &Gpu) -> Result<([u32; 2], Vec<u8>)> {
        ensure!(self.captures, "`Config::captures` is off");
        let picture = self.picture.current().context("no frame was drawn to capture")?;
        let (format, size) = (TextureFormat::Rgba8UnormSrgb, picture.texture().size());
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let encoded =
            gpu.device().create_texture(&formats::texture_2d("capture", format, size, usage));

        let row = 4 * size.width;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("capture"),
            size: u64::from(stride) * u64::from(size.height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = Blit::new(gpu, format).record(gpu, picture, &encoded);
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(encoded.as_image_copy(), destination, size);
        gpu.queue().submit([encoder.finish()]);

        // Another thread's submission may be the one that completes the mapping.
        let (send, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| send.send(outcome).unwrap_or(()));
        ensure!(gpu.wait_until_idle(), "the GPU device is lost");
        gpu.poll();
        mapped.recv_timeout(std::time::Duration::from_secs(10))??;

        let bytes = buffer.get_mapped_range(..)?;
        let rows = bytes.chunks(stride as usize).flat_map(|padded| &padded[..row as usize]);
        Ok(([size.width, size.height], rows.copied().collect()))
    }
}
