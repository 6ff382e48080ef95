use crate::{Availability, Location};
use std::ops::Index;

/// The user's skeleton. While tracking is on, each focused frame in which the body is seen has
/// [`BodyJoints`] as its [data](crate::FrameState::data).
#[doc(alias("XR_FB_body_tracking", "XR_BD_body_tracking"))]
pub trait XRBody: Send + Sync {
    /// Whether the body can be tracked.
    fn availability(&self) -> Availability;

    /// Starts or stops tracking. It holds for every later session too.
    fn set_tracking(&self, enabled: bool);
}

/// A joint that every vendor's skeleton has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum BodyJoint {
    Hips,
    Spine,
    Chest,
    Neck,
    Head,
    LeftShoulder,
    LeftElbow,
    LeftWrist,
    RightShoulder,
    RightElbow,
    RightWrist,
    LeftHip,
    LeftKnee,
    LeftAnkle,
    LeftFoot,
    RightHip,
    RightKnee,
    RightAnkle,
    RightFoot,
}

/// The body in one frame. Index it by [`BodyJoint`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyJoints([Location; BodyJoint::RightFoot as usize + 1]);

impl BodyJoints {
    /// Each joint in the order of [`BodyJoint`]. The legs are not valid where only the upper body
    /// is tracked. Orientations are in the vendor's own axes.
    pub fn locations(&self) -> &[Location] {
        &self.0
    }

    /// For implementations: the joints to fill.
    pub fn locations_mut(&mut self) -> &mut [Location] {
        &mut self.0
    }
}

impl Index<BodyJoint> for BodyJoints {
    type Output = Location;

    fn index(&self, joint: BodyJoint) -> &Location {
        &self.0[joint as usize]
    }
}
