//! XR for [`bevy_ecs`]: a rig with a camera, tracked spaces and hands, actions, events, haptics
//! and the basic interactions.
//!
//! The engine keeps the frame loop and its tokens, and puts each frame's snapshot in [`XRFrame`].
//! The systems read only that, so a steady frame calls no runtime and allocates nothing. With no
//! XR system they run flat: the camera has one view, and nothing is tracked.
//!
//! ```
//! use std::{sync::Arc, time::Duration};
//! use xr_ecs::prelude::*;
//! use xr_interface::{Hand, XRSystemInterface};
//!
//! fn shoot(frame: Res<XRFrame>, controls: Res<StandardControls>) {
//!     if frame.action(controls.hand(Hand::Right).trigger).just_pressed {
//!         println!("bang");
//!     }
//! }
//!
//! let xr: Option<Arc<dyn XRSystemInterface>> = None;
//! let (mut world, mut schedule) = (World::new(), Schedule::default());
//! xr_ecs::install(&mut world, &mut schedule, xr.clone());
//! let controls = match &xr {
//!     Some(xr) => StandardControls::declare(&**xr, None)?,
//!     None => StandardControls::default(),
//! };
//! Rig::spawn(&mut world, &controls)?;
//! world.insert_resource(controls);
//! schedule.add_systems(shoot.in_set(XRSystems::Game));
//!
//! // Each turn of the loop:
//! xr_ecs::poll_events(&mut world);
//! let waited = xr.as_ref().and_then(|xr| xr.wait_frame().ok().flatten());
//! match &waited {
//!     Some(frame) => world.resource_mut::<XRFrame>().set(frame.snapshot()),
//!     None => world.resource_mut::<XRFrame>().set_flat(Duration::from_millis(16)),
//! }
//! schedule.run(&mut world);
//! # Ok::<(), xr_interface::Error>(())
//! ```
//!
//! # Your own components
//!
//! What `#[derive(Component)]` and bevy_ecs's other derives write names `bevy_ecs`, so that name
//! must be in scope in each module that uses one. [`prelude`] brings it, as does
//! `use xr_ecs::bevy_ecs;`, and your package then needs no dependency on bevy_ecs.
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod anchors;
mod camera;
mod controls;
mod frame;
mod haptics;
mod interaction;
mod pose;
mod rig;
mod room;
mod tracking;

pub use anchors::WorldAnchor;
pub use bevy_ecs;
pub use camera::XRCamera;
pub use controls::{HandControls, StandardControls};
pub use frame::{XREvent, XRFrame, XRSystem, poll_events};
pub use glam;
pub use haptics::Vibrate;
pub use interaction::{
    Ballistic, BareHands, Bounds, Grabbable, Grabber, Hit, Interaction, Pointer, SnapTurn,
    TeleportSurface, Teleporter, Velocity, install_interactions,
};
pub use pose::WorldPose;
pub use rig::{Controller, Rig, XROrigin};
pub use room::{RealRoom, RealSurface};
pub use tracking::{TrackedHand, TrackedSpace, Tracking};

/// This crate's items and bevy_ecs's prelude, with the name `bevy_ecs` that its derives need.
pub mod prelude {
    pub use crate::{
        Ballistic, BareHands, Bounds, Grabbable, Grabber, Interaction, Pointer, RealRoom,
        RealSurface, Rig, SnapTurn, StandardControls, TeleportSurface, Teleporter, TrackedHand,
        TrackedSpace, Tracking, Velocity, Vibrate, WorldAnchor, WorldPose, XRCamera, XREvent,
        XRFrame, XROrigin, XRSystem, XRSystems,
    };
    pub use bevy_ecs::{self, prelude::*};
}

use bevy_ecs::prelude::*;
use std::sync::Arc;
use xr_interface::XRSystemInterface;

/// The stages of a frame, which run in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum XRSystems {
    /// Components take their poses from the frame, and old messages go. Run it on every frame.
    Track,
    /// Grabbing, pointing, teleporting and turning.
    Interact,
    /// Empty: the place for the engine's own systems.
    Game,
    /// The origin and vibrations go to XR, and a flat camera's view follows its pose.
    Apply,
}

/// Adds the resources, messages and systems that track. With `xr` as `None` they run flat.
pub fn install(world: &mut World, schedule: &mut Schedule, xr: Option<Arc<dyn XRSystemInterface>>) {
    install_tracking(world, schedule, xr);
    install_applying(schedule);
}

/// The part of [`install`] up to [`XRSystems::Track`], for an engine whose frame is several schedules.
pub fn install_tracking(
    world: &mut World,
    schedule: &mut Schedule,
    xr: Option<Arc<dyn XRSystemInterface>>,
) {
    use XRSystems::{Apply, Game, Interact, Track};

    world.insert_resource(XRSystem(xr));
    world.init_resource::<XRFrame>();
    world.init_resource::<Messages<XREvent>>();
    world.init_resource::<Messages<Vibrate>>();
    schedule
        .configure_sets((Track, Interact, Game, Apply).chain())
        .add_systems(track.in_set(Track));
}

/// The rest of [`install`]: [`XRSystems::Apply`].
pub fn install_applying(schedule: &mut Schedule) {
    schedule.add_systems(apply.in_set(XRSystems::Apply));
}

// Each stage is one system: running a system costs more than any of these steps does.
fn track(
    (xr, frame): (Res<XRSystem>, Res<XRFrame>),
    (events, vibrations): (ResMut<Messages<XREvent>>, ResMut<Messages<Vibrate>>),
    spaces: tracking::Spaces,
    (hands, bare, hands_enabled): (Query<&mut TrackedHand>, Option<Res<BareHands>>, Local<bool>),
    cameras: Query<&mut XRCamera>,
) {
    age(events);
    age(vibrations);
    tracking::track_spaces(&frame, spaces);
    tracking::track_hands(&xr, &frame, hands, bare.is_some(), hands_enabled);
    camera::take_xr_views(&frame, cameras);
}

fn apply(
    (xr, frame): (Res<XRSystem>, Res<XRFrame>),
    origins: Query<(Ref<XROrigin>, Ref<WorldPose>)>,
    vibrations: MessageReader<Vibrate>,
    cameras: Query<(&mut XRCamera, &WorldPose)>,
) {
    rig::apply_origin(&xr, origins);
    haptics::play(&xr, vibrations);
    camera::make_flat_views(&frame, cameras);
}

/// Our queues stay out of bevy_ecs's `MessageRegistry`, so that they age once a frame whether or not
/// the engine updates that.
fn age<M: Message>(mut messages: ResMut<Messages<M>>) {
    if !messages.is_empty() {
        messages.update();
    }
}

/// Adds the systems behind [`RealRoom`] and [`WorldAnchor`], after [`install`].
pub fn install_real_world(schedule: &mut Schedule) {
    schedule.add_systems((room::follow_room, anchors::follow_anchors).in_set(XRSystems::Track));
}
