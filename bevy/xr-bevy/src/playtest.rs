//! An app on the simulator, a frame at a time, in a test.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use bevy::prelude::{App, State};
use bevy::render::pipelined_rendering::RenderExtractApp;
use xr_launch::xr_sim::Simulator;
use xr_launch::{Launch, NoFlags};

use crate::XRState;
use crate::outcome::Outcome;

/// Generous, for a busy machine that compiles shaders with no GPU.
const PATIENCE: Duration = Duration::from_secs(300);
/// The height of a view, in pixels.
const HEIGHT: f32 = 250.0;

/// An app that runs on the test's own thread, on a small simulated headset and with no window.
/// Rendering is not pipelined here, so after a step the pictures show the world as it then is.
///
/// ```no_run
/// # fn app(_: xr_bevy::prelude::Launch) -> anyhow::Result<bevy::app::App> { todo!() }
/// use xr_bevy::xr_launch::xr_sim::{Button, Hand};
///
/// let mut game = xr_bevy::Playtest::start(app)?;
/// game.sim.press(Hand::Right, Button::Trigger);
/// game.step(2)?;
/// assert_eq!(game.color_toward([0.0, 1.5, -2.0])?, [255, 0, 0]);
/// game.quit()?;
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Playtest {
    /// The app, with its world.
    pub app: App,
    /// The headset, its runtime and its user.
    pub sim: Simulator,
}

impl Playtest {
    /// Starts the app that `build` makes with [`XRPlugin::new`](crate::XRPlugin::new), and steps
    /// until it is shown.
    pub fn start(build: impl FnOnce(Launch) -> Result<App>) -> Result<Self> {
        Self::start_with([""; 0], build)
    }

    /// As [`start`](Self::start), with flags such as `["--headset", "index"]`.
    pub fn start_with(
        flags: impl IntoIterator<Item = impl Into<OsString>>,
        build: impl FnOnce(Launch) -> Result<App>,
    ) -> Result<Self> {
        let (mut options, NoFlags { .. }) = xr_launch::parse_arguments("playtest", flags)?;
        options.no_window = true;
        let (launch, sim) = xr_launch::connect("playtest", options)?;
        let sim = sim.context("a playtest needs -xr=sim")?;
        sim.set_headset(|headset| {
            let tallest =
                headset.views.iter().map(|view| view.size[1] as f32).fold(HEIGHT, f32::max);
            *headset = headset.clone().scaled(HEIGHT / tallest);
        });
        sim.keep_pictures(true);

        let mut app = build(launch)?;
        ensure!(app.world().contains_resource::<Outcome>(), "the app has no XRPlugin");
        app.remove_sub_app(RenderExtractApp);
        app.finish();
        app.cleanup();
        let mut game = Self { app, sim };
        game.step_until_shown()?;
        Ok(game)
    }

    /// Updates the app this many times. While a session runs, each update is one of its frames.
    pub fn step(&mut self, updates: u64) -> Result<()> {
        for _ in 0..updates {
            self.app.update();
            if let Some(exit) = self.app.should_exit() {
                self.app.world().resource::<Outcome>().take()?;
                bail!("the app ended with {exit:?}");
            }
        }
        Ok(())
    }

    /// Steps until a new frame has been shown with focus, as after a loss.
    pub fn step_until_shown(&mut self) -> Result<()> {
        let first = self.sim.frames_waited();
        self.step_until("a frame shown with focus, which takes an XRRig", |game| {
            let is_new =
                |it: &xr_launch::xr_sim::Frame| it.index >= first && !it.views().is_empty();
            game.sim.last_frame().as_ref().is_some_and(is_new)
                && *game.app.world().resource::<State<XRState>>().get() == XRState::Focused
        })
    }

    /// Steps until `is_done`. It fails, naming `goal`, if five minutes pass.
    pub fn step_until(
        &mut self,
        goal: &str,
        mut is_done: impl FnMut(&mut Self) -> bool,
    ) -> Result<()> {
        let start = Instant::now();
        while !is_done(self) {
            ensure!(start.elapsed() < PATIENCE, "waited {PATIENCE:?} in vain for {goal}");
            self.step(1)?;
        }
        Ok(())
    }

    /// The sRGB colour that the left eye saw in the latest frame, toward a point of the room.
    pub fn color_toward(&self, point: [f32; 3]) -> Result<[u8; 3]> {
        self.sim
            .picture(0)?
            .color_toward(point)
            .with_context(|| format!("{point:?} is out of view"))
    }

    /// Ends the app. It fails if the app has, if a rule of OpenXR was broken, or if a handle is left.
    pub fn quit(self) -> Result<()> {
        let outcome = self.app.world().resource::<Outcome>().clone();
        drop(self.app);
        outcome.take()?;
        let (violations, live) = (self.sim.violations(), self.sim.live_handles());
        ensure!(violations.is_empty(), "OpenXR's rules were broken: {violations:#?}");
        ensure!(live.total() == 0, "the app left handles behind: {live:?}");
        Ok(())
    }
}
