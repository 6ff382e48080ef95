//! Begins and ends each frame, and keeps the driver.

use std::cell::Cell;

use anyhow::{Context, Result};
use bevy::platform::cell::SyncCell;
use bevy::prelude::{Res, ResMut, Resource, SubApp};
use bevy::render::RenderPlugin;
use xr_driver::{Destination, Driver, Failure, FrameToDraw, Launch};
use xr_interface::BegunFrame;
use xr_wgpu::wgpu30::{Config, Gpu, Graphics, Occluder};

use super::copy::Copier;
use super::{Begun, DeviceNumber, device};
use crate::XRLaunch;
use crate::outcome::Outcome;
use crate::turn::Turn;

/// How many frames a new device may spend on its first pipelines. The runtime shows its own picture
/// meanwhile, where Bevy's would be half drawn.
const LOADING_FRAMES: u32 = 300;

#[derive(Resource)]
pub(crate) struct Submitter {
    driver: SyncCell<Driver<Graphics<DeviceNumber>>>,
    /// The device that Bevy has.
    device: DeviceNumber,
    loading_frames: u32,
    launch: Launch,
    outcome: Outcome,
}

impl Submitter {
    pub(crate) fn new(
        launch: &Launch,
        config: Config<DeviceNumber>,
        outcome: Outcome,
    ) -> Result<Self> {
        let driver = SyncCell::new(Driver::for_launch(launch, config)?);
        let (device, launch) = (DeviceNumber::default(), launch.clone());
        Ok(Self { driver, device, loading_frames: 0, launch, outcome })
    }

    pub(crate) fn render_plugin(&mut self) -> Result<RenderPlugin> {
        let gpu = self.take_device().context("there is no GPU device")?;
        Ok(RenderPlugin {
            render_creation: device::resources(&gpu).into(),
            synchronous_pipeline_compilation: self.compiles_at_once(),
            ..Default::default()
        })
    }

    /// Call it once Bevy has taken the first device, and with it wgpu's callbacks.
    pub(crate) fn install(mut self, render: &mut SubApp) {
        self.graphics().into_iter().for_each(Graphics::watch_device);
        render.insert_resource(self);
    }

    pub(super) fn graphics(&mut self) -> Option<&mut Graphics<DeviceNumber>> {
        self.driver.get().graphics_mut()
    }

    pub(super) fn has_new_device(&mut self) -> bool {
        self.driver.get().graphics_mut().is_some_and(|it| *it.renderer_mut() != self.device)
    }

    /// The driver's device, for Bevy to use from now on.
    pub(super) fn take_device(&mut self) -> Option<Gpu> {
        let graphics = self.driver.get().graphics_mut()?;
        (self.device, self.loading_frames) = (*graphics.renderer_mut(), LOADING_FRAMES);
        Some(graphics.gpu().clone())
    }

    /// A run that nobody watches must give the same pictures each time.
    pub(super) fn compiles_at_once(&self) -> bool {
        self.launch.options.no_window && self.launch.options.xr != "openxr"
    }

    pub(super) fn measure_occluder(&mut self, frame: FrameToDraw<'_>) -> Option<Occluder> {
        let graphics = self.driver.get().graphics_mut()?;
        let is_bevys = *graphics.renderer_mut() == self.device;
        // The end of the frame finds out what has become of the device.
        is_bevys.then(|| graphics.measure_occluder(frame).ok()?)?
    }

    fn draw(
        &mut self,
        mut frame: Option<BegunFrame>,
        turn: &Turn,
        copier: &mut Copier,
    ) -> Result<(), Failure> {
        let Some(graphics) = self.driver.get().graphics_mut() else { return Ok(()) };
        let xr = self.launch.xr.as_deref();
        let is_drawn = match (turn.destination, xr.zip(frame.as_mut())) {
            _ if *graphics.renderer_mut() != self.device => false,
            _ if self.loading_frames > 0 && copier.is_loading() => {
                self.loading_frames -= 1;
                false
            }
            (Destination::Headset, Some(frame)) => {
                self.loading_frames = 0;
                copier.draw_headset(graphics, frame, turn)?
            }
            (Destination::Flat, _) => copier.draw_flat(graphics, turn).map(|()| true)?,
            _ => false,
        };
        if let Some((xr, frame)) = xr.zip(frame) {
            xr.end_frame(frame)?;
        }
        if is_drawn {
            xr_driver::Graphics::present(graphics)?;
            self.driver.get().count_frame();
        }
        Ok(())
    }

    fn capture(&mut self) -> Result<()> {
        let (extent, pixels) = self.graphics().context("there is no GPU device")?.capture()?;
        self.launch.save_capture(extent, &pixels)
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        if self.launch.options.capture.is_some() && !std::thread::panicking() {
            let captured = self.capture();
            self.outcome.note(captured);
        }
    }
}

/// It comes first, since the main world's wait for the next frame lasts until this one has begun.
pub(super) fn begin(launch: Res<XRLaunch>, mut turn: ResMut<Turn>, mut begun: ResMut<Begun>) {
    thread_local!(static IS_PREPARED: Cell<bool> = const { Cell::new(false) });
    if !IS_PREPARED.replace(true) {
        (launch.prepare_thread)();
    }
    // The main world is a frame ahead, and that frame would replace the one to capture.
    if launch.should_quit() {
        turn.destination = Destination::Nowhere;
    }
    let waited = launch.xr.as_ref().zip(turn.frame.take());
    begun.0 = waited.and_then(|(xr, frame)| xr.begin_frame(frame).ok());
}

pub(super) fn end(
    mut submitter: ResMut<Submitter>,
    mut begun: ResMut<Begun>,
    turn: Res<Turn>,
    mut copier: Copier,
) {
    let drawn = submitter.draw(begun.0.take(), &turn, &mut copier);
    let driver = submitter.driver.get();
    let settled = drawn.or_else(|it| driver.recover(it)).and_then(|()| driver.maintain().map(drop));
    submitter.outcome.note(settled);
}
