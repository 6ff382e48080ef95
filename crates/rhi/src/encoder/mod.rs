mod barriers;
mod bound;
mod compute;
mod copies;
mod render;
mod timing;
mod xr;

pub use compute::ComputePass;
pub use copies::Readback;
pub use render::RenderPass;
pub use timing::{FrameTimings, Profiling, ScopeTiming};

use crate::{
    Device, Error, FRAMES_IN_FLIGHT, Result,
    backend::{self, Closed, Phase, Raw},
    texture::Image,
};
use std::sync::Arc;

/// What has been recorded since the frame began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Draw calls.
    pub draws: u32,
    /// Compute dispatches.
    pub dispatches: u32,
    /// Render passes.
    pub render_passes: u32,
    /// Batches of barriers.
    pub barriers: u32,
    /// Queue submissions.
    pub submits: u32,
    /// Those of them that the driver did not have to record, because an earlier frame's were equal.
    pub reused: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Commands {
    None,
    Open,
    Closed,
}

#[derive(Clone, Copy)]
enum OpenPass {
    Render { outer_scopes: usize },
    Compute,
}

/// What one frame in flight holds until the GPU has finished it.
#[derive(Default)]
struct Slot {
    dropped: Vec<Raw>,
    staging: copies::Staging,
}

/// Records a device's commands and submits them, in order.
///
/// A frame is [`begin_frame`](Self::begin_frame), passes and copies, and [`submit`](Self::submit).
/// Commands may also come before the first frame, to load things. Dropping the encoder submits what
/// is recorded and waits for the GPU.
pub struct Encoder {
    raw: Box<dyn backend::Encoder>,
    device: Device,
    commands: Commands,
    pass: Option<OpenPass>,
    frame: u64,
    slots: [Slot; FRAMES_IN_FLIGHT],
    counters: Counters,
    /// The first wrong call that could not return an error.
    mistake: Option<Error>,
    /// The images that may be away from their resting state.
    displaced: Vec<Arc<Image>>,
    phase: Phase,
    barriers_pending: bool,
    timer: timing::Timer,
    xr_chains: Vec<xr::Chain>,
    /// XR's images that the recorded commands use.
    borrowed: Vec<Arc<Image>>,
    compute_uses: compute::Uses,
}

debug_by_name!(Encoder, device);

