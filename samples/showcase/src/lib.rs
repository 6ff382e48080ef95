//! The XR render pipeline on a full scene: a garden made in code, or a glTF model on its terrace.
//!
//! Squeezing grabs and throws, the trigger calls the toy that a hand points at, the left stick
//! teleports, the right stick turns and the menu button quits.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.

mod garden;
mod noise;
mod options;
mod set;
mod shape;
mod toys;
mod world;

pub use options::{Content, Options};
pub use world::Showcase;

/// Runs the sample.
pub fn run(launch: xr_host::Launch, options: Options) -> anyhow::Result<()> {
    xr_host::run(launch, options.host, |setup| Showcase::new(&options.content, setup))
}

xr_launch::android_main!("showcase", run);
