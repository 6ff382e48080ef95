//! Plays a whole game on the simulator, a frame at a time.

use std::ffi::OsString;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use xr_driver::{Launch, Signals};
use xr_sim::{Picture, SessionState, Simulator};

/// How long a wait lasts before it counts as a hang. Generous, for a busy machine with no GPU.
const PATIENCE: Duration = Duration::from_secs(120);
/// The height of a view, in pixels.
const HEIGHT: f32 = 250.0;

/// A game that runs on a thread of its own, on a small simulated headset and with no window.
///
/// Between steps the game is held in its wait for a frame, so a test acts as the user and then
/// says how many frames pass. With no session to wait on, the game runs freely. Dropping a
/// `Playtest` quits the game.
///
/// ```no_run
/// # fn run(_: xr_launch::Launch, _: xr_launch::NoFlags) -> anyhow::Result<()> { Ok(()) }
/// use xr_launch::xr_sim::{Button, Hand};
///
/// let mut game = xr_launch::Playtest::start(run)?;
/// game.sim.press(Hand::Right, Button::Trigger);
/// game.step(2)?;
/// assert_eq!(game.color_toward([0.0, 1.5, -2.0])?, [255, 0, 0]);
/// game.quit()?;
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
pub struct Playtest {
    /// The headset, its runtime and its user.
    pub sim: Simulator,
    signals: Arc<Signals>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Playtest {
    /// Starts the function that [`main!`](crate::main) is given, and steps until it is shown.
    pub fn start<A: clap::Args + Send + 'static>(
        run: impl FnOnce(Launch, A) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        Self::start_with([""; 0], run)
    }

    /// As [`start`](Self::start), with flags such as `["--headset", "index"]`.
    pub fn start_with<A: clap::Args + Send + 'static>(
        flags: impl IntoIterator<Item = impl Into<OsString>>,
        run: impl FnOnce(Launch, A) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let (mut options, own) = crate::parse_arguments("playtest", flags)?;
        options.no_window = true;
        let (launch, sim) = crate::connect("playtest", options)?;
        let sim = sim.context("a playtest needs -xr=sim")?;
        let mut game = Self::spawn(launch, sim, |launch| run(launch, own))?;
        game.step_until_shown()?;
        Ok(game)
    }

    /// Starts `run` on what [`connect`](crate::connect) or [`connect_with`](crate::connect_with)
    /// gave, and returns at once. Faults and extensions can so be in place from the start.
    pub fn spawn(
        launch: Launch,
        sim: Simulator,
        run: impl FnOnce(Launch) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        sim.set_headset(|headset| {
            let height = headset.views.first().map_or(HEIGHT, |view| view.size[1] as f32);
            *headset = headset.clone().scaled((HEIGHT / height).min(1.0));
        });
        sim.keep_pictures(true);
        sim.limit_frames(Some(sim.frames_waited()));
        let signals = launch.signals.clone();
        let thread = thread::Builder::new().name("game".into()).spawn(|| run(launch))?;
        Ok(Self { sim, signals, thread: Some(thread) })
    }

    /// Steps until the runtime has accepted this many more frames.
    pub fn step(&mut self, frames: u64) -> Result<()> {
        let goal = self.sim.frames_ended().saturating_add(frames);
        self.step_until(&format!("{frames} frames"), |sim| sim.frames_ended() >= goal)
    }

    /// Steps until a new frame has been shown with focus, as after a loss.
    pub fn step_until_shown(&mut self) -> Result<()> {
        let first = self.sim.frames_waited();
        self.step_until("a frame shown with focus", |sim| {
            let shown = sim.last_frame().filter(|it| it.index >= first && !it.views().is_empty());
            shown.is_some() && sim.session_state() == Some(SessionState::FOCUSED)
        })
    }

    /// Steps until `is_done`, which is asked between frames and while there is no session running.
    /// It fails, naming `goal`, if the game ends first or two minutes pass.
    pub fn step_until(
        &mut self,
        goal: &str,
        mut is_done: impl FnMut(&Simulator) -> bool,
    ) -> Result<()> {
        wait_for(goal, || {
            if self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
                self.join().with_context(|| format!("the game failed before {goal}"))?;
                bail!("the game ended before {goal}");
            }
            let is_held = self.sim.is_at_frame_limit();
            let is_idle = matches!(self.sim.session_state(), None | Some(SessionState::IDLE));
            if (is_held || is_idle) && is_done(&self.sim) {
                return Ok(true);
            }
            if is_held {
                self.sim.limit_frames(Some(self.sim.frames_waited() + 1));
            }
            Ok(false)
        })
    }

    /// What each eye saw in the latest frame.
    pub fn pictures(&self) -> Result<Vec<Picture>> {
        Ok(self.sim.pictures()?)
    }

    /// The sRGB colour that the left eye saw in the latest frame, toward a point of the room.
    pub fn color_toward(&self, point: [f32; 3]) -> Result<[u8; 3]> {
        let color = self.sim.picture(0)?.color_toward(point);
        color.with_context(|| format!("{point:?} is out of view"))
    }

    /// Asks the game to quit, as Ctrl-C does, and then does [`finish`](Self::finish).
    pub fn quit(self) -> Result<()> {
        self.signals.quit();
        self.finish()
    }

    /// Lets the game run to its own end. It fails if the game does, if a rule of OpenXR was broken,
    /// or if a handle is left.
    pub fn finish(mut self) -> Result<()> {
        self.run_to_end()?;
        let violations: Vec<_> = self.sim.violations().iter().map(ToString::to_string).collect();
        ensure!(violations.is_empty(), "OpenXR's rules were broken:\n{}", violations.join("\n"));
        let live = self.sim.live_handles();
        ensure!(live.total() == 0, "the game left handles behind: {live:?}");
        Ok(())
    }

    fn run_to_end(&mut self) -> Result<()> {
        self.sim.limit_frames(None);
        // Taken first, so that a game that hangs is waited for only once.
        let thread = self.thread.take().context("the game has already ended")?;
        wait_for("the game to end", || Ok(thread.is_finished()))?;
        outcome_of(thread)
    }

    fn join(&mut self) -> Result<()> {
        self.thread.take().map_or(Ok(()), outcome_of)
    }
}

impl Drop for Playtest {
    fn drop(&mut self) {
        // A process that exits while a thread is inside the GPU driver may crash.
        self.signals.quit();
        let _ = self.run_to_end();
    }
}

fn outcome_of(thread: JoinHandle<Result<()>>) -> Result<()> {
    thread.join().map_err(|_| anyhow!("the game panicked"))?
}

pub(super) fn wait_for(goal: &str, mut is_done: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_done()? {
        ensure!(start.elapsed() < PATIENCE, "waited {PATIENCE:?} in vain for {goal}");
        thread::sleep(Duration::from_micros(500));
    }
    Ok(())
}
