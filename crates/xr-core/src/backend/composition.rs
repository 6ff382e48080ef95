use super::Swapchain;
use xr_interface::{BlendMode, Fov, LayerShape, Pose, Rect, Time};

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
}

impl Composition<'_> {
    /// The most layers in a frame. A later release may raise it.
    pub const MAX_LAYERS: usize = 16;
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
    /// The picture.
    pub image: SubImage<'a>,
    /// The surface.
    pub shape: LayerShape,
    /// Its centre.
    pub pose: Pose,
    /// The pose is relative to the head instead.
    pub head_locked: bool,
    /// Blend by premultiplied alpha.
    pub transparent: bool,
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
