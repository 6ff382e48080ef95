//! Command buffers and their submission.

use super::{Check, Object, Shared, commands::Command};
use crate::{
    Result,
    reuse::{CACHE_CAPACITY, Cache},
};
use ash::vk;
use std::sync::Arc;

/// The command buffers of one frame in flight.
pub(super) struct Slot {
    pool: Object<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    fences: Vec<Object<vk::Fence>>,
    opened: usize,
    submitted: usize,
    pub(super) cache: Cache<Command, vk::CommandBuffer>,
    _cache_pool: Object<vk::CommandPool>,
}

impl Slot {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        let cache_pool = pool(shared, vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(cache_pool.handle)
            .command_buffer_count(CACHE_CAPACITY);
        // SAFETY: Only this encoder uses the pool.
        let cached = unsafe { shared.raw.allocate_command_buffers(&info) };
        Ok(Self {
            pool: pool(shared, vk::CommandPoolCreateFlags::TRANSIENT)?,
            buffers: Vec::new(),
            fences: Vec::new(),
            opened: 0,
            submitted: 0,
            cache: Cache::new(cached.check("vkAllocateCommandBuffers")?),
            _cache_pool: cache_pool,
        })
    }

    /// Waits for what was submitted, and makes its buffers ready to record again.
    pub(super) fn recycle(&mut self) -> Result<()> {
        let device = &self.pool.shared.raw;
        while self.submitted > 0 {
            let fence = [self.fences[self.submitted - 1].handle];
            // SAFETY: The fence was submitted, and is reset only once it has signalled.
            unsafe {
                device.wait_for_fences(&fence, true, u64::MAX).check("vkWaitForFences")?;
                device.reset_fences(&fence).check("vkResetFences")?;
            }
            self.submitted -= 1;
        }
        self.cache.release();
        if std::mem::take(&mut self.opened) > 0 {
            // SAFETY: No buffer of the pool is pending.
            unsafe { device.reset_command_pool(self.pool.handle, Default::default()) }
                .check("vkResetCommandPool")?;
        }
        Ok(())
    }

    /// Begins a buffer that is submitted once.
    pub(super) fn open(&mut self) -> Result<vk::CommandBuffer> {
        let shared = &self.pool.shared;
        if self.opened == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(self.pool.handle)
                .command_buffer_count(1);
            // SAFETY: Only this encoder uses the pool.
            let buffers = unsafe { shared.raw.allocate_command_buffers(&info) };
            self.buffers.extend(buffers.check("vkAllocateCommandBuffers")?);
        }
        let commands = self.buffers[self.opened];
        self.opened += 1;
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: The buffer is new, or its pool has been reset since it was used.
        unsafe { shared.raw.begin_command_buffer(commands, &info) }
            .check("vkBeginCommandBuffer")?;
        Ok(commands)
    }

    pub(super) fn submit(
        &mut self,
        commands: vk::CommandBuffer,
        signal: Option<vk::Semaphore>,
    ) -> Result<()> {
        let (shared, commands) = (&self.pool.shared, [commands]);
        let info = vk::SubmitInfo::default()
            .command_buffers(&commands)
            .signal_semaphores(signal.as_slice());
        if self.submitted == self.fences.len() {
            self.fences.push(fence(shared)?);
        }
        let fence = self.fences[self.submitted].handle;
        // SAFETY: The buffer is closed, the fence is unsignalled, and the queue is locked.
        unsafe { shared.raw.queue_submit(*shared.queue.lock(), &[info], fence) }
            .check("vkQueueSubmit")?;
        self.submitted += 1;
        Ok(())
    }
}

fn pool(
    shared: &Arc<Shared>,
    flags: vk::CommandPoolCreateFlags,
) -> Result<Object<vk::CommandPool>> {
    let info = vk::CommandPoolCreateInfo::default()
        .flags(flags)
        .queue_family_index(shared.adapter.queue_family);
    // SAFETY: The device has a queue of this family.
    let created = unsafe { shared.raw.create_command_pool(&info, None) };
    Object::new(shared, created, "vkCreateCommandPool")
}

pub(super) fn fence(shared: &Arc<Shared>) -> Result<Object<vk::Fence>> {
    // SAFETY: It has no preconditions.
    let created = unsafe { shared.raw.create_fence(&Default::default(), None) };
    Object::new(shared, created, "vkCreateFence")
}

impl Shared {
    pub(super) fn wait_idle(&self) -> Result<()> {
        // SAFETY: The queue is locked.
        unsafe { self.raw.queue_wait_idle(*self.queue.lock()) }.check("vkQueueWaitIdle")
    }
}
