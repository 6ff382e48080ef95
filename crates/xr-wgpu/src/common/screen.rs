//! Showing the mirror's picture in a window.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::CurrentSurfaceTexture as Current;

use super::gpu::at_once;
use super::{Gpu, blit::Blit, wgpu};
use crate::MirrorWindow;
use crate::vulkan::without_waiting_for_windows;

pub(super) struct Screen {
    surface: wgpu::Surface<'static>,
    pub(super) window: Arc<dyn MirrorWindow>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    blit: Blit,
}

impl Screen {
    pub(super) fn new(gpu: &Gpu, window: Arc<dyn MirrorWindow>) -> Result<Self> {
        let surface = gpu.instance().create_surface(window.clone())?;
        let mut configuration =
            surface.get_default_config(gpu.adapter(), 1, 1).context("the GPU cannot draw to it")?;
        let formats = surface.get_capabilities(gpu.adapter()).formats;
        configuration.format = formats
            .into_iter()
            .find(|it| *it != it.remove_srgb_suffix())
            .context("it has no sRGB format")?;
        // The headset sets the pace, so the monitor must not.
        configuration.present_mode = wgpu::PresentMode::AutoNoVsync;
        let blit = Blit::new(gpu, configuration.format);
        Ok(Self { surface, window, configuration, is_configured: false, blit })
    }

    /// Skips the picture if the window is not ready for it. No fault of a window fails a frame.
    pub(super) fn show(&mut self, gpu: &Gpu, picture: &wgpu::TextureView) {
        let Some(extent) = self.window.extent().filter(|extent| !extent.contains(&0)) else {
            return;
        };
        let errors = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        self.configure(gpu, extent);
        if self.is_configured {
            self.present(gpu, picture);
        }
        if let Ok(Some(error)) = at_once(errors.pop()) {
            log::debug!("the window missed a frame: {error}");
        }
    }

    fn configure(&mut self, gpu: &Gpu, extent: [u32; 2]) {
        let configuration = &mut self.configuration;
        if self.is_configured && extent == [configuration.width, configuration.height] {
            return;
        }
        [configuration.width, configuration.height] = extent;
        // It fails while another thread submits, and acquiring from it would then panic.
        let errors = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        self.surface.configure(gpu.device(), configuration);
        self.is_configured = matches!(at_once(errors.pop()), Ok(None)) && gpu.wait_until_idle();
    }

    fn present(&mut self, gpu: &Gpu, picture: &wgpu::TextureView) {
        match without_waiting_for_windows(|| self.surface.get_current_texture()) {
            Current::Success(image) | Current::Suboptimal(image) => {
                gpu.queue().submit([self.blit.record(gpu, picture, &image.texture).finish()]);
                gpu.queue().present(image);
            }
            Current::Timeout | Current::Occluded => {}
            Current::Outdated | Current::Lost | Current::Validation => self.is_configured = false,
        }
    }
}
