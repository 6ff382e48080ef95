//! Works out `XR_EXT_hand_interaction`'s inputs from hand joints, for a runtime that lacks it.

use crate::backend::ActionSource;
use glam::{Mat3, Quat, Vec3};
use std::time::Duration;
use xr_interface::{
    ActionKind, ActionMap, ActionValue, DroppedBinding, Hand, HandJoint, HandJoints, JointSource,
    Location, Pose,
};

const PROFILE: &str = "/interaction_profiles/ext/hand_interaction_ext";
/// The gaps in metres between the skin of thumb and index finger at a full pinch, and at none.
const PINCH_GAPS: [f32; 2] = [0.005, 0.045];
/// How far in radians the fingers' middle bones have turned from the palm in an open hand and a fist.
const GRASP_ANGLES: [f32; 2] = [0.7, 2.4];
/// A click comes at the first, and goes at the second.
const CLICK: [f32; 2] = [0.8, 0.6];

#[derive(Clone, Copy)]
enum Input {
    Pose(usize),
    Value(usize),
    Ready,
}

/// One hand in one frame.
#[derive(Clone, Copy)]
struct Reading {
    /// Grip, aim, pinch and poke.
    poses: [Location; 4],
    /// Pinch and grasp.
    values: [f32; 2],
    clicks: [bool; 2],
}

#[derive(Default)]
pub(crate) struct Gestures {
    bindings: Vec<(ActionSource, ActionKind, Hand, Input)>,
    hands: [Option<Reading>; 2],
}

impl Gestures {
    /// Stands in for those of the `dropped` bindings that are a hand's.
    pub(super) fn new(
        map: &ActionMap,
        sources: impl Iterator<Item = ActionSource>,
        dropped: &[DroppedBinding],
    ) -> Self {
        let mut bindings = Vec::new();
        for source in sources {
            let set = &map.sets[source.set];
            let action = &set.actions[source.action];
            let own = dropped.iter().map(|it| &it.binding).filter(|binding| {
                binding.profile == PROFILE
                    && binding.action.split_once('/') == Some((&set.name, &action.name))
                    && source.user.is_none_or(|user| binding.path.starts_with(&action.users[user]))
            });
            let inputs = own.filter_map(|binding| parse(&binding.path, action.kind));
            bindings.extend(inputs.map(|(hand, input)| (source, action.kind, hand, input)));
        }
        Self { bindings, hands: [None; 2] }
    }

    /// Takes a frame's joints, in metres, and the time since the last frame's.
    #[inline]
    pub(super) fn update(&mut self, hands: &[Option<HandJoints>; 2], elapsed: Duration) {
        if !self.bindings.is_empty() && (self.sees_a_hand() || hands.iter().any(Option::is_some)) {
            self.read_hands(hands, elapsed);
        }
    }

    #[inline(never)]
    fn read_hands(&mut self, hands: &[Option<HandJoints>; 2], elapsed: Duration) {
        for ((reading, joints), hand) in self.hands.iter_mut().zip(hands).zip(Hand::BOTH) {
            let joints = joints.as_ref().filter(|it| it.source != JointSource::Controller);
            *reading = joints.map(|joints| read(hand, joints, reading.as_ref(), elapsed));
        }
    }

    #[inline]
    pub(super) fn sees_a_hand(&self) -> bool {
        self.hands.iter().any(Option::is_some)
    }

    fn inputs(&self, source: ActionSource) -> impl Iterator<Item = (ActionKind, &Reading, Input)> {
        let own = self.bindings.iter().filter(move |binding| binding.0 == source);
        own.filter_map(|&(_, kind, hand, input)| {
            Some((kind, self.hands[hand as usize].as_ref()?, input))
        })
    }

