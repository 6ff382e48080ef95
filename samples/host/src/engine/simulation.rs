//! The waiting half: events, pacing, the choice between headset and flat, and the sample's step.

use std::time::{Duration, Instant};

use sample_launch::{Body, Launch};
use xr_interface::{Event, SessionState, WaitedFrame, XRSystemInterface};

use super::pacer::{FLAT_PERIOD, Pacer};
use super::{Draw, Packet};
use crate::desktop::{Controls, Desktop, Request};
use crate::{Options, Sample, Tick};

/// How often XR is polled while the application is in the background.
const PAUSED_PERIOD: Duration = Duration::from_millis(100);
/// How long a windowless run waits for frames before it says what it is waiting for.
const QUIET_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Simulation<'a, S> {
    launch: &'a Launch,
    desktop: Option<&'a Desktop>,
    sample: S,
    measures: bool,
    pacer: Pacer,
    /// Those that the sample has yet to see.
    events: Vec<Event>,
    body: Body,
    puppet_is_worn: bool,
    waited: Duration,
}

impl<'a, S: Sample> Simulation<'a, S> {
    pub(super) fn new(
        launch: &'a Launch,
        options: &Options,
        desktop: Option<&'a Desktop>,
        sample: S,
    ) -> Self {
        Self {
            launch,
            desktop,
            sample,
            measures: options.report.is_some(),
            pacer: Pacer::new(),
            events: Vec::new(),
            body: Controls::default().body(),
            puppet_is_worn: true,
            waited: Duration::ZERO,
        }
    }

    /// Waits for the next turn and fills `packet` with it.
    pub(super) fn step(&mut self, packet: &mut Packet) {
        let launch = self.launch;
        self.follow_desktop();
        let had_news = launch.xr.as_deref().is_some_and(|xr| self.poll_events(xr));
        packet.frame = launch.xr.as_deref().and_then(|xr| {
            profiling::scope!("wait");
            // A failed wait costs this frame alone, and XR has logged why.
            xr.wait_frame().ok().flatten()
        });
        let delta = match &packet.frame {
            Some(frame) => frame.delta,
            None => self.pace(had_news),
        };
        packet.woke = self.measures.then(Instant::now);
        packet.draw = self.choose_drawing(packet.frame.as_ref());
        self.mention_long_wait(packet.draw, delta);

        packet.last = launch.signals.should_quit();
        if packet.frame.is_some() || packet.draw != Draw::Nothing || packet.last {
            self.update_sample(packet, delta);
            packet.last = launch.signals.should_quit();
        }
    }

    fn update_sample(&mut self, packet: &mut Packet, delta: Duration) {
        profiling::scope!("simulate");
        let tick = Tick {
            frame: packet.frame.as_ref().map(WaitedFrame::snapshot),
            flat: packet.draw != Draw::Headset,
            // With two threads, how many frames go undrawn at the start depends on how they meet.
            delta: if packet.draw == Draw::Nothing { Duration::ZERO } else { delta },
            events: &self.events,
            body: &self.body,
            signals: &self.launch.signals,
        };
        self.sample.update(&tick, &mut packet.scene);
        packet.flat_camera = self.sample.flat_camera(self.body.head);
        self.events.clear();
    }

    /// Returns whether there were any.
    fn poll_events(&mut self, xr: &dyn XRSystemInterface) -> bool {
        let known = self.events.len();
        while let Some(event) = xr.poll_event() {
            match (&event, self.desktop) {
                (Event::Exited, None) => self.launch.signals.quit(),
                (Event::Exited, Some(_)) => log::info!("XR has ended: X starts it again"),
                (Event::WornChanged(false), Some(_)) => log::info!("carrying on in the window"),
                _ => {}
            }
            self.events.push(event);
        }
        self.events.len() > known
    }

    /// Stands in for `wait_frame`.
    fn pace(&mut self, had_news: bool) -> Duration {
        let Launch { xr, options, signals, .. } = self.launch;
        // Like the simulator's virtual clock, this lets a run that nobody watches repeat exactly.
        if xr.is_none() && self.desktop.is_none() && options.frames.is_some() {
            return FLAT_PERIOD;
        }
        let period = if had_news {
            // The submitting half may have a session to begin.
            Duration::ZERO
        } else if signals.is_paused() {
            PAUSED_PERIOD
        } else {
            FLAT_PERIOD
        };
        self.pacer.wait(period, signals)
    }

    fn choose_drawing(&self, frame: Option<&WaitedFrame>) -> Draw {
        let xr = self.launch.xr.as_deref();
        let prefers_window = || self.desktop.is_some() && !xr.is_some_and(|xr| xr.is_worn());
        if frame.is_some_and(|frame| frame.should_render) && !prefers_window() {
            return Draw::Headset;
        }
        if self.launch.signals.is_paused() {
            return Draw::Nothing;
        }
        match xr.map(|xr| xr.session_state()) {
            None | Some(SessionState::Off | SessionState::Searching | SessionState::Connected) => {
                Draw::Flat
            }
            Some(_) if prefers_window() => Draw::Interlude,
            Some(_) => Draw::Nothing,
        }
    }

    fn mention_long_wait(&mut self, draw: Draw, delta: Duration) {
        let before = self.waited;
        self.waited = if draw == Draw::Nothing { before + delta } else { Duration::ZERO };
        if before < QUIET_WAIT && self.waited >= QUIET_WAIT {
            log::info!("the runtime asks for no pictures: waiting for the headset to be put on");
        }
    }

    /// Passes mouse and keyboard on to the simulated user, ahead of the frame that samples them.
    fn follow_desktop(&mut self) {
        let Some(desktop) = self.desktop else { return };
        let Launch { xr, puppet, .. } = self.launch;
        self.body = desktop.controls.lock().advance(Instant::now());
        if let Some(puppet) = puppet {
            puppet.pose(&self.body);
        }
        while let Some(request) = desktop.next_request() {
            match (request, puppet, xr) {
                (Request::ToggleWorn, Some(puppet), _) => {
                    self.puppet_is_worn = !self.puppet_is_worn;
                    puppet.set_worn(self.puppet_is_worn);
                }
                (Request::Recenter, Some(puppet), _) => puppet.recenter(),
                (Request::ToggleXR, _, Some(xr)) => match xr.session_state() {
                    SessionState::Off => xr.enter_xr(),
                    _ => xr.exit_xr(),
                },
                _ => {}
            }
        }
    }
}
