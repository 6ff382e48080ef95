//! The waiting half, at the start of the main world's frame.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use xr_driver::{Destination, Launch, Waiter};
use xr_ecs::{XREvent, XRFrame};
use xr_interface::WaitedFrame;

use crate::XRRig;
use crate::layers::Content;
use crate::outcome::Outcome;

/// The flags and the XR system. [`switch_xr`](Launch::switch_xr) moves between flat and XR.
#[derive(Resource, Clone, Debug, Deref)]
pub struct XRLaunch(pub(crate) Launch);

/// Where the user is looking. [`XRSystem`](xr_ecs::XRSystem) has the session's finer states.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum XRState {
    /// At the window: XR is off, or there is no headset, or it is not worn.
    #[default]
    Flat,
    /// The runtime shows something else, or the headset sleeps.
    Hidden,
    /// Through the headset, but input goes elsewhere, such as to a system menu.
    Visible,
    /// Through the headset, and input arrives.
    Focused,
}

/// What the main world hands to the render world for one frame.
#[derive(Resource, Default)]
pub(crate) struct Turn {
    pub(crate) frame: Option<WaitedFrame>,
    pub(crate) destination: Destination,
    /// The active eyes in the order of the views, as entities of the world that holds this.
    pub(crate) eyes: Vec<Entity>,
    pub(crate) layers: Vec<Content>,
    /// The primary window shows the mirror, of one view (`true`) or of all.
    pub(crate) mirror: Option<bool>,
}

#[derive(Resource, Deref, DerefMut)]
pub(crate) struct Waiting(Waiter);

pub(crate) fn plugin(app: &mut App) {
    let launch = app.world().resource::<XRLaunch>();
    let waiter = Waiter::for_launch(launch);
    let waiter = if launch.options.no_window { waiter } else { waiter.without_flat_pacing() };
    app.insert_resource(Waiting(waiter)).init_resource::<Turn>().init_state::<XRState>();
}

pub(crate) fn wait(
    (launch, outcome): (Res<XRLaunch>, Res<Outcome>),
    (mut waiter, mut turn, mut current): (ResMut<Waiting>, ResMut<Turn>, ResMut<XRFrame>),
    (state, mut next_state): (Res<State<XRState>>, ResMut<NextState<XRState>>),
    (mut events, mut exit): (MessageWriter<XREvent>, MessageWriter<AppExit>),
    mut time: ResMut<TimeUpdateStrategy>,
    rigs: Query<(), With<XRRig>>,
) {
    let frame = waiter.wait(|event| _ = events.write(XREvent(event)));
    match &frame {
        Some(frame) => current.set(frame.snapshot()),
        None => current.set_flat(waiter.delta()),
    }
    if launch.xr.is_some() || launch.options.no_window {
        *time = TimeUpdateStrategy::ManualDuration(waiter.delta());
    }

    let destination = match waiter.destination(frame.as_ref()) {
        Destination::Headset if rigs.is_empty() => Destination::Flat,
        destination => destination,
    };
    let now = match destination {
        Destination::Headset if frame.as_ref().is_some_and(|it| it.focused) => XRState::Focused,
        Destination::Headset => XRState::Visible,
        Destination::Nowhere => XRState::Hidden,
        _ => XRState::Flat,
    };
    if *state.get() != now {
        next_state.set(now);
    }
    *turn = Turn { frame, destination, ..default() };

    if outcome.has_failed() {
        exit.write(AppExit::error());
    } else if launch.should_quit() {
        exit.write(AppExit::Success);
    }
}
