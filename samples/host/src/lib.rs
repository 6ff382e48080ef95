//! The engine that the samples share: frame loop, recovery, desktop window and reports.
//!
//! It sees XR through `xr-interface` alone. A [`Sample`] fills a scene each frame, and the host
//! draws it for the headset, or flat while there is none.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.
//!
//! ```no_run
//! use sample_host::{Launch, Options, Sample, Tick};
//! use xr_interface::Pose;
//!
//! struct OneCube;
//!
//! impl Sample for OneCube {
//!     fn update(&mut self, _: &Tick, scene: &mut rpi::Scene) {
//!         scene.clear();
//!         scene.cubes.push(rpi::Cube::new(Pose::at([0.0, 1.6, -1.0]), 0.25));
//!     }
//! }
//!
//! fn run(launch: Launch, options: Options) -> anyhow::Result<()> {
//!     sample_host::run(launch, options, |_setup| Ok(OneCube))
//! }
//! ```

mod desktop;
mod engine;
mod options;
mod output;
mod sample;

pub use options::{Options, Profile};
pub use sample::{Sample, Setup, Tick};
pub use sample_launch::{BadInput, Body, Controller, Launch};

use anyhow::Result;

/// Runs the sample that `build` makes, until it has drawn its frames or is told to quit.
///
/// With a window this must be the main thread, which serves the window while frames run on others.
pub fn run<S: Sample>(
    launch: Launch,
    options: Options,
    build: impl FnOnce(&mut Setup) -> Result<S> + Send,
) -> Result<()> {
    output::check_paths(&options)?;
    desktop::open(&launch, |desktop| engine::run(&launch, &options, desktop, build))
}
