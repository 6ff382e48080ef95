//! A submission's commands, held back from the driver until it is known whether they are new.

use super::{Shared, commands::Command, copies::Barriers};
use ash::vk;

/// Longer submissions seldom repeat, since culling changes their draws.
const MAX_COMMANDS: usize = 512;
const MAX_PAYLOAD_WORDS: usize = 2048;

#[derive(PartialEq)]
pub(super) struct CommandList {
    /// Each with the number of words in its payload.
    commands: Vec<(Command, u32)>,
    payloads: Vec<u32>,
}

impl CommandList {
    /// It never allocates again.
    pub(super) fn new() -> Self {
        Self {
            commands: Vec::with_capacity(MAX_COMMANDS),
            payloads: Vec::with_capacity(MAX_PAYLOAD_WORDS),
        }
    }

    pub(super) fn clear(&mut self) {
        self.commands.clear();
        self.payloads.clear();
    }

    pub(super) fn has_room_for(&self, payload: &[u8]) -> bool {
        self.commands.len() < MAX_COMMANDS
            && self.payloads.len() + payload.len() / 4 <= MAX_PAYLOAD_WORDS
    }

    /// Every payload is a whole number of words.
    pub(super) fn push(&mut self, command: Command, payload: &[u8]) {
        let (words, _) = payload.as_chunks();
        self.payloads.extend(words.iter().copied().map(u32::from_ne_bytes));
        self.commands.push((command, words.len() as u32));
    }

    /// # Safety
    /// `buffer` has just begun, and all that the commands name is alive.
    pub(super) unsafe fn play(
        &self,
        shared: &Shared,
        buffer: vk::CommandBuffer,
        barriers: &mut Barriers,
    ) {
        let mut rest = self.payloads.as_slice();
        for (command, words) in &self.commands {
            let payload;
            (payload, rest) = rest.split_at(*words as usize);
            // SAFETY: The caller's promise, and the commands come in the order that was checked.
            unsafe { command.record(bytemuck::cast_slice(payload), shared, buffer, barriers) };
        }
    }
}
