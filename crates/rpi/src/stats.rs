use std::time::Duration;

/// What a frame cost.
///
/// CPU figures are those of the last frame drawn. GPU figures are those of the newest frame that
/// the GPU has finished; they are `None` until [`Settings::measure`](crate::Settings::measure),
/// the overlay or dynamic resolution has them measured, and where the device cannot.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The time taken to cull, record and submit.
    pub record: Duration,
    /// The time from the last sample of the poses to the start of the submit.
    pub pose_age: Duration,
    /// Whether late latching replaced the poses.
    pub latched: bool,
    /// The draw calls of all passes.
    pub draw_calls: u32,
    /// The objects that some view may see.
    pub visible_objects: u32,
    /// The width and height that each view was drawn at.
    pub views: Vec<[u32; 2]>,
    /// The GPU's time for the whole frame.
    pub gpu_time: Option<Duration>,
    /// The fragment shader invocations of all passes.
    pub fragment_invocations: Option<u64>,
    /// The passes, in the order in which they run. `BeginXRViewPass` accounts for the hidden area.
    pub passes: Vec<PassStats>,
}

/// What one pass cost in a frame, over all of its runs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PassStats {
    /// Its name in the pipeline file.
    pub name: String,
    /// How often it ran: once, or once for each group of views.
    pub runs: u32,
    /// Its draw calls.
    pub draw_calls: u32,
    /// Its GPU time, without the loads, stores and resolves of its render pass.
    pub gpu_time: Option<Duration>,
    /// Its fragment shader invocations.
    pub fragment_invocations: Option<u64>,
}

impl FrameStats {
    /// The figures of the pass that has this name.
    pub fn pass(&self, name: &str) -> Option<&PassStats> {
        self.passes.iter().find(|pass| pass.name == name)
    }

    pub(crate) fn reset_counts(&mut self) {
        for pass in &mut self.passes {
            (pass.runs, pass.draw_calls) = (0, 0);
        }
    }

    #[inline(never)]
    pub(crate) fn take_timings(&mut self, timings: &rhi::FrameTimings) {
        fn fragments<'a>(scopes: impl Iterator<Item = &'a rhi::ScopeTiming>) -> Option<u64> {
            scopes.filter_map(|scope| scope.fragment_invocations).reduce(u64::saturating_add)
        }

        self.gpu_time = Some(timings.gpu);
        self.fragment_invocations = fragments(timings.scopes().iter());
        for pass in &mut self.passes {
            let scopes = timings.scopes().iter().filter(|scope| scope.name == pass.name);
            pass.gpu_time = Some(scopes.clone().map(|scope| scope.duration).sum());
            pass.fragment_invocations =
                fragments(scopes).or(self.fragment_invocations.and(Some(0)));
        }
    }
}
