//! Tests on the simulator: of a whole game, of an engine, and with no GPU.

mod headless;
mod playtest;
mod stress;

use std::sync::Arc;

use anyhow::{Result, ensure};
use xr_core::{Config, Registry};
use xr_interface::XRSystemInterface;
use xr_sim::Simulator;

pub use headless::Headless;
pub use playtest::Playtest;

use crate::Modules;

/// An XR system on a simulator, in place of the installed runtime, for an engine to initialise and
/// draw through as on a headset. [`Headless::join`] does the same with no GPU.
pub fn join(sim: &Simulator) -> Result<Arc<dyn XRSystemInterface>> {
    join_with(sim, Modules::default())
}

/// As [`join`], with extensions and features of the program's own.
pub fn join_with(sim: &Simulator, modules: Modules) -> Result<Arc<dyn XRSystemInterface>> {
    ensure!(sim.has_gpu(), "this simulator has no GPU: use `Headless::join`, or `Simulator::new`");
    system_on(sim, modules)
}

fn system_on(sim: &Simulator, modules: Modules) -> Result<Arc<dyn XRSystemInterface>> {
    let mut registry = Registry::default();
    crate::wiring::register_simulator(&mut registry, sim, &modules);
    let mut config = Config::default();
    // The simulator's clock is virtual.
    config.throttle_idle_frames = false;
    Ok(modules.into_system_with(registry, "sim", config)?)
}
