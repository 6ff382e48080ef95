use super::{Format, NativeHandle};
use parking_lot::Mutex;
use std::{
    any::Any,
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

bitflags::bitflags! {
    /// The ways in which an image may be used.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageUsage: u32 {
        /// As a colour attachment, or the target of a resolve in a pass.
        const COLOR_TARGET = 1;
        /// As a depth attachment.
        const DEPTH_TARGET = 1 << 1;
        /// As a storage image.
        const STORAGE = 1 << 2;
        /// As the source of a copy or blit.
        const COPY_SRC = 1 << 3;
        /// As the destination of a copy, blit or clear.
        const COPY_DST = 1 << 4;
        /// As a texture.
        const SAMPLED = 1 << 5;
    }
}

/// How views share images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewGrouping {
    /// Neighbouring views within an eighth of each other's size share an array image.
    #[default]
    Multiview,
    /// Each view has an image of its own.
    PerView,
}

/// The images that the engine wants for its views.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SwapchainRequest {
    /// Array images or separate ones.
    pub grouping: ViewGrouping,
    /// The size against the recommended one. The result is held within the runtime's limits.
    pub render_scale: f32,
    /// The colour formats that the engine can draw, best first. Among sRGB formats the runtime's
    /// order decides. The default is the 8-bit formats, sRGB first.
    pub color_formats: Vec<Format>,
    /// Every way in which the engine uses the colour images.
    pub color_usage: ImageUsage,
    /// Other formats that the engine views the colour images in.
    pub view_formats: Vec<Format>,
    /// The depth formats that the engine can draw, best first. Empty, the default, means no depth
    /// images. When none is on offer there are none either, and that is no error.
    pub depth_formats: Vec<Format>,
    /// Every way in which the engine uses the depth images.
    pub depth_usage: ImageUsage,
    /// Samples per pixel of the images themselves. Keep 1, and resolve MSAA in the pass.
    pub samples: u32,
    /// Ask for the runtime's density maps. The device needs `VK_EXT_fragment_density_map`.
    pub density_maps: bool,
}

impl Default for SwapchainRequest {
    fn default() -> Self {
        Self {
            grouping: ViewGrouping::default(),
            render_scale: 1.0,
            color_formats: Format::DEFAULT_COLOR.to_vec(),
            color_usage: ImageUsage::COLOR_TARGET,
            view_formats: Vec::new(),
            depth_formats: Vec::new(),
            depth_usage: ImageUsage::DEPTH_TARGET,
            samples: 1,
            density_maps: false,
        }
    }
}

/// What an image is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageRole {
    /// The picture.
    Color,
    /// Its depth.
    Depth,
    /// The runtime's fragment density map for it. The engine only reads it.
    DensityMap,
}

/// A Vulkan image layout, or a Direct3D 12 resource state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageState {
    /// `COLOR_ATTACHMENT_OPTIMAL`, or `RENDER_TARGET`.
    ColorTarget,
    /// `DEPTH_STENCIL_ATTACHMENT_OPTIMAL`, or `DEPTH_WRITE`.
    DepthTarget,
    /// `FRAGMENT_DENSITY_MAP_OPTIMAL_EXT`.
    DensityMap,
}

/// One 2D image of the runtime's, with one mip level, and how it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageDescriptor {
    /// The `VkImage` or `ID3D12Resource`.
    pub handle: NativeHandle,
    /// Its format. A Direct3D 12 resource is typeless, so each view of it must name this.
    pub format: Format,
    /// Width and height.
    pub extent: [u32; 2],
    /// Array layers: one for each view of its group.
    pub layers: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// How it may be used.
    pub usage: ImageUsage,
    /// Whether it may be viewed in other formats.
    pub mutable_format: bool,
    /// The state that every layer arrives in, and must be handed back in.
    pub release_state: ImageState,
}

impl ImageDescriptor {
    /// A single-sampled target with one layer and a null handle.
    pub fn new(format: Format, extent: [u32; 2]) -> Self {
        let (usage, release_state) = if format.is_depth() {
            (ImageUsage::DEPTH_TARGET, ImageState::DepthTarget)
        } else {
            (ImageUsage::COLOR_TARGET, ImageState::ColorTarget)
        };
        let handle = NativeHandle::default();
        Self {
            handle,
            format,
            extent,
            layers: 1,
            samples: 1,
            usage,
            mutable_format: false,
            release_state,
        }
    }
}

struct Chain {
    generation: u64,
    images: Vec<ImageDescriptor>,
    retiring: AtomicBool,
    backing: Mutex<Option<Box<dyn Any + Send>>>,
}

/// A lease on the images of one swapchain. They are not destroyed while a clone of it exists.
///
/// Keep one beside the views and framebuffers made from its images. When it
/// [is retiring](Self::is_retiring), wait for the GPU to finish with them, destroy those, and drop
/// it: XR cannot recover from a loss until then.
#[derive(Clone)]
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
    /// Starts lending `images`.
    pub fn new(generation: u64, images: Vec<ImageDescriptor>) -> Self {
        let chain = Chain { generation, images, retiring: false.into(), backing: Mutex::new(None) };
        Self(ImageChain(Arc::new(chain)))
    }

    /// The chain. Clone it to lend it.
    pub fn chain(&self) -> &ImageChain {
        &self.0
    }

    /// Lends one image, if the chain has one at `index`.
    pub fn lend(&self, index: usize) -> Option<AcquiredImage> {
        (index < self.0.images().len()).then(|| AcquiredImage { chain: self.0.clone(), index })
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
}

impl ViewTarget {
    /// A target with a picture alone.
    pub fn new(color: AcquiredImage) -> Self {
        Self { color, depth: None, density_map: None }
    }

    /// The image that has a role.
    pub fn image(&self, role: ImageRole) -> Option<&AcquiredImage> {
        match role {
            ImageRole::Color => Some(&self.color),
            ImageRole::Depth => self.depth.as_ref(),
            ImageRole::DensityMap => self.density_map.as_ref(),
        }
    }
}
