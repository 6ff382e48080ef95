//! The frame loop, as two halves that pass a [`Packet`] to and fro, on one thread or on two.

mod gpu;
mod pacer;
mod rendering;
mod simulation;

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Instant;
use std::{panic, thread};

use anyhow::{Context, Result};
use sample_launch::{BadInput, Launch};
use xr_ecs::StandardControls;
use xr_interface::{
    PerformanceDomain, PerformanceLevel, Pose, ResultCode, SystemDescriptor, WaitedFrame,
    XRSystemInterface,
};

use self::{gpu::GpuKeeper, rendering::Rendering, simulation::Simulation};
use crate::desktop::Desktop;
use crate::output::{Outputs, Trace};
use crate::{Options, Profile, Sample, Setup};

/// One turn of the loop, on its way from simulation to rendering.
#[derive(Default)]
struct Packet {
    /// Begun and ended whatever is drawn.
    frame: Option<WaitedFrame>,
    draw: Draw,
    scene: rpi::Scene,
    flat_camera: Pose,
    /// When the wait for this frame returned, if anything measures that.
    woke: Option<Instant>,
    /// The run ends with this turn.
    last: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Draw {
    #[default]
    Nothing,
    Headset,
    /// There is no session, so flat frames are the run's frames.
    Flat,
    /// The window is kept alive while a headset starts or lies idle. `--frames` does not count it.
    Interlude,
}

pub(crate) fn run<S: Sample>(
    launch: &Launch,
    options: &Options,
    desktop: Option<&Desktop>,
    build: impl FnOnce(&mut Setup) -> Result<S>,
) -> Result<()> {
    let trace = options.trace.as_deref().map(Trace::create).transpose()?;
    let enter_thread = || {
        (launch.prepare_thread)();
        trace.as_ref().map(Trace::follow_thread)
    };
    let _following = enter_thread();

    let mut setup = Setup {
        xr: launch.xr.clone(),
        controls: StandardControls::default(),
        profile: options.profile,
        pipeline: rpi::Pipeline::cubes(),
        settings: options.settings(desktop.is_some()),
        on_device: Box::new(|_| ()),
    };
    if let Some(xr) = launch.xr.as_deref() {
        start_xr(xr, launch, options)?;
        setup.controls = declare_controls(xr, options, S::ACTIONS)?;
    } else if options.actions.is_some() {
        log::warn!("--actions has no effect with -xr=none");
    }
    let sample = build(&mut setup)?;

    let mut simulation = Simulation::new(launch, options, desktop, sample);
    let gpu = GpuKeeper::open(launch, options, desktop, setup)?;
    let mut rendering = Rendering::new(launch, desktop, gpu, Outputs::new(options, trace.clone()));
    let outcome = if options.pipelined {
        run_on_two_threads(&mut simulation, &mut rendering, enter_thread)
    } else {
        run_on_one_thread(&mut simulation, &mut rendering)
    };
    outcome.and(rendering.shut_down())
}

fn start_xr(xr: &dyn XRSystemInterface, launch: &Launch, options: &Options) -> Result<()> {
    let mut descriptor = SystemDescriptor::new(launch.name, launch.options.rhi.into());
    descriptor.max_views = xr_interface::MAX_VIEWS;
    if let Err(error) = xr.initialize_system(&descriptor) {
        if error.code() == ResultCode::InvalidArgument {
            return Err(error.into());
        }
        log::warn!("{error}");
        log::info!("running flat until XR can start");
    }

    if let Some(hertz) = options.refresh_rate()
        && let Err(error) = xr.request_refresh_rate(hertz)
    {
        log::warn!("the refresh rate stays as it is: {error}");
    }
    if options.profile == Profile::Quest {
        for domain in [PerformanceDomain::Cpu, PerformanceDomain::Gpu] {
            xr.set_performance_level(domain, PerformanceLevel::SustainedHigh);
        }
    }
    Ok(())
}

fn declare_controls(
    xr: &dyn XRSystemInterface,
    options: &Options,
    only: Option<&[&str]>,
) -> Result<StandardControls> {
    let declare = |custom| match only {
        Some(names) => StandardControls::declare_only(xr, custom, names),
        None => StandardControls::declare(xr, custom),
    };
    let Some(path) = &options.actions else { return Ok(declare(None)?) };
    let map = xr.read_action_map(path).map_err(BadInput::error)?;
    declare(Some(&map)).with_context(|| path.display().to_string()).map_err(BadInput::error)
}

fn run_on_one_thread(
    simulation: &mut Simulation<impl Sample>,
    rendering: &mut Rendering,
) -> Result<()> {
    let mut packet = Packet::default();
    loop {
        simulation.step(&mut packet);
        if rendering.turn(&mut packet)?.is_break() {
            return Ok(());
        }
    }
}

/// Two packets go round, so frame N+1 is simulated while N is drawn. Either half ends the other
/// by dropping its ends of the channels, in a panic too.
fn run_on_two_threads<Guard>(
    simulation: &mut Simulation<impl Sample>,
    rendering: &mut Rendering,
    enter_render_thread: impl FnOnce() -> Guard + Send,
) -> Result<()> {
    const PACKETS: usize = 2;
    let (send_filled, filled) = mpsc::sync_channel::<Box<Packet>>(PACKETS);
    let (send_drawn, drawn) = mpsc::sync_channel(PACKETS);
    let render = move || {
        let _guard = enter_render_thread();
        for mut packet in filled {
            if rendering.turn(&mut packet)? == ControlFlow::Break(()) {
                break;
            }
            send_drawn.send(packet).ok();
        }
        Ok(())
    };

    thread::scope(|scope| {
        let renderer = thread::Builder::new().name("render".into()).spawn_scoped(scope, render)?;
        let fresh = std::iter::repeat_with(Box::<Packet>::default).take(PACKETS);
        for mut packet in fresh.chain(drawn) {
            simulation.step(&mut packet);
            let last = packet.last;
            if send_filled.send(packet).is_err() || last {
                break;
            }
        }
        drop(send_filled);
        renderer.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}
