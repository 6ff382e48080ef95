//! Acting as the person in the headset.

use glam::Vec3;

use crate::api::Event;
use crate::controller::Control;
use crate::state::State;
use crate::world::{Body, Motion};
use crate::{Button, Device, Hand, Pose, Reference, Simulator, Tracking};

/// A move of the local or the stage space, for [`Simulator::move_origin`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct OriginChange {
    reference: Reference,
    pose: Pose,
    frames_ahead: u32,
    tells_pose: bool,
}

impl OriginChange {
    /// The local space, and the local floor with it, moves to this pose in the room.
    pub fn local(pose: Pose) -> Self {
        Self { reference: Reference::Local, pose, frames_ahead: 0, tells_pose: true }
    }

    /// The stage moves to this pose in the room.
    pub fn stage(pose: Pose) -> Self {
        Self { reference: Reference::Stage, ..Self::local(pose) }
    }

    /// It takes effect this many frames after the next one, and is announced now.
    pub fn in_frames(self, frames: u32) -> Self {
        Self { frames_ahead: frames, ..self }
    }

    /// Its event does not say where the space went.
    pub fn without_pose(self) -> Self {
        Self { tells_pose: false, ..self }
    }

    pub(crate) fn apply(self, state: &mut State) {
        let time = state.upcoming_display_time(self.frames_ahead);
        let moved: &[Reference] = match self.reference {
            Reference::Stage => &[Reference::Stage],
            _ => &[Reference::Local, Reference::LocalFloor],
        };
        let is_burst = state.quirks.recenters_in_bursts && self.reference == Reference::Local;
        let before: Vec<_> = moved.iter().map(|&it| state.world.reference(it, time).pose).collect();
        match self.reference {
            Reference::Stage => state.world.stage.move_to(self.pose, time),
            _ => state.world.local.move_to(self.pose, time),
        }
        for (&reference, before) in moved.iter().zip(before) {
            let shift = before.inverse() * state.world.reference(reference, time).pose;
            let shift = (self.tells_pose && !is_burst).then_some(shift);
            state.send(Event::OriginMoves { reference, time, shift });
        }
        if is_burst {
            for (reference, later) in [(Reference::Stage, 1_000_000), (Reference::Local, 2_000_000)]
            {
                let time = time.saturating_add(later);
                state.send(Event::OriginMoves { reference, time, shift: None });
            }
        }
    }
}

/// Poses are in the room, whose origin is on the floor where the stage space starts out.
impl Simulator {
    /// Changes a device from now on.
    fn with_body(&self, device: Device, change: impl FnOnce(&mut Body)) {
        self.with(|state| {
            let now = state.clock.now();
            let body = state.world.body(device);
            let motion = if body.has_arrived {
                Motion { tracking: body.motion.tracking, ..Motion::still(body.motion.pose) }
            } else {
                body.at(now)
            };
            *body = Body { motion, since: now, has_arrived: false };
            change(body);
        });
    }

    /// Puts a device somewhere.
    pub fn set_pose(&self, device: impl Into<Device>, pose: Pose) {
        self.with_body(device.into(), |body| body.motion.pose = pose);
    }

    /// Puts a device somewhere, with the velocity that took it there from where it was last put. Call
    /// it on every frame, since it reports that velocity until it is put anywhere again.
    pub fn move_to(&self, device: impl Into<Device>, pose: Pose) {
        self.with(|state| {
            let now = state.clock.now();
            let body = state.world.body(device.into());
            let (before, seconds) = (body.motion.pose, now.saturating_sub(body.since) as f32 / 1e9);
            if seconds > 0.0 {
                let turn = pose.rotation() * before.rotation().inverse();
                body.motion.linear = (pose.translation() - before.translation()) / seconds;
                body.motion.angular = (turn * turn.w.signum()).to_scaled_axis() / seconds;
            }
            (body.motion.pose, body.since, body.has_arrived) = (pose, now, true);
        });
    }

