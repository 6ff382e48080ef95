//! The submissions that a frame slot has seen lately, and command buffers for those that came twice.

use super::{Check, Object, Shared, command_list::CommandList, queue};
use crate::Result;
use ash::vk;
use std::sync::Arc;

/// A slot meets each of a swapchain's images in turn, up to four, and may submit once for each eye.
const CAPACITY: u32 = 8;

pub(super) struct Submission {
    pub(super) buffer: vk::CommandBuffer,
    /// Whether `buffer` holds the list.
    pub(super) is_recorded: bool,
    is_pending: bool,
    /// [`Shared::objects_made`] when the list was written. Under another count, an equal handle may
    /// be another object.
    objects_made: u64,
    list: CommandList,
}

pub(super) struct CommandBufferCache {
    /// The latest first.
    submissions: Vec<Submission>,
    _pool: Object<vk::CommandPool>,
}

impl CommandBufferCache {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        let pool = queue::pool(shared, vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool.handle)
            .command_buffer_count(CAPACITY);
        // SAFETY: Only this encoder uses the pool.
        let buffers = unsafe { shared.raw.allocate_command_buffers(&info) };
        let unused = |buffer| Submission {
            buffer,
            is_recorded: false,
            is_pending: false,
            objects_made: 0,
            list: CommandList::new(),
        };
        let submissions = buffers.check("vkAllocateCommandBuffers")?.into_iter().map(unused);
        Ok(Self { submissions: submissions.collect(), _pool: pool })
    }

    /// The equal submission, which is then taken until [`release`](Self::release).
    pub(super) fn claim(
        &mut self,
        list: &CommandList,
        objects_made: u64,
    ) -> Option<&mut Submission> {
        let index = (self.submissions.iter())
            .position(|it| !it.is_pending && it.objects_made == objects_made && it.list == *list)?;
        let found = self.bring_forward(index);
        found.is_pending = true;
        Some(found)
    }

    /// Swaps `list` for the one that was wanted longest ago.
    pub(super) fn remember(&mut self, list: &mut CommandList, objects_made: u64) {
        if let Some(index) = self.submissions.iter().rposition(|it| !it.is_pending) {
            let oldest = self.bring_forward(index);
            std::mem::swap(&mut oldest.list, list);
            (oldest.objects_made, oldest.is_recorded) = (objects_made, false);
        }
    }

    /// The GPU has finished with them all.
    pub(super) fn release(&mut self) {
        self.submissions.iter_mut().for_each(|it| it.is_pending = false);
    }

    fn bring_forward(&mut self, index: usize) -> &mut Submission {
        self.submissions[..=index].rotate_right(1);
        &mut self.submissions[0]
    }
}
