use bevy_ecs::prelude::*;
use std::{sync::Arc, time::Duration};
use xr_interface::{
    Action, ActionState, ActionType, ActionValue, Event, FrameState, XRSystemInterface,
};

/// The XR system, if the engine has one.
#[derive(Resource, Debug)]
pub struct XRSystem(pub(crate) Option<Arc<dyn XRSystemInterface>>);

impl XRSystem {
    /// The system, or `None` when XR is off.
    pub fn get(&self) -> Option<&dyn XRSystemInterface> {
        self.0.as_deref()
    }
}

/// The frame being simulated. The engine sets it before each run of the schedule.
#[derive(Resource, Debug, Default)]
pub struct XRFrame {
    state: Option<Arc<FrameState>>,
    /// The last XR frame, kept for the first flat one so that what was held down is released.
    ended: Option<Arc<FrameState>>,
    delta: Duration,
}

impl XRFrame {
    /// Makes a [snapshot](xr_interface::WaitedFrame::snapshot) the current frame.
    pub fn set(&mut self, state: Arc<FrameState>) {
        *self = Self { delta: state.delta, state: Some(state), ended: None };
    }

    /// Starts a frame without XR, `delta` after the previous one.
    pub fn set_flat(&mut self, delta: Duration) {
        *self = Self { ended: self.state.take(), state: None, delta };
    }

    /// All that XR knows about the frame, or `None` when it is flat.
    pub fn state(&self) -> Option<&FrameState> {
        self.state.as_deref()
    }

    /// Whether this is the first flat frame after an XR one.
    pub(crate) fn has_just_ended(&self) -> bool {
        self.ended.is_some()
    }

    /// How far to step the simulation.
    pub fn delta(&self) -> Duration {
        self.delta
    }

    /// The state of an action. It is inactive in a flat frame, and when `action` is `None`.
    #[inline]
    pub fn action<T>(&self, action: impl Into<Option<Action<T>>>) -> ActionState<T>
    where
        T: ActionType + From<ActionValue> + Default,
    {
        let mut inactive = ActionState::default();
        match (action.into(), &self.state, &self.ended) {
            (Some(action), Some(state), _) => return state.action(action),
            (Some(action), None, Some(ended)) => {
                inactive.just_released = ended.action(action).pressed;
                inactive.changed = inactive.just_released;
            }
            _ => {}
        }
        inactive
    }
}

/// An event from the XR system, as a message.
#[derive(Message, Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "the event itself can grow")]
pub struct XREvent(pub Event);

/// Turns the XR system's events into [`XREvent`] messages.
///
/// Call it before waiting for a frame, on the thread that waits. An engine that polls by itself
/// writes the messages itself.
pub fn poll_events(world: &mut World) {
    let poll = |world: &World| world.get_resource::<XRSystem>()?.get()?.poll_event();
    while let Some(event) = poll(world) {
        world.write_message(XREvent(event));
    }
}
