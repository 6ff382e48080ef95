//! The APIs of the built-in features, which [`feature`](crate::XRSystemInterface#method.feature)
//! gives.

mod anchors;
mod body;
mod environment_depth;
mod health;
mod models;
mod room;

pub use anchors::{Anchor, AnchorUuid, XRAnchors};
pub use body::{BodyJoint, BodyJoints, XRBody};
pub use environment_depth::EnvironmentDepth;
pub use health::{
    Counter, CounterUnit, Counters, NoticeLevel, NoticeSubject, PerformanceNotice,
    RecommendedExtent, XRHealth,
};
pub use models::{DeviceModel, DeviceModels, HandMesh, HandVertex, ModelFile, XRModels};
pub use room::{Room, RoomChanged, RoomSurface, SurfaceId, SurfaceLabel, XRRoom};

/// Whether a feature can be used. A runtime may tell only once the feature is tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Availability {
    /// No session has begun yet.
    #[default]
    Unknown,
    /// The runtime offers it.
    Available,
    /// The runtime or the headset lacks it.
    Unsupported,
    /// The user has not allowed it. It is tried again, so it works once they do.
    Denied,
}
