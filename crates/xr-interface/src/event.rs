use crate::{Error, FeatureEvent, GraphicsNeed, Pose, ReferenceSpace};

/// Where XR stands, from off to focused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrSessionState")]
pub enum SessionState {
    /// XR has not been initialised, or has been left.
    #[default]
    Off,
    /// There is no runtime or no headset. XR keeps looking, on a thread of its own.
    Searching,
    /// There is a headset, but no session yet.
    Connected,
    /// There is a session, and the runtime wants no frames.
    Idle,
    /// The runtime is ready for frames.
    Ready,
    /// Frames run, but nobody sees them.
    Synchronized,
    /// Frames are seen, but input goes elsewhere, such as to a system menu.
    Visible,
    /// Frames are seen and input arrives.
    Focused,
    /// The runtime wants frames to stop.
    Stopping,
    /// The session is being destroyed, which waits for the engine to let go of its images.
    Closing,
}

/// Something that happened. Each is also visible as state, so an engine may ignore any of them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrEventDataBuffer")]
pub enum Event {
    /// [`session_state`](crate::XRSystemInterface::session_state) changed.
    StateChanged(SessionState),
    /// XR cannot start, for this reason. Sent once for each new reason.
    Unavailable(Error),
    /// The session, the headset or the runtime was lost. XR comes back by itself.
    Lost(Error),
    /// XR has ended, on request or because the runtime said so. It stays off until
    /// [`enter_xr`](crate::XRSystemInterface::enter_xr).
    Exited,
    /// Some [`ImageChain`](crate::ImageChain)s are retiring: finish GPU work on them and drop them.
    ImagesRetiring,
    /// XR can go on only with new graphics objects. An engine that ignores this stays flat.
    GraphicsNeeded(GraphicsNeed),
    /// The headset was put on (`true`) or taken off.
    WornChanged(bool),
    /// The user recentred. Sent with the first frame whose poses use the new origin.
    #[non_exhaustive]
    #[doc(alias = "XrEventDataReferenceSpaceChangePending")]
    Recentered {
        /// The new tracking origin as seen from the old one, where the runtime knows it.
        shift: Option<Pose>,
    },
    /// A reference space moved, whether or not it is the tracking space: the local ones when the user
    /// recentres, and the stage when the [play area](crate::XRSpaces::play_area) changes. Sent with
    /// the first frame that shows it.
    SpaceChanged(ReferenceSpace),
    /// A hand now holds another kind of controller, or none.
    InteractionProfileChanged,
    /// The hidden area of the view with this index changed.
    HiddenAreaChanged(usize),
    /// The display now refreshes at this many hertz.
    RefreshRateChanged(f32),
    /// An event of a feature. Read it with [`FeatureEvent::get`].
    Feature(FeatureEvent),
}

impl Event {
    /// Makes [`Event::Recentered`].
    pub fn recentered(shift: Option<Pose>) -> Self {
        Self::Recentered { shift }
    }
}
