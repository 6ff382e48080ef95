//! The submitting half: drawing, counting frames, and the way out.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use rpi::FrameOptions;
use sample_launch::Launch;
use xr_interface::{Fov, SessionState, View, XRSystemInterface};

use super::gpu::{Gpu, GpuKeeper};
use super::{Draw, Packet};
use crate::desktop::{Desktop, WINDOW_EXTENT};
use crate::output::{Drawn, Outputs};

const FLAT_FOV_DEGREES: f32 = 80.0;
/// How long the runtime has to play its part in the exit sequence.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Rendering<'a> {
    launch: &'a Launch,
    desktop: Option<&'a Desktop>,
    keeper: GpuKeeper<'a>,
    outputs: Outputs<'a>,
    /// Those that `--frames` counts.
    frames: u64,
}

impl<'a> Rendering<'a> {
    pub(super) fn new(
        launch: &'a Launch,
        desktop: Option<&'a Desktop>,
        keeper: GpuKeeper<'a>,
        outputs: Outputs<'a>,
    ) -> Self {
        Self { launch, desktop, keeper, outputs, frames: 0 }
    }

    /// Draws a packet and does XR's work between frames. It breaks when the run is over.
    pub(super) fn turn(&mut self, packet: &mut Packet) -> Result<ControlFlow<()>> {
        let worked = self.draw(packet).and_then(|()| self.keeper.release_retired());
        match worked {
            Ok(()) if packet.last || Some(self.frames) == self.launch.options.frames => {
                return Ok(ControlFlow::Break(()));
            }
            // An error from XR costs this frame alone, and XR has logged why.
            Ok(()) | Err(rpi::Error::XR(_)) => self.keeper.maintain()?,
            Err(error @ rpi::Error::Gpu(rhi::Error::SurfaceLost)) => {
                log::warn!("the window stays empty: {error}");
                self.keeper.gpu().surface = None;
            }
            Err(error) if error.is_device_lost() => self.keeper.replace_lost_device()?,
            Err(error) => return Err(error.into()),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn draw(&mut self, packet: &mut Packet) -> rpi::Result<()> {
        profiling::scope!("render");
        let counts = matches!(packet.draw, Draw::Headset | Draw::Flat);
        let capture = self.outputs.wants_capture() && self.may_be_last(packet, counts);
        let is_watched = self.launch.options.frames.is_some()
            || self.desktop.is_some_and(|desktop| desktop.extent().is_some());

        let mut drawn = self.run_xr_frame(packet, capture)?;
        if matches!(packet.draw, Draw::Flat | Draw::Interlude) && is_watched && !packet.last {
            drawn = Some(self.draw_flat(packet, capture)?);
        }
        self.keeper.gpu().holds_capture |= capture && drawn.is_some();
        if packet.last && capture && !self.keeper.gpu().holds_capture {
            drawn = Some(self.draw_flat(packet, capture)?);
        }

        let Some(drawn) = drawn else { return Ok(()) };
        let Gpu { renderer, encoder, .. } = self.keeper.gpu();
        if counts {
            self.frames += 1;
            self.outputs.add_frame(drawn, renderer, encoder.device(), self.launch.xr.as_deref());
        }
        self.keeper.note_success();
        self.keeper.await_next_frame()
    }

    /// Without a frame limit, or with a recording that may run out, the runtime can end XR after
    /// any frame.
    fn may_be_last(&self, packet: &Packet, counts: bool) -> bool {
        let options = &self.launch.options;
        let reaches_limit = |limit| counts && self.frames + 1 == limit;
        packet.last || options.replay.is_some() || options.frames.is_none_or(reaches_limit)
    }

    /// Begins and ends the packet's XR frame, if it has one, with a picture if it is to have one.
    fn run_xr_frame(&mut self, packet: &mut Packet, capture: bool) -> rpi::Result<Option<Drawn>> {
        let (Some(xr), Some(frame)) = (self.launch.xr.as_deref(), packet.frame.take()) else {
            return Ok(None);
        };
        let Ok(mut frame) = xr.begin_frame(frame) else { return Ok(None) };
        let has_picture = packet.draw == Draw::Headset && {
            let Gpu { renderer, surface, encoder, .. } = self.keeper.gpu();
            let mut options = frame_options(self.desktop, surface, capture);
            options.sampled_at = packet.woke;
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

    fn draw_flat(&mut self, packet: &Packet, capture: bool) -> rpi::Result<Drawn> {
        let extent = self.desktop.and_then(Desktop::extent).unwrap_or(WINDOW_EXTENT);
        let aspect = extent[0] as f32 / extent[1] as f32;
        let fov = Fov::symmetric(FLAT_FOV_DEGREES.to_radians(), aspect);
        let Gpu { renderer, surface, encoder, .. } = self.keeper.gpu();
        let options = frame_options(self.desktop, surface, capture);
        let view = View::new(packet.flat_camera, fov);
        renderer.render_flat(encoder, &packet.scene, view, extent, options)?;
        let cpu_time = packet.woke.map(|woke| woke.elapsed());
        Ok(Drawn { in_headset: false, cpu_time, missed_frames: 0 })
    }

    /// Saves what was asked for, leaves XR, and destroys the device.
    pub(super) fn shut_down(mut self) -> Result<()> {
        // Files come first, since a runtime may hang on the way out.
        let read = self.keeper.gpu_if_any().map_or(Ok(()), |Gpu { renderer, encoder, .. }| {
            self.outputs.read_back(renderer, encoder)
        });
        let saved = read.and(self.outputs.save());
        if let Some(xr) = self.launch.xr.as_deref() {
            self.leave_xr(xr);
        }
        saved.and(self.keeper.close())
    }

    /// Runs empty frames until the runtime has stopped the session and XR has destroyed it.
    fn leave_xr(&mut self, xr: &dyn XRSystemInterface) {
        xr.exit_xr();
        let start = Instant::now();
        loop {
            let had_news = std::iter::from_fn(|| xr.poll_event()).count() > 0;
            if self.keeper.release_retired().is_err() {
                return;
            }
            xr.maintain();
            if xr.session_state() == SessionState::Off {
                return;
            }
            if start.elapsed() > EXIT_PATIENCE {
                return log::warn!("the runtime did not end the session in {EXIT_PATIENCE:?}");
            }
            match xr.wait_frame() {
                Ok(Some(frame)) => drop(xr.begin_frame(frame).and_then(|it| xr.end_frame(it))),
                _ if had_news => {}
                _ => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }
}

fn frame_options<'a>(
    desktop: Option<&'a Desktop>,
    surface: &'a mut Option<rhi::Surface>,
    capture: bool,
) -> FrameOptions<'a> {
    let mut options = FrameOptions::default();
    options.capture = capture;
    if let (Some(desktop), Some(surface)) = (desktop, surface)
        && let Some(extent) = desktop.extent()
    {
        surface.resize(extent);
        options.window = Some(surface);
        options.mirror = desktop.mirror();
        options.caption = desktop.caption();
    }
    options
}
