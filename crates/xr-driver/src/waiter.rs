//! The waiting half: events, pacing, and the choice between the headset and a flat picture.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use xr_interface::{Event, SessionState, WaitedFrame, XRSystemInterface};

use crate::{Launch, Signals};

/// The time between flat frames.
const FLAT_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// How often XR is polled while the application is in the background.
const PAUSED_PERIOD: Duration = Duration::from_millis(100);
const LONGEST_STEP: Duration = Duration::from_millis(100);

/// Where a turn's picture goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// Nobody would see it. An XR frame is still begun and ended.
    #[default]
    Nowhere,
    /// The XR frame's views.
    Headset,
    /// There is no session, so flat frames are the run's frames.
    Flat,
    /// The window is kept alive while a headset starts or is not worn. `--frames` does not count it.
    WindowOnly,
}

/// The waiting half of a frame loop. A [`Driver`](crate::Driver) has one; an engine that simulates
/// on another thread than it draws on makes its own.
#[derive(Debug)]
pub struct Waiter {
    pub(crate) xr: Option<Arc<dyn XRSystemInterface>>,
    pub(crate) signals: Arc<Signals>,
    has_window: bool,
    /// Like the simulator's virtual clock, this lets a flat run that nobody watches repeat exactly.
    has_virtual_clock: bool,
    flat_period: Duration,
    last_turn: Instant,
    delta: Duration,
}

impl Waiter {
    /// A waiter for an engine that has a window, and no [`Launch`].
    pub fn new(xr: Option<Arc<dyn XRSystemInterface>>) -> Self {
        Self {
            xr,
            signals: Arc::default(),
            has_window: true,
            has_virtual_clock: false,
            flat_period: FLAT_PERIOD,
            last_turn: Instant::now(),
            delta: Duration::ZERO,
        }
    }

    /// A waiter that follows the launch's flags and signals.
    pub fn for_launch(launch: &Launch) -> Self {
        let Launch { xr, options, signals, .. } = launch;
        Self {
            signals: signals.clone(),
            has_window: !options.no_window,
            has_virtual_clock: xr.is_none() && options.no_window && options.frames.is_some(),
            ..Self::new(xr.clone())
        }
    }

    /// For an engine whose window paces its flat frames: [`wait`](Self::wait) then does not.
    #[must_use]
    pub fn without_flat_pacing(self) -> Self {
        Self { flat_period: Duration::ZERO, ..self }
    }

    /// Passes on XR's events, and waits for its next frame. With no frame to give, it paces the
    /// loop at 60 Hz.
    ///
    /// [`Event::Exited`] asks the run to quit, unless it [outlives XR](Signals::set_outlives_xr).
    pub fn wait(&mut self, mut on_event: impl FnMut(Event)) -> Option<WaitedFrame> {
        let mut had_events = false;
        let frame = self.xr.as_deref().and_then(|xr| {
            while let Some(event) = xr.poll_event() {
                had_events = true;
                if matches!(event, Event::Exited)
                    && !self.signals.switching_xr_off.swap(false, Ordering::Relaxed)
                    && !self.signals.outlives_xr()
                {
                    self.signals.quit();
                }
                on_event(event);
            }
            // A failed wait costs this frame alone, and XR has logged why.
            xr.wait_frame().ok().flatten()
        });
        self.delta = match &frame {
            Some(frame) => frame.delta,
            None if self.has_virtual_clock => FLAT_PERIOD,
            // The submitting half may have a session to begin.
            None if had_events => self.pace(Duration::ZERO),
            None if self.signals.is_paused() => self.pace(PAUSED_PERIOD),
            None => self.pace(self.flat_period),
        };
        frame
    }

    /// What it follows.
    pub fn signals(&self) -> &Arc<Signals> {
        &self.signals
    }

    /// How far to step the world after the last [`wait`](Self::wait), with or without a frame.
    pub fn delta(&self) -> Duration {
        self.delta
    }

    /// Where the picture goes for what [`wait`](Self::wait) returned.
    pub fn destination(&self, frame: Option<&WaitedFrame>) -> Destination {
        use SessionState::{Connected, Off, Searching};

        let xr = self.xr.as_deref();
        let prefers_window = || self.has_window && !xr.is_some_and(|xr| xr.is_worn());
        if frame.is_some_and(|frame| frame.should_render) && !prefers_window() {
            return Destination::Headset;
        }
        if self.signals.is_paused() {
            return Destination::Nowhere;
        }
        match xr.map(|xr| xr.session_state()) {
            None | Some(Off | Searching | Connected) => Destination::Flat,
            Some(_) if prefers_window() => Destination::WindowOnly,
            Some(_) => Destination::Nowhere,
        }
    }

    /// Sleeps until `period` after the last turn, or until a signal comes, and returns the step.
    #[inline(never)]
    fn pace(&mut self, period: Duration) -> Duration {
        if let Some(remaining) = period.checked_sub(self.last_turn.elapsed()) {
            self.signals.nap(remaining);
        }
        let previous = std::mem::replace(&mut self.last_turn, Instant::now());
        (self.last_turn - previous).min(LONGEST_STEP)
    }
}
