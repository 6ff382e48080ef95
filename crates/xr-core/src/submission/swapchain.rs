use super::{OnQueue, Queue};
use crate::backend::{MeasuredDepth, Session, SubImage, Swapchain};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use xr_interface::{
    AcquiredImage, Error, Foveation, GraphicsBindingDescriptor, ImageChain, Rect, Result,
    ResultCode, Time, provider::ImageChainOwner,
};

/// After this the frame goes without the image.
const IMAGE_TIMEOUT: Duration = Duration::from_millis(100);

/// Where the chain's current image is. A step that fails or is given up is simply taken up again
/// by a later frame, so no image is ever released undrawn.
#[derive(Clone, Copy)]
enum Phase {
    Free,
    Acquired(usize),
    Writable(usize),
}

/// A swapchain, its call order and the leases on its images.
pub(crate) struct LeasedSwapchain {
    swapchain: Box<dyn Swapchain>,
    images: ImageChainOwner,
    density_maps: Option<ImageChainOwner>,
    phase: Phase,
    has_released: bool,
}

impl LeasedSwapchain {
    pub(super) fn new(
        swapchain: Box<dyn Swapchain>,
        binding: GraphicsBindingDescriptor,
        mut next_generation: impl FnMut() -> u64,
    ) -> Self {
        // SAFETY: the backend made them on the session's device. They are lent only between its
        // wait and its release, and the swapchain is dropped only once no lease is out.
        let mut own =
            |images| unsafe { ImageChainOwner::on_device(next_generation(), images, binding) };
        let images = own(swapchain.images());
        let density_maps = Some(swapchain.density_maps()).filter(|maps| !maps.is_empty()).map(own);
        Self { swapchain, images, density_maps, phase: Phase::Free, has_released: false }
    }

    pub(crate) fn images(&self) -> &ImageChain {
        self.images.chain()
    }

    pub(crate) fn density_maps(&self) -> Option<&ImageChain> {
        self.density_maps.as_ref().map(ImageChainOwner::chain)
    }

    pub(crate) fn density_map_for(&self, image: &AcquiredImage) -> Option<AcquiredImage> {
        self.density_maps.as_ref()?.lend(image.index())
    }

    /// The image to draw into, or `None` if it is not ready in time.
    pub(crate) fn acquire(&mut self, queue: &Queue) -> Result<Option<AcquiredImage>> {
        if let Phase::Free = self.phase {
            self.phase = Phase::Acquired(queue.run(|| self.swapchain.acquire())?);
        }
        if let Phase::Acquired(index) = self.phase
            && self.swapchain.wait(IMAGE_TIMEOUT)?
        {
            self.phase = Phase::Writable(index);
        }
        let Phase::Writable(index) = self.phase else { return Ok(None) };
        self.lend(index).map(Some)
    }

    /// The image that the runtime has filled, until [`take_back`](Self::take_back).
    pub(super) fn acquire_measured(
        &mut self,
        time: Time,
        queue: &Queue,
    ) -> Result<Option<(AcquiredImage, MeasuredDepth)>> {
        let measured = queue.run(|| {
            self.take_back();
            self.swapchain.acquire_measured(time)
        })?;
        measured.map(|measured| Ok((self.lend(measured.index)?, measured))).transpose()
    }

    fn lend(&self, index: usize) -> Result<AcquiredImage> {
        let missing =
            || Error::new(ResultCode::Fail, "the runtime handed out an image that it never listed");
        self.images.lend(index).ok_or_else(missing)
    }

    /// Call it with the queue held.
    pub(super) fn take_back(&self) {
        self.density_maps.iter().chain([&self.images]).for_each(ImageChainOwner::take_back);
    }

    pub(crate) fn is_writable(&self) -> bool {
        matches!(self.phase, Phase::Writable(_))
    }

    pub(crate) fn release(&mut self, queue: &Queue) -> Result<()> {
        queue.run(|| {
            self.take_back();
            self.swapchain.release()
        })?;
        (self.phase, self.has_released) = (Phase::Free, true);
        Ok(())
    }

    pub(super) fn set_foveation(&mut self, level: Foveation, queue: &Queue) -> Result<()> {
        if self.density_maps.is_none() {
            return Ok(());
        }
        queue.run(|| self.swapchain.set_foveation(level))
    }

    pub(super) fn sub_image(&self, layer: u32, rect: Rect) -> SubImage<'_> {
        SubImage { swapchain: self.swapchain.as_ref(), layer, rect }
    }

    /// All of the last image that was released, if one has been.
    pub(super) fn whole_image(&self) -> Option<SubImage<'_>> {
        let extent = self.images().images().first().filter(|_| self.has_released)?.extent;
        Some(self.sub_image(0, Rect { offset: [0; 2], extent }))
    }

    pub(super) fn retire(&self) {
        self.images.retire();
        self.density_maps.iter().for_each(ImageChainOwner::retire);
    }

    pub(super) fn is_lent(&mut self) -> bool {
        self.images.is_lent() || self.density_maps.as_mut().is_some_and(ImageChainOwner::is_lent)
    }

    /// The last lease destroys the swapchain, and then lets go of the session.
    pub(super) fn leave_to_last_lease(self, session: Arc<dyn Session>, queue: &Queue) {
        let backing = Arc::new(Mutex::new(OnQueue::new((self.swapchain, session), queue)));
        for owner in self.density_maps.iter().chain([&self.images]) {
            owner.bequeath(Box::new(backing.clone()));
        }
    }
}
