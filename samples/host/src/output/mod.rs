//! The files that a run leaves: capture, report and trace.

mod report;
mod trace;

use std::fs::{self, OpenOptions};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use sample_launch::BadInput;
use xr_interface::XRSystemInterface;

use self::report::Report;
pub(crate) use self::trace::Trace;
use crate::Options;

/// Refuses a file that cannot be written now, and not after a long run. No file is changed.
pub(crate) fn check_paths(options: &Options) -> Result<()> {
    for path in [&options.capture, &options.report, &options.trace].into_iter().flatten() {
        let is_new = path.symlink_metadata().is_err();
        let opened = OpenOptions::new().append(true).create(true).open(path);
        opened.with_context(|| cannot_write(path)).map_err(BadInput::error)?;
        if is_new {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A frame that has been drawn.
#[derive(Clone, Copy)]
pub(crate) struct Drawn {
    pub(crate) in_headset: bool,
    /// From the wait's return to the call that ends the frame.
    pub(crate) cpu_time: Option<Duration>,
    pub(crate) missed_frames: u64,
}

pub(crate) struct Outputs<'a> {
    options: &'a Options,
    picture: Option<rpi::Picture>,
    report: Option<Report>,
    trace: Option<Trace>,
}

impl<'a> Outputs<'a> {
    pub(crate) fn new(options: &'a Options, trace: Option<Trace>) -> Self {
        let report = options.report.as_ref().map(|_| Report::default());
        Self { options, picture: None, report, trace }
    }

    pub(crate) fn wants_capture(&self) -> bool {
        self.options.capture.is_some()
    }

    pub(crate) fn add_frame(
        &mut self,
        drawn: Drawn,
        renderer: &rpi::Renderer,
        device: &rhi::Device,
        xr: Option<&dyn XRSystemInterface>,
    ) {
        if let Some(report) = &mut self.report {
            report.add_frame(drawn, renderer, device, xr);
        }
        if let Some(trace) = &self.trace {
            trace.add_gpu_times(renderer.stats());
        }
    }

    /// Waits for the GPU, and takes the capture and the last frame's figures from it.
    pub(crate) fn read_back(
        &mut self,
        renderer: &mut rpi::Renderer,
        encoder: &mut rhi::Encoder,
    ) -> Result<()> {
        if renderer.settings().measure {
            renderer.finish(encoder)?;
            self.report.iter_mut().for_each(|report| report.add_last_gpu_times(renderer.stats()));
            self.trace.iter().for_each(|trace| trace.add_gpu_times(renderer.stats()));
        }
        self.picture = renderer.capture(encoder)?;
        Ok(())
    }

    /// Writes every file, also when one of them fails.
    pub(crate) fn save(&mut self) -> Result<()> {
        let saved = [
            save(&self.options.capture, self.picture.take(), save_picture),
            save(&self.options.report, self.report.take(), Report::save),
            save(&self.options.trace, self.trace.take(), |trace, _| trace.finish()),
        ];
        saved.into_iter().collect()
    }
}

fn save<T>(
    path: &Option<impl AsRef<Path>>,
    content: Option<T>,
    write: impl FnOnce(T, &Path) -> Result<()>,
) -> Result<()> {
    let Some(path) = path.as_ref().map(AsRef::as_ref) else { return Ok(()) };
    let written = content.context("no frame was drawn").and_then(|content| write(content, path));
    written.with_context(|| cannot_write(path))?;
    log::info!("wrote {}", path.display());
    Ok(())
}

fn save_picture(picture: rpi::Picture, path: &Path) -> Result<()> {
    let rpi::Picture { width, height, rgba, .. } = picture;
    let (colour, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
    Ok(image::save_buffer_with_format(path, &rgba, width, height, colour, format)?)
}
