//! Waiting for the queue.

use super::{Check, Shared};
use crate::{Error, Result};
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

    pub(super) fn signal(&mut self, shared: &Shared) -> Result<u64> {
        // SAFETY: The fence is this device's.
        unsafe { shared.queue.Signal(&self.fence, self.signalled + 1) }
            .check("ID3D12CommandQueue::Signal")?;
        self.signalled += 1;
        Ok(self.signalled)
    }

    pub(super) fn wait(&self, point: u64) -> Result<()> {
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
