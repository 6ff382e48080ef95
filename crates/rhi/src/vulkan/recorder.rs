//! Turns commands into a command buffer, or finds one that already holds them.

use super::{Check, Shared, commands::Command, copies::Barriers, queue::Slot};
use crate::{Error, FRAMES_IN_FLIGHT, Result, backend::Closed, reuse::CommandList};
use ash::vk;
use std::sync::Arc;

enum Destination {
    List,
    /// The submission is too long for the list, or has a command that it cannot hold.
    Buffer(vk::CommandBuffer),
    /// No buffer could be begun. Closing reports it.
    Nowhere(Error),
}

pub(super) struct Recorder {
    destination: Destination,
    list: CommandList<Command>,
    barriers: Barriers,
    pub(super) slot: usize,
    pub(super) slots: Vec<Slot>,
    shared: Arc<Shared>,
}

impl Recorder {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        Ok(Self {
            destination: Destination::List,
            list: CommandList::new(),
            barriers: Barriers::default(),
            slot: 0,
            slots: (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(shared)).collect::<Result<_>>()?,
            shared: shared.clone(),
        })
    }

    pub(super) fn open(&mut self) {
        self.destination = Destination::List;
        self.list.clear();
    }

    pub(super) fn push(&mut self, command: Command) {
        self.push_with(command, &[]);
    }

    // One copy serves every caller, since a frame starts with no code in the cache.
    #[inline(never)]
    pub(super) fn push_with(&mut self, command: Command, payload: &[u8]) {
        if matches!(self.destination, Destination::List) && self.list.has_room_for(payload) {
            return self.list.push(command, payload);
        }
        // SAFETY: The buffer is recording, and holds every earlier command.
        self.directly(|shared, buffer, barriers| unsafe {
            command.record(payload, shared, buffer, barriers)
        });
    }

    pub(super) fn forgo_reuse(&mut self) {
        self.directly(|_, _, _| ());
    }

    /// Has `record` add to a command buffer that holds all commands so far. It is not reused.
    #[inline]
    pub(super) fn directly(
        &mut self,
        record: impl FnOnce(&Shared, vk::CommandBuffer, &mut Barriers),
    ) {
        if matches!(self.destination, Destination::List) {
            self.destination =
                self.play_once().map_or_else(Destination::Nowhere, Destination::Buffer);
        }
        if let Destination::Buffer(buffer) = self.destination {
            record(&self.shared, buffer, &mut self.barriers);
        }
    }

    pub(super) fn close(&mut self) -> Result<(vk::CommandBuffer, Closed)> {
        let buffer = match std::mem::replace(&mut self.destination, Destination::List) {
            Destination::Nowhere(error) => return Err(error),
            Destination::Buffer(buffer) => buffer,
            Destination::List => match self.reuse()? {
                Some(closed) => return Ok(closed),
                None => {
                    let buffer = self.play_once()?;
                    self.slots[self.slot]
                        .cache
                        .remember(&mut self.list, self.shared.objects_made());
                    buffer
                }
            },
        };
        end(&self.shared, buffer).map(|()| (buffer, Closed::Recorded))
    }

    /// A buffer for a list that this slot has seen before. The second time, one is recorded to keep.
    fn reuse(&mut self) -> Result<Option<(vk::CommandBuffer, Closed)>> {
        let Self { list, barriers, shared, .. } = self;
        let Some(cached) = self.slots[self.slot].cache.claim(list, shared.objects_made()) else {
            return Ok(None);
        };
        if cached.is_recorded {
            return Ok(Some((cached.buffer, Closed::Reused)));
        }
        // SAFETY: The buffer is not pending, and its pool lets beginning reset it. The front
        // end keeps what the list names alive.
        unsafe {
            (shared.raw.begin_command_buffer(cached.buffer, &Default::default()))
                .check("vkBeginCommandBuffer")?;
            play(list, shared, cached.buffer, barriers);
        }
        end(shared, cached.buffer)?;
        cached.is_recorded = true;
        Ok(Some((cached.buffer, Closed::Recorded)))
    }

    #[cold]
    fn play_once(&mut self) -> Result<vk::CommandBuffer> {
        let buffer = self.slots[self.slot].open()?;
        // SAFETY: The buffer has just begun, and the front end keeps what the list names alive.
        unsafe { play(&self.list, &self.shared, buffer, &mut self.barriers) };
        Ok(buffer)
    }
}

/// # Safety
/// `buffer` has just begun, and all that the commands name is alive.
unsafe fn play(
    list: &CommandList<Command>,
    shared: &Shared,
    buffer: vk::CommandBuffer,
    barriers: &mut Barriers,
) {
    for (command, payload) in list.iter() {
        // SAFETY: The caller's promise, and the commands come in the order that was checked.
        unsafe { command.record(payload, shared, buffer, barriers) };
    }
}

fn end(shared: &Shared, buffer: vk::CommandBuffer) -> Result<()> {
    // SAFETY: No pass, query or label is open.
    unsafe { shared.raw.end_command_buffer(buffer) }.check("vkEndCommandBuffer")
}
