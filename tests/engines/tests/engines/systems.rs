//! XR systems on the two runtimes.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use openxr_vk::Runtime;
use xr_core::{Config, Registry, XRSystem};
use xr_interface::XRSystemInterface;
use xr_lab::{isolated, validation};
use xr_sim::{Headset, Simulator};

pub(crate) type XR = Arc<dyn XRSystemInterface>;

pub(crate) fn on_simulator(sim: &Simulator) -> Result<XR> {
    // SAFETY: the runtime keeps the simulator behind the entry point alive.
    on(unsafe { Runtime::in_process(sim.entry_point()) }.keep_alive(sim.clone()))
}

pub(crate) fn on_monado() -> Result<XR> {
    on(Runtime::installed())
}

fn on(runtime: Runtime) -> Result<XR> {
    let mut registry = Registry::default();
    registry.register(openxr_vk::factory("test", runtime));
    let mut config = Config::default();
    config.retry_delay = Duration::from_millis(20);
    config.max_retry_delay = Duration::from_millis(200);
    Ok(Arc::new(XRSystem::new(registry, "test", config)?))
}

/// Runs `body` under Vulkan validation. It must break no rule of either API, and leak no handle.
pub(crate) fn with_simulator(
    headset: Headset,
    body: impl FnOnce(&Simulator) -> Result<()>,
) -> Result<()> {
    let output = isolated(validation::VULKAN, || {
        let sim = Simulator::new(headset.scaled(0.1));
        body(&sim)?;
        sim.assert_no_violations();
        assert_eq!(sim.live_handles().total(), 0);
        Ok(())
    })?;
    validation::ensure_clean(&output)
}
