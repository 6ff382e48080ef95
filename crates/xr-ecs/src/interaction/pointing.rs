use super::{
    BareHands, Hit, Interaction,
    bounds::{Solid, cast, wall_before},
    head,
};
use crate::{Tracking, WorldPose, XRFrame};
use bevy_ecs::prelude::*;
use xr_interface::{Action, ActionState};

/// A ray along a tracked entity's -Z, which finds the nearest [`Bounds`](super::Bounds).
#[derive(Component, Clone, Debug)]
#[require(WorldPose, Tracking)]
pub struct Pointer {
    /// Pressing it sends [`Interaction::Selected`].
    pub select: Option<Action<f32>>,
    /// The ray's length in world units. The default is 10.
    pub range: f32,
    hit: Option<Hit>,
    selection: ActionState<f32>,
}

impl Pointer {
    /// A pointer that selects with this action.
    pub fn new(select: impl Into<Option<Action<f32>>>) -> Self {
        Self { select: select.into(), range: 10.0, hit: None, selection: ActionState::default() }
    }

    /// What the ray meets in this frame. A hand that reaches into or through a wall for something
    /// that the wall hides meets the wall.
    pub fn hit(&self) -> Option<Hit> {
        self.hit
    }

    /// The state of [`select`](Self::select) in this frame. It is not active during a pinch that
    /// stands in for a stick.
    pub fn selection(&self) -> ActionState<f32> {
        self.selection
    }
}

pub(super) fn point(
    (frame, bare): (Res<XRFrame>, Option<Res<BareHands>>),
    mut pointers: Query<(Entity, &mut Pointer, &WorldPose, &Tracking)>,
    solids: Query<Solid>,
    mut messages: MessageWriter<Interaction>,
) {
    for (entity, mut pointer, pose, tracking) in &mut pointers {
        let ray = || cast(solids, pose.position, pose.forward(), pointer.range);
        let hit = frame.state().filter(|_| tracking.is_valid()).and_then(|state| {
            let hit = ray()?;
            Some(wall_before(solids, [head(state), pose.position], hit).unwrap_or(hit))
        });
        if pointer.hit != hit {
            pointer.hit = hit;
        }
        let select =
            pointer.select.filter(|&it| !bare.as_ref().is_some_and(|bare| bare.claims(it)));
        pointer.bypass_change_detection().selection = frame.action(select);
        if let Some(hit) = hit
            && pointer.selection.just_pressed
        {
            messages.write(Interaction::Selected { pointer: entity, hit });
        }
    }
}
