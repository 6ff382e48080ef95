use crate::{Result, error::ensure};
use std::time::{Duration, Instant};
use xr_interface::{Foveation, SpaceId};

/// How the views of a frame are drawn. Both ways give the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stereo {
    /// Views of like size are drawn at once, into the layers of one image.
    #[default]
    Multiview,
    /// Each view is drawn by itself.
    PerView,
}

/// What a [`Renderer`](crate::Renderer) is asked for. It falls back where the device cannot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Multiview by default.
    pub stereo: Stereo,
    /// Samples per pixel in multisampled passes: 1, 2, 4 (the default), 8 or 16.
    pub samples: u32,
    /// The size of the views' images against the recommended one.
    pub render_scale: f32,
    /// The distance to the near plane, in world units. There is no far plane.
    pub near: f32,
    /// Hands depth to the runtime. Off by default.
    pub submit_depth: bool,
    /// Hands the runtime motion vectors of the opaque objects, so that it may ask for half as many
    /// frames. It needs a pipeline that draws objects.
    pub space_warp: bool,
    /// Has real things hide the scene, while the real world shows and the runtime measures its depth.
    pub environment_depth: bool,
    /// Skips the pixels that the lenses never show. On by default.
    pub hidden_area: bool,
    /// Locates the views and attached things again just before the submit.
    pub late_latch: bool,
    /// Shades less towards the edge of a view, in passes that are marked `foveated`.
    pub foveation: Foveation,
    /// An eye-gaze space to centre foveation on. While there is none, or it is not valid, the
    /// centre is each view's optical axis.
    pub gaze: Option<SpaceId>,
    /// Shrinks the drawn rectangle, down to half of each side, to stay within `gpu_budget`.
    pub dynamic_resolution: bool,
    /// The GPU time that dynamic resolution holds. `None` is 90% of the display period.
    pub gpu_budget: Option<Duration>,
    /// Asks for swapchain images that can be mirrored and captured.
    pub copy_views: bool,
    /// Measures GPU times and fragment invocations for [`FrameStats`](crate::FrameStats).
    pub measure: bool,
    /// Has `UIPass` show frame time, missed frames and pass times in front of the head.
    pub overlay: bool,
    /// For comparisons: gives each object a draw of its own in the views' passes.
    pub draw_per_object: bool,
    /// For comparisons: runs the frame-scoped passes again for each group of views.
    pub repeat_frame_passes: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stereo: Stereo::Multiview,
            samples: 4,
            render_scale: 1.0,
            near: 0.05,
            submit_depth: false,
            space_warp: false,
            environment_depth: false,
            hidden_area: true,
            late_latch: false,
            foveation: Foveation::Off,
            gaze: None,
            dynamic_resolution: false,
            gpu_budget: None,
            copy_views: false,
            measure: false,
            overlay: false,
            draw_per_object: false,
            repeat_frame_passes: false,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            [1, 2, 4, 8, 16].contains(&self.samples),
            "samples per pixel must be 1, 2, 4, 8 or 16, not {}",
            self.samples
        );
        for (name, value) in [("render scale", self.render_scale), ("near distance", self.near)] {
            ensure!(value.is_finite() && value > 0.0, "the {name} must be above 0, not {value}");
        }
        Ok(())
    }
}

/// What a window shows of an XR frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mirror {
    /// Every view, side by side.
    #[default]
    AllViews,
    /// The view with this index, or the last one if there are fewer.
    View(usize),
}

/// What else to do with one frame. The default is nothing.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FrameOptions<'a> {
    /// A window to show the frame in. For an XR frame it needs [`Settings::copy_views`].
    pub window: Option<&'a mut rhi::Surface>,
    /// What that window shows of an XR frame.
    pub mirror: Mirror,
    /// Lines of text for the window's bottom left corner. The headset and captures never show it.
    pub caption: &'a str,
    /// Keeps a copy for [`Renderer::capture`](crate::Renderer::capture). For an XR frame it needs
    /// [`Settings::copy_views`].
    pub capture: bool,
    /// The host has stopped advancing its scene. Every eye is then fed from one source, a viewpoint
    /// between the eyes, and no depth is submitted. Each keeps its own direction and field of view,
    /// so that the pictures still fuse.
    pub scene_stalled: bool,
    /// When the frame's poses were sampled, for [`FrameStats::pose_age`](crate::FrameStats::pose_age).
    /// `None` is the start of the call.
    pub sampled_at: Option<Instant>,
}
