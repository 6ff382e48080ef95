use super::{Bounds, Interaction};
use crate::{Tracking, WorldPose, XRFrame};
use bevy_ecs::prelude::*;
use glam::{Quat, Vec3};
use std::time::Duration;
use xr_interface::{Action, WorldOrigin};

/// A controller that drops out for less than this keeps what it holds.
const LONGEST_DROPOUT: Duration = Duration::from_millis(250);

/// Lets a tracked entity pick up the nearest [`Grabbable`] while an action is held.
#[derive(Component, Clone, Debug)]
#[require(WorldPose, Tracking)]
pub struct Grabber {
    /// Pressing it grabs, and letting go throws.
    pub action: Option<Action<f32>>,
    /// How far from an object's bounds it can grab, in real metres. The default is 0.05.
    pub reach: f32,
    /// The object, and its pose within the hand.
    held: Option<(Entity, WorldPose)>,
    /// The previous frame's pose in the tracking space, where a teleport is no movement.
    previous: Option<WorldPose>,
    /// How long its action has been inactive while it holds something.
    dropout: Duration,
}

impl Grabber {
    /// A hand that grabs with this action.
    pub fn new(action: impl Into<Option<Action<f32>>>) -> Self {
        Self {
            action: action.into(),
            reach: 0.05,
            held: None,
            previous: None,
            dropout: Duration::ZERO,
        }
    }

    /// The object in the hand.
    pub fn held(&self) -> Option<Entity> {
        self.held.map(|(object, _)| object)
    }
}

/// Marks an entity with [`Bounds`] as one to pick up. One hand can take it from the other.
#[derive(Component, Clone, Debug, Default)]
#[require(WorldPose, Velocity)]
pub struct Grabbable {
    holder: Option<Entity>,
}

impl Grabbable {
    /// The [`Grabber`] that holds it.
    pub fn holder(&self) -> Option<Entity> {
        self.holder
    }
}

/// How an object moves. A throw sets it, for [`Ballistic`] or the engine's physics to carry on.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a rigid motion is these two")]
pub struct Velocity {
    /// World units a second.
    pub linear: Vec3,
    /// Radians a second, about the world's axes.
    pub angular: Vec3,
}

/// For engines without physics: a moving or released object falls until it comes down to `floor`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Grabbable)]
#[non_exhaustive]
pub struct Ballistic {
    /// The downward acceleration. The default is 9.81.
    pub gravity: f32,
    /// The height at which its centre comes to rest.
    pub floor: f32,
    falling: bool,
}

impl Ballistic {
    /// An object that hangs where it is until it is thrown, and then comes to rest at `floor`.
    pub fn landing_at(floor: f32) -> Self {
        Self { gravity: 9.81, floor, falling: false }
    }
}

type Object = (
    Entity,
    &'static Bounds,
    &'static mut Grabbable,
    &'static mut WorldPose,
    &'static mut Velocity,
);

pub(super) fn grab(
    frame: Res<XRFrame>,
    mut hands: Query<(Entity, &mut Grabber, &WorldPose, &Tracking)>,
    mut objects: Query<Object, Without<Grabber>>,
    mut messages: MessageWriter<Interaction>,
    mut history: Local<OriginHistory>,
) {
    let origin = frame.state().map(|state| state.origin).unwrap_or_default();
    history.note(&frame);
    for (hand, mut grabber, &hand_pose, tracking) in &mut hands {
        let action = frame.action(grabber.action);
        if action.just_pressed && tracking.is_valid() && grabber.held.is_none() {
            let reach = grabber.reach * origin.scale;
            let nearest = (objects.iter_mut())
                .map(|object| (object.1.distance(*object.3, hand_pose.position), object))
                .filter(|(distance, _)| *distance <= reach)
                .min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, (object, _, mut grabbable, pose, mut velocity))) = nearest {
                if let Some(hand) = grabbable.holder.replace(hand) {
                    messages.write(Interaction::Released { hand, object });
                }
                *velocity = Velocity::default();
                grabber.held = Some((object, hand_pose.inverse() * *pose));
                messages.write(Interaction::Grabbed { hand, object });
            }
        }

        let Some((object, offset)) = grabber.held else { continue };
        let still_held = objects.get_mut(object).ok().filter(|each| each.2.holder == Some(hand));
        let Some((_, _, mut grabbable, mut pose, mut velocity)) = still_held else {
            (grabber.held, grabber.previous) = (None, None);
            continue;
        };
        *pose = hand_pose * offset;
        let dropout = std::mem::take(&mut grabber.dropout);
        if action.pressed {
            let tracked = || origin.to_tracking(hand_pose.into()).into();
            grabber.previous = tracking.is_valid().then(tracked);
            continue;
        }
        let is_focused = frame.state().is_some_and(|state| state.focused);
        if !action.active && is_focused && dropout < LONGEST_DROPOUT {
            (grabber.dropout, grabber.previous) = (dropout + frame.delta(), None);
            continue;
        }
        // Losing focus or tracking is not a throw.
        if action.active && tracking.is_valid() && dropout.is_zero() {
            *velocity = hand_velocity(&frame, origin, grabber.previous, hand_pose, tracking);
            let carried = history.velocity_at(hand_pose);
            velocity.linear += carried.linear;
            velocity.angular += carried.angular;
            let swing = velocity.angular.cross(pose.position - hand_pose.position);
            velocity.linear += swing;
        }
        (grabber.held, grabber.previous, grabbable.holder) = (None, None, None);
        messages.write(Interaction::Released { hand, object });
    }
}

