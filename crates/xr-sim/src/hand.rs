//! A hand's skeleton, posed from how far each finger curls.

use crate::{Hand, Pose};

pub(crate) const JOINT_COUNT: usize = 26;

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
