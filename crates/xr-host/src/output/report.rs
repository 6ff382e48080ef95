//! `--report`: what ran, and the median of each per-frame figure.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rpi::FrameStats;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use xr_interface::{OutputFile, XRSystemInterface};

use super::Drawn;
use crate::options::stereo_name;

#[derive(Default, Serialize)]
pub(super) struct Report {
    frames: u64,
    flat_frames: u64,
    missed_frames: u64,
    /// Those that were made after the first frame.
    late_pipelines: u64,
    #[serde(skip)]
    pipelines: Option<u64>,
    #[serde(flatten)]
    figures: Figures,
}

/// Those of the headset's frames, or of the flat ones in a run that had no others.
#[derive(Default, Serialize)]
struct Figures {
    runtime: Option<String>,
    headset: Option<String>,
    adapter: Option<String>,
    api: Option<String>,
    stereo: Option<&'static str>,
    msaa: Option<u32>,
    views: Vec<[u32; 2]>,
    cpu_us: Series,
    record_us: Series,
    pose_age_us: Series,
    gpu_us: Series,
    draw_calls: Series,
    visible_objects: Series,
    fragment_invocations: Series,
    passes: BTreeMap<String, PassFigures>,
}

#[derive(Default, Serialize)]
struct PassFigures {
    runs: Series,
    draw_calls: Series,
    gpu_us: Series,
    fragment_invocations: Series,
}

/// A figure's value in each frame that had one. It is written as their median, or as null.
#[derive(Default)]
struct Series(Vec<f64>);

impl Series {
    fn add_count(&mut self, count: Option<impl Into<u64>>) {
        self.0.extend(count.map(|count| count.into() as f64));
    }

    fn add_time(&mut self, time: Option<Duration>) {
        self.0.extend(time.map(|time| time.as_nanos() as f64 / 1000.0));
    }
}

impl Serialize for Series {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        match sorted.get(sorted.len().saturating_sub(1) / 2) {
            Some(&median) if median.fract() == 0.0 => serializer.serialize_u64(median as u64),
            median => median.serialize(serializer),
        }
    }
}

impl Report {
    #[inline(never)]
    pub(super) fn add_frame(
        &mut self,
        drawn: Drawn,
        renderer: &rpi::Renderer,
        device: &rhi::Device,
        xr: Option<&dyn XRSystemInterface>,
    ) {
        let had_headset = self.frames > self.flat_frames;
        self.frames += 1;
        let made = device.pipelines_made();
        self.late_pipelines +=
            self.pipelines.replace(made).map_or(0, |before| made.saturating_sub(before));
        self.flat_frames += u64::from(!drawn.in_headset);
        self.missed_frames = self.missed_frames.max(drawn.missed_frames);
        match (had_headset, drawn.in_headset) {
            (true, false) => return,
            (false, true) => self.figures = Figures::default(),
            _ => {}
        }

        let (figures, stats) = (&mut self.figures, renderer.stats());
        if figures.adapter.as_deref() != Some(device.adapter_name()) {
            let system = xr.filter(|_| drawn.in_headset).and_then(|xr| xr.system_info());
            figures.runtime = system.as_ref().map(|system| system.runtime.clone());
            figures.headset = system.map(|system| system.headset.clone());
            figures.adapter = Some(device.adapter_name().to_owned());
            figures.api = Some(device.api().to_string());
        }
        figures.stereo = stereo_name(renderer.settings().stereo);
        figures.msaa = Some(renderer.settings().samples);
        figures.views.clone_from(&stats.views);
        figures.cpu_us.add_time(drawn.cpu_time);
        figures.record_us.add_time(Some(stats.record));
        figures.pose_age_us.add_time(drawn.in_headset.then_some(stats.pose_age));
        figures.draw_calls.add_count(Some(stats.draw_calls));
        figures.visible_objects.add_count(Some(stats.visible_objects));
        for pass in &stats.passes {
            if !figures.passes.contains_key(&pass.name) {
                figures.passes.insert(pass.name.clone(), PassFigures::default());
            }
            if let Some(figures) = figures.passes.get_mut(&pass.name) {
                figures.runs.add_count(Some(pass.runs));
                figures.draw_calls.add_count(Some(pass.draw_calls));
            }
        }
        figures.add_gpu_times(stats);
    }

    pub(super) fn add_last_gpu_times(&mut self, stats: &FrameStats) {
        if stats.views == self.figures.views {
            self.figures.add_gpu_times(stats);
        }
    }

    pub(super) fn save(self, path: &Path) -> Result<()> {
        Ok(OutputFile::save(path, (serde_json::to_string_pretty(&self)? + "\n").as_bytes())?)
    }
}

impl Figures {
    fn add_gpu_times(&mut self, stats: &FrameStats) {
        self.gpu_us.add_time(stats.gpu_time);
        self.fragment_invocations.add_count(stats.fragment_invocations);
        for pass in &stats.passes {
            if let Some(figures) = self.passes.get_mut(&pass.name) {
                figures.gpu_us.add_time(pass.gpu_time);
                figures.fragment_invocations.add_count(pass.fragment_invocations);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_is_written_as_its_median() {
        let written = |values: &[f64]| serde_json::to_string(&Series(values.to_vec())).unwrap();
        assert_eq!(written(&[]), "null");
        assert_eq!(written(&[900.0, 1.0, 2.5]), "2.5");
        assert_eq!(written(&[4.0, 1.0, 3.0, 2.0]), "2");
    }
}
