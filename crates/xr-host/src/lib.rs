//! Runs a game on the reference engine: frame loop, window, layers and reports.
//!
//! It sees XR through `xr-interface` alone. An [`App`] fills a scene each frame, and the host draws
//! it for the headset, or flat while there is none. [`Game`] is an `App` to start from:
//!
//! ```no_run
//! use xr_host::{Game, Launch, Options};
//!
//! fn run(launch: Launch, options: Options) -> anyhow::Result<()> {
//!     xr_host::run(launch, options, |setup| {
//!         let mut game = Game::new(setup)?;
//!         let fox = game.load_gltf("assets/Fox.glb")?;
//!         game.spawn([0.0, 0.0, -2.0], fox.scaled(0.01));
//!         Ok(game)
//!     })
//! }
//! ```
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]
#![forbid(unsafe_code)]

mod app;
mod engine;
mod game;
mod layer;
mod options;
mod output;
mod player;
mod runtime_models;

pub use app::{App, Setup, Tick};
pub use engine::failure;
pub use game::{BaseScene, Game, Model};
pub use layer::{Layer, LayerContent};
pub use options::Options;
pub use player::Player;
pub use xr_driver::{BadInput, Body, Launch, Profile};

use anyhow::Result;

/// Runs the app that `build` makes, until it has drawn its frames or is told to quit.
///
/// With a window this must be the main thread, which serves the window while frames run on others.
pub fn run<A: App>(
    launch: Launch,
    options: Options,
    build: impl FnOnce(&mut Setup) -> Result<A> + Send,
) -> Result<()> {
    output::claim_paths(&launch, &options)?;
    xr_window::open(&launch, |window| engine::run(launch.clone(), &options, window, build))
}
