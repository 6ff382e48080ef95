//! Turns commands into a command list, or finds one that already holds them.

use super::{
    Check, Shared,
    commands::{Batch, Command},
    queue::Timeline,
};
use crate::{
    Error, FRAMES_IN_FLIGHT, Result,
    backend::Closed,
    reuse::{CACHE_CAPACITY, Cache, CommandList},
};
use std::sync::Arc;
use windows::Win32::Graphics::Direct3D12::*;

/// A list can be reset as soon as it is submitted, but its memory only when it has run.
struct List {
    raw: ID3D12GraphicsCommandList,
    allocator: ID3D12CommandAllocator,
}

impl List {
    fn new(shared: &Shared) -> Result<Self> {
        let direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
        // SAFETY: The allocator is of the list's type.
        let list = unsafe {
            let allocator =
                shared.raw.CreateCommandAllocator(direct).check("CreateCommandAllocator")?;
            let raw = shared.raw.CreateCommandList(0, direct, &allocator, None);
            Self { raw: raw.check("CreateCommandList")?, allocator }
        };
        list.close().map(|()| list)
    }

    /// # Safety
    /// The list is closed, and the GPU has finished all that it has recorded.
    unsafe fn free_memory(&self) -> Result<()> {
        // SAFETY: The caller's promise.
        unsafe { self.allocator.Reset() }.check("ID3D12CommandAllocator::Reset")
    }

    /// Opens the list and records `commands` in it.
    fn play(
        &self,
        shared: &Shared,
        commands: &CommandList<Command>,
        batch: &mut Batch,
    ) -> Result<()> {
        let heaps =
            [&shared.heaps.views, &shared.heaps.samplers].map(|heap| Some(heap.raw.clone()));
        // SAFETY: Resetting fails unless the list is closed, both heaps are visible to shaders, and
        // the front end keeps what the commands name alive.
        unsafe {
            self.raw.Reset(&self.allocator, None).check("ID3D12GraphicsCommandList::Reset")?;
            self.raw.SetDescriptorHeaps(&heaps);
            commands
                .iter()
                .for_each(|(command, payload)| command.record(payload, &self.raw, batch));
        }
        Ok(())
    }

    fn close(&self) -> Result<()> {
        // SAFETY: No query or label is open.
        unsafe { self.raw.Close() }.check("ID3D12GraphicsCommandList::Close")
    }
}

/// The lists of one frame in flight.
struct Slot {
    /// For each submission that runs once.
    once: List,
    cache: Cache<Command, Option<List>>,
    last_point: u64,
}

enum Destination {
    Commands,
    /// The submission is too long to be kept, or has a command that cannot be.
    Driver,
    /// No list could be opened. Closing reports it.
    Nowhere(Error),
}

pub(super) struct Recorder {
    destination: Destination,
    commands: CommandList<Command>,
    batch: Batch,
    closed: Option<ID3D12CommandList>,
    pub(super) timeline: Timeline,
    pub(super) slot: usize,
    slots: Vec<Slot>,
    shared: Arc<Shared>,
}

impl Recorder {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        let slot = |_| {
            let cache = Cache::new((0..CACHE_CAPACITY).map(|_| None));
            Ok(Slot { once: List::new(shared)?, cache, last_point: 0 })
        };
        Ok(Self {
            destination: Destination::Commands,
            commands: CommandList::new(),
            batch: Batch::default(),
            closed: None,
            timeline: Timeline::new(shared)?,
            slot: 0,
            slots: (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?,
            shared: shared.clone(),
        })
    }

    pub(super) fn await_slot(&self, slot: usize) -> Result<()> {
        self.timeline.wait(self.slots[slot].last_point)
    }

    pub(super) fn select_slot(&mut self, slot: usize) -> Result<()> {
        self.await_slot(slot)?;
        // SAFETY: The GPU has finished the slot's commands, and no submission is open.
        unsafe { self.slots[slot].once.free_memory() }?;
        self.slots[slot].cache.release();
        self.slot = slot;
        Ok(())
    }

    pub(super) fn open(&mut self) {
        self.destination = Destination::Commands;
        self.commands.clear();
    }

    pub(super) fn push(&mut self, command: Command) {
        self.push_with(command, &[]);
    }

    // One copy serves every caller, since a frame starts with no code in the cache.
    #[inline(never)]
    pub(super) fn push_with(&mut self, command: Command, payload: &[u8]) {
        if matches!(self.destination, Destination::Commands) && self.commands.has_room_for(payload)
        {
            return self.commands.push(command, payload);
        }
        if self.directly().is_some() {
            // SAFETY: The list is recording, and holds every earlier command.
            unsafe { command.record(payload, &self.slots[self.slot].once.raw, &mut self.batch) };
        }
    }

    /// A list that is recording and holds all commands so far. It is not reused.
    pub(super) fn directly(&mut self) -> Option<&ID3D12GraphicsCommandList> {
        let once = &self.slots[self.slot].once;
        if matches!(self.destination, Destination::Commands) {
            let played = once.play(&self.shared, &self.commands, &mut self.batch);
            self.destination = played.map_or_else(Destination::Nowhere, |()| Destination::Driver);
        }
        matches!(self.destination, Destination::Driver).then_some(&once.raw)
    }

    /// The second time that a slot sees a submission, a list is recorded to keep.
    pub(super) fn close(&mut self) -> Result<Closed> {
        let Self { commands, batch, shared, .. } = self;
        let (Slot { once, cache, .. }, made) = (&mut self.slots[self.slot], shared.objects_made());
        match std::mem::replace(&mut self.destination, Destination::Commands) {
            Destination::Nowhere(error) => return Err(error),
            Destination::Driver => {}
            Destination::Commands => {
                if let Some(cached) = cache.claim(commands, made) {
                    let list = match &mut cached.buffer {
                        Some(list) => list,
                        empty => empty.insert(List::new(shared)?),
                    };
                    self.closed = Some(list.raw.clone().into());
                    if cached.is_recorded {
                        return Ok(Closed::Reused);
                    }
                    // SAFETY: The cache gives out no list that is pending.
                    unsafe { list.free_memory() }?;
                    list.play(shared, commands, batch)?;
                    list.close()?;
                    cached.is_recorded = true;
                    return Ok(Closed::Recorded);
                }
                once.play(shared, commands, batch)?;
                cache.remember(commands, made);
            }
        }
        self.closed = Some(once.raw.clone().into());
        once.close().map(|()| Closed::Recorded)
    }

    pub(super) fn submit(&mut self) -> Result<()> {
        // SAFETY: The front end has closed a list, and all that it names outlives its run.
        unsafe { self.shared.queue.ExecuteCommandLists(&[self.closed.take()]) };
        self.slots[self.slot].last_point = self.timeline.signal(&self.shared)?;
        Ok(())
    }
}
