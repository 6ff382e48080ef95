use crate::Pose;
use std::{fmt, hash, marker::PhantomData};

/// The type of an action's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrActionType")]
pub enum ActionKind {
    /// A button, read as `bool`.
    Bool,
    /// A trigger or an axis, read as `f32`.
    Float,
    /// A stick or a pad, read as `[f32; 2]`.
    Vec2,
    /// A tracked pose, read through a [space](crate::SpaceDescriptor::Action).
    Pose,
    /// A vibration output.
    Haptic,
}

impl fmt::Display for ActionKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bool => "bool",
            Self::Float => "float",
            Self::Vec2 => "vec2",
            Self::Pose => "pose",
            Self::Haptic => "haptic",
        })
    }
}

/// The type parameter of a vibration action.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_enums, reason = "a marker with no values")]
pub enum Haptic {}

mod sealed {
    pub trait Sealed {}
}

/// A type that an [`Action`] can have.
pub trait ActionType: sealed::Sealed {
    /// The same type, as a value.
    const KIND: ActionKind;
}

macro_rules! action_types {
    ($($type:ty => $kind:ident),*) => {$(
        impl sealed::Sealed for $type {}
        impl ActionType for $type {
            const KIND: ActionKind = ActionKind::$kind;
        }
    )*};
}

action_types!(bool => Bool, f32 => Float, [f32; 2] => Vec2, Pose => Pose, Haptic => Haptic);

/// An action of any type, for one user or for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActionId(u32);

impl ActionId {
    /// For implementations: the id of the entry at `index` in
    /// [`FrameState::actions`](crate::FrameState::actions).
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// The action's place in [`FrameState::actions`](crate::FrameState::actions).
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A typed handle to an action, from [`Actions`](crate::Actions). It outlives sessions.
#[doc(alias = "XrAction")]
pub struct Action<T>(ActionId, PhantomData<fn() -> T>);

impl<T> Action<T> {
    pub(super) fn new(id: ActionId) -> Self {
        Self(id, PhantomData)
    }

    /// The handle without its type.
    pub const fn id(self) -> ActionId {
        self.0
    }
}

// Deriving these would ask the same of `T`.
impl<T> Clone for Action<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Action<T> {}

impl<T> PartialEq for Action<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Action<T> {}

impl<T> hash::Hash for Action<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: ActionType> fmt::Debug for Action<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} action {}", T::KIND, self.0.0)
    }
}

/// The value of an action of any type. It converts from and to `bool`, `f32` and `[f32; 2]`; a bool
/// or a float is the pair `[value, 0]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ActionValue([f32; 2]);

impl From<bool> for ActionValue {
    #[inline]
    fn from(value: bool) -> Self {
        f32::from(value).into()
    }
}

impl From<f32> for ActionValue {
    #[inline]
    fn from(value: f32) -> Self {
        Self([value, 0.0])
    }
}

impl From<[f32; 2]> for ActionValue {
    #[inline]
    fn from(value: [f32; 2]) -> Self {
        Self(value)
    }
}

impl From<ActionValue> for bool {
    #[inline]
    fn from(value: ActionValue) -> Self {
        value.0[0] != 0.0
    }
}

impl From<ActionValue> for f32 {
    #[inline]
    fn from(value: ActionValue) -> Self {
        value.0[0]
    }
}

impl From<ActionValue> for [f32; 2] {
    #[inline]
    fn from(value: ActionValue) -> Self {
        value.0
    }
}

/// An action in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("XrActionStateBoolean", "XrActionStateFloat", "XrActionStateVector2f"))]
pub struct ActionState<T> {
    /// The value, which is zero while the action is not active.
    pub value: T,
    /// The engine has focus, the set is on, and a present device has the input.
    pub active: bool,
    /// The value differs from the previous frame's.
    pub changed: bool,
    /// It is held down. A float or vec2 is from when its magnitude passes 0.6 until it falls to 0.4.
    pub pressed: bool,
    /// It went down with this frame. One that is already down when it becomes active did not.
    pub just_pressed: bool,
    /// It came up with this frame. Losing focus or the session releases whatever was held.
    pub just_released: bool,
}

impl<T> ActionState<T> {
    #[inline]
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> ActionState<U> {
        let Self { value, active, changed, pressed, just_pressed, just_released } = self;
        ActionState { value: convert(value), active, changed, pressed, just_pressed, just_released }
    }
}
