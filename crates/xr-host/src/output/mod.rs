//! The files that a run leaves: capture, report and trace.

mod report;
mod trace;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use xr_driver::Launch;
use xr_interface::XRSystemInterface;

use self::report::Report;
pub(crate) use self::trace::Trace;
use crate::Options;

pub(crate) fn claim_paths(launch: &Launch, options: &Options) -> Result<()> {
    for (flag, path) in [
        ("--report", &options.report),
        ("--trace", &options.trace),
        ("--pipeline-cache", &options.pipeline_cache),
    ] {
        path.iter().try_for_each(|path| launch.claim_output(flag, path))?;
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
    pub(crate) fn save(&mut self, launch: &Launch) -> Result<()> {
        let saved = [
            match (self.picture.take(), &launch.options.capture) {
                (Some(it), _) => launch.save_capture([it.width, it.height], &it.rgba),
                (None, Some(path)) => {
                    Err(anyhow!("no frame was drawn").context(cannot_write(path)))
                }
                (None, None) => Ok(()),
            },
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
