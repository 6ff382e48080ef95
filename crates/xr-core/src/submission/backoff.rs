/// Refusals in a row after which the optional parts are suspected.
const SUSPECT_AFTER: u32 = 3;
/// Frames without them, the first time. Each further refusal makes it four times as many.
const FIRST_PAUSE: u32 = 16;
const LONGEST_PAUSE: u32 = 1 << 14;

/// Whether to submit more than the views: depth, and every other layer. A runtime may refuse them for
/// lack of resources, and refuses the views with them.
#[derive(Default)]
pub(super) struct OptionalLayerBackoff {
    refusals: u32,
    pause: u32,
    frames_paused: u32,
}

impl OptionalLayerBackoff {
    /// Call it once for each frame that is drawn.
    pub(super) fn allows_optional(&mut self) -> bool {
        let allowed = self.frames_paused == 0;
        self.frames_paused = self.frames_paused.saturating_sub(1);
        allowed
    }

    /// Notes what became of a frame that was allowed them.
    pub(super) fn note(&mut self, was_accepted: bool) {
        if was_accepted {
            *self = Self::default();
            return;
        }
        self.refusals = self.refusals.saturating_add(1);
        if self.refusals == SUSPECT_AFTER {
            log::warn!("the runtime keeps refusing frames; trying them without depth and layers");
        }
        if self.refusals >= SUSPECT_AFTER {
            self.pause = (self.pause * 4).clamp(FIRST_PAUSE, LONGEST_PAUSE);
            self.frames_paused = self.pause;
        }
    }
}
