//! XR's swapchain images as textures.

use super::Encoder;
use crate::{Error, Result, Texture, texture::Lender};
use xr_interface::{AcquiredImage, ImageChain};

pub(super) struct Chain {
    lease: ImageChain,
    textures: Vec<Texture>,
}

impl Encoder {
    /// The texture for an image of the XR session that runs on this device.
    ///
    /// It fails for an image of another device, or one that was handed back. Commands can use the
    /// texture, and must be submitted, before `end_xr_view` or `end_layer`. It holds a lease on its
    /// chain, so let go of it within the frame.
    ///
    /// A provider whose chains do not name their device (see `XRGraphics::chains_have_bindings`) is
    /// trusted: a device that was opened for one, or given to one, takes such chains unchecked.
    pub fn xr_texture(&mut self, image: &AcquiredImage) -> Result<Texture> {
        self.device.check_loan(image)?;
        let texture = self.adopt_chain(image.chain())?.textures[image.index()].clone();
        if let Lender::XR { loan, .. } = &texture.0.image.lender {
            loan.get_or_init(|| image.clone());
        }
        Ok(texture)
    }

    /// A whole chain is adopted when its first image is seen, so that later frames make nothing.
    fn adopt_chain(&mut self, lease: &ImageChain) -> Result<&Chain> {
        let same = |chain: &Chain| std::ptr::eq(chain.lease.images(), lease.images());
        if let Some(index) = self.xr_chains.iter().position(same) {
            return Ok(&self.xr_chains[index]);
        }
        std::hint::cold_path();
        let adopt = |(index, descriptor)| {
            let name = format!("XR image {index} of chain {}", lease.generation());
            // SAFETY: The chain is this device's. Its provider describes the images truly, lends them
            // in their release state and destroys none while a lease is out. Each use is checked.
            unsafe { self.device.adopt_leased(&name, descriptor, Some(lease.clone())) }
        };
        let textures = lease.images().iter().enumerate().map(adopt).collect::<Result<_>>()?;
        Ok(self.xr_chains.push_mut(Chain { lease: lease.clone(), textures }))
    }

    /// Gives back the chains that XR is waiting to destroy, once the GPU has finished with them.
    /// Call it before each `maintain`: it does nothing while none is retiring.
    pub fn release_retiring_images(&mut self) -> Result<()> {
        self.release_chains(ImageChain::is_retiring)
    }

    /// Gives back every chain, as `release_graphics` demands.
    pub fn release_xr_images(&mut self) -> Result<()> {
        self.release_chains(|_| true)
    }

    fn release_chains(&mut self, release: impl Fn(&ImageChain) -> bool) -> Result<()> {
        if !self.xr_chains.iter().any(|chain| release(&chain.lease)) {
            return Ok(());
        }
        std::hint::cold_path();
        self.xr_chains.retain(|chain| !release(&chain.lease));
        match self.wait_idle() {
            Err(Error::DeviceLost) => Ok(()),
            other => other,
        }
    }
}
