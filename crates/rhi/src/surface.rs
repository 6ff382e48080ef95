use crate::{
    Device, Encoder, Format, Pacing, Result, Texture,
    backend::{self, Acquired, State},
    texture::{Lender, RestingState},
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use std::sync::{Arc, atomic::Ordering};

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

    fn set_acquired(&mut self, index: usize, acquired: bool) {
        self.acquired = acquired.then_some(index);
        if let Lender::Window { is_acquired } = &self.textures[index].0.image.lender {
            is_acquired.store(acquired, Ordering::Relaxed);
        }
    }

    fn configure(&mut self) -> Result<()> {
        let device = &self.device;
        let made = device.attempt(|| self.raw.configure(self.wanted_extent, self.pacing))?;
        let Some(swapchain) = made else { return Ok(()) };
        let wrap = |raw| {
            let lender = Lender::Window { is_acquired: false.into() };
            device.wrap_image(raw, swapchain.info.clone(), RestingState::None, lender, None)
        };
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
        self.wrap_surface(self.attempt(|| self.0.raw.create_surface(window))?, extent, pacing)
    }

    fn wrap_surface(
        &self,
        raw: Box<dyn backend::Surface>,
        extent: [u32; 2],
        pacing: Pacing,
    ) -> Result<Surface> {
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
    /// The window's next image: a colour target and copy destination with undefined contents. No
    /// command takes it once it is presented.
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
                Acquired::Image(index) => surface.set_acquired(index, true),
                Acquired::NotReady => {}
                Acquired::Outdated => surface.outdated = true,
            }
        }
        Ok(surface.acquired.map(|index| surface.textures[index].clone()))
    }

    /// Submits what is recorded, and shows the acquired image if there is one.
    pub fn present(&mut self, surface: &mut Surface) -> Result<()> {
        self.check_surface(surface)?;
        let Some(index) = surface.acquired else { return self.submit() };
        surface.set_acquired(index, false);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DeviceDescriptor, GraphicsApi, backend::Swapchain};

    /// A window whose two images are ordinary ones, lent in turn.
    struct Offscreen(Device, usize);

    impl backend::Surface for Offscreen {
        fn format(&self) -> Format {
            Format::Rgba8Srgb
        }

        fn configure(&mut self, extent: [u32; 2], _: Pacing) -> Result<Option<Swapchain>> {
            let info = Swapchain::info(self.format(), extent);
            let images = (0..2).map(|_| self.0.0.raw.create_image(&info)).collect::<Result<_>>()?;
            Ok(Some(Swapchain { info, images }))
        }

        fn acquire(&mut self, _: Pacing) -> Result<Acquired> {
            Ok(Acquired::Image(self.1 % 2))
        }

        fn present(&mut self, _: Pacing) -> Result<bool> {
            self.1 += 1;
            Ok(true)
        }
    }

    #[test]
    fn an_image_is_usable_only_between_acquiring_and_presenting_it() -> Result<()> {
        let api = if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
        let (device, mut encoder) = crate::open(&DeviceDescriptor::new("test", api), None)?;
        let mut surface =
            device.wrap_surface(Box::new(Offscreen(device.clone(), 0)), [1, 1], Pacing::Never)?;
        let first = encoder.acquire(&mut surface)?.unwrap();
        encoder.write_texture(&first, 0, 0, &[0; 4])?;
        encoder.present(&mut surface)?;
        let second = encoder.acquire(&mut surface)?.unwrap();
        let refusal = encoder.write_texture(&first, 0, 0, &[0; 4]).unwrap_err();
        assert!(refusal.to_string().contains("was presented"), "{refusal}");
        encoder.write_texture(&second, 0, 0, &[0; 4])
    }
}
