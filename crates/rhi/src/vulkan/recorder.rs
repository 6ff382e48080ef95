//! Turns commands into a command buffer, or finds one that already holds them.
//!
//! Poses and transforms live in buffers, so an XR frame's commands often equal those of the last
//! frame on the same images. Comparing them costs far less than having the driver record them.

use super::{Check, Shared, commands::Command, copies::Barriers, queue::Slot, tape::Tape};
use crate::{Error, FRAMES_IN_FLIGHT, Result, backend::Closed};
use ash::vk;
use std::sync::Arc;

enum Destination {
    Tape,
    /// The submission is too long for the tape, or has a command that it cannot hold.
    Buffer(vk::CommandBuffer),
    /// No buffer could be begun. Closing reports it.
    Nowhere(Error),
}

pub(super) struct Recorder {
    destination: Destination,
    tape: Tape,
    barriers: Barriers,
    pub(super) slot: usize,
    pub(super) slots: Vec<Slot>,
    shared: Arc<Shared>,
}

impl Recorder {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        Ok(Self {
            destination: Destination::Tape,
            tape: Tape::new(),
            barriers: Barriers::default(),
            slot: 0,
            slots: (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(shared)).collect::<Result<_>>()?,
            shared: shared.clone(),
        })
    }

    pub(super) fn open(&mut self) {
        self.destination = Destination::Tape;
        self.tape.clear();
    }

    pub(super) fn push(&mut self, command: Command) {
        self.push_with(command, &[]);
    }

    // One copy serves every caller, since a frame starts with no code in the cache.
    #[inline(never)]
    pub(super) fn push_with(&mut self, command: Command, payload: &[u8]) {
        if matches!(self.destination, Destination::Tape) && self.tape.has_room_for(payload) {
            return self.tape.push(command, payload);
        }
        // SAFETY: The buffer is recording, and holds every earlier command.
        self.directly(|shared, buffer, barriers| unsafe {
            command.record(payload, shared, buffer, barriers)
        });
    }

    /// Has `record` add to a command buffer that holds all commands so far. It is not reused.
    #[inline]
    pub(super) fn directly(
        &mut self,
        record: impl FnOnce(&Shared, vk::CommandBuffer, &mut Barriers),
    ) {
        if matches!(self.destination, Destination::Tape) {
            self.destination =
                self.play_once().map_or_else(Destination::Nowhere, Destination::Buffer);
        }
        if let Destination::Buffer(buffer) = self.destination {
            record(&self.shared, buffer, &mut self.barriers);
        }
    }

    pub(super) fn close(&mut self) -> Result<(vk::CommandBuffer, Closed)> {
        let buffer = match std::mem::replace(&mut self.destination, Destination::Tape) {
            Destination::Nowhere(error) => return Err(error),
            Destination::Buffer(buffer) => buffer,
            Destination::Tape => match self.reuse()? {
                Some(closed) => return Ok(closed),
                None => {
                    let buffer = self.play_once()?;
                    self.slots[self.slot].kept.remember(&mut self.tape, self.shared.objects_made());
                    buffer
                }
            },
        };
        end(&self.shared, buffer).map(|()| (buffer, Closed::Recorded))
    }

    /// A buffer for a tape that this slot has seen before. The second time, one is recorded to keep.
    fn reuse(&mut self) -> Result<Option<(vk::CommandBuffer, Closed)>> {
        let Self { tape, barriers, shared, .. } = self;
        let Some(kept) = self.slots[self.slot].kept.claim(tape, shared.objects_made()) else {
            return Ok(None);
        };
        if kept.is_recorded {
            return Ok(Some((kept.buffer, Closed::Reused)));
        }
        // SAFETY: The buffer is not pending, and its pool lets beginning reset it. The front
        // end keeps what the tape names alive.
        unsafe {
            (shared.raw.begin_command_buffer(kept.buffer, &Default::default()))
                .check("vkBeginCommandBuffer")?;
            tape.play(shared, kept.buffer, barriers);
        }
        end(shared, kept.buffer)?;
        kept.is_recorded = true;
        Ok(Some((kept.buffer, Closed::Recorded)))
    }

    #[cold]
    fn play_once(&mut self) -> Result<vk::CommandBuffer> {
        let buffer = self.slots[self.slot].open()?;
        // SAFETY: The buffer has just begun, and the front end keeps what the tape names alive.
        unsafe { self.tape.play(&self.shared, buffer, &mut self.barriers) };
        Ok(buffer)
    }
}

fn end(shared: &Shared, buffer: vk::CommandBuffer) -> Result<()> {
    // SAFETY: No pass, query or label is open.
    unsafe { shared.raw.end_command_buffer(buffer) }.check("vkEndCommandBuffer")
}
