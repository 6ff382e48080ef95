//! Put the target somewhere in your room with a fist, and pinch to shoot balls at it. They bounce
//! off the real walls and furniture, and the target is where you left it the next time.

mod balls;
mod target;

use std::path::PathBuf;

use anyhow::Result;
use xr_host::{Game, Launch};

/// The game's flags.
#[derive(clap::Args, Debug)]
pub struct Flags {
    /// Where the id of the target's anchor is kept
    #[arg(long, value_name = "FILE", default_value = "room-target.txt")]
    save: PathBuf,
    #[command(flatten)]
    host: xr_host::Options,
}

/// Runs the game.
pub fn run(launch: Launch, flags: Flags) -> Result<()> {
    xr_host::run(launch, flags.host, |setup| {
        let mut game = Game::new(setup)?;
        game.use_bare_hands();
        game.use_runtime_models();
        game.use_real_room(setup)?;
        target::add(&mut game, setup.launch().data_folder.join(flags.save))?;
        balls::add(&mut game)?;
        Ok(game)
    })
}

xr_launch::android_main!("room", run);
