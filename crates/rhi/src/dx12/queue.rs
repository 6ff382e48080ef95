//! The command list and its submission.

use super::{Check, Shared};
use crate::{Error, FRAMES_IN_FLIGHT, Result};
use windows::Win32::{Foundation::HANDLE, Graphics::Direct3D12::*};

/// A fence that counts the points that the queue has passed.
pub(super) struct Timeline {
    fence: ID3D12Fence,
    signalled: u64,
}

impl Timeline {
    pub(super) fn new(shared: &Shared) -> Result<Self> {
        // SAFETY: It has no preconditions.
        let fence =
            unsafe { shared.raw.CreateFence(0, D3D12_FENCE_FLAG_NONE) }.check("CreateFence")?;
        Ok(Self { fence, signalled: 0 })
    }

    fn signal(&mut self, shared: &Shared) -> Result<u64> {
        // SAFETY: The fence is this device's.
        unsafe { shared.queue.Signal(&self.fence, self.signalled + 1) }
            .check("ID3D12CommandQueue::Signal")?;
        self.signalled += 1;
        Ok(self.signalled)
    }

    fn wait(&self, point: u64) -> Result<()> {
        // SAFETY: With no event, the call returns when the point is reached.
        let reached = unsafe {
            if self.fence.GetCompletedValue() < point {
                self.fence
                    .SetEventOnCompletion(point, HANDLE::default())
                    .check("SetEventOnCompletion")?;
            }
            self.fence.GetCompletedValue()
        };
        if reached == u64::MAX { Err(Error::DeviceLost) } else { Ok(()) }
    }

    pub(super) fn wait_idle(&mut self, shared: &Shared) -> Result<()> {
        let point = self.signal(shared)?;
        self.wait(point)
    }
}

/// The command memory of one frame in flight.
struct Slot {
    allocator: ID3D12CommandAllocator,
    last_point: u64,
}

/// One command list serves every frame, since it can be reset as soon as it is submitted.
pub(super) struct Queue {
    pub(super) list: ID3D12GraphicsCommandList,
    pub(super) timeline: Timeline,
    pub(super) slot: usize,
    slots: Vec<Slot>,
}

impl Queue {
    pub(super) fn new(shared: &Shared) -> Result<Self> {
        let direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
        let slot = |_| {
            // SAFETY: It has no preconditions.
            let allocator = unsafe { shared.raw.CreateCommandAllocator(direct) }
                .check("CreateCommandAllocator")?;
            Ok(Slot { allocator, last_point: 0 })
        };
        let slots: Vec<_> = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        // SAFETY: The allocator is of the list's type, and a new list is open.
        let list = unsafe {
            let list: ID3D12GraphicsCommandList = shared
                .raw
                .CreateCommandList(0, direct, &slots[0].allocator, None)
                .check("CreateCommandList")?;
            list.Close().check("ID3D12GraphicsCommandList::Close")?;
            list
        };
        Ok(Self { list, timeline: Timeline::new(shared)?, slot: 0, slots })
    }

    pub(super) fn await_slot(&self, slot: usize) -> Result<()> {
        self.timeline.wait(self.slots[slot].last_point)
    }

    pub(super) fn select_slot(&mut self, slot: usize) -> Result<()> {
        self.await_slot(slot)?;
        // SAFETY: The GPU has finished the allocator's commands, and the list is closed.
        unsafe { self.slots[slot].allocator.Reset() }.check("ID3D12CommandAllocator::Reset")?;
        self.slot = slot;
        Ok(())
    }

    pub(super) fn open(&mut self, shared: &Shared) -> Result<()> {
        let heaps =
            [&shared.heaps.views, &shared.heaps.samplers].map(|heap| Some(heap.raw.clone()));
        // SAFETY: The list is closed, and both heaps are visible to shaders.
        unsafe {
            self.list
                .Reset(&self.slots[self.slot].allocator, None)
                .check("ID3D12GraphicsCommandList::Reset")?;
            self.list.SetDescriptorHeaps(&heaps);
        }
        Ok(())
    }

    pub(super) fn submit(&mut self, shared: &Shared) -> Result<()> {
        // SAFETY: The list is closed, and all that it names outlives its run.
        unsafe { shared.queue.ExecuteCommandLists(&[Some(self.list.clone().into())]) };
        self.slots[self.slot].last_point = self.timeline.signal(shared)?;
        Ok(())
    }
}
