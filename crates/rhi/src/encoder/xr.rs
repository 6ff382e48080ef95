//! XR's swapchain images as textures.

use super::Encoder;
use crate::{Error, Result, Texture};
use xr_interface::{AcquiredImage, ImageChain};

pub(super) struct Chain {
    lease: ImageChain,
    textures: Vec<Texture>,
}

impl Encoder {
    /// The texture for an image of the XR session that runs on this device.
    ///
    /// A whole chain is adopted when its first image is seen. The texture holds a lease on the
    /// chain, so let go of it within the frame.
    pub fn xr_texture(&mut self, image: &AcquiredImage) -> Result<Texture> {
        let lease = image.chain();
        let same = |chain: &&Chain| std::ptr::eq(chain.lease.images(), lease.images());
        if let Some(chain) = self.xr_chains.iter().find(same) {
            return Ok(chain.textures[image.index()].clone());
        }
        let adopt = |(index, descriptor)| {
            let name = format!("XR image {index} of chain {}", lease.generation());
            // SAFETY: XR describes its images truly, hands them over in their release state, and
            // destroys none while a lease is out.
            unsafe { self.device.adopt_leased(&name, descriptor, Some(lease.clone())) }
        };
        let textures = lease.images().iter().enumerate().map(adopt).collect::<Result<_>>()?;
        let chain = self.xr_chains.push_mut(Chain { lease: lease.clone(), textures });
        Ok(chain.textures[image.index()].clone())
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
        let before = self.xr_chains.len();
        self.xr_chains.retain(|chain| !release(&chain.lease));
        if self.xr_chains.len() == before {
            return Ok(());
        }
        match self.wait_idle() {
            Err(Error::DeviceLost) => Ok(()),
            other => other,
        }
    }
}
