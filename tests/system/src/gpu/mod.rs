mod made_up;
mod real;

pub(crate) use made_up::MadeUp;
pub(crate) use real::Real;

use xr_interface::{AcquiredImage, GraphicsNeed, Result, SwapchainRequest, XRSystemInterface};

/// The engine's graphics.
pub(crate) trait Gpu: Send {
    /// Makes what `need` asks for, and gives it to XR.
    fn open(
        &mut self,
        xr: &dyn XRSystemInterface,
        need: GraphicsNeed,
        request: &SwapchainRequest,
    ) -> Result<()>;

    /// Fills an image with a linear colour, or a depth image with its first channel, and keeps a
    /// lease on it.
    fn fill(&mut self, image: &AcquiredImage, value: [f32; 4]);

    /// Gives back the leases that are retiring, or with `all` every one.
    fn release_images(&mut self, all: bool);
}
