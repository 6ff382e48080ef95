use super::Teardown;
use crate::Config;
use std::time::{Duration, Instant};
use xr_interface::{Error, ResultCode};

/// Failed frame calls, with no clean frame between them, after which the session is remade.
const MAX_FRAME_ERRORS: u32 = 16;
/// Distinct failures that are remembered, so that each is logged once and not on every frame.
const MAX_LOGGED: usize = 32;

/// What has gone wrong lately, and so how much to destroy and when to try again.
#[derive(Default)]
pub(super) struct RetryState {
    frame_errors: u32,
    /// Sessions in a row that could not be made, or failed before they had proved themselves.
    failed_sessions: u32,
    opened_at: Option<Instant>,
    retry_at: Option<Instant>,
    logged: Vec<Error>,
}

impl RetryState {
    /// Says whether `error` has not been reported since XR last worked, and remembers it.
    pub(super) fn is_first_report(&mut self, error: &Error) -> bool {
        let is_first = self.logged.len() < MAX_LOGGED && !self.logged.contains(error);
        if is_first {
            self.logged.push(error.clone());
        }
        is_first
    }

    /// Counts a failed frame call, and says whether that was one too many.
    pub(super) fn count_frame_error(&mut self) -> bool {
        self.frame_errors += 1;
        self.frame_errors >= MAX_FRAME_ERRORS
    }

    pub(super) fn has_failures(&self) -> bool {
        self.frame_errors > 0 || self.failed_sessions > 0
    }

    /// A frame went through with no failure. Only one that was drawn proves the session: the first
    /// frames of a session that can never draw are clean too.
    pub(super) fn clean_frame(&mut self, was_drawn: bool) {
        self.frame_errors = 0;
        if was_drawn {
            (self.failed_sessions, self.retry_at) = (0, None);
        }
    }

    pub(super) fn session_opened(&mut self) {
        self.opened_at = Some(Instant::now());
    }

    pub(super) fn session_closed(&mut self) {
        (self.frame_errors, self.opened_at) = (0, None);
    }

    /// Counts a failed session. Each in a row waits longer before the next try.
    pub(super) fn session_failed(&mut self, config: &Config) {
        let longest = config.max_retry_delay.saturating_mul(10);
        if let Some(opened_at) = self.opened_at {
            // A session that idles while the headset rests proves itself by lasting.
            if opened_at.elapsed() > longest {
                self.failed_sessions = 0;
            }
            if self.failed_sessions == 0 {
                self.logged.clear();
            }
        }
        let delay = config.retry_delay.saturating_mul((1 << self.failed_sessions.min(16)) - 1);
        self.retry_at = Instant::now().checked_add(Duration::min(delay, longest));
        self.failed_sessions = self.failed_sessions.saturating_add(1);
    }

    /// How much to destroy after `error`. Each failure in a row destroys more.
    pub(super) fn teardown(&self, error: &Error) -> Teardown {
        match (error.code(), self.failed_sessions) {
            (ResultCode::InstanceLost, _) | (_, 4..) => Teardown::Instance,
            (ResultCode::SessionLost, _) | (_, 2..) => Teardown::Device,
            _ => Teardown::Session,
        }
    }

    pub(super) fn is_retry_due(&self) -> bool {
        self.retry_at.is_none_or(|time| Instant::now() >= time)
    }
}
