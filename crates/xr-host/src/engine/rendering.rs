//! The submitting half: drawing, and counting frames.

use std::ops::ControlFlow;

use anyhow::Result;
use rpi::{FrameOptions, Mirror};
use xr_driver::{Destination, Driver, Launch};
use xr_interface::{Fov, View};
use xr_window::{DEFAULT_EXTENT, Window};

use super::FramePacket;
use super::gpu::{self, Gpu};
use crate::Layer;
use crate::output::{Drawn, Outputs};

const FLAT_FOV_DEGREES: f32 = 80.0;

pub(super) struct Rendering<'a> {
    pub(super) launch: &'a Launch,
    pub(super) window: Option<&'a Window>,
    pub(super) driver: Driver<Gpu>,
    pub(super) outputs: Outputs<'a>,
    pub(super) layers: Vec<Layer>,
}

impl Rendering<'_> {
    /// Draws a packet and does XR's work between frames. It breaks when the run is over.
    pub(super) fn turn(&mut self, packet: &mut FramePacket) -> Result<ControlFlow<()>> {
        let labels = packet.scene.labels.len();
        if self.window.is_some() || self.launch.options.capture.is_some() {
            packet.scene.labels.extend(self.layers.iter().filter_map(Layer::stand_in));
        }
        let outcome = self.draw(packet);
        packet.scene.labels.truncate(labels);
        match outcome {
            Ok(()) if packet.last || Some(self.driver.frames()) == self.launch.options.frames => {
                return Ok(ControlFlow::Break(()));
            }
            Ok(()) => {}
            Err(error @ rpi::Error::Gpu(rhi::Error::SurfaceLost)) => {
                log::warn!("the window stays empty: {error}");
                current(&mut self.driver).surface = None;
            }
            Err(error) => self.driver.recover(gpu::failure(error))?,
        }
        self.driver.maintain()?;
        Ok(ControlFlow::Continue(()))
    }

    fn draw(&mut self, packet: &mut FramePacket) -> rpi::Result<()> {
        profiling::scope!("render");
        let flags = &self.launch.options;
        let capture = flags.capture.is_some() && self.driver.may_be_last_frame();
        let is_flat = matches!(packet.destination, Destination::Flat | Destination::WindowOnly);
        let is_watched = flags.frames.is_some() || self.window.and_then(Window::extent).is_some();

        let mut drawn = self.run_xr_frame(packet, capture)?;
        if is_flat && is_watched && !packet.last {
            drawn = Some(self.draw_flat(packet, capture)?);
        }
        current(&mut self.driver).holds_capture |= capture && drawn.is_some();
        if packet.last && capture && !current(&mut self.driver).holds_capture {
            drawn = Some(self.draw_flat(packet, capture)?);
        }

        let Some(drawn) = drawn else { return Ok(()) };
        if matches!(packet.destination, Destination::Headset | Destination::Flat) {
            self.driver.count_frame();
            let Gpu { renderer, encoder, .. } = current(&mut self.driver);
            self.outputs.add_frame(drawn, renderer, encoder.device(), self.launch.xr.as_deref());
        }
        let Gpu { encoder, cache, .. } = current(&mut self.driver);
        cache.iter_mut().for_each(|cache| cache.save_if_grown(encoder.device()));
        Ok(encoder.await_next_frame()?)
    }

    /// Begins and ends the packet's XR frame, if it has one, with a picture if it is to have one.
    fn run_xr_frame(
        &mut self,
        packet: &mut FramePacket,
        capture: bool,
    ) -> rpi::Result<Option<Drawn>> {
        let (Some(xr), Some(frame)) = (self.launch.xr.as_deref(), packet.frame.take()) else {
            return Ok(None);
        };
        let Ok(mut frame) = xr.begin_frame(frame) else { return Ok(None) };
        let has_picture = packet.destination == Destination::Headset && {
            let Gpu { renderer, surface, encoder, .. } = current(&mut self.driver);
            let mut options = frame_options(self.window, surface, capture);
            options.sampled_at = packet.woke;
            // Layers go first, so that late latching is the last thing before the frame ends.
            for layer in &self.layers {
                layer.refresh(&mut frame, renderer, encoder)?;
            }
            renderer.render_xr(encoder, xr, &mut frame, &packet.scene, options)?
        };
        let drawn = Drawn {
            in_headset: true,
            cpu_time: packet.woke.map(|woke| woke.elapsed()),
            missed_frames: frame.missed_frames,
        };
        profiling::scope!("end frame");
        Ok((xr.end_frame(frame).is_ok() && has_picture).then_some(drawn))
    }

    #[inline(never)]
    fn draw_flat(&mut self, packet: &FramePacket, capture: bool) -> rpi::Result<Drawn> {
        let extent = self.window.and_then(Window::extent).unwrap_or(DEFAULT_EXTENT);
        let aspect = extent[0] as f32 / extent[1] as f32;
        let fov = Fov::symmetric(FLAT_FOV_DEGREES.to_radians(), aspect);
        let Gpu { renderer, surface, encoder, .. } = current(&mut self.driver);
        let options = frame_options(self.window, surface, capture);
        let view = View::new(packet.flat_camera, fov);
        renderer.render_flat(encoder, &packet.scene, view, extent, options)?;
        let cpu_time = packet.woke.map(|woke| woke.elapsed());
        Ok(Drawn { in_headset: false, cpu_time, missed_frames: 0 })
    }

    /// Saves what was asked for, leaves XR, and destroys the device.
    pub(super) fn shut_down(mut self) -> Result<()> {
        // Files come first, since a runtime may hang on the way out.
        let read =
            self.driver.graphics_mut().map_or(Ok(()), |Gpu { renderer, encoder, .. }| {
                self.outputs.read_back(renderer, encoder)
            });
        let saved = read.and(self.outputs.save(self.launch));
        saved.and(self.driver.shut_down())
    }
}

fn current(driver: &mut Driver<Gpu>) -> &mut Gpu {
    driver.graphics_mut().expect("the loop ends when a device cannot be made")
}

fn frame_options<'a>(
    window: Option<&'a Window>,
    surface: &'a mut Option<rhi::Surface>,
    capture: bool,
) -> FrameOptions<'a> {
    let mut options = FrameOptions::default();
    options.capture = capture;
    if let (Some(window), Some(surface)) = (window, surface)
        && let Some(extent) = window.extent()
    {
        surface.resize(extent);
        options.window = Some(surface);
        options.mirror = if window.shows_one_view() { Mirror::View(0) } else { Mirror::AllViews };
        options.caption = window.caption();
    }
    options
}
