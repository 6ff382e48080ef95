//! What the simulator saw the application do.

use std::fmt;

use crate::headset::MAX_VIEWS;
use crate::{BlendMode, Call, Format, Fov, Hand, Pose, Reference, Structure, XrResult};

/// A call that broke a rule of the specification.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// The call.
    pub call: Call,
    /// What it returned. Where the specification names no error, this is success.
    pub result: XrResult,
    /// How many frames had been waited for.
    pub frame: u64,
    /// What was wrong.
    pub explanation: String,
}

impl Violation {
    /// The target under which each violation is also logged, as a warning.
    pub const LOG_TARGET: &str = "xr_sim::violation";
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { call, result, frame, explanation } = self;
        write!(f, "{call} at frame {frame}: {explanation} (XR_{result:?})")
    }
}

/// An entry of the call log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedCall {
    /// The call.
    pub call: Call,
    /// Its first argument, or 0 if that is no handle.
    pub handle: u64,
    /// What it returned.
    pub result: XrResult,
    /// How many frames had been waited for when it returned.
    pub frame: u64,
    /// The thread that made it.
    pub thread: std::thread::ThreadId,
}

/// How many handles of each kind are alive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveHandles {
    /// `XrInstance`s.
    pub instances: usize,
    /// `XrSession`s.
    pub sessions: usize,
    /// `XrSwapchain`s.
    pub swapchains: usize,
    /// `XrSpace`s.
    pub spaces: usize,
    /// `XrActionSet`s.
    pub action_sets: usize,
    /// `XrAction`s.
    pub actions: usize,
    /// Those of extensions: messengers, hand trackers, passthrough and foveation objects.
    pub others: usize,
}

impl LiveHandles {
    /// All of them together.
    pub fn total(self) -> usize {
        let Self { instances, sessions, swapchains, spaces, action_sets, actions, others } = self;
        instances + sessions + swapchains + spaces + action_sets + actions + others
    }
}

/// A vibration that reached a controller.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Haptic {
    /// The controller.
    pub hand: Hand,
    /// From 0 to 1.
    pub amplitude: f32,
    /// In hertz, or 0 for the runtime's choice.
    pub frequency: f32,
    /// In nanoseconds, or -1 for the shortest pulse.
    pub duration: i64,
    /// When it began, in nanoseconds.
    pub time: i64,
    /// Whether `xrStopHapticFeedback` cut it short.
    pub stopped: bool,
}

/// A swapchain, as the application asked for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SwapchainInfo {
    /// Its handle, for [`Fault::on_handle`](crate::Fault::on_handle).
    pub handle: u64,
    /// Its format.
    pub format: Format,
    /// Width and height.
    pub size: [u32; 2],
    /// Array layers.
    pub layers: u32,
    /// Mip levels.
    pub mips: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// `XrSwapchainUsageFlags`.
    pub usage: u64,
    /// Whether its one image can be acquired only once.
    pub is_static: bool,
    /// Whether each six of its layers are the faces of a cube.
    pub is_cube: bool,
    /// Whether it was created with a fragment density map.
    pub density_map: bool,
    /// Whether its images are subsampled, and so in no picture.
    pub is_subsampled: bool,
    /// The `XrFoveationLevelFB` last applied: 0 for none up to 3 for high.
    pub foveation_level: i32,
}

/// A frame that `xrEndFrame` accepted.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The [`FrameTiming::index`](crate::FrameTiming::index) of its wait.
    pub index: u64,
    /// The display time that the application gave, in nanoseconds.
    pub display_time: i64,
    /// The display time that `xrWaitFrame` predicted for it.
    pub predicted_time: i64,
    /// Its blend mode.
    pub blend_mode: BlendMode,
    /// Its layers, back to front.
    pub layers: Vec<Layer>,
    /// The structures that [`Simulator::accept_structure`](crate::Simulator::accept_structure)
    /// asked for, in the order in which they were met.
    pub structures: Vec<Structure>,
}

impl Frame {
    /// The views of its first projection layer, or none.
    pub fn views(&self) -> &[ProjectionView] {
        let mut projections = self.layers.iter().filter_map(|layer| match &layer.shape {
            Shape::Projection(views) => Some(&views[..]),
            _ => None,
        });
        projections.next().unwrap_or_default()
    }
}

