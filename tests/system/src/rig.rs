use crate::Renderer;
use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};
use xr_interface::{
    BegunFrame, Event, FrameState, GraphicsNeed, Result, SessionState, SystemDescriptor,
    SystemInfo, WaitedFrame, XRSystemInterface,
};
use xr_sim::{ProjectionView, Simulator};

/// How long a test waits for something that must happen. A loaded machine needs far less.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// A simulator, an XR system on it, and an engine.
pub struct Rig {
    /// The runtime, and the user.
    pub sim: Simulator,
    /// The engine's submitting half.
    pub renderer: Renderer,
    /// The system under test.
    pub xr: Arc<dyn XRSystemInterface>,
    /// Every event that has been polled and not taken.
    pub events: Vec<Event>,
    descriptor: SystemDescriptor,
    /// Last, so that it runs once XR has been dropped.
    audit: Audit,
}

/// Fails the test if the simulator saw a rule broken, or has a handle left.
struct Audit(Option<Simulator>);

impl Drop for Audit {
    fn drop(&mut self) {
        if let Some(sim) = self.0.as_ref().filter(|_| !thread::panicking()) {
            sim.assert_no_violations();
            assert_eq!(sim.live_handles(), Default::default(), "handles were leaked");
        }
    }
}

impl Rig {
    pub(crate) fn new(
        sim: Simulator,
        xr: Arc<dyn XRSystemInterface>,
        descriptor: SystemDescriptor,
        renderer: Renderer,
    ) -> Self {
        let audit = Audit(Some(sim.clone()));
        Self { sim, renderer, xr, events: Vec::new(), descriptor, audit }
    }

    /// What the engine tells XR about itself.
    pub fn descriptor(&self) -> &SystemDescriptor {
        &self.descriptor
    }

    /// Initialises XR and the graphics. After an error the engine runs flat, and XR keeps trying.
    pub fn launch(&mut self) -> Result<Arc<SystemInfo>> {
        let info = self.xr.initialize_system(&self.descriptor)?;
        self.renderer.open(&*self.xr, GraphicsNeed::NewInstanceAndDevice)?;
        Ok(info)
    }

    /// Launches, and runs until a frame has been shown with focus.
    #[track_caller]
    pub fn start(&mut self) -> Arc<FrameState> {
        self.launch().expect("XR starts");
        self.run_until_focused()
    }

    /// Moves XR's events to [`events`](Self::events).
    pub fn poll(&mut self) {
        self.events.extend(std::iter::from_fn(|| self.xr.poll_event()));
    }

    /// One turn of the engine's loop. It gives the frame that was ended, drawn or not.
    pub fn turn(&mut self) -> Option<Arc<FrameState>> {
        let frame = self.try_wait()?;
        self.renderer.render(&*self.xr, frame).ok()
    }

    /// This many turns.
    pub fn turns(&mut self, count: usize) {
        for _ in 0..count {
            self.turn();
        }
    }

    /// A turn that must end a frame.
    #[track_caller]
    pub fn frame(&mut self) -> Arc<FrameState> {
        let frame = self.wait();
        self.renderer.render(&*self.xr, frame).expect("the frame is ended")
    }

    /// The start of a turn, which must give a frame.
    #[track_caller]
    pub fn wait(&mut self) -> WaitedFrame {
        self.try_wait().expect("there is a frame")
    }

    /// The start of a turn, which must begin a frame.
    #[track_caller]
    pub fn begin(&mut self) -> BegunFrame {
        let frame = self.wait();
        self.xr.begin_frame(frame).expect("the frame begins")
    }

    fn try_wait(&mut self) -> Option<WaitedFrame> {
        self.poll();
        self.renderer.maintain(&*self.xr);
        self.xr.wait_frame().ok()?
    }

    /// Turns until `is_done`, and fails with `goal` if that never comes.
    #[track_caller]
    pub fn run_until(&mut self, goal: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        self.run_until_some(goal, |rig, _| is_done(rig).then_some(()));
    }

    /// Turns until a frame is ended, drawn or not.
    #[track_caller]
    pub fn run_until_frame(&mut self) -> Arc<FrameState> {
        self.run_until_some("a frame is ended", |_, frame| frame)
    }

    /// Turns until the runtime accepts a frame with views, and gives that frame.
    #[track_caller]
    pub fn run_until_shown(&mut self) -> Arc<FrameState> {
        self.run_until_some("a frame is shown", |rig, frame| frame.filter(|it| rig.was_shown(it)))
    }

    /// Turns until XR is in `state`.
    #[track_caller]
    pub fn run_until_state(&mut self, state: SessionState) {
        self.run_until(&format!("XR is {state:?}"), |rig| rig.xr.session_state() == state);
    }

    /// Like [`run_until_shown`](Self::run_until_shown), for a frame that has input too.
    #[track_caller]
    pub fn run_until_focused(&mut self) -> Arc<FrameState> {
        self.run_until_some("a frame is shown with focus", |rig, frame| {
            frame.filter(|frame| frame.focused && rig.was_shown(frame))
        })
    }

    #[track_caller]
    pub(crate) fn run_until_some<T>(
        &mut self,
        goal: &str,
        mut check: impl FnMut(&mut Self, Option<Arc<FrameState>>) -> Option<T>,
    ) -> T {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            let frame = self.turn();
            let is_flat = frame.is_none();
            self.poll();
            if let Some(outcome) = check(self, frame) {
                return outcome;
            }
            if is_flat {
                thread::sleep(Duration::from_micros(50));
            }
        }
        let latest = &self.events[self.events.len().saturating_sub(12)..];
        panic!(
            "gave up waiting until {goal}; XR is {:?} after {latest:?}",
            self.xr.session_state()
        );
    }

    /// Whether the runtime's latest frame is this one, with its views.
    pub fn was_shown(&self, frame: &FrameState) -> bool {
        let latest = self.sim.last_frame();
        latest.is_some_and(|it| it.display_time == frame.display_time.0 && !it.views().is_empty())
    }

    /// The views of the runtime's latest frame.
    pub fn shown_views(&self) -> Vec<ProjectionView> {
        self.sim.last_frame().map(|frame| frame.views().to_vec()).unwrap_or_default()
    }

    /// Runs a [`frame`](Self::frame), and gives the views that the runtime got.
    #[track_caller]
    pub fn next_views(&mut self) -> Vec<ProjectionView> {
        self.frame();
        self.shown_views()
    }

    /// How many of the events polled so far `matches` holds for.
    pub fn count_events(&self, matches: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| matches(event)).count()
    }

    /// Leaves the checks at the end to the test, for one in which something outlives XR.
    pub fn skip_audit(&mut self) {
        self.audit.0 = None;
    }
}
