//! The least Vulkan that draws to a headset: a red square that stays put in a blue world.
//!
//! One thread runs the whole frame loop, and it comes back from any loss. There are no shaders,
//! since the square is a cleared rectangle.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.
//!
//! ```no_run
//! # fn example(launch: sample_launch::Launch) -> anyhow::Result<()> {
//! raw_ash::run(&launch)
//! # }
//! ```

mod device;
mod painter;

use std::time::Duration;

use anyhow::{Context, Result};
use sample_launch::{BadInput, Launch, Rhi};
use xr_interface::{GraphicsApi, GraphicsNeed, SystemDescriptor, XRSystemInterface};

pub use crate::device::Device;
use crate::painter::Painter;

/// Runs until the launch's frames are drawn, or it is told to quit.
pub fn run(launch: &Launch) -> Result<()> {
    let xr = launch.xr.as_deref().filter(|_| launch.options.rhi == Rhi::Vulkan);
    let xr = xr.ok_or_else(|| BadInput::error("raw-ash needs -rhi=vulkan, and XR switched on"))?;
    xr.initialize_system(&SystemDescriptor::new(launch.name, GraphicsApi::Vulkan))
        .context("raw-ash has no flat mode")?;

    let mut painter = Some(Painter::new(xr)?);
    let mut frames = 0;
    while !launch.signals.should_quit() && launch.options.frames != Some(frames) {
        while let Some(event) = xr.poll_event() {
            log::debug!("{event:?}");
        }
        if let Some(painter) = &mut painter {
            painter.release_retired();
        }
        if xr.maintain() != GraphicsNeed::Keep {
            drop(painter);
            xr.release_graphics()?;
            painter = Painter::new(xr).inspect_err(|error| log::warn!("{error:#}")).ok();
        }

        match &mut painter {
            Some(painter) if xr.is_session_running() => match frame(xr, painter) {
                Ok(drawn) => frames += u64::from(drawn),
                // An error from XR costs the frame and no more.
                Err(error) if error.is::<xr_interface::Error>() => {}
                Err(error) => return Err(error),
            },
            Some(_) => launch.signals.nap(Duration::from_millis(10)),
            None => launch.signals.nap(Duration::from_secs(1)),
        }
    }
    drop(painter);
    Ok(xr.release_graphics()?)
}

/// Returns whether the views were drawn.
fn frame(xr: &dyn XRSystemInterface, painter: &mut Painter) -> Result<bool> {
    let Some(frame) = xr.wait_frame()? else { return Ok(false) };
    let mut frame = xr.begin_frame(frame)?;
    let mut drawn = false;
    for group in 0..frame.groups.len() {
        if let Some(target) = xr.begin_xr_view(&mut frame, group)? {
            painter.paint(&target.color, &frame.group_views(group)[0])?;
            xr.end_xr_view(&mut frame, group)?;
            drawn = true;
        }
    }
    xr.end_frame(frame)?;
    Ok(drawn)
}
