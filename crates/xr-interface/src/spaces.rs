use crate::{Action, Error, FeatureSpace, Pose, Result, Time, WorldOrigin};
use std::time::Instant;

/// Tracked spaces and the clock.
///
/// Every space is located for every frame, in one call to the runtime where it allows that, and
/// read with [`FrameState::space`](crate::FrameState::space). Spaces may be made before there is a
/// session, and outlive each one.
pub trait XRSpaces {
    /// Starts tracking a space, from the next frame on.
    #[doc(alias("xrCreateReferenceSpace", "xrCreateActionSpace"))]
    fn create_space(&self, descriptor: SpaceDescriptor) -> Result<SpaceId>;

    /// Stops tracking a space. Spaces that were offset from it are not affected.
    fn destroy_space(&self, space: SpaceId);

    /// Places and scales the tracking space in the world, from the next frame on.
    fn set_world_origin(&self, origin: WorldOrigin) -> Result<()>;

    /// Locates a space at a time other than a frame's. Runtimes keep about 50 ms of history.
    #[doc(alias = "xrLocateSpace")]
    fn locate_space(&self, _space: SpaceId, _time: Time) -> Result<Location> {
        Err(Error::unimplemented("locating at a chosen time"))
    }

    /// The play area's width (X) and depth (Z) in metres, centred on the stage, where it is known.
    /// It is no safety boundary: SteamVR moves the stage when the user recentres.
    #[doc(alias = "xrGetReferenceSpaceBoundsRect")]
    fn play_area(&self) -> Option<[f32; 2]> {
        None
    }

    /// Locates the joints of both hands for every frame. Off by default: it costs two runtime calls.
    #[doc(alias = "xrCreateHandTrackerEXT")]
    fn set_hand_tracking(&self, _enabled: bool) {}

    /// The host's time for a time on the runtime's clock.
    fn to_host_time(&self, _time: Time) -> Result<Instant> {
        Err(Error::unimplemented("clock conversion"))
    }

    /// The runtime's time for a time on the host's clock.
    fn to_runtime_time(&self, _instant: Instant) -> Result<Time> {
        Err(Error::unimplemented("clock conversion"))
    }
}

/// A space that the runtime defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrReferenceSpaceType")]
pub enum ReferenceSpace {
    /// The head, between the eyes.
    View,
    /// Level and fixed, where the head was at the start or at the last recentring.
    Local,
    /// [`Local`](Self::Local), lowered to the floor. Emulated where the runtime lacks it.
    LocalFloor,
    /// The centre of the play area's floor. Where there is none, the local floor stands in.
    Stage,
}

/// What a space follows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpaceDescriptor {
    /// A space that the runtime defines.
    Reference(ReferenceSpace),
    /// A pose action, such as a controller's grip. Valid only with focus, while the action is active.
    Action(Action<Pose>),
    /// Where the eyes look, along -Z. It declares an action, so make it before the session.
    EyeGaze,
    /// A pose, in metres, within another space.
    Offset(SpaceId, Pose),
    /// Something that a feature locates.
    Feature(FeatureSpace),
    /// The Vive tracker that the user has given this role. It is valid while one is switched on,
    /// with focus. It declares an action, so make it before the session.
    Tracker(TrackerRole),
}

/// What a tracker is fixed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
#[doc(alias = "XR_HTCX_vive_tracker_interaction")]
pub enum TrackerRole {
    Camera,
    Chest,
    HandheldObject,
    Keyboard,
    LeftAnkle,
    LeftElbow,
    LeftFoot,
    LeftKnee,
    LeftShoulder,
    LeftWrist,
    RightAnkle,
    RightElbow,
    RightFoot,
    RightKnee,
    RightShoulder,
    RightWrist,
    Waist,
}

impl TrackerRole {
    /// The last part of its user path, `/user/vive_tracker_htcx/role/NAME`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Camera => "camera",
            Self::Chest => "chest",
            Self::HandheldObject => "handheld_object",
            Self::Keyboard => "keyboard",
            Self::LeftAnkle => "left_ankle",
            Self::LeftElbow => "left_elbow",
            Self::LeftFoot => "left_foot",
            Self::LeftKnee => "left_knee",
            Self::LeftShoulder => "left_shoulder",
            Self::LeftWrist => "left_wrist",
            Self::RightAnkle => "right_ankle",
            Self::RightElbow => "right_elbow",
            Self::RightFoot => "right_foot",
            Self::RightKnee => "right_knee",
            Self::RightShoulder => "right_shoulder",
            Self::RightWrist => "right_wrist",
            Self::Waist => "waist",
        }
    }
}

impl From<ReferenceSpace> for SpaceDescriptor {
    fn from(space: ReferenceSpace) -> Self {
        Self::Reference(space)
    }
}

impl From<Action<Pose>> for SpaceDescriptor {
    fn from(action: Action<Pose>) -> Self {
        Self::Action(action)
    }
}

/// A space that the engine made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "XrSpace")]
pub struct SpaceId {
    index: u32,
    generation: u32,
}

impl SpaceId {
    /// For implementations: the id of the `generation`th space at `index` in
    /// [`FrameState::spaces`](crate::FrameState::spaces).
    pub const fn new(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }

    /// The space's place in [`FrameState::spaces`](crate::FrameState::spaces).
    pub const fn index(self) -> usize {
        self.index as usize
    }
}

/// Where a space is, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("XrSpaceLocation", "XrSpaceVelocity"))]
pub struct Location {
    /// Always finite and of unit length. A part that is not valid keeps its last good value.
    pub pose: Pose,
    /// The position belongs to this time.
    pub position_valid: bool,
    /// The orientation belongs to this time.
    pub orientation_valid: bool,
    /// The position is measured, and not just inferred.
    pub position_tracked: bool,
    /// The orientation is measured, and not just inferred.
    pub orientation_tracked: bool,
    /// World units a second.
    pub linear_velocity: Option<[f32; 3]>,
    /// Radians a second, about the world's axes.
    pub angular_velocity: Option<[f32; 3]>,
}

impl Location {
    /// A location that is fully tracked at `pose`, with no velocities.
    pub fn tracked_at(pose: Pose) -> Self {
        Self {
            pose,
            position_valid: true,
            orientation_valid: true,
            position_tracked: true,
            orientation_tracked: true,
            ..Self::default()
        }
    }

    /// Whether the whole pose belongs to this time.
    pub fn is_valid(&self) -> bool {
        self.position_valid && self.orientation_valid
    }

    /// Whether the whole pose is measured.
    pub fn is_tracked(&self) -> bool {
        self.position_tracked && self.orientation_tracked
    }
}
