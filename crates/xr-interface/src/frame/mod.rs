mod hand_over;
mod keys;
mod state;
mod token;

pub use hand_over::FrameHandOver;
pub use keys::{FrameKey, FrameKeys};
pub use state::{FrameId, FrameState, MAX_VIEWS, Rect, Time, View, ViewGroup};
pub use token::{BegunFrame, FrameKeeper, FrameTicket, WaitedFrame};

use crate::{Result, ViewTarget};

/// The frame loop: wait, begin, draw each group of views, end.
///
/// An error from any of these costs that frame and no more: drop the token and carry on. XR has
/// already logged the cause and begun any recovery.
pub trait XRFrames {
    /// *Waiting half.* Blocks until it is time to simulate the next frame, then samples its poses
    /// and input.
    ///
    /// While the previous frame has not been begun it waits for that, for 100 ms at most. `None`
    /// means that there is no frame now; it comes at once when no session is running, so the engine
    /// must then pace itself.
    #[doc(alias("xrWaitFrame", "xrSyncActions"))]
    fn wait_frame(&self) -> Result<Option<WaitedFrame>>;

    /// *Submitting half.* Starts the GPU work of a frame. An earlier frame that was never ended is
    /// given up.
    #[doc(alias = "xrBeginFrame")]
    fn begin_frame(&self, frame: WaitedFrame) -> Result<BegunFrame>;

    /// *Submitting half.* The images to draw a group of views into, by its index in
    /// [`FrameState::groups`]. `None` when the group is not to be drawn this frame.
    #[doc(alias("xrAcquireSwapchainImage", "xrWaitSwapchainImage"))]
    fn begin_xr_view(&self, frame: &mut BegunFrame, group: usize) -> Result<Option<ViewTarget>>;

    /// *Submitting half.* Hands a group's images back, once the work that draws them has been
    /// submitted and leaves each in its [`release_state`](crate::ImageDescriptor::release_state).
    #[doc(alias = "xrReleaseSwapchainImage")]
    fn end_xr_view(&self, frame: &mut BegunFrame, group: usize) -> Result<()>;

    /// *Submitting half.* Shows the frame, with the poses and fields of view that the token holds.
    /// A group that was not drawn shows its last picture, for up to half a second.
    #[doc(alias = "xrEndFrame")]
    fn end_frame(&self, frame: BegunFrame) -> Result<()>;

    /// *Submitting half.* Locates the views and spaces again, for the same display time, and puts
    /// the result in `frame`. Call it after recording, write the new poses to the GPU's buffer, and
    /// submit. Fields of view, input and the world origin stay as they were.
    ///
    /// Returns `false` and changes nothing when a view has moved beyond `margin`, when tracking
    /// fails, or once a group has been ended.
    #[doc(alias = "xrLocateViews")]
    fn late_latch(&self, _frame: &mut BegunFrame, _margin: LatchMargin) -> bool {
        false
    }

    /// *Submitting half.* How far away the real world is, for hiding what is behind it. `None` where
    /// the runtime cannot tell, and for the first frames.
    ///
    /// Asking starts the cameras, and they stop when it has not been asked for 64 frames. The error
    /// [`PermissionDenied`](crate::ResultCode::PermissionDenied) costs the frame nothing else.
    #[doc(alias = "xrAcquireEnvironmentDepthImageMETA")]
    fn environment_depth(
        &self,
        _frame: &mut BegunFrame,
    ) -> Result<Option<crate::EnvironmentDepth>> {
        Ok(None)
    }
}

/// How far late latching may move a view. Cull with the same margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LatchMargin {
    /// Radians.
    pub angle: f32,
    /// World units.
    pub distance: f32,
}

impl LatchMargin {
    /// For frames that are not latched.
    pub const NONE: Self = Self::new(0.0, 0.0);

    /// A margin of `angle` radians and `distance` world units.
    pub const fn new(angle: f32, distance: f32) -> Self {
        Self { angle, distance }
    }
}

impl Default for LatchMargin {
    /// 3 degrees and 0.03 units.
    fn default() -> Self {
        Self::new(3f32.to_radians(), 0.03)
    }
}
