//! Showing the mirror picture in the window, and saving it.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use wgpu::{CurrentSurfaceTexture, util::TextureBlitter};
use winit::window::Window;

use super::device::Gpu;

pub(super) struct Screen {
    surface: wgpu::Surface<'static>,
    window: Arc<Window>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    blitter: TextureBlitter,
}

impl Screen {
    pub(super) fn new(gpu: &Gpu, window: Arc<Window>) -> Result<Self> {
        let surface = gpu.instance.create_surface(window.clone())?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 1, 1).context("the GPU cannot draw to it")?;
        // The headset sets the pace, so the monitor must not.
        configuration.present_mode = wgpu::PresentMode::AutoNoVsync;
        let blitter = TextureBlitter::new(&gpu.device, configuration.format);
        Ok(Self { surface, window, configuration, is_configured: false, blitter })
    }

    pub(super) fn show(&mut self, gpu: &Gpu, picture: &wgpu::TextureView) {
        let size: (u32, u32) = self.window.inner_size().into();
        if size.0 == 0 || size.1 == 0 {
            return;
        }
        if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            self.surface.configure(&gpu.device, &self.configuration);
            self.is_configured = true;
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                let target = image.texture.create_view(&Default::default());
                self.blitter.copy(&gpu.device, &mut encoder, picture, &target);
                gpu.queue.submit([encoder.finish()]);
                gpu.queue.present(image);
            }
            CurrentSurfaceTexture::Outdated => self.is_configured = false,
            _ => {}
        }
    }
}

pub(super) fn save(gpu: &Gpu, picture: &wgpu::Texture, path: &Path) -> Result<()> {
    let (width, height) = (picture.width(), picture.height());
    let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(stride) * u64::from(height),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, picture.size());
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.wait_until_idle();

    let bytes = buffer.get_mapped_range(..)?;
    let is_bgra = picture.format() == wgpu::TextureFormat::Bgra8UnormSrgb;
    let channels = if is_bgra { [2, 1, 0] } else { [0, 1, 2] };
    image::RgbImage::from_fn(width, height, |x, y| {
        image::Rgb(channels.map(|channel| bytes[(y * stride + 4 * x + channel) as usize]))
    })
    .save_with_format(path, image::ImageFormat::Png)
    .with_context(|| format!("cannot write {}", path.display()))
}
