use xr_interface::Result;

/// Frames between the tries of a setting that the runtime refuses.
const PAUSES: [u8; 3] = [4, 16, 64];

/// When to send a setting: at the next frame once it is asked for, and a few more times if it fails.
#[derive(Default)]
pub(super) struct Resend {
    /// `None` once it was taken, or given up.
    frames_to_wait: Option<u8>,
    failures: u8,
    /// Frames for which an equal request is taken for the same one.
    repeats_for: u8,
}

impl Resend {
    pub(super) fn restart(&mut self) {
        (self.frames_to_wait, self.failures) = (Some(0), 0);
    }

    /// An equal request is passed on too, since the runtime may have changed the setting, unless the
    /// engine makes it on every frame.
    pub(super) fn request(&mut self, is_new: bool) {
        if std::mem::replace(&mut self.repeats_for, 2) == 0 || is_new {
            self.restart();
        }
    }

    /// Call it once a frame.
    #[inline]
    pub(super) fn send_if_due(&mut self, send: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.repeats_for == 0 && self.frames_to_wait.is_none() {
            return Ok(());
        }
        std::hint::cold_path();
        self.repeats_for = self.repeats_for.saturating_sub(1);
        let Some(frames) = self.frames_to_wait else { return Ok(()) };
        self.frames_to_wait = frames.checked_sub(1);
        if frames > 0 {
            return Ok(());
        }
        send().inspect_err(|_| {
            self.frames_to_wait = PAUSES.get(usize::from(self.failures)).copied();
            self.failures += 1;
        })
    }
}
