//! From the flags to an XR system.

use std::sync::Arc;

use anyhow::Result;
use openxr_common::Runtime;
use xr_core::{Registry, XRSystem};
use xr_driver::{BadInput, Launch, Options};
use xr_interface::GraphicsApi;
use xr_sim::{Headset, Pacing, Recording, Simulator};

use crate::Modules;

/// Builds the XR system that `options` ask for. With `-xr=sim` it also returns the simulator, so
/// that a test can act as the user.
pub fn connect(name: &'static str, options: Options) -> Result<(Launch, Option<Simulator>)> {
    connect_with(name, options, Modules::default())
}

/// As [`connect`], with extensions and features of the program's own.
pub fn connect_with(
    name: &'static str,
    options: Options,
    modules: Modules,
) -> Result<(Launch, Option<Simulator>)> {
    wire(name, options, modules).map(|wired| (wired.launch, wired.simulator))
}

pub(crate) struct Wired {
    pub(crate) launch: Launch,
    pub(crate) simulator: Option<Simulator>,
    pub(crate) system: Option<Arc<XRSystem>>,
}

pub(crate) fn wire(name: &'static str, options: Options, modules: Modules) -> Result<Wired> {
    check_combination(&options)?;
    let mut launch = crate::flags::new_launch(name, options)?;
    let simulator = (launch.options.xr == "sim").then(|| simulator(&launch.options)).transpose()?;
    let registry = registry(simulator.as_ref(), &modules);
    let system = (launch.options.xr != "none")
        .then(|| modules.into_system(registry, &launch))
        .transpose()?;
    launch.xr = system.clone().map(|system| system as _);
    if let (Some(simulator), None) = (&simulator, &launch.options.replay) {
        launch.user = Some(Arc::new(simulator.clone()));
    }
    Ok(Wired { launch, simulator, system })
}

fn check_combination(options: &Options) -> Result<()> {
    if options.headset.is_some() && options.xr != "sim" {
        log::warn!("--headset has no effect without -xr=sim");
    }
    if options.sim_room.is_some() && options.xr != "sim" {
        log::warn!("--sim-room has no effect without -xr=sim");
    }
    if options.actions.is_some() && options.xr == "none" {
        log::warn!("--actions has no effect with -xr=none");
    }
    let problem = if options.rhi == GraphicsApi::D3D12 && !cfg!(windows) {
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
    if let Some(path) = &options.sim_room {
        simulator.set_room(&xr_sim::Room::load(path).map_err(BadInput::error)?);
    }
    if let Some(path) = &options.replay {
        simulator.replay(Recording::load(path).map_err(BadInput::error)?);
    }
    if !options.no_window {
        simulator.set_pacing(Pacing::RealTime);
    }
    Ok(simulator)
}

fn registry(simulator: Option<&Simulator>, modules: &Modules) -> Registry {
    let mut registry = Registry::default();
    modules.register(&mut registry, "openxr", Runtime::installed());
    if let Some(simulator) = simulator {
        register_simulator(&mut registry, simulator, modules);
    }
    registry
}

pub(crate) fn register_simulator(
    registry: &mut Registry,
    simulator: &Simulator,
    modules: &Modules,
) {
    // Without a GPU, its made-up handles would otherwise reach the engine's driver.
    simulator.refuse_real_devices();
    // SAFETY: the entry point is an OpenXR runtime's, and the clone keeps it valid.
    let runtime = unsafe { Runtime::in_process(simulator.entry_point()) };
    modules.register(registry, "sim", runtime.keep_alive(simulator.clone()));
}
