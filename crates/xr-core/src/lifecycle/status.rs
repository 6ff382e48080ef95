use super::{FrameOrder, retry::RetryState};
use crate::Config;
use std::{collections::VecDeque, sync::Arc, time::Instant};
use xr_interface::{Error, Event, Foveation, GraphicsNeed, ResultCode, SessionState, SystemInfo};

/// Events kept for an engine that does not poll.
const MAX_EVENTS: usize = 256;

/// How much must be destroyed. Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Teardown {
    Session,
    Device,
    Instance,
}

/// The next thing for the submitting half to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LifecycleStep {
    Close,
    SettleFrames,
    EndSession,
    RequestExit,
    BeginSession,
    Search,
    OpenSession,
}

/// What the runtime and the engine have asked of the current session.
#[derive(Default)]
struct Requests {
    begin: bool,
    end: bool,
    /// The session was ended, and the runtime has yet to say that it is idle.
    end_sent: bool,
    exit_sent: bool,
    exit_deadline: Option<Instant>,
}

/// The lifecycle's state machine.
#[derive(Default)]
pub(crate) struct Status {
    config: Config,
    pub(crate) frames: FrameOrder,
    state: SessionState,
    events: VecDeque<Event>,
    /// The events that are left came with the engine's own poll.
    pub(crate) is_draining: bool,
    /// `Some` while there is a headset.
    pub(crate) info: Option<Arc<SystemInfo>>,
    pub(crate) need: GraphicsNeed,
    /// For the next frame that is begun.
    pub(crate) foveation: Foveation,
    /// A session is being made or destroyed, so its events have nowhere to go yet.
    pub(crate) rebuilding: bool,
    wanted: bool,
    has_session: bool,
    running: bool,
    closing: Option<Teardown>,
    requests: Requests,
    presence: Option<bool>,
    worn: bool,
    /// Until then, a session that XR itself is remaking does not count as the headset coming off.
    stays_worn_until: Option<Instant>,
    /// When an idle session was last known to be alive.
    probed_at: Option<Instant>,
    retry: RetryState,
    /// No retry can help with this headset until the engine asks for something else.
    pub(crate) needs_new_request: bool,
}

impl Status {
    pub(super) fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    pub(crate) fn state(&self) -> SessionState {
        self.state
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.wanted
    }

    pub(crate) fn is_worn(&self) -> bool {
        self.worn
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.is_some()
    }

    pub(crate) fn gives_frames(&self) -> bool {
        self.running && !self.requests.end && !self.is_closing()
    }

    pub(crate) fn is_focused(&self) -> bool {
        self.gives_frames() && self.state == SessionState::Focused
    }

