use super::{
    Hit, Interaction,
    bounds::{Solid, cast},
};
use crate::{Tracking, WorldPose, XRFrame, XROrigin};
use bevy_ecs::prelude::*;
use glam::{Quat, Vec2, Vec3};
use xr_interface::{Action, FrameState, WorldOrigin};

/// A stick counts as pushed from the first deflection until it is back within the second.
const PUSHED: f32 = 0.7;
const CENTRED: f32 = 0.3;

const ARC_SEGMENTS: usize = 24;
/// The least upward part of a normal that can be stood on: a slope of 45 degrees.
const LEVEL_ENOUGH: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// Marks [`Bounds`](super::Bounds) whose level parts can be teleported to.
#[derive(Component, Clone, Copy, Debug, Default)]
#[expect(clippy::exhaustive_structs, reason = "it only marks")]
pub struct TeleportSurface;

/// Pushing a stick forward throws an arc from a tracked entity, and letting go moves the user to
/// where it lands.
#[derive(Component, Clone, Debug)]
#[require(WorldPose, Tracking)]
pub struct Teleporter {
    /// The stick.
    pub stick: Option<Action<[f32; 2]>>,
    /// How far the arc carries at 45 degrees over level ground, in real metres. The default is 6.
    pub range: f32,
    arc: [Vec3; ARC_SEGMENTS + 1],
    points: usize,
    target: Option<Vec3>,
}

impl Teleporter {
    /// A teleporter on this stick.
    pub fn new(stick: impl Into<Option<Action<[f32; 2]>>>) -> Self {
        let arc = [Vec3::ZERO; ARC_SEGMENTS + 1];
        Self { stick: stick.into(), range: 6.0, arc, points: 0, target: None }
    }

    /// The points to draw the arc through. Empty unless the user is aiming.
    pub fn arc(&self) -> &[Vec3] {
        &self.arc[..self.points]
    }

    /// Where the user would land, if the arc ends on a [`TeleportSurface`].
    pub fn target(&self) -> Option<Vec3> {
        self.target
    }

    /// Lays the arc out as far as the first thing that `cast` finds in its way.
    fn trace(
        &mut self,
        pose: WorldPose,
        range: f32,
        cast: impl Fn(Vec3, Vec3, f32) -> Option<Hit>,
    ) -> Option<Hit> {
        self.arc[0] = pose.position;
        for segment in 1..=ARC_SEGMENTS {
            // With speed and gravity at 1, a throw straight up is back after 2 and falling by 3.
            let time = 3.0 * segment as f32 / ARC_SEGMENTS as f32;
            let start = self.arc[segment - 1];
            let end = pose.position + (pose.forward() + Vec3::NEG_Y * time / 2.0) * time * range;
            let (direction, length) = (end - start).normalize_and_length();
            let hit = cast(start, direction, length);
            self.arc[segment] = hit.map_or(end, |hit| hit.point);
            self.points = segment + 1;
            if hit.is_some() {
                return hit;
            }
        }
        None
    }
}

/// On the [`XROrigin`]: pushing a stick sideways turns the user about their head, once a push.
#[derive(Component, Clone, Debug)]
#[require(XROrigin)]
pub struct SnapTurn {
    /// The stick.
    pub stick: Option<Action<[f32; 2]>>,
    /// Radians for each push. The default is 30 degrees.
    pub angle: f32,
    pushed: bool,
}

impl SnapTurn {
    /// A snap turn on this stick.
    pub fn new(stick: impl Into<Option<Action<[f32; 2]>>>) -> Self {
        Self { stick: stick.into(), angle: 30f32.to_radians(), pushed: false }
    }
}

/// The point of the floor below the head, under an origin that may have moved since the frame.
fn feet(state: &FrameState, origin: &XROrigin, pose: WorldPose) -> Vec3 {
    let eyes = state.views.iter().map(|view| state.origin.to_tracking(view.pose).position);
    let head = eyes.map(Vec3::from).sum::<Vec3>() / state.views.len().max(1) as f32;
    let origin = WorldOrigin { pose: pose.into(), scale: origin.scale };
    origin.to_world(WorldPose::at(head.with_y(0.0)).into()).position.into()
}

pub(super) fn teleport(
    frame: Res<XRFrame>,
    mut teleporters: Query<(&mut Teleporter, &WorldPose, &Tracking), Without<XROrigin>>,
    mut origins: Query<(&XROrigin, &mut WorldPose)>,
    solids: Query<Solid, Without<XROrigin>>,
    surfaces: Query<(), With<TeleportSurface>>,
    mut messages: MessageWriter<Interaction>,
) {
    for (mut teleporter, &pose, tracking) in &mut teleporters {
        let stick = frame.action(teleporter.stick);
        let was_aiming = teleporter.points > 0;
        // Losing focus or tracking cancels.
        let state = frame.state().filter(|_| stick.active && tracking.is_valid());
        let aiming =
            stick.value[1] > PUSHED || was_aiming && Vec2::from(stick.value).length() > CENTRED;

        if aiming && let Some(state) = state {
            let range = teleporter.range * state.origin.scale;
            let hit = teleporter
                .trace(pose, range, |start, way, length| cast(solids, start, way, length))
                .filter(|hit| surfaces.contains(hit.entity) && hit.normal.y >= LEVEL_ENOUGH);
            teleporter.target = hit.map(|hit| hit.point);
        } else if was_aiming {
            teleporter.points = 0;
            if let (Some(target), Some(state)) = (teleporter.target.take(), state)
                && let Ok((origin, mut pose)) = origins.single_mut()
            {
                let step = target - feet(state, origin, *pose);
                pose.position += step;
                messages.write(Interaction::Teleported(target));
            }
        }
    }
}

pub(super) fn snap_turn(
    frame: Res<XRFrame>,
    mut origins: Query<(&mut SnapTurn, &XROrigin, &mut WorldPose)>,
    mut messages: MessageWriter<Interaction>,
) {
    let Some(state) = frame.state() else { return };
    for (mut turn, origin, mut pose) in &mut origins {
        let [sideways, _] = frame.action(turn.stick).value;
        if turn.pushed {
            turn.pushed = sideways.abs() > CENTRED;
        } else if sideways.abs() > PUSHED {
            turn.pushed = true;
            let angle = -turn.angle * sideways.signum();
            let pivot = feet(state, origin, *pose);
            let rotation = Quat::from_rotation_y(angle);
            pose.position = pivot + rotation * (pose.position - pivot);
            pose.rotation = (rotation * pose.rotation).normalize();
            messages.write(Interaction::Turned(angle));
        }
    }
}
