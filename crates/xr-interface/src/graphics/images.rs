use super::{Format, NativeHandle};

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
#[doc(alias = "XrSwapchainCreateInfo")]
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
    /// With density maps, ask for [subsampled](ImageDescriptor::subsampled) colour images.
    pub subsampled: bool,
    /// The formats that the engine can draw the depth of [motion vectors](crate::ViewTarget::motion)
    /// in, best first. Empty, the default, means no motion images.
    pub motion_depth_formats: Vec<Format>,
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
            subsampled: false,
            motion_depth_formats: Vec::new(),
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
    /// How its surfaces have moved.
    MotionVectors,
    /// The depth that goes with those.
    MotionDepth,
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
    /// `SHADER_READ_ONLY_OPTIMAL`, or `ALL_SHADER_RESOURCE`.
    Sampled,
}

/// One 2D image of the runtime's, with one mip level, and how it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("XrSwapchainImageVulkanKHR", "XrSwapchainImageD3D12KHR"))]
pub struct ImageDescriptor {
    /// The `VkImage` or `ID3D12Resource`.
    pub handle: NativeHandle,
    /// Its format. A Direct3D 12 resource is typeless, so each view of it must name this.
    pub format: Format,
    /// Width and height.
    pub extent: [u32; 2],
    /// Array layers: one for each view of its group, or for each face of a cube.
    pub layers: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// How it may be used.
    pub usage: ImageUsage,
    /// Whether it may be viewed in other formats.
    pub mutable_format: bool,
    /// Whether it was made with `VK_IMAGE_CREATE_SUBSAMPLED_BIT_EXT`, so that a tiled GPU stores only
    /// the pixels that it shaded. It is drawn in one pass, under its density map, and cannot be copied.
    pub subsampled: bool,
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
            subsampled: false,
            release_state,
        }
    }
}
