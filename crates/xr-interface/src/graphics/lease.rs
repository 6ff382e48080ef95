use super::{GraphicsBindingDescriptor, ImageDescriptor, ImageRole, NativeHandle};
use crate::{Error, Result, ResultCode};
use parking_lot::Mutex;
use std::{
    any::Any,
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

struct Chain {
    generation: u64,
    images: Vec<ImageDescriptor>,
    binding: Option<GraphicsBindingDescriptor>,
    /// For each image, whether it is the engine's to use now.
    acquired: Vec<AtomicBool>,
    retiring: AtomicBool,
    backing: Mutex<Option<Box<dyn Any + Send>>>,
}

/// A lease on the images of one swapchain. They are not destroyed while a clone of it exists.
///
/// Keep one beside the views and framebuffers made from its images. When it
/// [is retiring](Self::is_retiring), wait for the GPU to finish with them, destroy those, and drop
/// it: XR cannot recover from a loss until then.
///
/// A lease that outlives the XR system destroys the swapchain through
/// [`QueueHost::with_queue`](crate::QueueHost::with_queue), so drop none while holding that lock.
#[derive(Clone)]
#[doc(alias = "XrSwapchain")]
pub struct ImageChain(Arc<Chain>);

impl ImageChain {
    /// A number that no other chain of this system has, or has had.
    pub fn generation(&self) -> u64 {
        self.0.generation
    }

    /// The images, which are handed out in any order.
    pub fn images(&self) -> &[ImageDescriptor] {
        &self.0.images
    }

    /// The device that the images belong to, unless their provider did not say.
    pub fn binding(&self) -> Option<GraphicsBindingDescriptor> {
        self.0.binding
    }

    /// Whether XR is waiting to destroy the images.
    pub fn is_retiring(&self) -> bool {
        self.0.retiring.load(Ordering::Acquire)
    }
}

impl fmt::Debug for ImageChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ImageChain {}", self.generation())
    }
}

/// The lending side of an [`ImageChain`].
#[derive(Debug)]
pub struct ImageChainOwner(ImageChain);

impl ImageChainOwner {
    /// Starts lending `images`, with no [binding](ImageChain::binding).
    #[deprecated = "use `on_device`: renderers cannot tell whose images these are"]
    pub fn new(generation: u64, images: Vec<ImageDescriptor>) -> Self {
        Self::with_binding(generation, images, None)
    }

    /// Starts lending `images`.
    ///
    /// # Safety
    /// Each descriptor is true of an image of `binding`'s device. The images and the device live
    /// until the last lease is dropped. From [`lend`](Self::lend) to [`take_back`](Self::take_back)
    /// an image is the engine's alone, and it starts in its release state.
    pub unsafe fn on_device(
        generation: u64,
        images: Vec<ImageDescriptor>,
        binding: GraphicsBindingDescriptor,
    ) -> Self {
        Self::with_binding(generation, images, Some(binding))
    }

    fn with_binding(
        generation: u64,
        images: Vec<ImageDescriptor>,
        binding: Option<GraphicsBindingDescriptor>,
    ) -> Self {
        let acquired = images.iter().map(|_| false.into()).collect();
        let (retiring, backing) = (false.into(), Mutex::new(None));
        let chain = Chain { generation, images, binding, acquired, retiring, backing };
        Self(ImageChain(Arc::new(chain)))
    }

    /// The chain. Clone it to lend it.
    pub fn chain(&self) -> &ImageChain {
        &self.0
    }

    /// Lends one image, if the chain has one at `index`.
    pub fn lend(&self, index: usize) -> Option<AcquiredImage> {
        self.0.0.acquired.get(index)?.store(true, Ordering::Release);
        Some(AcquiredImage { chain: self.0.clone(), index })
    }

    /// Ends the engine's use of the images that were lent. Call it before the runtime has them
    /// back, under the queue's lock.
    pub fn take_back(&self) {
        self.0.0.acquired.iter().for_each(|image| image.store(false, Ordering::Release));
    }

    /// Asks for every lease back.
    pub fn retire(&self) {
        self.0.0.retiring.store(true, Ordering::Release);
    }

    /// Whether a lease is out.
    pub fn is_lent(&mut self) -> bool {
        Arc::get_mut(&mut self.0.0).is_none()
    }

    /// Leaves `backing` to be dropped with the last lease, for an owner that cannot wait.
    pub fn bequeath(&self, backing: Box<dyn Any + Send>) {
        self.retire();
        *self.0.0.backing.lock() = Some(backing);
    }
}

/// The image of a chain that is the engine's to use now. It holds a lease.
#[derive(Clone, Debug)]
pub struct AcquiredImage {
    chain: ImageChain,
    index: usize,
}

impl AcquiredImage {
    /// The chain that it belongs to.
    pub fn chain(&self) -> &ImageChain {
        &self.chain
    }

    /// Its place in [`ImageChain::images`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// The image.
    pub fn descriptor(&self) -> &ImageDescriptor {
        &self.chain.images()[self.index]
    }

    /// Fails unless the image belongs to `device`, a `VkDevice` or an `ID3D12Device`, and has not
    /// been handed back. A renderer with a safe API checks this when it adopts the image, and again
    /// under the queue's lock when it submits.
    #[inline]
    pub fn check(&self, device: NativeHandle) -> Result<()> {
        let own = self.chain.0.binding.map(|binding| match binding {
            GraphicsBindingDescriptor::Vulkan(binding) => binding.device,
            GraphicsBindingDescriptor::D3D12(binding) => binding.device,
        });
        if own != Some(device) {
            return Err(Error::invalid_argument("this XR image was not made on this GPU device"));
        }
        if !self.chain.0.acquired[self.index].load(Ordering::Acquire) {
            let message = "this XR image was handed back; submit before end_xr_view or end_layer";
            return Err(Error::new(ResultCode::Stale, message));
        }
        Ok(())
    }
}

/// The images that one group of views is drawn into. Their indices are unrelated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViewTarget {
    /// The picture.
    pub color: AcquiredImage,
    /// Where to leave depth, if the frame [submits it](crate::BegunFrame::submit_depth) and the
    /// runtime has an image ready. Otherwise use a depth buffer of the engine's own.
    pub depth: Option<AcquiredImage>,
    /// The density map that goes with `color`, if one was asked for and given.
    pub density_map: Option<AcquiredImage>,
    /// The motion vectors and their depth, if the frame [submits them](crate::BegunFrame::submit_motion)
    /// and the runtime has both ready. Each view fills its layer of both, whatever its rectangle.
    ///
    /// A vector, in [`Rgba16Float`](crate::Format::Rgba16Float), is a surface's normalised device
    /// coordinates less those in the frame before, with +Y down the image and depth as Z. It includes
    /// the movement of the head and of the world origin.
    pub motion: Option<[AcquiredImage; 2]>,
}

impl ViewTarget {
    /// A target with a picture alone.
    pub fn new(color: AcquiredImage) -> Self {
        Self { color, depth: None, density_map: None, motion: None }
    }

    /// The image that has a role.
    pub fn image(&self, role: ImageRole) -> Option<&AcquiredImage> {
        match role {
            ImageRole::Color => Some(&self.color),
            ImageRole::Depth => self.depth.as_ref(),
            ImageRole::DensityMap => self.density_map.as_ref(),
            ImageRole::MotionVectors => self.motion.as_ref().map(|it| &it[0]),
            ImageRole::MotionDepth => self.motion.as_ref().map(|it| &it[1]),
        }
    }
}
