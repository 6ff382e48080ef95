//! Runs a game on the reference engine: frame loop, window, layers and reports.
//!
//! It sees XR through `xr-interface` alone. An [`App`] fills a scene each frame, and the host
//! draws it for the headset, or flat while there is none.
//!
//! ```no_run
//! use xr_host::{App, Launch, Options, Tick};
//! use xr_interface::Pose;
//!
//! struct OneCube;
//!
//! impl App for OneCube {
//!     fn update(&mut self, _: &Tick, scene: &mut rpi::Scene) {
//!         scene.clear();
//!         scene.cubes.push(rpi::Cube::new(Pose::at([0.0, 1.6, -1.0]), 0.25));
//!     }
//! }
//!
//! fn run(launch: Launch, options: Options) -> anyhow::Result<()> {
//!     xr_host::run(launch, options, |_setup| Ok(OneCube))
//! }
//! ```

mod app;
mod engine;
mod options;
mod output;

pub use app::{App, Setup, Tick};
pub use options::Options;
pub use xr_driver::{BadInput, Body, Controller, Launch, Profile};

use anyhow::Result;

/// Runs the app that `build` makes, until it has drawn its frames or is told to quit.
///
/// With a window this must be the main thread, which serves the window while frames run on others.
pub fn run<A: App>(
    launch: Launch,
    options: Options,
    build: impl FnOnce(&mut Setup) -> Result<A> + Send,
) -> Result<()> {
    output::check_paths(&options)?;
    xr_window::open(&launch, |window| engine::run(launch.clone(), &options, window, build))
}
