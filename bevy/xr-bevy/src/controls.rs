//! The window's mouse and keys act for the simulated user, as in the samples.

use bevy::input::mouse::MouseScrollUnit;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use xr_ecs::{WorldPose, XRFrame};
use xr_window::{Controls, Input};

use crate::plugin::Settings;
use crate::{AttachTo, RigPart, XRLaunch};

#[derive(Resource, Default, Deref)]
pub(crate) struct WindowControls(Controls);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WindowControls>();
}

pub(crate) fn follow(
    (launch, settings): (Res<XRLaunch>, Res<Settings>),
    (controls, frame): (Res<WindowControls>, Res<XRFrame>),
    mut events: MessageReader<WindowEvent>,
    cameras: Query<&AttachTo, With<Camera>>,
    mut parts: Query<(&RigPart, &mut Transform)>,
    mut has_started: Local<bool>,
) {
    // An app whose camera is its own has its own keys for it.
    let rides_head = cameras.iter().any(|it| it.0 == RigPart::Head);
    if launch.options.no_window || !settings.follows_keys || !(launch.user.is_some() || rides_head)
    {
        return events.clear();
    }
    if !std::mem::replace(&mut *has_started, true) {
        log::info!("keys:\n{}", Controls::keys(&launch));
    }

    let take = |input: Input<'_>| controls.handle(&launch, input);
    for event in events.read() {
        match event {
            WindowEvent::KeyboardInput(key) if !key.repeat => {
                take(Input::Key(&format!("{:?}", key.key_code), key.state.is_pressed()));
            }
            WindowEvent::MouseButtonInput(click) => {
                take(Input::Key(&format!("{:?}", click.button), click.state.is_pressed()));
            }
            WindowEvent::MouseWheel(wheel) => take(match wheel.unit {
                MouseScrollUnit::Line => Input::Wheel(wheel.y),
                MouseScrollUnit::Pixel => Input::Scroll(wheel.y),
            }),
            WindowEvent::CursorMoved(cursor) => take(Input::Cursor(Some(cursor.position.into()))),
            WindowEvent::CursorLeft(_) => take(Input::Cursor(None)),
            WindowEvent::WindowFocused(focus) if !focus.focused => take(Input::Unfocused),
            _ => {}
        }
    }

    let head = WorldPose::from(controls.follow(&launch).head);
    if frame.state().is_none() {
        for (_, mut transform) in parts.iter_mut().filter(|(part, _)| **part == RigPart::Head) {
            (transform.translation, transform.rotation) = (head.position, head.rotation);
        }
    }
}
