use crate::{
    Action, ActionState, ActionType, ActionValue, BlendMode, Fov, Hand, HandJoints, Location,
    Matrix, Payload, Pose, SpaceId, WorldOrigin, feature::FrameData,
};
use std::{ops::Range, time::Duration};

/// The most views that a frame has. A later release may raise it, but an engine is never given more
/// than its [`max_views`](crate::SystemDescriptor::max_views).
pub const MAX_VIEWS: usize = 4;

/// A frame's number. It rises by one with each frame, across sessions too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain number")]
pub struct FrameId(pub u64);

/// A moment on the runtime's clock, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain number")]
#[doc(alias = "XrTime")]
pub struct Time(pub i64);

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
#[doc(alias = "XrRect2Di")]
pub struct Rect {
    /// The left and top edges.
    pub offset: [u32; 2],
    /// Width and height.
    pub extent: [u32; 2],
}

/// One eye's camera, or an inset of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrView")]
pub struct View {
    /// The eye in the world. Use all of it: on canted displays the eyes look different ways.
    pub pose: Pose,
    /// The eye as the runtime located it, in metres. This is what is submitted.
    pub runtime_pose: Pose,
    /// The field of view.
    pub fov: Fov,
    /// The part of its image that the view is drawn into.
    pub rect: Rect,
}

impl View {
    /// A view with an empty rectangle, such as a flat camera's.
    pub fn new(pose: Pose, fov: Fov) -> Self {
        Self { pose, runtime_pose: pose, fov, rect: Rect::default() }
    }

    /// The matrix from the world to view space.
    pub fn view_matrix(&self) -> Matrix {
        self.pose.inverse().matrix()
    }
}

/// Views that share an array image, one layer each, and so one multiview pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewGroup {
    /// Their places in [`FrameState::views`].
    pub views: Range<usize>,
    /// The width and height of the image.
    pub extent: [u32; 2],
}

/// All that is known about one frame, sampled for its display time. Poses are in the world.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias = "XrFrameState")]
pub struct FrameState {
    /// The frame's number.
    pub id: FrameId,
    /// When the frame will be seen.
    pub display_time: Time,
    /// The time between frames that the runtime aims for, held between 1 and 100 ms.
    pub display_period: Duration,
    /// How far to step the simulation: the time since the previous frame, at most 100 ms.
    pub delta: Duration,
    /// How many display periods have passed with no frame since the system started.
    pub missed_frames: u64,
    /// Whether the views will be drawn. If not, the frame must still be begun and ended.
    pub should_render: bool,
    /// Whether input reaches the engine.
    pub focused: bool,
    /// How the picture meets the real world.
    pub blend_mode: BlendMode,
    /// The real world shows behind the picture: clear to transparent black, and draw no sky.
    pub see_through: bool,
    /// Changes whenever a [hidden area](crate::XRDisplay::hidden_area) may have.
    pub hidden_area_revision: u64,
    /// The tracking space is [`Local`](crate::ReferenceSpace::Local), whose origin is at the head and
    /// not on the floor.
    pub seated: bool,
    /// The world origin that the frame was located with.
    pub origin: WorldOrigin,
    /// Takes the runtime's own poses to the world: `origin`, plus the height of an emulated floor.
    pub runtime_origin: WorldOrigin,
    /// The views. When they cannot be tracked they keep their last good poses.
    pub views: Vec<View>,
    /// The headset knows only its orientation. The views turn about where the head was last seen, or
    /// else at a standing user's height.
    pub position_untracked: bool,
    /// The groups that the views are drawn in.
    pub groups: Vec<ViewGroup>,
    /// Every space. Read it with [`space`](Self::space).
    pub spaces: Vec<Option<(SpaceId, Location)>>,
    /// Every action. Read it with [`action`](Self::action).
    pub actions: Vec<ActionState<ActionValue>>,
    /// Both hands. Read it with [`hand`](Self::hand).
    pub hands: [Option<HandJoints>; 2],
    data: FrameData,
}

impl FrameState {
    /// Where a space is. One that this frame does not know is not valid.
    #[inline]
    pub fn space(&self, space: SpaceId) -> Location {
        match self.spaces.get(space.index()) {
            Some(&Some((id, location))) if id == space => location,
            _ => Location::default(),
        }
    }

    /// The state of an action. One that this frame does not know is inactive.
    #[inline]
    pub fn action<T: ActionType + From<ActionValue>>(&self, action: Action<T>) -> ActionState<T> {
        match self.actions.get(action.id().index()) {
            Some(state) => state.map(T::from),
            None => ActionState::default().map(|value: ActionValue| value.into()),
        }
    }

    /// A hand's joints, while [hand tracking](crate::XRSpaces::set_hand_tracking) is on and sees it.
    pub fn hand(&self, hand: Hand) -> Option<&HandJoints> {
        self.hands[hand as usize].as_ref()
    }

    /// The views of a group, in the order of its image's layers.
    pub fn group_views(&self, group: usize) -> &[View] {
        self.groups.get(group).and_then(|group| self.views.get(group.views.clone())).unwrap_or(&[])
    }

    /// What a feature has said about this frame, by its type.
    pub fn data<T: Payload>(&self) -> Option<&T> {
        self.data.get()
    }

    /// For features: sets the frame's `T`. A steady frame allocates nothing as long as a `T` clones
    /// without allocating, so build it from arrays and `Arc`s.
    pub fn set_data<T: Payload + Clone>(&mut self, value: T) {
        self.data.set(value);
    }

    /// For implementations: removes every feature's data, and keeps the memory.
    #[inline]
    pub fn clear_data(&mut self) {
        self.data.clear();
    }

    /// Becomes a copy of `other`, reusing its own memory.
    pub fn copy_from(&mut self, other: &Self) {
        fn reuse<T: Clone>(own: &mut Vec<T>, other: &[T]) -> Vec<T> {
            other.clone_into(own);
            std::mem::take(own)
        }
        self.data.clone_from(&other.data);
        *self = Self {
            data: std::mem::take(&mut self.data),
            views: reuse(&mut self.views, &other.views),
            groups: reuse(&mut self.groups, &other.groups),
            spaces: reuse(&mut self.spaces, &other.spaces),
            actions: reuse(&mut self.actions, &other.actions),
            ..*other
        };
    }
}
