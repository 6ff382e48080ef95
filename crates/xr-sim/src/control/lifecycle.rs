//! What happens to the session, the headset and the runtime.

use crate::{SessionState, Simulator, TakeOff};

/// How the application learns of a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// An event comes first. Calls fail once it has been polled.
    Announced,
    /// Calls fail at once, and no event comes.
    Sudden,
}

impl Simulator {
    /// The session's state as the runtime has it, which may be ahead of the events polled.
    pub fn session_state(&self) -> Option<SessionState> {
        self.with(|state| state.session.as_ref().map(|session| session.state))
    }

    /// The user takes the headset off. What follows depends on [`Headset::take_off`](crate::Headset::take_off).
    pub fn take_off(&self) {
        self.set_worn(false);
    }

    /// The user puts the headset on.
    pub fn put_on(&self) {
        self.set_worn(true);
    }

    fn set_worn(&self, worn: bool) {
        self.with(|state| {
            if std::mem::replace(&mut state.conditions.worn, worn) != worn {
                state.report_worn();
                if let Some(session) = &mut state.session {
                    session.exit_requested |= !worn && state.headset.take_off == TakeOff::Exit;
                }
            }
        });
    }

    /// Gives or takes input focus, as a system menu does.
    pub fn set_focused(&self, focused: bool) {
        self.with(|state| state.conditions.focused = focused);
    }

    /// Shows or hides the application. Hidden, it is told not to render.
    pub fn set_visible(&self, visible: bool) {
        self.with(|state| state.conditions.visible = visible);
    }

    /// While held, a running session is stopped and an idle one does not become ready.
    pub fn hold_idle(&self, held: bool) {
        self.with(|state| state.conditions.held_idle = held);
    }

    /// The user quits from the runtime's menu: the session stops, then exits.
    pub fn request_exit(&self) {
        self.with(|state| {
            if let Some(session) = &mut state.session {
                session.exit_requested = true;
            }
        });
    }

    /// Loses the session. Another can be created at once.
    pub fn lose_session(&self, loss: Loss) {
        self.with(|state| state.lose_session(loss));
    }

    /// Loses the instance. Another can be created once this one is destroyed.
    pub fn lose_instance(&self, loss: Loss) {
        self.with(|state| state.lose_instance(loss));
    }

    /// Loses the session, and has no headset until [`Simulator::plug_in`].
    pub fn unplug(&self, loss: Loss) {
        self.with(|state| {
            state.conditions.plugged_in = false;
            state.lose_session(loss);
        });
    }

    /// Plugs the headset in. To bring it back on another GPU, set [`Quirks::adapter`](crate::Quirks::adapter) first.
    pub fn plug_in(&self) {
        self.with(|state| state.conditions.plugged_in = true);
    }

    /// Loses the instance, and is unavailable until [`Simulator::start_runtime`].
    pub fn kill_runtime(&self, loss: Loss) {
        self.with(|state| {
            state.conditions.runtime_up = false;
            state.lose_instance(loss);
        });
    }

    /// Starts the runtime again.
    pub fn start_runtime(&self) {
        self.with(|state| state.conditions.runtime_up = true);
    }

    /// Drops the events that have not been polled, as an overflowing queue does, and says so.
    pub fn lose_events(&self) {
        self.with(|state| {
            if let Some(instance) = &mut state.instance {
                instance.events.overflow();
            }
        });
    }
}
