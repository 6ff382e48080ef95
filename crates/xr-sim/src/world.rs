//! The room, and the user in it. Poses here are in the room's frame, where the stage starts out.

use std::collections::VecDeque;

use glam::{Quat, Vec3};

use crate::controller::Controller;
use crate::hand::{self, Joints};
use crate::room::Faces;
use crate::{Button, Pose};

pub(crate) const EYE_HEIGHT: f32 = 1.6;
pub(crate) const BODY_JOINTS: usize = 19;

/// Left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "there are two")]
pub enum Hand {
    /// The left hand.
    Left,
    /// The right hand.
    Right,
}

/// Something that is tracked. A [`Hand`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The point between the eyes. It starts 1.6 m above the origin, facing -Z.
    Head,
    /// A controller's grip. Its aim pose is 5 cm further along -Z, and its palm 2 cm back and
    /// pitched down by 20°. The hands start at (-0.2, 1.3, -0.45) and (0.2, 1.3, -0.45).
    Hand(Hand),
    /// Where the eyes look. Its pose is relative to the head.
    Gaze,
}

impl From<Hand> for Device {
    fn from(hand: Hand) -> Self {
        Self::Hand(hand)
    }
}

/// What the runtime says about a device or the stage when asked where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Tracking {
    /// Valid and tracked.
    #[default]
    Tracked,
    /// Valid but not tracked, as when a controller is behind the user's back.
    Inferred,
    /// The orientation is valid and the position is not.
    OrientationOnly,
    /// Nothing is valid, and the pose is all zeros.
    Lost,
    /// Exactly this pose, however wrong, in whichever space, and even for an inactive action.
    Garbage {
        /// What to report. NaN is allowed.
        pose: Pose,
        /// Whether every flag is set, or none.
        claims_valid: bool,
    },
}

impl Tracking {
    /// What can be said about one thing relative to another.
    fn worst(self, other: Self) -> Self {
        let rank = |tracking| match tracking {
            Self::Tracked => 0,
            Self::Inferred => 1,
            Self::OrientationOnly => 2,
            Self::Lost => 3,
            Self::Garbage { .. } => 4,
        };
        if rank(other) > rank(self) { other } else { self }
    }
}

/// A reference space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reference {
    /// Follows the head.
    View,
    /// Starts where the head does.
    Local,
    /// The local space, lowered to the floor.
    LocalFloor,
    /// The middle of the play area.
    Stage,
}

/// Where something is, how it moves, and how well that is known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Motion {
    pub pose: Pose,
    pub linear: Vec3,
    pub angular: Vec3,
    pub tracking: Tracking,
}

impl Motion {
    pub(crate) fn still(pose: Pose) -> Self {
        Self { pose, ..Self::default() }
    }

    pub(crate) fn lost() -> Self {
        Self { tracking: Tracking::Lost, ..Self::default() }
    }

    /// The motion of a point that is rigidly attached at `offset`.
    pub(crate) fn offset(self, offset: Pose) -> Self {
        let arm = self.pose.rotation() * offset.translation();
        Self { pose: self.pose * offset, linear: self.linear + self.angular.cross(arm), ..self }
    }

    /// This motion as seen from `base`.
    pub(crate) fn relative_to(self, base: Self) -> Self {
        let into_base = base.pose.inverse();
        let arm = self.pose.translation() - base.pose.translation();
        Self {
            pose: into_base * self.pose,
            linear: into_base.rotation() * (self.linear - base.linear - base.angular.cross(arm)),
            angular: into_base.rotation() * (self.angular - base.angular),
            tracking: self.tracking.worst(base.tracking),
        }
    }
}

/// A device, which keeps its velocity from the time that it was last placed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Body {
    pub motion: Motion,
    pub since: i64,
    /// Its velocity is that of its last move, and does not carry it further.
    pub has_arrived: bool,
}

impl Body {
    pub(crate) fn at(&self, time: i64) -> Motion {
        let Motion { pose, linear, angular, .. } = self.motion;
        if self.has_arrived || linear == Vec3::ZERO && angular == Vec3::ZERO {
            return self.motion;
        }
        let seconds = (time.saturating_sub(self.since) as f64 / 1e9) as f32;
        let rotation = Quat::from_scaled_axis(angular * seconds) * pose.rotation();
        Motion { pose: Pose::new(pose.translation() + linear * seconds, rotation), ..self.motion }
    }
}

/// Where a reference space has been, and is about to be, with the time of each move.
pub(crate) struct Origin(VecDeque<(i64, Pose)>);

