//! Finding the submissions that repeat, for a backend whose commands are `C` and buffers `B`.
//!
//! Poses and transforms live in buffers, so an XR frame's commands often equal those of the last
//! frame on the same images. Comparing them costs far less than having the driver record them.

/// Longer submissions seldom repeat, since culling changes their draws.
const MAX_COMMANDS: usize = 512;
const MAX_PAYLOAD_WORDS: usize = 2048;
/// A slot meets each of a swapchain's images in turn, up to four, and may submit once for each eye.
pub(crate) const CACHE_CAPACITY: u32 = 8;

/// A submission's commands, held back from the driver until it is known whether they are new.
#[derive(PartialEq)]
pub(crate) struct CommandList<C> {
    /// Each with the number of words in its payload.
    commands: Vec<(C, u32)>,
    payloads: Vec<u32>,
}

impl<C> CommandList<C> {
    /// It never allocates again.
    pub(crate) fn new() -> Self {
        Self {
            commands: Vec::with_capacity(MAX_COMMANDS),
            payloads: Vec::with_capacity(MAX_PAYLOAD_WORDS),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.commands.clear();
        self.payloads.clear();
    }

    pub(crate) fn has_room_for(&self, payload: &[u8]) -> bool {
        self.commands.len() < MAX_COMMANDS
            && self.payloads.len() + payload.len() / 4 <= MAX_PAYLOAD_WORDS
    }

    /// Every payload is a whole number of words.
    pub(crate) fn push(&mut self, command: C, payload: &[u8]) {
        let (words, _) = payload.as_chunks();
        self.payloads.extend(words.iter().copied().map(u32::from_ne_bytes));
        self.commands.push((command, words.len() as u32));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&C, &[u8])> {
        self.commands.iter().scan(self.payloads.as_slice(), |rest, (command, words)| {
            Some((command, bytemuck::cast_slice(rest.split_off(..*words as usize)?)))
        })
    }
}

pub(crate) struct Submission<C, B> {
    pub(crate) buffer: B,
    /// Whether `buffer` holds the list.
    pub(crate) is_recorded: bool,
    is_pending: bool,
    /// How many objects the device had made when the list was written. Under another count, an
    /// equal handle may be another object.
    objects_made: u64,
    list: CommandList<C>,
}

/// The submissions that a frame slot has seen lately, the latest first.
pub(crate) struct Cache<C, B>(Vec<Submission<C, B>>);

impl<C: PartialEq, B> Cache<C, B> {
    pub(crate) fn new(buffers: impl IntoIterator<Item = B>) -> Self {
        let unused = |buffer| Submission {
            buffer,
            is_recorded: false,
            is_pending: false,
            objects_made: 0,
            list: CommandList::new(),
        };
        Self(buffers.into_iter().map(unused).collect())
    }

    /// The equal submission, which is then taken until [`release`](Self::release).
    pub(crate) fn claim(
        &mut self,
        list: &CommandList<C>,
        objects_made: u64,
    ) -> Option<&mut Submission<C, B>> {
        let index = (self.0.iter())
            .position(|it| !it.is_pending && it.objects_made == objects_made && it.list == *list)?;
        let found = self.bring_forward(index);
        found.is_pending = true;
        Some(found)
    }

    /// Swaps `list` for the one that was wanted longest ago.
    pub(crate) fn remember(&mut self, list: &mut CommandList<C>, objects_made: u64) {
        if let Some(index) = self.0.iter().rposition(|it| !it.is_pending) {
            let oldest = self.bring_forward(index);
            std::mem::swap(&mut oldest.list, list);
            (oldest.objects_made, oldest.is_recorded) = (objects_made, false);
        }
    }

    /// The GPU has finished with them all.
    pub(crate) fn release(&mut self) {
        self.0.iter_mut().for_each(|it| it.is_pending = false);
    }

    fn bring_forward(&mut self, index: usize) -> &mut Submission<C, B> {
        self.0[..=index].rotate_right(1);
        &mut self.0[0]
    }
}
