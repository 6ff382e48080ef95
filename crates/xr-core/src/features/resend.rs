use xr_interface::Result;

/// Frames between the tries of a setting that the runtime refuses.
const PAUSES: [u8; 3] = [4, 16, 64];

/// When to send a setting: at the next frame once it is asked for, and a few more times if it fails.
#[derive(Default)]
pub(super) struct Resend {
    /// `None` once it was taken, or given up.
    frames_to_wait: Option<u8>,
    failures: usize,
}

impl Resend {
    pub(super) const NOW: Self = Self { frames_to_wait: Some(0), failures: 0 };

    /// Call it once a frame.
    #[inline]
    pub(super) fn send_if_due(&mut self, send: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(frames) = self.frames_to_wait else { return Ok(()) };
        self.frames_to_wait = frames.checked_sub(1);
        if frames > 0 {
            return Ok(());
        }
        send().inspect_err(|_| {
            self.frames_to_wait = PAUSES.get(self.failures).copied();
            self.failures += 1;
        })
    }
}
