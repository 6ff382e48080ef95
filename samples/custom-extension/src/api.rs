//! What an engine sees. It needs `xr-interface` alone.

use xr_interface::Pose;

/// The feature's API, from `xr.feature::<dyn XROverlay>()`.
pub trait XROverlay: Send + Sync {
    /// Whether the session is an overlay. If not, it is an ordinary one and has no inset.
    fn is_available(&self) -> bool;

    /// Shows the inset at a pose in the world, or hides it, from the next frame on.
    fn place_inset(&self, pose: Option<Pose>);
}

/// Frame data, while the session is an overlay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayState {
    /// Whether the application below is seen.
    pub main_is_visible: bool,
    /// Where this frame shows the inset.
    pub inset: Option<Pose>,
}

/// The event that [`OverlayState::main_is_visible`] changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MainVisibilityChanged(pub bool);
