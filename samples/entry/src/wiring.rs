//! From the flags to an XR system.

use std::sync::Arc;

use anyhow::Result;
use sample_launch::{BadInput, Launch, Options, Rhi};
use xr_core::{Config, Registry, XRSystem};
use xr_sim::{Headset, Pacing, Recording, Simulator};

use crate::puppet::SimulatedUser;

/// Builds the XR system that `options` ask for. With `-xr=sim` it also returns the simulator, so
/// that a test can act as the user.
pub fn connect(name: &'static str, options: Options) -> Result<(Launch, Option<Simulator>)> {
    check_combination(&options)?;
    let simulator = (options.xr == "sim").then(|| simulator(&options)).transpose()?;
    let mut launch = Launch::new(name, options);
    if launch.options.xr != "none" {
        let registry = registry(simulator.as_ref());
        let mut config = Config::default();
        config.record = launch.options.record.clone();
        let system =
            XRSystem::new(registry, &launch.options.xr, config).map_err(BadInput::error)?;
        launch.xr = Some(Arc::new(system));
    }
    if let (Some(simulator), None) = (&simulator, &launch.options.replay) {
        launch.puppet = Some(Arc::new(SimulatedUser(simulator.clone())));
    }
    Ok((launch, simulator))
}

fn check_combination(options: &Options) -> Result<()> {
    if options.headset.is_some() && options.xr != "sim" {
        log::warn!("--headset has no effect without -xr=sim");
    }
    let problem = if options.rhi == Rhi::Dx12 && !cfg!(windows) {
        "-rhi=dx12 needs Windows: use -rhi=vulkan here"
    } else if options.replay.is_some() && options.xr != "sim" {
        "--replay plays on the simulator: use -xr=sim"
    } else if options.record.is_some() && options.xr == "none" {
        "--record has nothing to record with -xr=none: use -xr=openxr or -xr=sim"
    } else {
        return Ok(());
    };
    Err(BadInput::error(problem))
}

fn simulator(options: &Options) -> Result<Simulator> {
    let headset = options.headset.as_ref().map(Headset::load).transpose();
    let simulator =
        Simulator::new(headset.map_err(BadInput::error)?.unwrap_or_else(Headset::quest2));
    if let Some(path) = &options.replay {
        simulator.replay(Recording::load(path).map_err(BadInput::error)?);
    }
    if !options.no_window {
        simulator.set_pacing(Pacing::RealTime);
    }
    Ok(simulator)
}

/// A factory for each graphics API, under each name. The engine's API picks among them.
fn registry(simulator: Option<&Simulator>) -> Registry {
    use openxr_vk::Runtime;

    let in_process = |simulator: &Simulator| {
        // SAFETY: the entry point is an OpenXR runtime's, and the clone keeps it valid.
        unsafe { Runtime::in_process(simulator.entry_point()) }.keep_alive(simulator.clone())
    };
    let runtimes = || {
        let simulated = simulator.map(|simulator| ("sim", in_process(simulator)));
        [("openxr", Runtime::installed())].into_iter().chain(simulated)
    };
    let mut registry = Registry::default();
    for (name, runtime) in runtimes() {
        registry.register(openxr_vk::factory(name, runtime));
    }
    #[cfg(windows)]
    for (name, runtime) in runtimes() {
        registry.register(openxr_dx12::factory(name, runtime));
    }
    registry
}
