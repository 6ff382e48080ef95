use crate::{
    backend::{Services, Session},
    lifecycle::Shared,
};
use std::fmt;
use xr_interface::{Event, FeatureEvent, Payload, Result, SystemInfo};

/// What a [`Feature`](super::Feature) can reach during one hook.
pub struct Context<'a> {
    session: Option<(&'a dyn Session, &'a SystemInfo, &'a mut Services)>,
    shared: &'a Shared,
    /// The other half may finish beginning the session before `start` has run.
    pub(super) awaits_start: bool,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        session: Option<(&'a dyn Session, &'a SystemInfo, &'a mut Services)>,
        shared: &'a Shared,
    ) -> Self {
        Self { session, shared, awaits_start: false }
    }

    /// The session's service of type `S`. There is none without a session, or on a runtime that
    /// lacks the feature.
    pub fn service<S: ?Sized + 'static>(&mut self) -> Option<&mut S> {
        self.session.as_mut()?.2.get()
    }

    /// Whether the session has begun, and is neither stopping nor lost.
    pub fn is_running(&self) -> bool {
        !self.awaits_start && self.shared.lock().gives_frames()
    }

    /// Sends the engine an [`Event::Feature`]. Events that nobody polls are dropped in time, so
    /// what one says should be readable as state too.
    pub fn send(&mut self, event: impl Payload) {
        self.shared.push_event(Event::Feature(FeatureEvent::new(event)));
    }

    pub(super) fn session(&self) -> Option<(&'a dyn Session, &'a SystemInfo)> {
        self.session.as_ref().map(|&(session, info, _)| (session, info))
    }

    #[inline]
    pub(super) fn report(&self, result: Result<()>) {
        let _ = self.shared.optional_call(result);
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Context").finish_non_exhaustive()
    }
}