    /// Keeps a device moving, in metres and radians a second, so that its pose depends on the time
    /// that it is located for.
    pub fn set_velocity(&self, device: impl Into<Device>, linear: [f32; 3], angular: [f32; 3]) {
        self.with_body(device.into(), |body| {
            body.motion.linear = linear.into();
            body.motion.angular = angular.into();
        });
    }

    /// Sets how well a device is tracked.
    pub fn set_tracking(&self, device: impl Into<Device>, tracking: Tracking) {
        self.with_body(device.into(), |body| body.motion.tracking = tracking);
    }

    /// Sets how well the stage is known.
    pub fn set_stage_tracking(&self, tracking: Tracking) {
        self.with(|state| state.world.stage_tracking = tracking);
    }

    /// Where a device is in the room now.
    pub fn pose(&self, device: impl Into<Device>) -> Pose {
        self.pose_at(device, self.now())
    }

    /// Where its present motion puts a device at a time.
    pub fn pose_at(&self, device: impl Into<Device>, time: i64) -> Pose {
        let device = device.into();
        self.with(|state| state.world.device(device, time).pose)
    }

    /// Where a reference space is in the room at a time.
    pub fn origin_at(&self, reference: Reference, time: i64) -> Pose {
        self.with(|state| state.world.reference(reference, time).pose)
    }

    /// The user recentres: from the next frame, the local space is at the head, facing its way.
    pub fn recenter(&self) {
        let head = self.pose(Device::Head);
        let forward = head.rotation() * Vec3::NEG_Z;
        self.move_origin(OriginChange::local(head.facing((-forward.x).atan2(-forward.z), 0.0)));
    }

    /// Moves a reference space, and sends its event.
    pub fn move_origin(&self, change: OriginChange) {
        self.with(|state| change.apply(state));
    }

    fn with_control(&self, hand: Hand, button: Button, change: impl FnOnce(&mut Control)) {
        self.with(|state| {
            change(&mut state.world.controllers[hand as usize].controls[button as usize]);
        });
    }

    /// Presses a button fully, and holds it.
    pub fn press(&self, hand: Hand, button: Button) {
        self.set_value(hand, button, 1.0);
    }

    /// Lets a button go.
    pub fn release(&self, hand: Hand, button: Button) {
        self.set_value(hand, button, 0.0);
    }

    /// Presses a button part of the way, from 0 to 1. It clicks at 0.5.
    pub fn set_value(&self, hand: Hand, button: Button, value: f32) {
        self.with_control(hand, button, |control| control.value = value);
    }

    /// Rests a finger on a button, or lifts it. A pressed button counts as touched anyway.
    pub fn set_touched(&self, hand: Hand, button: Button, touched: bool) {
        self.with_control(hand, button, |control| control.touched = touched);
    }

    /// Pushes the thumbstick: x to the right and y forward, each from -1 to 1.
    pub fn set_thumbstick(&self, hand: Hand, axes: [f32; 2]) {
        self.with_control(hand, Button::Thumbstick, |control| control.axes = axes);
    }

    /// Puts a thumb on the trackpad, likewise.
    pub fn set_trackpad(&self, hand: Hand, axes: [f32; 2]) {
        self.with_control(hand, Button::Trackpad, |control| control.axes = axes);
    }

    /// Puts a hand's controller down, or picks it up. A bare hand's pose is its palm's. It pinches
    /// as far as [`Button::Trigger`] is pressed and grasps as far as [`Button::Squeeze`] is, in its
    /// joints and through `XR_EXT_hand_interaction`.
    pub fn set_bare(&self, hand: Hand, bare: bool) {
        self.with(|state| state.world.controllers[hand as usize].is_put_down = bare);
    }

    /// Switches a controller on or off. Off, it has no interaction profile.
    pub fn set_connected(&self, hand: Hand, connected: bool) {
        self.with(|state| state.world.controllers[hand as usize].switched_off = !connected);
    }
}
