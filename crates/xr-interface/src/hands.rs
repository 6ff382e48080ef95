use crate::Pose;
use std::ops::Index;

/// The left or the right hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "there are two")]
pub enum Hand {
    /// The left hand, with index 0.
    Left = 0,
    /// The right hand, with index 1.
    Right = 1,
}

impl Hand {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The hand's user path in an action map.
    pub const fn path(self) -> &'static str {
        match self {
            Self::Left => "/user/hand/left",
            Self::Right => "/user/hand/right",
        }
    }
}

impl AsRef<str> for Hand {
    fn as_ref(&self) -> &str {
        self.path()
    }
}

macro_rules! hand_joints {
    ($($joint:ident: $description:literal,)*) => {
        /// A joint of a tracked hand, numbered as in OpenXR.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(clippy::exhaustive_enums, reason = "OpenXR fixes the set")]
        #[doc(alias = "XrHandJointEXT")]
        pub enum HandJoint {
            $(#[doc = $description] $joint,)*
        }

        impl HandJoint {
            /// Every joint, in order.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$joint,)*];
        }
    };
}

hand_joints! {
    Palm: "The centre of the palm.",
    Wrist: "The wrist.",
    ThumbMetacarpal: "The thumb's root, at the wrist.",
    ThumbProximal: "The thumb's knuckle.",
    ThumbDistal: "The thumb's last joint.",
    ThumbTip: "The thumb's tip.",
    IndexMetacarpal: "The index finger's root, at the wrist.",
    IndexProximal: "The index finger's knuckle.",
    IndexIntermediate: "The index finger's middle joint.",
    IndexDistal: "The index finger's last joint.",
    IndexTip: "The index finger's tip.",
    MiddleMetacarpal: "The middle finger's root, at the wrist.",
    MiddleProximal: "The middle finger's knuckle.",
    MiddleIntermediate: "The middle finger's middle joint.",
    MiddleDistal: "The middle finger's last joint.",
    MiddleTip: "The middle finger's tip.",
    RingMetacarpal: "The ring finger's root, at the wrist.",
    RingProximal: "The ring finger's knuckle.",
    RingIntermediate: "The ring finger's middle joint.",
    RingDistal: "The ring finger's last joint.",
    RingTip: "The ring finger's tip.",
    LittleMetacarpal: "The little finger's root, at the wrist.",
    LittleProximal: "The little finger's knuckle.",
    LittleIntermediate: "The little finger's middle joint.",
    LittleDistal: "The little finger's last joint.",
    LittleTip: "The little finger's tip.",
}

impl HandJoint {
    /// The number of joints in a hand.
    pub const COUNT: usize = 26;
}

/// Where a joint is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrHandJointLocationEXT")]
pub struct JointLocation {
    /// The joint's pose, with -Z along the bone towards the tip.
    pub pose: Pose,
    /// The distance from the joint to the skin.
    pub radius: f32,
    /// Whether the joint is seen, and not just inferred.
    pub tracked: bool,
}

/// The joints of one hand. Index it by [`HandJoint`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrHandJointLocationsEXT")]
pub struct HandJoints {
    /// The joints, in the order of [`HandJoint::ALL`].
    pub joints: [JointLocation; HandJoint::COUNT],
    /// What they were worked out from.
    pub source: JointSource,
}

/// What a hand's joints were worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "XrHandTrackingDataSourceEXT")]
pub enum JointSource {
    /// The runtime does not say, or [was not asked](crate::SystemDescriptor::joint_sources).
    #[default]
    Unknown,
    /// Cameras see the bare hand.
    Camera,
    /// The sensors of a controller that the hand holds.
    Controller,
}

impl Index<HandJoint> for HandJoints {
    type Output = JointLocation;

    fn index(&self, joint: HandJoint) -> &JointLocation {
        &self.joints[joint as usize]
    }
}