/// Lets go of what was held by hands that no longer exist.
pub(super) fn drop_orphans(
    hands: Query<(), With<Grabber>>,
    mut objects: Query<(Entity, &mut Grabbable)>,
    mut messages: MessageWriter<Interaction>,
) {
    for (object, mut grabbable) in &mut objects {
        if let Some(hand) = grabbable.holder.filter(|&hand| !hands.contains(hand)) {
            grabbable.holder = None;
            messages.write(Interaction::Released { hand, object });
        }
    }
}

/// The runtime's figures, which come from the controller's own sensors, or else the last step.
fn hand_velocity(
    frame: &XRFrame,
    origin: WorldOrigin,
    previous: Option<WorldPose>,
    now: WorldPose,
    tracking: &Tracking,
) -> Velocity {
    let before = previous.map(|previous| origin.to_world(previous.into()).into());
    let step = before.map(|before| step(before, now, frame.delta())).unwrap_or_default();
    Velocity {
        linear: tracking.linear_velocity.map_or(step.linear, Vec3::from),
        angular: tracking.angular_velocity.map_or(step.angular, Vec3::from),
    }
}

/// The velocity that takes one pose to the other in `time`.
fn step(before: WorldPose, now: WorldPose, time: Duration) -> Velocity {
    if time.is_zero() {
        return Velocity::default();
    }
    let turn = now.rotation * before.rotation.conjugate();
    let short_way = if turn.w < 0.0 { -turn } else { turn };
    Velocity {
        linear: (now.position - before.position) / time.as_secs_f32(),
        angular: short_way.to_scaled_axis() / time.as_secs_f32(),
    }
}

/// The origin and the time step of the last three frames, newest first.
#[derive(Default)]
pub(super) struct OriginHistory([Option<(WorldOrigin, Duration)>; 3]);

impl OriginHistory {
    fn note(&mut self, frame: &XRFrame) {
        self.0 = [frame.state().map(|state| (state.origin, state.delta)), self.0[0], self.0[1]];
    }

    /// How the origin carries a pose along, as on a vehicle. It takes the slower of the last two
    /// steps, because a teleport or a snap turn is one fast step and no movement.
    fn velocity_at(&self, pose: WorldPose) -> Velocity {
        let [Some(now), Some(last), Some(first)] = self.0 else { return Velocity::default() };
        let under = |origin: WorldOrigin| origin.to_world(now.0.to_tracking(pose.into())).into();
        let [a, b] =
            [(last, now), (first, last)].map(|(from, to)| step(under(from.0), under(to.0), to.1));
        let slower = |a: Vec3, b: Vec3| if a.length_squared() < b.length_squared() { a } else { b };
        Velocity { linear: slower(a.linear, b.linear), angular: slower(a.angular, b.angular) }
    }
}

pub(super) fn fly(
    frame: Res<XRFrame>,
    mut objects: Query<(&mut Ballistic, &Grabbable, &mut WorldPose, &mut Velocity)>,
) {
    let seconds = frame.delta().as_secs_f32();
    for (mut ballistic, grabbable, mut pose, mut velocity) in &mut objects {
        if grabbable.holder.is_some() {
            ballistic.falling = true;
        } else if ballistic.falling || *velocity != Velocity::default() {
            let pull = Vec3::NEG_Y * ballistic.gravity * seconds;
            pose.position += (velocity.linear + pull / 2.0) * seconds;
            let spin = Quat::from_scaled_axis(velocity.angular * seconds);
            pose.rotation = (spin * pose.rotation).normalize();
            velocity.linear += pull;
            ballistic.falling = pose.position.y > ballistic.floor || velocity.linear.y > 0.0;
            if !ballistic.falling {
                pose.position.y = ballistic.floor;
                *velocity = Velocity::default();
            }
        }
    }
}
