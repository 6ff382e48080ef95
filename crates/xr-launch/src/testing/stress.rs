//! A whole game on every preset, under a hostile runtime.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use xr_driver::Launch;
use xr_sim::Headset;

use super::Playtest;

/// The frames of trouble in each run.
const FRAMES: u64 = 30;
/// No one trouble, with the start of a session after it, accounts for this many empty frames.
const LONGEST_GAP: u64 = 24;

impl Playtest {
    /// Runs a game once for each seed, under [`Simulator::turn_hostile`] and on each of the presets
    /// in turn, of which this release has nine. The picture must never be gone for long. Once the
    /// runtime has calmed down, each eye must see something and the game must get input.
    ///
    /// An error names the seed, the preset and the trouble. `seed..seed + 1` runs that one again.
    ///
    /// [`Simulator::turn_hostile`]: xr_sim::Simulator::turn_hostile
    pub fn stress<A: clap::Args + Send + 'static>(
        run: fn(Launch, A) -> Result<()>,
        seeds: Range<u64>,
    ) -> Result<()> {
        Self::stress_with(&[], run, seeds, |_| Ok(()))
    }

    /// As [`stress`](Self::stress), with flags, and with a `check` of your own after each run.
    pub fn stress_with<A: clap::Args + Send + 'static>(
        flags: &[&str],
        run: fn(Launch, A) -> Result<()>,
        seeds: Range<u64>,
        mut check: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        ensure!(!seeds.is_empty(), "{seeds:?} holds no seed");
        let presets: Vec<_> = Headset::preset_names().collect();
        for seed in seeds {
            let preset = presets[(seed % presets.len() as u64) as usize];
            let mut troubles = Vec::new();
            let flags = [&["--headset", preset], flags].concat();
            let outcome = Self::start_with(flags, run).and_then(|mut game| {
                game.sim.turn_hostile(seed);
                let endured = game.endure();
                troubles = game.sim.calm_down();
                endured?;
                game.ensure_working()?;
                check(&mut game)?;
                game.quit()
            });
            outcome.with_context(|| format!("with seed {seed} on {preset}, after {troubles:?}"))?;
        }
        Ok(())
    }

    fn endure(&mut self) -> Result<()> {
        self.sim.keep_pictures(false);
        let mut gap = 0;
        for _ in 0..FRAMES {
            self.step(1)?;
            let is_shown = self.sim.last_frame().is_some_and(|frame| !frame.views().is_empty());
            gap = if is_shown { 0 } else { gap + 1 };
            ensure!(gap < LONGEST_GAP, "there was no picture for {gap} frames");
        }
        self.sim.keep_pictures(true);
        Ok(())
    }

    fn ensure_working(&mut self) -> Result<()> {
        // A loss that was announced in the last frame of trouble is still to come.
        self.step(2)?;
        self.step_until_shown()?;
        let before = self.sim.inputs_read();
        self.step(2)?;
        let has_actions = self.sim.live_handles().actions > 0;
        ensure!(!has_actions || self.sim.inputs_read() > before, "no action of the game is active");
        // An inset view may well see one colour.
        for view in 0..self.sim.headset().views.len().min(2) {
            let pixels = self.sim.picture(view)?.pixels;
            ensure!(
                pixels.iter().any(|it| *it != pixels[0]),
                "eye {view} sees only {:?}",
                pixels[0]
            );
        }
        Ok(())
    }
}
