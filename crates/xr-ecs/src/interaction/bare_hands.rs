use crate::{StandardControls, XRFrame};
use bevy_ecs::prelude::*;
use glam::Vec3;
use xr_interface::{Action, ActionState, Hand, HandJoint};

/// How far a hand is moved sideways for a full push, in real metres.
const TRAVEL: f32 = 0.08;
/// The least upward part of a palm's normal that counts as turned up.
const TURNED_UP: f32 = 0.5;

/// While a world has this resource and [`StandardControls`], hand tracking is on and every
/// interaction works with no controllers.
///
/// A pinch selects and a fist grabs. A pinch that starts with the palm turned up stands in for the
/// stick: it is pushed forward until the pinch ends, and sideways as far as the hand is moved. So in
/// a [`Rig`](crate::Rig) the left hand teleports and the right turns.
#[derive(Resource, Clone, Debug, Default)]
pub struct BareHands {
    sticks: [Option<Stick>; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct Stick {
    /// While it is pushed: the pinch's action, and where it started and the user's right then, in
    /// the tracking space.
    push: Option<(Action<f32>, Vec3, Vec3)>,
    value: [f32; 2],
}

impl BareHands {
    /// Whether a hand is seen, and holds no controller that has a stick.
    pub fn is_bare(&self, hand: Hand) -> bool {
        self.sticks[hand as usize].is_some()
    }

    pub(super) fn stick(&self, hand: Hand) -> Option<ActionState<[f32; 2]>> {
        let mut state = ActionState::default();
        (state.active, state.value) = (true, self.sticks[hand as usize]?.value);
        Some(state)
    }

    /// Whether this action's press is a push of a stick, and so selects nothing.
    pub(super) fn claims(&self, action: Action<f32>) -> bool {
        self.sticks.iter().flatten().filter_map(|it| it.push).any(|push| push.0 == action)
    }
}

pub(super) fn push_sticks(
    frame: Res<XRFrame>,
    mut hands: ResMut<BareHands>,
    controls: Option<Res<StandardControls>>,
) {
    let Some(controls) = controls else { return };
    for (stick, hand) in hands.sticks.iter_mut().zip(Hand::BOTH) {
        let controls = controls.hand(hand);
        let bare = frame.state().filter(|_| !frame.action(controls.thumbstick).active);
        *stick = bare.and_then(|state| {
            let palm = state.origin.to_tracking(state.hand(hand)?[HandJoint::Palm].pose);
            let (place, pinch) = (Vec3::from(palm.position), frame.action(controls.trigger));
            let mut push = stick.and_then(|it| it.push).filter(|_| pinch.pressed);
            if pinch.just_pressed && palm.rotate([0.0, -1.0, 0.0])[1] > TURNED_UP {
                let head = state.origin.to_tracking(state.views.first()?.pose);
                push = Some((controls.trigger?, place, head.rotate([1.0, 0.0, 0.0]).into()));
            }
            let value = push.map_or([0.0; 2], |(_, start, right)| {
                [((place - start).dot(right) / TRAVEL).clamp(-1.0, 1.0), 1.0]
            });
            Some(Stick { push, value })
        });
    }
}
