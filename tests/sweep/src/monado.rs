//! A game on a real runtime, judged by its compositor's own picture.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use xr_lab::picture::{self, RgbaImage};
use xr_lab::{Compositor, Monado, MonadoOptions, Process};

use crate::{Game, RHI};

/// What XR logs when it sends `Event::Lost`, and when it enters the state that has input.
const LOST: &str = "XR was lost";
const FOCUSED: &str = "XR is now Focused";

/// How far each eye of the remote driver's headset is to the right of the head, in metres.
pub const EYE_OFFSETS: [f32; 2] = [-0.0315, 0.0315];

/// The tangent of the angle to an eye's right edge: it sees 85 degrees across.
pub fn right_tangent() -> f32 {
    42.5f32.to_radians().tan()
}

/// A game's program, with a Monado of its own.
#[derive(Debug)]
pub struct Run {
    /// The program.
    pub game: Process,
    /// The runtime.
    pub monado: Monado,
}

impl Run {
    /// Starts a Monado whose picture can be read, and the program that `start` spawns on it.
    pub fn start(start: impl FnOnce(&Monado) -> Result<Process>) -> Result<Self> {
        let options = MonadoOptions { compositor: Compositor::Offscreen, ..Default::default() };
        let monado = Monado::start(options)?;
        Ok(Self { game: start(&monado)?, monado })
    }

    /// Waits until `check` passes in both eyes, which it is given at half size with their numbers.
    pub fn wait_to_see(&mut self, check: impl Fn(&RgbaImage, usize) -> Result<()>) -> Result<()> {
        let (mut judged, mut verdict) = (RgbaImage::default(), Ok(()));
        let seen = self.game.wait_until("the right picture", |_| {
            let both = self.monado.picture()?;
            if both == judged {
                return Ok(None);
            }
            let halves = picture::halves(&picture::thumbnail(&both, 480, 270));
            verdict = halves.iter().enumerate().try_for_each(|(eye, half)| check(half, eye));
            judged = both;
            Ok(verdict.is_ok().then_some(()))
        });
        let path = picture::keep(&judged, "on-monado")?;
        seen.with_context(|| format!("{verdict:?}; see {}", path.display()))
    }

    /// Waits until `text` is logged after the first `start` bytes of the output.
    fn wait_for_log(&mut self, start: usize, text: &str) -> Result<()> {
        self.game.wait_until(text, |game| Ok(game.output()?[start..].contains(text).then_some(())))
    }
}

/// Each time that the service is killed, the game is told once, and gets focus and a picture again.
pub fn the_picture_is_back_after_each_of_five_restarts<G: Game>() -> Result<()> {
    let mut run = Run::start(|monado| {
        let mut command = monado.command(G::PROGRAM);
        command.args([RHI, "-xr=openxr", "--no-window"]).env("RUST_LOG", "info,xr_core=debug");
        Process::spawn(&mut command)
    })?;
    G::check_on_monado(&mut run, 0)?;
    for round in 1..=5 {
        let before = run.game.output()?.len();
        run.monado.kill();
        run.wait_for_log(before, LOST)?;
        // Longer each time, as the retries slow down.
        std::thread::sleep(Duration::from_millis(600) * (round - 1));
        run.monado.restart()?;
        run.wait_for_log(before, FOCUSED)?;
        G::check_on_monado(&mut run, round).with_context(|| format!("restart {round}"))?;
        let since = &run.game.output()?[before..];
        let counts = [LOST, FOCUSED].map(|text| since.matches(text).count());
        ensure!(counts == [1, 1], "restart {round} took more than one try:\n{since}");
    }
    run.game.interrupt()?;
    run.game.finish().map(drop)
}
