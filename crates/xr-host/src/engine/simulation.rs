//! The waiting half: input from the window, the wait, and the app's step.

use std::time::{Duration, Instant};

use xr_driver::{Body, Destination, Launch, Waiter};
use xr_interface::{Event, WaitedFrame};
use xr_window::Window;

use super::FramePacket;
use crate::{App, Options, Tick};

/// How long a windowless run waits for frames before it says what it is waiting for.
const QUIET_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Simulation<'a, A> {
    launch: &'a Launch,
    window: Option<&'a Window>,
    app: A,
    measures: bool,
    waiter: Waiter,
    /// Those that the app has yet to see.
    events: Vec<Event>,
    body: Body,
    waited: Duration,
}

impl<'a, A: App> Simulation<'a, A> {
    pub(super) fn new(
        launch: &'a Launch,
        options: &Options,
        window: Option<&'a Window>,
        app: A,
    ) -> Self {
        Self {
            launch,
            window,
            app,
            measures: options.report.is_some(),
            waiter: Waiter::for_launch(launch),
            events: Vec::new(),
            body: xr_window::resting_body(),
            waited: Duration::ZERO,
        }
    }

    /// Waits for the next turn and fills `packet` with it.
    pub(super) fn step(&mut self, packet: &mut FramePacket) {
        let launch = self.launch;
        if let Some(window) = self.window {
            self.body = window.follow_input(launch);
        }
        packet.frame = self.wait();
        packet.woke = self.measures.then(Instant::now);
        packet.destination = self.waiter.destination(packet.frame.as_ref());
        let is_seen = packet.destination != Destination::Nowhere;
        self.mention_long_wait(is_seen);

        packet.last = launch.should_quit();
        if packet.frame.is_some() || is_seen || packet.last {
            // With two threads, how many frames go undrawn at the start depends on how they meet.
            self.update_app(packet, if is_seen { self.waiter.delta() } else { Duration::ZERO });
            packet.last = launch.should_quit();
        }
    }

    fn wait(&mut self) -> Option<WaitedFrame> {
        profiling::scope!("wait");
        self.waiter.wait(|event| {
            match event {
                _ if self.window.is_none() || self.launch.should_quit() => {}
                Event::Exited => log::info!("XR has ended: X starts it again"),
                Event::WornChanged(false) => log::info!("carrying on in the window"),
                _ => {}
            }
            self.events.push(event);
        })
    }

    fn update_app(&mut self, packet: &mut FramePacket, delta: Duration) {
        profiling::scope!("simulate");
        let tick = Tick {
            frame: packet.frame.as_ref().map(WaitedFrame::snapshot),
            flat: packet.destination != Destination::Headset,
            delta,
            events: &self.events,
            body: &self.body,
            signals: &self.launch.signals,
        };
        self.app.update(&tick, &mut packet.scene);
        packet.flat_camera = self.app.flat_camera(self.body.head);
        self.events.clear();
    }

    fn mention_long_wait(&mut self, is_seen: bool) {
        let before = self.waited;
        self.waited = if is_seen { Duration::ZERO } else { before + self.waiter.delta() };
        if before < QUIET_WAIT && self.waited >= QUIET_WAIT {
            log::info!("the runtime asks for no pictures: waiting for the headset to be put on");
        }
    }
}
