//! A small engine in the shape of Bevy, which knows XR only as `xr-interface`.
//!
//! A simulation world waits for frame N+1 on one thread while a render world draws frame N on
//! another. The frame's token moves between them inside a resource. wgpu has no queue lock to
//! share, and none is needed: only the render world submits, and only it calls XR's submitting half.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.
//!
//! ```no_run
//! use xr_driver::{Launch, Options};
//!
//! wgpu_engine::run(Launch::new("flat", Options::default()), wgpu_engine::Options::default())?;
//! # anyhow::Ok(())
//! ```

mod render;
mod simulation;
mod window;

use std::{panic, path::PathBuf, sync::Arc, sync::mpsc, thread};

use anyhow::Result;
use bevy_ecs::prelude::*;
use xr_driver::{BadInput, Launch};
use xr_interface::{GraphicsApi, SystemDescriptor, WaitedFrame, XRSystemInterface};

use crate::{render::RenderApp, simulation::Simulation, window::Desktop};

/// The engine's own flags.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(skip)]
pub struct Options {
    /// In place of `--capture`
    #[arg(skip)]
    pub capture: Option<PathBuf>,
}

/// The XR system. Both worlds have it, unless XR is off.
#[derive(Resource, Clone)]
struct XR(Arc<dyn XRSystemInterface>);

/// What one turn of the loop draws. The simulation world makes it and the render world takes it.
#[derive(Resource, Default)]
enum Turn {
    #[default]
    Nothing,
    Flat,
    Headset(WaitedFrame),
}

/// Runs until the launch's frames are drawn, or it is told to quit.
pub fn run(launch: Launch, options: Options) -> Result<()> {
    if launch.options.rhi != GraphicsApi::Vulkan {
        return Err(BadInput::error("wgpu-engine runs on -rhi=vulkan only"));
    }
    let xr = launch.xr.clone().map(XR);
    if let Some(XR(xr)) = &xr {
        // Without a headset the engine starts flat, and `maintain` says when one turns up.
        if xr.initialize_system(&SystemDescriptor::new(launch.name, GraphicsApi::Vulkan)).is_err() {
            log::info!("running flat until XR can start");
        }
    }
    let mut desktop = Desktop::open(&launch);
    let mut simulation = Simulation::new(xr.clone())?;
    let mut render_app =
        RenderApp::new(xr, desktop.window(), options.capture.or(launch.options.capture.clone()))?;

    // As in Bevy, the render world itself goes to and fro, and is filled while it is over here.
    let (send_filled, filled) = mpsc::sync_channel::<RenderApp>(1);
    let (send_drawn, drawn) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        let renderer = scope.spawn(|| {
            let send_drawn = send_drawn;
            for mut app in filled {
                app.update();
                send_drawn.send(app).ok();
            }
        });

        let send_filled = send_filled;
        simulation.update();
        loop {
            simulation.extract(&mut render_app.world);
            send_filled.send(render_app).ok();
            desktop.pump();
            simulation.update();

            let Ok(returned) = drawn.recv() else {
                panic::resume_unwind(renderer.join().expect_err("only a panic ends it early"));
            };
            render_app = returned;
            let enough = launch.options.frames.is_some_and(|limit| render_app.frames() >= limit);
            if enough || launch.signals.should_quit() || render_app.has_failed() {
                // This drops a frame that was waited for and never begun, which XR settles.
                drop(simulation);
                return render_app.shut_down();
            }
        }
    })
}
