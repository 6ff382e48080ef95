//! The least Vulkan that draws to a headset: a red square that stays put in a blue world.
//!
//! One thread runs the whole frame loop, and xr-driver brings it back from any loss.
//! There are no shaders, since the square is a cleared rectangle.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.
//!
//! ```no_run
//! # fn example(launch: xr_driver::Launch) -> anyhow::Result<()> {
//! raw_ash::run(&launch)
//! # }
//! ```

mod device;
mod painter;

use anyhow::{Result, ensure};
use xr_driver::{BadInput, Driver, Failure, FrameToDraw, Graphics, Launch};
use xr_interface::{GraphicsApi, XRSystemInterface};

pub use crate::device::Device;
use crate::painter::Painter;

/// Runs until the launch's frames are drawn, or it is told to quit.
pub fn run(launch: &Launch) -> Result<()> {
    let flags = &launch.options;
    if launch.xr.is_none() || flags.rhi != GraphicsApi::Vulkan {
        return Err(BadInput::error("raw-ash needs -rhi=vulkan, and XR switched on"));
    }
    if flags.capture.is_some() || flags.validate || flags.actions.is_some() {
        return Err(BadInput::error("raw-ash has no --capture, --validate or --actions"));
    }
    launch.start_xr()?;
    let mut launch = launch.clone();
    launch.options.no_window = true;
    let mut driver = Driver::<Gpu>::for_launch(&launch, ())?;
    ensure!(matches!(driver.graphics_mut(), Some(Gpu(Some(_)))), "raw-ash has no flat mode");

    while !driver.should_quit() {
        let frame = driver.wait(|event| log::debug!("{event:?}"));
        driver.turn(frame, Gpu::draw)?;
    }
    driver.shut_down()
}

/// With no flat mode, there is no device while there is no headset.
struct Gpu(Option<Painter>);

impl Graphics for Gpu {
    type Config = ();

    fn create((): &mut (), xr: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> {
        Ok(Self(xr.map(Painter::new).transpose().map_err(failure)?))
    }

    fn release_retiring_images(&mut self) -> Result<(), Failure> {
        self.0.iter_mut().for_each(Painter::release_retired);
        Ok(())
    }
}

impl Gpu {
    fn draw(&mut self, frame: Option<FrameToDraw<'_>>) -> Result<bool, Failure> {
        let (Some(painter), Some((xr, frame))) = (&mut self.0, frame) else { return Ok(false) };
        for group in 0..frame.groups.len() {
            let Some(target) = xr.begin_xr_view(frame, group)? else { return Ok(false) };
            painter.paint(&target.color, &frame.group_views(group)[0]).map_err(failure)?;
            xr.end_xr_view(frame, group)?;
        }
        Ok(true)
    }
}

fn failure(error: anyhow::Error) -> Failure {
    match error.downcast_ref() {
        Some(&ash::vk::Result::ERROR_DEVICE_LOST) => Failure::DeviceLost,
        _ => error.into(),
    }
}