/// A composition layer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// What it shows.
    pub shape: Shape,
    /// The reference space that it is in, or `None` for an action space.
    pub reference: Option<Reference>,
    /// Where its space was in the room at the display time, if it could be located.
    pub origin: Option<Pose>,
    /// Whether its alpha counts.
    pub blends_alpha: bool,
    /// Whether its colour has yet to be multiplied by its alpha.
    pub unpremultiplied: bool,
    /// Whether the left and the right eye see it.
    pub eyes: [bool; 2],
    /// What multiplies its straight colour and alpha.
    pub color_scale: [f32; 4],
    /// What is then added to them.
    pub color_bias: [f32; 4],
    /// Whether it is to be sharpened.
    pub sharpened: bool,
}

/// The kinds of [`Layer`]. Poses are in the layer's space, and angles in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a steady frame must not allocate")]
pub enum Shape {
    /// The views.
    Projection(ProjectionViews),
    /// A rectangle that faces +Z.
    #[non_exhaustive]
    Quad {
        /// Its picture.
        image: SubImage,
        /// Its centre.
        pose: Pose,
        /// Width and height in metres.
        size: [f32; 2],
    },
    /// Part of the inside of a cylinder.
    #[non_exhaustive]
    Cylinder {
        /// Its picture.
        image: SubImage,
        /// Its centre.
        pose: Pose,
        /// The distance from the axis.
        radius: f32,
        /// The angle that it spans.
        central_angle: f32,
        /// The length of its arc over its height.
        aspect_ratio: f32,
    },
    /// Part of the inside of a sphere.
    #[non_exhaustive]
    Equirect {
        /// Its picture.
        image: SubImage,
        /// Its centre.
        pose: Pose,
        /// The distance from the centre. Zero or infinity is a sky.
        radius: f32,
        /// The angle that it spans about the Y axis.
        horizontal_angle: f32,
        /// The latitude of its upper edge.
        upper_angle: f32,
        /// The latitude of its lower edge.
        lower_angle: f32,
    },
    /// The cameras' picture.
    #[non_exhaustive]
    Passthrough {
        /// Whether the cameras and the layer have been started.
        running: bool,
        /// From 0 to 1.
        opacity: f32,
    },
    /// A layer of a type that was given to
    /// [`Simulator::accept_structure`](crate::Simulator::accept_structure). It is among
    /// [`Frame::structures`].
    #[non_exhaustive]
    Other {
        /// Its type tag.
        ty: openxr_sys::StructureType,
    },
    /// A cube map.
    #[non_exhaustive]
    Cube {
        /// Its faces: +X, -X, +Y, -Y, +Z and -Z.
        faces: [SubImage; 6],
        /// How it is turned.
        pose: Pose,
    },
}

/// The views of a projection layer. It dereferences to a slice.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ProjectionViews {
    pub(crate) views: [ProjectionView; MAX_VIEWS],
    pub(crate) count: usize,
}

impl std::ops::Deref for ProjectionViews {
    type Target = [ProjectionView];

    fn deref(&self) -> &[ProjectionView] {
        &self.views[..self.count]
    }
}

impl fmt::Debug for ProjectionViews {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

/// One view of a projection layer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ProjectionView {
    /// Its pose in the layer's space.
    pub pose: Pose,
    /// Its field of view.
    pub fov: Fov,
    /// Its colour image.
    pub image: SubImage,
    /// Its depth image.
    pub depth: Option<Depth>,
    /// Whether `xrLocateViews` lately gave this pose for the frame's display time.
    pub was_located: bool,
    /// Its motion vectors.
    pub motion: Option<MotionVectors>,
}

/// How the surfaces of a view have moved since the frame before.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionVectors {
    /// The vectors.
    pub image: SubImage,
    /// The depth that goes with them.
    pub depth: Depth,
    /// Where the application has moved its space to, as seen from where it was.
    pub origin_moved: Pose,
    /// What each texel is multiplied by.
    pub scale: [f32; 3],
    /// What is then added to it.
    pub offset: [f32; 3],
}

/// A rectangle of a swapchain's latest released image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubImage {
    /// The swapchain's handle.
    pub swapchain: u64,
    /// Which of its images.
    pub index: u32,
    /// Which array layer.
    pub array_layer: u32,
    /// The top left corner.
    pub offset: [u32; 2],
    /// Width and height.
    pub size: [u32; 2],
}

/// A view's depth image, and what its values mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Depth {
    /// The image.
    pub image: SubImage,
    /// The lowest value in it.
    pub min_depth: f32,
    /// The highest.
    pub max_depth: f32,
    /// Metres at `min_depth`.
    pub near_z: f32,
    /// Metres at `max_depth`.
    pub far_z: f32,
}

impl Depth {
    /// The distance along -Z that a stored value stands for.
    pub fn metres(&self, value: f32) -> f32 {
        let share = (value - self.min_depth) / (self.max_depth - self.min_depth);
        ((1.0 - share) / self.near_z + share / self.far_z).recip()
    }
}
