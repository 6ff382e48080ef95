use crate::{BareHands, XRFrame, XRSystem};
use xr_interface::{Action, ActionState, Hand};

/// Controllers whose only directional input is a trackpad.
const PAD_PROFILES: [&str; 5] = [
    "/interaction_profiles/google/daydream_controller",
    "/interaction_profiles/htc/vive_controller",
    "/interaction_profiles/huawei/controller",
    "/interaction_profiles/ml/ml2_controller",
    "/interaction_profiles/oculus/go_controller",
];

/// A thumb rests on a trackpad, so a pad counts as a pushed stick only while it is clicked.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PadClick {
    hand: Option<Hand>,
    click: Option<Action<bool>>,
    /// Asked once for each deflection, since the answer allocates.
    is_pad: Option<bool>,
}

impl PadClick {
    pub(super) fn new(hand: Hand, click: Option<Action<bool>>) -> Self {
        Self { hand: Some(hand), click, is_pad: None }
    }

    pub(super) fn read(
        &mut self,
        (xr, frame, bare): (&XRSystem, &XRFrame, Option<&BareHands>),
        stick: Option<Action<[f32; 2]>>,
    ) -> ActionState<[f32; 2]> {
        if let Some(pinch) = bare.zip(self.hand).and_then(|(bare, hand)| bare.stick(hand)) {
            return pinch;
        }
        let mut stick = frame.action(stick);
        let Some((hand, click)) = self.hand.zip(self.click).filter(|_| stick.value != [0.0; 2])
        else {
            self.is_pad = None;
            return stick;
        };
        let profile = || xr.get()?.interaction_profile(hand.path());
        let is_pad = || profile().is_some_and(|profile| PAD_PROFILES.contains(&&*profile));
        if *self.is_pad.get_or_insert_with(is_pad) && !frame.action(click).pressed {
            stick.value = [0.0; 2];
        }
        stick
    }
}
