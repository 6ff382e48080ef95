//! A cube for each XR space: in front of the head, local, local floor, stage and both hands.
//!
//! Squeezing shrinks that hand's cube and vibrates its controller, and the menu button quits.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.

mod world;

pub use world::Cubes;

use xr_host::{Launch, Options};

/// Runs the sample.
pub fn run(launch: Launch, options: Options) -> anyhow::Result<()> {
    xr_host::run(launch, options, Cubes::new)
}

xr_launch::android_main!("cubes", run);
