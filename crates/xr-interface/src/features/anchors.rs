use crate::{Availability, Error, FeatureSpace, FrameState, Pending, Pose, SpaceDescriptor};
use std::{fmt, str::FromStr};

/// Places in the real world, which stay put however the runtime's spaces move.
///
/// Requests are carried out while frames run. Where the runtime lacks anchors they end in
/// [`Unimplemented`](crate::ResultCode::Unimplemented), and where the user has not allowed them in
/// [`PermissionDenied`](crate::ResultCode::PermissionDenied).
///
/// A persisted anchor comes back by itself after a lost session. Any other stays not valid, since
/// its last pose may be somewhere else in the next session's space.
#[doc(alias = "XR_EXT_spatial_anchor")]
pub trait XRAnchors: Send + Sync {
    /// Whether there are anchors.
    fn availability(&self) -> Availability;

    /// Makes an anchor at a pose in the world of `frame`.
    fn create(&self, frame: &FrameState, pose: Pose) -> Pending<Anchor>;

    /// Has the runtime keep an anchor for later runs. Save the id that comes back.
    fn persist(&self, anchor: Anchor) -> Pending<AnchorUuid>;

    /// Brings back a persisted anchor, or ends in [`NotFound`](crate::ResultCode::NotFound). Its
    /// space is valid once the headset recognises the place.
    fn load(&self, uuid: AnchorUuid) -> Pending<Anchor>;

    /// Has the runtime forget a persisted anchor. One that is loaded lasts until its session ends.
    fn erase(&self, uuid: AnchorUuid) -> Pending<()>;

    /// Stops tracking an anchor. What was persisted stays so.
    fn destroy(&self, anchor: Anchor);
}

/// An anchor of this run. To locate it, [make a space](crate::XRSpaces::create_space) of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor(u64);

impl Anchor {
    /// For implementations: the anchor whose [`FeatureSpace`] has this key.
    pub const fn new(key: u64) -> Self {
        Self(key)
    }

    /// For implementations: its key.
    pub const fn key(self) -> u64 {
        self.0
    }
}

impl From<Anchor> for SpaceDescriptor {
    fn from(anchor: Anchor) -> Self {
        Self::Feature(FeatureSpace::new::<dyn XRAnchors>(anchor.0))
    }
}

/// What a persisted anchor is known by. As text it is 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
#[doc(alias = "XrUuid")]
pub struct AnchorUuid(pub [u8; 16]);

impl fmt::Display for AnchorUuid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for AnchorUuid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32);
        number.map(|number| Self(number.to_be_bytes())).ok_or_else(|| {
            Error::invalid_argument(format!(
                "an anchor's id is 32 hexadecimal digits, not {text:?}"
            ))
        })
    }
}