    pub(crate) fn next_step(&mut self) -> Option<LifecycleStep> {
        if self.requests.exit_deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            log::warn!("the runtime did not finish its exit sequence in time; closing the session");
            self.close(Teardown::Device);
        }
        // A session that never began cannot be ended, so it would be stopping for ever.
        if self.state == SessionState::Stopping && !self.running && !self.requests.end_sent {
            self.close(Teardown::Session);
        }
        if self.stays_worn_until.is_some_and(|deadline| Instant::now() >= deadline) {
            self.trust_worn();
        }
        if self.is_closing() {
            Some(LifecycleStep::Close)
        } else if self.frames.needs_settling() {
            Some(LifecycleStep::SettleFrames)
        } else if self.requests.end {
            (!self.frames.is_waiting() && !self.frames.is_drawing())
                .then_some(LifecycleStep::EndSession)
        } else if !self.wanted {
            (self.running && !self.requests.exit_sent).then_some(LifecycleStep::RequestExit)
        } else if self.has_session {
            self.requests.begin.then_some(LifecycleStep::BeginSession)
        } else if self.info.is_none() {
            Some(LifecycleStep::Search)
        } else {
            let can_try = self.need == GraphicsNeed::Keep && !self.needs_new_request;
            (can_try && self.retry.is_retry_due()).then_some(LifecycleStep::OpenSession)
        }
    }

    /// Whether it is time to ask an idle session if it is still there. It gets no other calls, so a
    /// loss that comes without an event would go unnoticed for good.
    pub(crate) fn take_probe(&mut self) -> bool {
        if !self.has_session || self.running {
            self.probed_at = None;
            return false;
        }
        let since = self.probed_at.get_or_insert_with(Instant::now).elapsed();
        self.probed_at.take_if(|_| since >= self.config.max_retry_delay).is_some()
    }

    pub(crate) fn push_event(&mut self, event: Event) {
        // Some runtimes send it without end, which must not push out the others.
        if matches!(event, Event::InteractionProfileChanged) && self.events.contains(&event) {
            return;
        }
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub(crate) fn pop_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub(crate) fn enter(&mut self) {
        self.wanted = true;
        if !self.requests.exit_sent {
            self.requests.exit_deadline = None;
        }
        if self.state == SessionState::Off {
            self.retry = RetryState::default();
            self.set_state(SessionState::Searching);
        }
    }

    pub(crate) fn exit(&mut self) {
        if !std::mem::take(&mut self.wanted) {
            return;
        }
        if self.running {
            self.requests.exit_deadline = Instant::now().checked_add(self.config.exit_timeout);
        } else {
            self.close(Teardown::Device);
        }
    }

    pub(crate) fn connected(&mut self, info: Arc<SystemInfo>) {
        log::info!("found {} on {}", info.headset, info.runtime);
        self.info = Some(info);
        self.set_state(SessionState::Connected);
    }

    /// Reports why XR cannot start, unless that was the last reason too.
    pub(crate) fn unavailable(&mut self, error: &Error) {
        if self.is_first_report(error) {
            log::warn!("{error}");
            self.push_event(Event::Unavailable(error.clone()));
        }
    }

    /// Says whether `error` has not been reported since XR last worked, and remembers it.
    pub(crate) fn is_first_report(&mut self, error: &Error) -> bool {
        self.retry.is_first_report(error)
    }

    pub(crate) fn graphics_needed(&mut self, need: GraphicsNeed) {
        self.need = need;
        self.push_event(Event::GraphicsNeeded(need));
    }

    pub(crate) fn session_opened(&mut self) {
        self.has_session = true;
        self.needs_new_request = false;
        self.retry.session_opened();
        if !self.is_closing() {
            self.set_state(SessionState::Idle);
        }
    }

    pub(crate) fn session_begun(&mut self) {
        self.requests.begin = false;
        self.running = true;
        // The other half may have polled this while the session was being begun.
        self.requests.end = self.state == SessionState::Stopping;
        self.update_worn();
    }

    pub(crate) fn session_ended(&mut self) {
        (self.requests.end, self.requests.end_sent) = (false, true);
        self.running = false;
        self.presence = None;
        self.frames.forget_frames();
        // The runtime stopped by itself, so it will not go on to exit.
        if !self.wanted && !self.requests.exit_sent {
            self.close(Teardown::Device);
        }
    }

    pub(crate) fn exit_sent(&mut self) {
        self.requests.exit_sent = true;
    }

    pub(crate) fn runtime_state(&mut self, state: SessionState) {
        if !self.has_session || self.is_closing() {
            return;
        }
        self.requests.end |=
            self.running && matches!(state, SessionState::Stopping | SessionState::Idle);
        self.requests.end_sent &= state == SessionState::Stopping;
        self.requests.begin = state == SessionState::Ready && (!self.running || self.requests.end);
        self.set_state(state);
    }

    pub(crate) fn runtime_exiting(&mut self) {
        // After our own request, the engine may already have asked to come back.
        self.wanted &= self.requests.exit_sent;
        // A runtime that quits by itself may kill a program that still has an instance.
        self.close(if self.requests.exit_sent { Teardown::Device } else { Teardown::Instance });
    }

    pub(crate) fn presence_changed(&mut self, present: bool) {
        self.presence = Some(present);
        self.update_worn();
    }

    pub(crate) fn rebuild(&mut self, teardown: Teardown) {
        if self.has_session || self.rebuilding {
            if self.worn && !self.is_closing() {
                self.stays_worn_until = Instant::now().checked_add(self.config.exit_timeout);
            }
            self.close(teardown);
        }
    }

    #[cold]
    pub(crate) fn close(&mut self, teardown: Teardown) {
        self.closing = self.closing.max(Some(teardown));
        self.requests.exit_deadline = None;
        self.frames.forget_frames();
        if self.has_session {
            self.set_state(SessionState::Closing);
        }
        if teardown > Teardown::Session {
            self.trust_worn();
        }
    }

    /// Finishes closing, and says how much was to go.
    pub(crate) fn closed(&mut self) -> Teardown {
        let floor = if self.wanted { Teardown::Session } else { Teardown::Device };
        let teardown = self.closing.take().map_or(floor, |teardown| teardown.max(floor));
        self.has_session = false;
        self.running = false;
        self.requests = Requests::default();
        self.presence = None;
        self.retry.session_closed();
        self.need = GraphicsNeed::Keep;
        if teardown >= Teardown::Device {
            self.needs_new_request = false;
            self.info = None;
            self.trust_worn();
        }
        if self.wanted {
            self.set_state(if self.info.is_some() {
                SessionState::Connected
            } else {
                SessionState::Searching
            });
        } else if self.state != SessionState::Off {
            self.set_state(SessionState::Off);
            self.push_event(Event::Exited);
        }
        teardown
    }

    /// A call failed. Only a loss has any effect beyond the log.
    pub(crate) fn call_failed(&mut self, error: &Error) {
        if matches!(error.code(), ResultCode::SessionLost | ResultCode::InstanceLost) {
            self.session_failed(error);
        } else if self.is_first_report(error) {
            log::warn!("{error}");
        }
    }

    pub(crate) fn frame_failed(&mut self, error: &Error) {
        self.call_failed(error);
        self.frames.mark_error();
        if self.retry.count_frame_error() {
            self.session_failed(error);
        }
    }

    /// Whether a clean frame would make up for anything.
    pub(crate) fn has_failures(&self) -> bool {
        self.retry.has_failures()
    }

    pub(crate) fn clean_frame_ended(&mut self, was_drawn: bool) {
        self.retry.clean_frame(was_drawn);
    }

    /// The session cannot go on, or could not be made.
    pub(crate) fn session_failed(&mut self, error: &Error) {
        if !self.is_closing() {
            self.retry.session_failed(&self.config);
            if self.has_session {
                log::warn!("XR was lost, and will come back by itself: {error}");
                self.push_event(Event::Lost(error.clone()));
            } else {
                self.unavailable(error);
            }
        }
        self.close(self.retry.teardown(error));
    }

    fn set_state(&mut self, state: SessionState) {
        if std::mem::replace(&mut self.state, state) != state {
            log::debug!("XR is now {state:?}");
            self.push_event(Event::StateChanged(state));
            self.update_worn();
        }
    }

    #[cold]
    fn trust_worn(&mut self) {
        self.stays_worn_until = None;
        self.update_worn();
    }

    fn update_worn(&mut self) {
        let visible = matches!(self.state, SessionState::Visible | SessionState::Focused);
        let worn = self.gives_frames() && self.presence.unwrap_or(visible);
        if self.stays_worn_until.is_some() && !worn && self.presence != Some(false) {
            return;
        }
        self.stays_worn_until = None;
        if std::mem::replace(&mut self.worn, worn) != worn {
            self.push_event(Event::WornChanged(worn));
        }
    }
}