    pub(super) fn value(&self, source: ActionSource) -> Option<ActionValue> {
        let values = self.inputs(source).map(|(kind, hand, input)| match (input, kind) {
            (Input::Value(index), ActionKind::Bool) => f32::from(hand.clicks[index]),
            (Input::Value(index), _) => hand.values[index],
            _ => 1.0,
        });
        values.reduce(f32::max).map(|value| [value, 0.0].into())
    }

    pub(super) fn location(&self, source: ActionSource) -> Option<Location> {
        self.inputs(source).find_map(|(_, hand, input)| match input {
            Input::Pose(index) => Some(hand.poses[index]),
            _ => None,
        })
    }
}

fn parse(path: &str, kind: ActionKind) -> Option<(Hand, Input)> {
    let (hand, rest) =
        Hand::BOTH.into_iter().find_map(|hand| Some((hand, path.strip_prefix(hand.path())?)))?;
    let rest = rest.strip_prefix("/input/")?;
    let (name, component) = rest.split_once('/').unwrap_or((rest, ""));
    let input = match (kind, name, component) {
        (ActionKind::Pose, ..) => {
            Input::Pose(["grip", "aim", "pinch_ext", "poke_ext"].iter().position(|it| *it == name)?)
        }
        (_, _, "ready_ext") => Input::Ready,
        (_, "pinch_ext" | "aim_activate_ext", _) => Input::Value(0),
        (_, "grasp_ext", _) => Input::Value(1),
        _ => return None,
    };
    Some((hand, input))
}

fn read(hand: Hand, joints: &HandJoints, last: Option<&Reading>, elapsed: Duration) -> Reading {
    use HandJoint::*;
    let at = |joint| Vec3::from(joints[joint].pose.position);
    let share = |value: f32, [from, to]: [f32; 2]| ((value - from) / (to - from)).clamp(0.0, 1.0);
    let (palm, tip) = (joints[Palm].pose, joints[IndexTip]);

    let gap = at(ThumbTip).distance(at(IndexTip)) - joints[ThumbTip].radius - tip.radius;
    let bends = [MiddleIntermediate, RingIntermediate, LittleIntermediate]
        .map(|joint| Vec3::from(joints[joint].pose.forward()).angle_between(palm.forward().into()));
    let values =
        [1.0 - share(gap, PINCH_GAPS), share(bends.iter().sum::<f32>() / 3.0, GRASP_ANGLES)];

    // A grip's -Z runs through the fist from the little finger to the thumb, and its +Y to the wrist.
    let side = if hand == Hand::Right { 1.0 } else { -1.0 };
    let in_fist = Quat::from_mat3(&Mat3::from_cols(Vec3::Y * side, Vec3::Z, Vec3::X * side));
    let poses = [
        palm * Pose::new([0.0, -0.03, 0.0], in_fist),
        // From the knuckle and along the palm, neither of which a pinch moves.
        Pose::new(at(IndexProximal), palm.orientation),
        Pose::new(at(ThumbTip).midpoint(at(IndexTip)), palm.orientation),
        tip.pose * Pose::at([0.0, 0.0, -tip.radius]),
    ];
    let locate = |index: usize| {
        let mut location = Location::tracked_at(poses[index]);
        let tracked = joints[Palm].tracked || joints[Wrist].tracked;
        (location.position_tracked, location.orientation_tracked) = (tracked, tracked);
        if let Some(before) = last.map(|it| it.poses[index].pose).filter(|_| !elapsed.is_zero()) {
            let moved = Vec3::from(poses[index].position) - Vec3::from(before.position);
            let turn = Quat::from_array((poses[index] * before.inverse()).orientation);
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let per_second = |change: Vec3| Some((change / elapsed.as_secs_f32()).into());
            location.linear_velocity = per_second(moved);
            location.angular_velocity = per_second(turn.to_scaled_axis());
        }
        location
    };
    let click =
        |index: usize| values[index] >= CLICK[usize::from(last.is_some_and(|it| it.clicks[index]))];
    Reading { poses: std::array::from_fn(locate), values, clicks: std::array::from_fn(click) }
}
