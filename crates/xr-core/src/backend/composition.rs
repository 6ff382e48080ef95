use super::Swapchain;
use std::fmt;
use xr_interface::{
    BegunFrame, BlendMode, Eyes, Fov, ImageRole, LayerId, LayerShape, LayerStyle, Pose, Rect, Time,
};

/// What a frame shows. Lengths are in metres, poses are in the session's [`Space`](super::Space),
/// and every swapchain has a released image.
#[derive(Debug)]
#[non_exhaustive]
pub struct Composition<'a> {
    /// The frame's display time.
    pub display_time: Time,
    /// One of the offered blend modes.
    pub blend_mode: BlendMode,
    /// From back to front: at most [`MAX_LAYERS`](Self::MAX_LAYERS), and at most one projection.
    pub layers: &'a [Layer<'a>],
    /// The frame, for features that add to it. It is `None` when nothing may be added: the frame is
    /// not seen, or the runtime has been refusing frames.
    pub frame: Option<&'a BegunFrame>,
    pub(crate) images: &'a dyn ReleasedImages,
}

impl<'a> Composition<'a> {
    /// The most layers in a frame. A later release may raise it.
    pub const MAX_LAYERS: usize = 16;

    /// An image that this frame can show, whether or not one of its layers does.
    pub fn image(&self, key: ImageKey) -> Option<SubImage<'a>> {
        self.images.released(self.frame?, key)
    }
}

/// Names an image of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageKey {
    /// An image of the view with this index, if the frame has drawn it.
    View(usize, ImageRole),
    /// The picture of one of the engine's layers, shown or hidden, once it has content.
    Layer(LayerId),
}

pub(crate) trait ReleasedImages {
    fn released(&self, frame: &BegunFrame, key: ImageKey) -> Option<SubImage<'_>>;
}

impl fmt::Debug for dyn ReleasedImages + '_ {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

/// One layer of a frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Layer<'a> {
    /// The cameras' picture.
    Passthrough,
    /// The views.
    Projection(Projection<'a>),
    /// A quad, cylinder or equirect of a kind that the system offers.
    Surface(Surface<'a>),
}

/// The views of a frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Projection<'a> {
    /// Every view, in order.
    pub views: &'a [ProjectionView<'a>],
    /// The distances at depth 0 and at depth 1, if every view has depth.
    pub depth_distances: Option<[f32; 2]>,
    /// Blend by premultiplied alpha.
    pub transparent: bool,
    /// What to do to the pictures.
    pub style: LayerStyle,
}

/// One view, as it was drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProjectionView<'a> {
    /// The eye.
    pub pose: Pose,
    /// Its field of view.
    pub fov: Fov,
    /// Its picture.
    pub color: SubImage<'a>,
    /// Its depth.
    pub depth: Option<SubImage<'a>>,
}

/// A picture on a surface.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Surface<'a> {
    /// The engine's layer.
    pub id: LayerId,
    /// Its [order](xr_interface::LayerPlacement::order).
    pub order: i32,
    /// The picture.
    pub image: SubImage<'a>,
    /// The surface.
    pub shape: LayerShape,
    /// Its centre.
    pub pose: Pose,
    /// The eyes that see it.
    pub eyes: Eyes,
    /// The pose is relative to the head instead.
    pub head_locked: bool,
    /// Blend by premultiplied alpha.
    pub transparent: bool,
    /// What to do to the picture.
    pub style: LayerStyle,
}

/// Part of a swapchain's last released image.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SubImage<'a> {
    /// One of this session's swapchains.
    pub swapchain: &'a dyn Swapchain,
    /// The array layer.
    pub layer: u32,
    /// The pixels.
    pub rect: Rect,
}
