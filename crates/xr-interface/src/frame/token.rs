use super::{FrameId, FrameState, MAX_VIEWS, Rect};
use crate::{DepthRange, Error, Result};
use std::{fmt, ops::Deref, sync::Arc};

/// Hears of frames whose token was dropped.
pub trait FrameKeeper: Send + Sync {
    /// Marks the frame as given up. It runs on any thread, during a panic too, so it must not call
    /// the runtime.
    fn abandon(&self, frame: FrameId);
}

/// The inside of a token: a frame's state, and the duty to tell its keeper when it is dropped.
pub struct FrameTicket {
    state: Arc<FrameState>,
    keeper: Arc<dyn FrameKeeper>,
    settled: bool,
}

impl FrameTicket {
    /// A ticket for the frame that `state` describes.
    pub fn new(state: Arc<FrameState>, keeper: Arc<dyn FrameKeeper>) -> Self {
        Self { state, keeper, settled: false }
    }

    /// The first token of a frame.
    pub fn into_waited(self) -> WaitedFrame {
        WaitedFrame(self)
    }

    /// The second token of a frame.
    pub fn begin(frame: WaitedFrame) -> BegunFrame {
        let mut rects = [Rect::default(); MAX_VIEWS];
        for (rect, view) in rects.iter_mut().zip(&frame.views) {
            *rect = view.rect;
        }
        BegunFrame { ticket: frame.0, rects, depth_range: None, motion_range: None }
    }

    /// Replaces a frame's state with a later sample of it.
    pub fn relatch(frame: &mut BegunFrame, state: Arc<FrameState>) {
        frame.ticket.state = state;
    }

    /// Consumes a frame that has been ended, without telling its keeper.
    pub fn end(mut frame: BegunFrame) {
        frame.ticket.settled = true;
    }

    /// Whether `keeper` issued the ticket.
    pub fn is_kept_by<K: FrameKeeper>(&self, keeper: &Arc<K>) -> bool {
        std::ptr::addr_eq(Arc::as_ptr(&self.keeper), Arc::as_ptr(keeper))
    }
}

impl Drop for FrameTicket {
    fn drop(&mut self) {
        if !self.settled {
            self.keeper.abandon(self.state.id);
        }
    }
}

impl fmt::Debug for FrameTicket {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "frame {} for {:?}", self.state.id.0, self.state.display_time)
    }
}

/// A frame that can be simulated, and must then be begun or dropped. It reads as a [`FrameState`].
#[derive(Debug)]
#[must_use = "dropping a frame skips it"]
pub struct WaitedFrame(FrameTicket);

/// A frame that can be drawn, and must then be ended or dropped. It reads as a [`FrameState`].
#[derive(Debug)]
#[must_use = "dropping a frame skips it"]
pub struct BegunFrame {
    ticket: FrameTicket,
    rects: [Rect; MAX_VIEWS],
    depth_range: Option<DepthRange>,
    motion_range: Option<DepthRange>,
}

impl WaitedFrame {
    /// The frame's state, to keep after the token has moved on. This does not allocate.
    pub fn snapshot(&self) -> Arc<FrameState> {
        self.0.state.clone()
    }
}

impl BegunFrame {
    /// The frame's state, to keep after the token has moved on. This does not allocate.
    pub fn snapshot(&self) -> Arc<FrameState> {
        self.ticket.state.clone()
    }

    /// Submits depth with this frame, which improves reprojection. Call it before
    /// [`begin_xr_view`](crate::XRFrames::begin_xr_view), which then gives a depth image if it can.
    #[doc(alias = "XrCompositionLayerDepthInfoKHR")]
    pub fn submit_depth(&mut self, range: DepthRange) -> Result<()> {
        self.depth_range = Some(checked("submit_depth", range)?);
        Ok(())
    }

    /// Submits motion vectors with this frame, so that the runtime may ask for half as many frames
    /// and make the rest. Call it before [`begin_xr_view`](crate::XRFrames::begin_xr_view), which then
    /// gives [their images](crate::ViewTarget::motion) if it can. `range` is that of their depth.
    #[doc(alias("XrFrameSynthesisInfoEXT", "XrCompositionLayerSpaceWarpInfoFB"))]
    pub fn submit_motion(&mut self, range: DepthRange) -> Result<()> {
        self.motion_range = Some(checked("submit_motion", range)?);
        Ok(())
    }

    /// The range given to [`submit_motion`](Self::submit_motion).
    pub fn motion_range(&self) -> Option<DepthRange> {
        self.motion_range
    }

    /// The range given to [`submit_depth`](Self::submit_depth).
    pub fn depth_range(&self) -> Option<DepthRange> {
        self.depth_range
    }

    /// Says that a view is drawn into `rect`, for dynamic resolution with no new swapchain.
    pub fn set_view_rect(&mut self, view: usize, rect: Rect) -> Result<()> {
        let group = self.ticket.state.groups.iter().find(|group| group.views.contains(&view));
        let (Some(group), Some(slot)) = (group, self.rects.get_mut(view)) else {
            return Err(Error::invalid_argument(format!("set_view_rect: there is no view {view}")));
        };
        let fits = |axis: usize| {
            rect.extent[axis] > 0
                && rect.offset[axis].saturating_add(rect.extent[axis]) <= group.extent[axis]
        };
        if !(fits(0) && fits(1)) {
            return Err(Error::invalid_argument(format!(
                "set_view_rect: {rect:?} is empty, or leaves the image of {:?}",
                group.extent
            )));
        }
        *slot = rect;
        Ok(())
    }

    /// The rectangles that will be submitted: each view's own, unless it was replaced.
    pub fn view_rects(&self) -> &[Rect] {
        &self.rects[..self.views.len().min(MAX_VIEWS)]
    }
}

fn checked(call: &str, range: DepthRange) -> Result<DepthRange> {
    if range.near > 0.0 && range.far > range.near {
        return Ok(range);
    }
    Err(Error::invalid_argument(format!("{call} needs 0 < near < far: {range:?}")))
}

impl Deref for WaitedFrame {
    type Target = FrameState;

    fn deref(&self) -> &FrameState {
        &self.0.state
    }
}

impl Deref for BegunFrame {
    type Target = FrameState;

    fn deref(&self) -> &FrameState {
        &self.ticket.state
    }
}

impl AsRef<FrameTicket> for WaitedFrame {
    fn as_ref(&self) -> &FrameTicket {
        &self.0
    }
}

impl AsRef<FrameTicket> for BegunFrame {
    fn as_ref(&self) -> &FrameTicket {
        &self.ticket
    }
}