impl Encoder {
    pub(crate) fn new(device: Device, raw: Box<dyn backend::Encoder>) -> Self {
        Self {
            raw,
            device,
            commands: Commands::None,
            pass: None,
            frame: 0,
            slots: Default::default(),
            counters: Counters::default(),
            mistake: None,
            displaced: Vec::new(),
            phase: Phase::Draw,
            barriers_pending: false,
            timer: timing::Timer::default(),
            xr_chains: Vec::new(),
            borrowed: Vec::new(),
            compute_uses: compute::Uses::default(),
        }
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// How many frames have begun.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// What this frame has recorded so far.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Submits anything left over, waits for the frame [`FRAMES_IN_FLIGHT`] back, destroys what was
    /// dropped before it, and moves per-frame buffers on to their next copy.
    pub fn begin_frame(&mut self) -> Result<()> {
        self.submit()?;
        let slot = self.next_slot();
        self.device.attempt(|| self.raw.select_slot(slot))?;
        self.frame += 1;
        self.counters = Counters::default();
        self.slots[slot].dropped.clear();
        self.slots[slot].staging.rewind();
        let read = self.read_timings(slot);
        self.timer.begin_frame(slot, self.frame);
        read
    }

    /// Does the waiting of the next [`begin_frame`](Self::begin_frame) now. Call it before poses are
    /// sampled, so that they do not grow old while a busy GPU catches up.
    pub fn await_next_frame(&mut self) -> Result<()> {
        let slot = self.next_slot();
        self.device.attempt(|| self.raw.await_slot(slot))
    }

    /// Closes the recorded commands, so that [`submit`](Self::submit) has nothing left to do but
    /// hand them over. Per-frame buffers can still be written in between.
    pub fn finish(&mut self) -> Result<()> {
        if self.commands != Commands::Open {
            return Ok(());
        }
        self.end_pass();
        self.end_scopes_above(0);
        self.hand_back();
        self.end_span();
        self.commands = Commands::None;
        let closed = self.device.attempt_or_lose(|| self.raw.close())?;
        self.counters.reused += u32::from(closed == Closed::Reused);
        self.commands = Commands::Closed;
        Ok(())
    }

    /// Sends the recorded commands to the GPU. A frame may do so more than once.
    ///
    /// If a call inside a pass was wrong, the rest of that pass drew nothing. Everything else is
    /// submitted all the same, and the first such mistake is returned. If the driver refuses the
    /// commands, here or in [`finish`](Self::finish), the device is lost from then on. So it is
    /// if XR has had back an image that they use: none of them then runs.
    pub fn submit(&mut self) -> Result<()> {
        self.submit_for(None)?;
        self.take_mistake()
    }

    /// Submits what is recorded, waits until the GPU has nothing left to do, and destroys all that
    /// has been dropped. On a lost device it still destroys them.
    pub fn wait_idle(&mut self) -> Result<()> {
        let submitted = self.submit_for(None);
        // A loss may be only simulated, so wait in any case.
        let waited = self.raw.wait_idle();
        let current = self.slot();
        let oldest_first = (1..=FRAMES_IN_FLIGHT).map(|age| (current + age) % FRAMES_IN_FLIGHT);
        self.displaced.retain(|image| Arc::strong_count(image) > 1);
        self.device.0.deletions.drain_into(&mut self.slots[current].dropped);
        for slot in oldest_first.clone() {
            self.slots[slot].dropped.clear();
            self.slots[slot].staging.rewind();
        }
        submitted?;
        self.device.attempt(|| waited.and_then(|()| self.raw.select_slot(current)))?;
        oldest_first.into_iter().try_for_each(|slot| self.read_timings(slot))
    }

    pub(crate) fn submit_for(&mut self, present: Option<&dyn backend::Surface>) -> Result<()> {
        let finished = self.finish();
        let closed = std::mem::replace(&mut self.commands, Commands::None) == Commands::Closed;
        let mut submitted = Ok(());
        if closed {
            // XR takes images back under the same lock.
            self.device.0.raw.with_queue(&mut || {
                submitted = self.device.attempt_or_lose(|| {
                    self.borrowed.iter().try_for_each(|image| image.check_lent(&self.device))?;
                    self.raw.submit(present)
                });
            });
        }
        self.borrowed.clear();
        finished.and(submitted)?;
        self.device.attempt(|| Ok(()))?;
        if closed {
            self.counters.submits += 1;
            let slot = self.slot();
            self.device.0.deletions.drain_into(&mut self.slots[slot].dropped);
        }
        Ok(())
    }

    /// Ends the open pass. Dropping a pass does so, and the next command if it was leaked instead.
    #[inline]
    fn end_pass(&mut self) {
        let Some(pass) = self.pass.take() else { return };
        if let OpenPass::Render { outer_scopes } = pass {
            self.end_scopes_above(outer_scopes);
            if let Err(error) = self.raw.end_render_pass() {
                self.note_mistake(error);
            }
        }
        self.end_label();
    }

    /// Makes sure that commands can be recorded, outside any pass.
    pub(crate) fn record(&mut self) -> Result<()> {
        self.end_pass();
        self.open_commands()
    }

    fn open_commands(&mut self) -> Result<()> {
        match self.commands {
            Commands::Open => return self.device.attempt(|| Ok(())),
            Commands::Closed => self.submit_for(None)?,
            Commands::None => {}
        }
        self.device.attempt(|| self.raw.open())?;
        self.commands = Commands::Open;
        self.begin_span()
    }

    #[inline]
    fn slot(&self) -> usize {
        (self.frame % FRAMES_IN_FLIGHT as u64) as usize
    }

    fn next_slot(&self) -> usize {
        (self.slot() + 1) % FRAMES_IN_FLIGHT
    }

    #[cold]
    fn note_mistake(&mut self, error: Error) {
        self.mistake.get_or_insert(error);
    }

    pub(crate) fn take_mistake(&mut self) -> Result<()> {
        self.mistake.take().map_or(Ok(()), Err)
    }

    fn begin_label(&mut self, name: &str) {
        if self.device.0.labels {
            self.raw.begin_label(name);
        }
    }

    fn end_label(&mut self) {
        if self.device.0.labels {
            self.raw.end_label();
        }
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        if let Err(error) = self.wait_idle() {
            log::debug!("while dropping the encoder: {error}");
        }
        self.device.0.deletions.close();
    }
}
