use crate::XRSystem;
use bevy_ecs::prelude::*;
use xr_interface::{Action, Haptic, Vibration};

/// A message that starts or stops a vibration.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct Vibrate {
    action: Option<Action<Haptic>>,
    vibration: Option<Vibration>,
}

impl Vibrate {
    /// Starts a vibration in place of any current one. With no action it does nothing.
    pub fn new(action: impl Into<Option<Action<Haptic>>>, vibration: Vibration) -> Self {
        Self { action: action.into(), vibration: Some(vibration) }
    }

    /// Ends a vibration early.
    pub fn stop(action: impl Into<Option<Action<Haptic>>>) -> Self {
        Self { action: action.into(), vibration: None }
    }
}

pub(crate) fn play(xr: &XRSystem, mut requests: MessageReader<Vibrate>) {
    for request in requests.read() {
        let (Some(xr), Some(action)) = (xr.get(), request.action) else { continue };
        let result = match request.vibration {
            Some(vibration) => xr.vibrate(action, vibration),
            None => xr.stop_vibration(action),
        };
        if let Err(error) = result {
            log::warn!("cannot vibrate: {error}");
        }
    }
}
