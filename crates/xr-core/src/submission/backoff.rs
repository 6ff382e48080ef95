/// Refusals in a row after which the extras are suspected.
const SUSPECT_AFTER: u32 = 3;
/// Frames without extras, the first time. Each further refusal makes it four times as many.
const FIRST_PAUSE: u32 = 16;
const LONGEST_PAUSE: u32 = 1 << 14;

/// Whether to submit depth, passthrough and the engine's layers. A runtime may refuse them for lack
/// of resources, and refuses the views with them.
#[derive(Default)]
pub(super) struct OptionalLayerBackoff {
    refusals: u32,
    pause: u32,
    frames_to_sit_out: u32,
}

impl OptionalLayerBackoff {
    /// Call it once for each frame that is drawn.
    pub(super) fn allows_optional(&mut self) -> bool {
        let welcome = self.frames_to_sit_out == 0;
        self.frames_to_sit_out = self.frames_to_sit_out.saturating_sub(1);
        welcome
    }

    /// Notes what became of a frame that had backoff.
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
            self.frames_to_sit_out = self.pause;
        }
    }
}
