use super::{
    BareHands, Hit, Interaction,
    bounds::{Solid, cast, fixed, wall_before},
    head,
    stick::PadClick,
};
use crate::{Tracking, WorldPose, XRFrame, XROrigin, XRSystem, rig::STANDING_EYE_HEIGHT};
use bevy_ecs::prelude::*;
use glam::{Quat, Vec2, Vec3};
use xr_interface::{Action, FrameState, Hand, WorldOrigin};

/// A stick counts as pushed from the first deflection until it is back within the second.
const PUSHED: f32 = 0.7;
const CENTRED: f32 = 0.3;

const ARC_SEGMENTS: usize = 24;
/// The least upward part of a normal that can be stood on: a slope of 45 degrees.
const LEVEL_ENOUGH: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// The room that a teleport leaves above the eyes, in real metres.
const HEADROOM: f32 = 0.1;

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
    pad: PadClick,
}

impl Teleporter {
    /// A teleporter on this stick.
    pub fn new(stick: impl Into<Option<Action<[f32; 2]>>>) -> Self {
        let arc = [Vec3::ZERO; ARC_SEGMENTS + 1];
        Self {
            stick: stick.into(),
            range: 6.0,
            arc,
            points: 0,
            target: None,
            pad: PadClick::default(),
        }
    }

    /// Where `hand`'s controller has a trackpad and no stick, the pad counts only during `click`.
    /// It also names the hand whose pinch stands in, for [`BareHands`].
    #[must_use]
    pub fn with_pad_click(self, hand: Hand, click: impl Into<Option<Action<bool>>>) -> Self {
        Self { pad: PadClick::new(hand, click.into()), ..self }
    }

    /// The points to draw the arc through. Empty unless the user is aiming.
    pub fn arc(&self) -> &[Vec3] {
        &self.arc[..self.points]
    }

    /// Where the user would land, if the arc ends on a [`TeleportSurface`] with room to stand.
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
    pad: PadClick,
}

impl SnapTurn {
    /// A snap turn on this stick.
    pub fn new(stick: impl Into<Option<Action<[f32; 2]>>>) -> Self {
        Self {
            stick: stick.into(),
            angle: 30f32.to_radians(),
            pushed: false,
            pad: PadClick::default(),
        }
    }

    /// Where `hand`'s controller has a trackpad and no stick, the pad counts only during `click`.
    /// It also names the hand whose pinch stands in, for [`BareHands`].
    #[must_use]
    pub fn with_pad_click(self, hand: Hand, click: impl Into<Option<Action<bool>>>) -> Self {
        Self { pad: PadClick::new(hand, click.into()), ..self }
    }
}

/// The head, and the point below it at the tracking space's height, under an origin that may have
/// moved since the frame.
fn head_and_base(state: &FrameState, origin: &XROrigin, pose: WorldPose) -> [Vec3; 2] {
    let head = Vec3::from(state.origin.to_tracking(WorldPose::at(head(state)).into()).position);
    let origin = WorldOrigin { pose: pose.into(), scale: origin.scale };
    [head, head.with_y(0.0)]
        .map(|point| origin.to_world(WorldPose::at(point).into()).position.into())
}

pub(super) fn teleport(
    (xr, frame, bare): (Res<XRSystem>, Res<XRFrame>, Option<Res<BareHands>>),
    mut teleporters: Query<(&mut Teleporter, &WorldPose, &Tracking), Without<XROrigin>>,
    mut origins: Query<(&XROrigin, &mut WorldPose)>,
    solids: Query<Solid, Without<XROrigin>>,
    surfaces: Query<(), With<TeleportSurface>>,
    mut messages: MessageWriter<Interaction>,
) {
    let head_and_feet = |state: &FrameState, origin: &XROrigin, pose| {
        let [head, base] = head_and_base(state, origin, pose);
        if !state.seated {
            return [head, base];
        }
        // The origin is at the eyes, so only the world knows where the floor is.
        let floors = solids.iter().filter(|(entity, ..)| surfaces.contains(*entity));
        let guess = base - Vec3::Y * STANDING_EYE_HEIGHT * origin.scale;
        [head, cast(floors, head, Vec3::NEG_Y, f32::INFINITY).map_or(guess, |floor| floor.point)]
    };

    for (mut teleporter, &pose, tracking) in &mut teleporters {
        let action = teleporter.stick;
        let stick =
            teleporter.bypass_change_detection().pad.read((&xr, &frame, bare.as_deref()), action);
        let was_aiming = teleporter.points > 0;
        // Losing focus or tracking cancels.
        let state = frame.state().filter(|_| stick.active && tracking.is_valid());
        let aiming =
            stick.value[1] > PUSHED || was_aiming && Vec2::from(stick.value).length() > CENTRED;

        if aiming && let Some(state) = state {
            let scale = state.origin.scale;
            let height = origins.single().map_or(0.0, |(origin, &pose)| {
                let [head, feet] = head_and_feet(state, origin, pose);
                head.y - feet.y + HEADROOM * scale
            });
            let has_room = |hit: &Hit| {
                let others = fixed(solids).filter(|(entity, ..)| *entity != hit.entity);
                cast(others, hit.point + Vec3::Y * 0.01 * scale, Vec3::Y, height).is_none()
            };
            let range = teleporter.range * scale;
            let hit = teleporter
                .trace(pose, range, |start, way, length| cast(solids, start, way, length))
                .filter(|hit| surfaces.contains(hit.entity) && hit.normal.y >= LEVEL_ENOUGH)
                .filter(|&hit| wall_before(solids, [head(state), pose.position], hit).is_none());
            teleporter.target = hit.filter(has_room).map(|hit| hit.point);
        } else if was_aiming {
            teleporter.points = 0;
            if let (Some(target), Some(state)) = (teleporter.target.take(), state)
                && let Ok((origin, mut pose)) = origins.single_mut()
            {
                let [_, feet] = head_and_feet(state, origin, *pose);
                pose.position += target - feet;
                messages.write(Interaction::Teleported(target));
            }
        }
    }
}

pub(super) fn snap_turn(
    (xr, frame, bare): (Res<XRSystem>, Res<XRFrame>, Option<Res<BareHands>>),
    mut origins: Query<(&mut SnapTurn, &XROrigin, &mut WorldPose)>,
    mut messages: MessageWriter<Interaction>,
) {
    let Some(state) = frame.state() else { return };
    for (mut turn, origin, mut pose) in &mut origins {
        let action = turn.stick;
        let stick = turn.bypass_change_detection().pad.read((&xr, &frame, bare.as_deref()), action);
        let [sideways, _] = stick.value;
        if !stick.active {
            // A stick that is found pushed when focus returns must be centred first.
            turn.bypass_change_detection().pushed = true;
        } else if turn.pushed {
            turn.pushed = sideways.abs() > CENTRED;
        } else if sideways.abs() > PUSHED {
            turn.pushed = true;
            let angle = -turn.angle * sideways.signum();
            let [_, pivot] = head_and_base(state, origin, *pose);
            let rotation = Quat::from_rotation_y(angle);
            pose.position = pivot + rotation * (pose.position - pivot);
            pose.rotation = (rotation * pose.rotation).normalize();
            messages.write(Interaction::Turned(angle));
        }
    }
}
