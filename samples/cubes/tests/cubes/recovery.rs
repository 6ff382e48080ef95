//! The sample outlives its headset, its runtime and its GPU device.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use game_sweep::Game;
use xr_host::{Launch, Options};
use xr_interface::Event;
use xr_launch::Playtest;
use xr_sim::Loss;

use crate::support::{Program, Room, Running, check_every_cube};

struct Cubes;

impl Game for Cubes {
    type Flags = Options;

    const PROGRAM: &str = Program::PATH;
    const FIRST_SEED: u64 = 100;
    const VARIANTS: &[&str] = &["", "--pipelined"];

    fn run(launch: Launch, options: Options) -> Result<()> {
        cubes::run(launch, options)
    }

    fn check(game: &mut Playtest) -> Result<()> {
        let room = Room { squeeze: [1.0, 0.0], ..Room::with_every_cube_in_view() };
        check_every_cube(game, &room).map(drop)
    }

    #[cfg(target_os = "linux")]
    fn check_on_monado(run: &mut game_sweep::monado::Run, round: u32) -> Result<()> {
        let mut room = Room::at_start();
        room.hands[0].translation.y += 0.08 * round as f32;
        crate::monado::wait_for_room(run, &room)
    }
}

game_sweep::tests!(Cubes);

// These two look inside the host, which the sweep cannot.

#[test]
fn while_the_runtime_is_down_it_is_told_so_and_runs_flat_without_spinning() -> Result<()> {
    for flags in Cubes::VARIANTS {
        let mut run = Running::start(flags)?;
        run.sim.kill_runtime(Loss::Sudden);
        let is_loss = |event: &Event| matches!(event, Event::Lost(_));
        run.wait("the loss", |seen| seen.events.iter().any(is_loss))?;
        // A slow machine only helps it pass.
        let (start, goal) = (Instant::now(), run.seen().flat_steps + 30);
        run.wait("30 flat turns", |seen| seen.flat_steps >= goal)?;
        ensure!(start.elapsed() > Duration::from_millis(300), "30 turns in {:?}", start.elapsed());
        run.quit()?;
    }
    Ok(())
}

#[test]
fn a_lost_gpu_device_is_replaced() -> Result<()> {
    for flags in Cubes::VARIANTS {
        let mut run = Running::start(flags)?;
        for made in 2..4 {
            run.seen().device.take().context("no device")?.simulate_loss();
            run.wait("a new device", |seen| seen.devices_made == made)?;
            run.run_headset_frames(3)?;
        }
        Cubes::check(&mut run)?;
        run.quit()?;
    }
    Ok(())
}
