//! The text of the live overlay.

use crate::FrameStats;
use std::{
    fmt::{self, Write},
    time::{Duration, Instant},
};
use xr_interface::FrameState;

/// Figures that change with every frame cannot be read.
const REFRESH: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Overlay {
    pub text: String,
    /// World units for each metre.
    pub world_scale: f32,
    last_frame: Option<Instant>,
    /// The frames since the text was written, and the time that they took.
    frames: u32,
    elapsed: Duration,
    has_gpu_times: bool,
}

impl Overlay {
    #[inline(never)]
    pub(super) fn update(&mut self, stats: &FrameStats, frame: Option<&FrameState>) {
        let now = Instant::now();
        let since_last = self.last_frame.replace(now).map(|last| now - last);
        self.elapsed += frame.map(|frame| frame.delta).or(since_last).unwrap_or_default();
        self.frames += 1;
        self.world_scale = frame.map_or(1.0, |frame| frame.origin.scale);
        let is_first = self.text.is_empty() || self.has_gpu_times != stats.gpu_time.is_some();
        if is_first || self.elapsed >= REFRESH {
            self.text.clear();
            self.text.reserve(64 * (stats.passes.len() + 3));
            // Writing to a string cannot fail.
            let _ = self.write(stats, frame.map_or(0, |frame| frame.missed_frames));
            (self.frames, self.elapsed) = (0, Duration::ZERO);
            self.has_gpu_times = stats.gpu_time.is_some();
        }
    }

    fn write(&mut self, stats: &FrameStats, missed_frames: u64) -> fmt::Result {
        let times = [
            ("frame", Some(self.elapsed / self.frames)),
            ("CPU to record", Some(stats.record)),
            ("GPU", stats.gpu_time),
        ];
        writeln!(self.text, "{:<21}{missed_frames:>7}", "missed frames")?;
        let passes = stats.passes.iter().map(|pass| (1, pass.name.as_str(), pass.gpu_time));
        for (indent, name, time) in
            times.map(|(name, time)| (0, name, time)).into_iter().chain(passes)
        {
            if let Some(time) = time {
                let (width, milliseconds) = (21 - indent, time.as_secs_f32() * 1e3);
                writeln!(self.text, "{:indent$}{name:<width$.width$}{milliseconds:>7.2} ms", "")?;
            }
        }
        Ok(())
    }
}
