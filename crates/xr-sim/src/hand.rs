//! A hand's skeleton, posed from how far each finger curls, and the poses of a bare hand.

use std::f32::consts::FRAC_PI_2;

use glam::Quat;

use crate::{Hand, Pose};

pub(crate) const JOINT_COUNT: usize = 26;
const THUMB_TIP: usize = 5;
const INDEX_KNUCKLE: usize = 7;
const INDEX_TIP: usize = 10;
/// Metres between the skin of thumb and index finger, with no pinch.
const OPEN_GAP: f32 = 0.05;

/// Each joint's pose and radius, in OpenXR's order.
pub(crate) type Joints = [(Pose, f32); JOINT_COUNT];

/// A finger of the right hand, palm down: where it starts, how it fans out, and its bones.
struct Finger {
    base: [f32; 3],
    spread: f32,
    /// Each bone's length, and how far it bends at its root when the finger is fully curled.
    bones: &'static [(f32, f32)],
}

#[rustfmt::skip]
const FINGERS: [Finger; 5] = [
    Finger { base: [-0.025, -0.008, 0.030], spread: 0.75, bones: &[(0.036, 0.3), (0.032, 0.7), (0.025, 0.9)] },
    Finger { base: [-0.012, 0.0, 0.032], spread: 0.14, bones: &[(0.064, 0.0), (0.039, 1.4), (0.024, 1.6), (0.022, 1.0)] },
    Finger { base: [0.0, 0.0, 0.032], spread: 0.0, bones: &[(0.064, 0.0), (0.043, 1.4), (0.028, 1.6), (0.024, 1.0)] },
    Finger { base: [0.011, 0.0, 0.032], spread: -0.12, bones: &[(0.058, 0.0), (0.039, 1.4), (0.026, 1.6), (0.023, 1.0)] },
    Finger { base: [0.021, 0.0, 0.032], spread: -0.26, bones: &[(0.052, 0.0), (0.031, 1.4), (0.020, 1.6), (0.021, 1.0)] },
];

/// The joints relative to the palm, for curls from 0 (straight) to 1, thumb first.
pub(crate) fn joints(hand: Hand, curls: [f32; 5]) -> Joints {
    let side = if hand == Hand::Right { 1.0 } else { -1.0 };
    let mut joints = [(Pose::IDENTITY, 0.025); JOINT_COUNT];
    joints[1] = (Pose::at([0.0, 0.0, 0.05]), 0.02);
    let mut next = 2;
    for (finger, curl) in FINGERS.iter().zip(curls) {
        let [x, y, z] = finger.base;
        let mut pose = Pose::at([x * side, y, z]).facing(finger.spread * side, 0.0);
        let mut radius = 0.013;
        for &(length, bend) in finger.bones {
            pose = pose * Pose::IDENTITY.facing(0.0, -bend * curl);
            joints[next] = (pose, radius);
            pose = pose * Pose::at([0.0, 0.0, -length]);
            radius *= 0.87;
            next += 1;
        }
        joints[next] = (pose, radius);
        next += 1;
    }
    joints
}

/// The joints for a pinch of thumb and index finger and a grasp of the other three, each from 0 to 1.
pub(crate) fn gesture(hand: Hand, pinch: f32, grasp: f32) -> Joints {
    let mut joints = joints(hand, [0.4, 0.35 + 0.1 * pinch, grasp, grasp, grasp]);
    let [(thumb, thumb_radius), (index, index_radius)] = [joints[THUMB_TIP], joints[INDEX_TIP]];
    let apart = thumb.translation() - index.translation();
    let wanted = thumb_radius + index_radius + OPEN_GAP * (1.0 - pinch);
    let shift = apart.normalize() * wanted - apart;
    for (joint, share) in joints[THUMB_TIP - 2..=THUMB_TIP].iter_mut().zip([0.3, 0.65, 1.0]) {
        joint.0 = Pose::new(joint.0.translation() + shift * share, joint.0.rotation());
    }
    joints
}

/// In the fist, with -Z towards the thumb and +Y towards the wrist.
pub(crate) fn grip(hand: Hand) -> Pose {
    let roll = if hand == Hand::Right { FRAC_PI_2 } else { -FRAC_PI_2 };
    let turn = Quat::from_rotation_z(roll) * Quat::from_rotation_x(FRAC_PI_2);
    Pose::new([0.0, -0.03, 0.0].into(), turn)
}

pub(crate) fn aim(joints: &Joints) -> Pose {
    Pose::at(joints[INDEX_KNUCKLE].0.position)
}

pub(crate) fn pinch(joints: &Joints) -> Pose {
    Pose::at(joints[THUMB_TIP].0.translation().midpoint(joints[INDEX_TIP].0.translation()).into())
}

pub(crate) fn poke(joints: &Joints) -> Pose {
    let (tip, radius) = joints[INDEX_TIP];
    tip * Pose::at([0.0, 0.0, -radius])
}
