use crate::{
    Device, Encoder, Format, Pacing, Result, Texture,
    backend::{self, Acquired, State},
    texture::RestingState,
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use std::sync::Arc;

/// Any window that has raw handles, such as winit's. On Windows, winit gives them only to the
/// window's own thread, unless `window_handle_any_thread` is used.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

/// A window's images, which follow its size. See [`Encoder::acquire`] and [`Encoder::present`].
///
/// A window has one surface at a time. After dropping one, [`Encoder::wait_idle`] frees the window.
pub struct Surface {
    textures: Vec<Texture>,
    raw: Box<dyn backend::Surface>,
    device: Device,
    format: Format,
    wanted_extent: [u32; 2],
    pacing: Pacing,
    outdated: bool,
    acquired: Option<usize>,
}

debug_by_name!(Surface, extent());

impl Surface {
    /// Gives the window's new size in pixels. A side of zero means that it is minimised.
    pub fn resize(&mut self, extent: [u32; 2]) {
        self.outdated |= extent != self.wanted_extent;
        self.wanted_extent = extent;
    }

    /// Changes whether the window sets the pace.
    pub fn set_pacing(&mut self, pacing: Pacing) {
        self.outdated |= pacing != self.pacing;
        self.pacing = pacing;
    }

    /// The format of its images, which is an sRGB one.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The size of its images, which changes only in [`Encoder::acquire`].
    pub fn extent(&self) -> [u32; 2] {
        self.textures.first().map_or([0; 2], Texture::extent)
    }

    fn configure(&mut self) -> Result<()> {
        let device = &self.device;
        let made = device.attempt(|| self.raw.configure(self.wanted_extent, self.pacing))?;
        let Some(swapchain) = made else { return Ok(()) };
        let wrap =
            |raw| device.wrap_image(raw, swapchain.info.clone(), RestingState::None, None, None);
        self.textures = swapchain.images.into_iter().map(wrap).collect::<Result<_>>()?;
        self.outdated = false;
        Ok(())
    }
}

impl Device {
    /// Makes a surface on a window whose size in pixels is `extent`. The device must have been
    /// opened for a [`window`](field@crate::DeviceDescriptor::window).
    pub fn create_surface(
        &self,
        window: Arc<dyn Window>,
        extent: [u32; 2],
        pacing: Pacing,
    ) -> Result<Surface> {
        let raw = self.attempt(|| self.0.raw.create_surface(window))?;
        let mut surface = Surface {
            textures: Vec::new(),
            format: raw.format(),
            raw,
            device: self.clone(),
            wanted_extent: extent,
            pacing,
            outdated: true,
            acquired: None,
        };
        if !extent.contains(&0) {
            surface.configure()?;
        }
        Ok(surface)
    }
}

impl Encoder {
    /// The window's next image: a colour target and copy destination with undefined contents. Let
    /// go of it within the frame.
    ///
    /// There is none while the window is minimised, or, with [`Pacing::Never`], while the display
    /// still holds them all. After a resize it waits for the GPU once.
    pub fn acquire(&mut self, surface: &mut Surface) -> Result<Option<Texture>> {
        self.check_surface(surface)?;
        if let Some(index) = surface.acquired {
            return Ok(Some(surface.textures[index].clone()));
        }
        if surface.wanted_extent.contains(&0) {
            return Ok(None);
        }
        if surface.outdated {
            if !surface.textures.is_empty() {
                surface.textures.clear();
                self.wait_idle()?;
            }
            surface.configure()?;
        }
        if !surface.outdated {
            match self.device().attempt(|| surface.raw.acquire(surface.pacing))? {
                Acquired::Image(index) => surface.acquired = Some(index),
                Acquired::NotReady => {}
                Acquired::Outdated => surface.outdated = true,
            }
        }
        Ok(surface.acquired.map(|index| surface.textures[index].clone()))
    }

    /// Submits what is recorded, and shows the acquired image if there is one.
    pub fn present(&mut self, surface: &mut Surface) -> Result<()> {
        self.check_surface(surface)?;
        let Some(index) = surface.acquired.take() else { return self.submit() };
        self.record()?;
        self.require(&surface.textures[index].0.image, State::Present);
        self.submit_for(Some(&*surface.raw))?;
        surface.outdated |= !self.device().attempt(|| surface.raw.present(surface.pacing))?;
        self.take_mistake()
    }

    fn check_surface(&self, surface: &Surface) -> Result<()> {
        let same = Arc::ptr_eq(&surface.device.0, &self.device().0);
        ensure!(same, "the surface belongs to another device");
        Ok(())
    }
}