impl Origin {
    const MOVES_KEPT: usize = 16;

    fn new(pose: Pose) -> Self {
        Self([(i64::MIN, pose)].into())
    }

    pub(crate) fn at(&self, time: i64) -> Pose {
        let moves_made = self.0.partition_point(|&(from, _)| from <= time);
        self.0[moves_made.saturating_sub(1)].1
    }

    pub(crate) fn move_to(&mut self, pose: Pose, time: i64) {
        if self.0.len() == Self::MOVES_KEPT {
            self.0.pop_front();
        }
        self.0.insert(self.0.partition_point(|&(from, _)| from <= time), (time, pose));
    }
}

pub(crate) struct Anchor {
    pub pose: Pose,
    /// While it is persisted.
    pub uuid: Option<[u8; 16]>,
    /// The id that it had, once it is not.
    pub erased: Option<[u8; 16]>,
}

pub(crate) struct World {
    head: Body,
    hands: [Body; 2],
    gaze: Body,
    pub controllers: [Controller; 2],
    /// Relative to each hand's grip, while the hand is tracked.
    pub joints: [Option<Joints>; 2],
    pub local: Origin,
    /// Set by a replay. Otherwise the local floor follows from the local space and the stage.
    pub local_floor: Option<Pose>,
    pub stage: Origin,
    pub stage_tracking: Tracking,
    /// The best that a hostile runtime says of the head, and of the hands.
    pub best_tracking: [Tracking; 2],
    /// The sRGB colour of the real world, where there is no room to see.
    pub surroundings: [u8; 3],
    pub room: Option<Faces>,
    pub recognises_room: bool,
    pub anchors: Vec<Anchor>,
    pub body_is_seen: bool,
    /// Set by a replay. Otherwise the body follows from the head and the hands.
    pub recorded_body: Option<[Option<Pose>; BODY_JOINTS]>,
}

impl World {
    pub(crate) fn new() -> Self {
        let body = |pose| Body { motion: Motion::still(pose), ..Body::default() };
        let head = Pose::at([0.0, EYE_HEIGHT, 0.0]);
        Self {
            head: body(head),
            hands: [-0.2, 0.2].map(|x| body(Pose::at([x, 1.3, -0.45]))),
            gaze: Body::default(),
            controllers: Default::default(),
            joints: [None; 2],
            local: Origin::new(head),
            local_floor: None,
            stage: Origin::new(Pose::IDENTITY),
            stage_tracking: Tracking::Tracked,
            best_tracking: [Tracking::Tracked; 2],
            surroundings: [96, 112, 128],
            room: None,
            recognises_room: true,
            anchors: Vec::new(),
            body_is_seen: true,
            recorded_body: None,
        }
    }

    pub(crate) fn body(&mut self, device: Device) -> &mut Body {
        match device {
            Device::Head => &mut self.head,
            Device::Hand(hand) => &mut self.hands[hand as usize],
            Device::Gaze => &mut self.gaze,
        }
    }

    pub(crate) fn device(&self, device: Device, time: i64) -> Motion {
        let within = |best: Tracking, motion: Motion| Motion {
            tracking: motion.tracking.worst(best),
            ..motion
        };
        match device {
            Device::Head => within(self.best_tracking[0], self.head.at(time)),
            Device::Hand(hand) => within(self.best_tracking[1], self.hands[hand as usize].at(time)),
            Device::Gaze => {
                let gaze = self.gaze.at(time);
                let motion = self.device(Device::Head, time).offset(gaze.pose);
                Motion { tracking: gaze.tracking.worst(motion.tracking), ..motion }
            }
        }
    }

    pub(crate) fn hand_joints(&self, hand: Hand) -> Option<Joints> {
        let controller = &self.controllers[hand as usize];
        let [pinch, grasp] =
            [Button::Trigger, Button::Squeeze].map(|it| controller.controls[it as usize].value);
        let gesture = || controller.is_put_down.then(|| hand::gesture(hand, pinch, grasp));
        self.joints[hand as usize].or_else(gesture)
    }

    pub(crate) fn reference(&self, reference: Reference, time: i64) -> Motion {
        match reference {
            Reference::View => self.device(Device::Head, time),
            Reference::Local => Motion::still(self.local.at(time)),
            Reference::LocalFloor => {
                let mut pose = self.local.at(time);
                pose.position[1] = self.stage.at(time).position[1];
                Motion::still(self.local_floor.unwrap_or(pose))
            }
            Reference::Stage => {
                Motion { tracking: self.stage_tracking, ..Motion::still(self.stage.at(time)) }
            }
        }
    }
}
