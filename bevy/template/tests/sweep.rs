//! The unedited template survives all that cubes does.

use anyhow::Result;
use game_sweep::{Game, template};
use xr_launch::{Launch, Playtest};

/// Where the red thing starts.
const STAND: [f32; 3] = [0.0, 1.2, -0.6];

struct Template;

impl Game for Template {
    type Flags = xr_launch::NoFlags;

    const FIRST_SEED: u64 = 500;
    const MOST_SEEDS: usize = 3;
    const PROGRAM: &str = env!("CARGO_BIN_EXE_template-bevy");

    fn run(launch: Launch, flags: Self::Flags) -> Result<()> {
        my_game::run(launch, flags)
    }

    fn check(game: &mut Playtest) -> Result<()> {
        template::check(game, STAND)
    }

    #[cfg(target_os = "linux")]
    fn check_on_monado(run: &mut game_sweep::monado::Run, round: u32) -> Result<()> {
        template::check_on_monado(run, round, STAND)
    }
}

game_sweep::tests!(Template);
