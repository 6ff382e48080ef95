//! The frame loop, as two halves that pass a [`FramePacket`] to and fro, on one thread or on two.

mod gpu;
mod pipeline_cache;
mod rendering;
mod simulation;

use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::time::Instant;
use std::{panic, thread};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use xr_driver::{Destination, Driver, Launch};
use xr_ecs::StandardControls;
use xr_interface::{Pose, WaitedFrame};
use xr_window::Window;

pub use self::gpu::failure;
use self::{gpu::GpuConfig, rendering::Rendering, simulation::Simulation};
use crate::output::{Outputs, Trace};
use crate::{App, Options, Setup};

/// One turn of the loop, on its way from simulation to rendering.
#[derive(Default)]
struct FramePacket {
    /// Begun and ended whatever is drawn.
    frame: Option<WaitedFrame>,
    destination: Destination,
    scene: rpi::Scene,
    flat_camera: Pose,
    /// When the wait for this frame returned, if anything measures that.
    woke: Option<Instant>,
    /// The run ends with this turn.
    last: bool,
}

pub(crate) fn run<A: App>(
    mut launch: Launch,
    options: &Options,
    window: Option<Arc<Window>>,
    build: impl FnOnce(&mut Setup) -> Result<A>,
) -> Result<()> {
    launch.options.no_window = window.is_none();
    let launch = &launch;
    let trace =
        options.trace.as_deref().map(|path| Trace::create(path, launch.name)).transpose()?;
    let enter_thread = || {
        (launch.prepare_thread)();
        trace.as_ref().map(Trace::follow_thread)
    };
    let _following = enter_thread();

    let mut setup = Setup {
        launch: launch.clone(),
        xr: launch.start_xr_with(|descriptor| descriptor.max_views = xr_interface::MAX_VIEWS)?,
        controls: StandardControls::default(),
        pipeline: rpi::Pipeline::cubes(),
        settings: options.settings(&launch.options),
        outlives_xr: false,
        on_device: Box::new(|_| ()),
        standard_actions: A::STANDARD_ACTIONS,
        layers: Vec::new(),
    };
    setup.declare_controls(None)?;
    let app = build(&mut setup)?;
    let layers = std::mem::take(&mut setup.layers);
    launch.signals.set_outlives_xr(setup.outlives_xr && window.is_some());

    let validations = Arc::new(Mutex::new(Vec::new()));
    let config = GpuConfig {
        options: options.clone(),
        window: window.clone(),
        setup,
        validations: validations.clone(),
    };
    let (window, outputs) = (window.as_deref(), Outputs::new(options, trace.clone()));
    let mut simulation = Simulation::new(launch, options, window, app);
    let driver = Driver::for_launch(launch, config)?;
    let mut rendering = Rendering { launch, window, driver, outputs, layers };
    let outcome = if options.pipelined {
        run_on_two_threads(&mut simulation, &mut rendering, enter_thread)
    } else {
        run_on_one_thread(&mut simulation, &mut rendering)
    };
    outcome.and(rendering.shut_down())?;

    let messages: usize = validations.lock().iter().map(rhi::Validation::count).sum();
    ensure!(messages == 0, "validation gave {messages} messages");
    Ok(())
}

fn run_on_one_thread(
    simulation: &mut Simulation<impl App>,
    rendering: &mut Rendering,
) -> Result<()> {
    let mut packet = FramePacket::default();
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
    simulation: &mut Simulation<impl App>,
    rendering: &mut Rendering,
    enter_render_thread: impl FnOnce() -> Guard + Send,
) -> Result<()> {
    const PACKETS: usize = 2;
    let (send_filled, filled) = mpsc::sync_channel::<Box<FramePacket>>(PACKETS);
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
        let fresh = std::iter::repeat_with(Box::<FramePacket>::default).take(PACKETS);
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
