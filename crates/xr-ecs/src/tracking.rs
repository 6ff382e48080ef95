use crate::{WorldPose, XRCamera, XRFrame, XRSystem};
use bevy_ecs::prelude::*;
use glam::{EulerRot, Quat};
use std::ops::Deref;
use xr_interface::{Hand, HandJoints, Location, SpaceId};

/// Makes an entity's [`WorldPose`] follow a space. While it is not tracked the pose is left alone.
#[derive(Component, Clone, Copy, Debug)]
#[require(WorldPose, Tracking)]
pub struct TrackedSpace(SpaceId);

impl TrackedSpace {
    /// Follows a space from [`create_space`](xr_interface::XRSpaces::create_space). Destroying it
    /// stays the caller's job.
    pub fn new(space: SpaceId) -> Self {
        Self(space)
    }

    /// The space.
    pub fn id(&self) -> SpaceId {
        self.0
    }
}

/// How well a [`TrackedSpace`] is tracked, and how fast it moves. It reads as a [`Location`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracking(Location);

impl Deref for Tracking {
    type Target = Location;

    fn deref(&self) -> &Location {
        &self.0
    }
}

/// The joints of a hand. Hand tracking is on while any entity has this.
#[derive(Component, Clone, Debug)]
pub struct TrackedHand {
    hand: Hand,
    joints: Option<HandJoints>,
}

impl TrackedHand {
    /// Tracks this hand.
    pub fn new(hand: Hand) -> Self {
        Self { hand, joints: None }
    }

    /// Which hand it is.
    pub fn hand(&self) -> Hand {
        self.hand
    }

    /// The joints in the world, while the hand is seen.
    pub fn joints(&self) -> Option<&HandJoints> {
        self.joints.as_ref()
    }
}

pub(crate) type Spaces<'w, 's> = Query<
    'w,
    's,
    (&'static TrackedSpace, &'static mut WorldPose, &'static mut Tracking, Has<XRCamera>),
>;

pub(crate) fn track_spaces(frame: &XRFrame, mut spaces: Spaces) {
    for (space, mut pose, mut tracking, is_camera) in &mut spaces {
        if is_camera && frame.has_just_ended() {
            // A window's horizon is level, however the head was held at the end.
            pose.rotation = Quat::from_rotation_y(pose.rotation.to_euler(EulerRot::YXZ).0);
        }
        let location = frame.state().map(|state| state.space(space.0)).unwrap_or_default();
        let located = WorldPose::from(location.pose);
        if location.position_valid {
            pose.position = located.position;
        }
        if location.orientation_valid {
            pose.rotation = located.rotation;
        }
        tracking.set_if_neq(Tracking(location));
    }
}

pub(crate) fn track_hands(
    xr: &XRSystem,
    frame: &XRFrame,
    mut hands: Query<&mut TrackedHand>,
    mut wanted: bool,
    mut enabled: Local<bool>,
) {
    for mut hand in &mut hands {
        wanted = true;
        let joints = frame.state().and_then(|state| state.hand(hand.hand));
        if joints.is_some() || hand.joints.is_some() {
            hand.joints = joints.copied();
        }
    }
    if wanted != *enabled
        && let Some(xr) = xr.get()
    {
        xr.set_hand_tracking(wanted);
        *enabled = wanted;
    }
}
