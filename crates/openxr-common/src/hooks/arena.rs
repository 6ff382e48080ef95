use std::{marker::PhantomData, mem::MaybeUninit};

/// Under a third of it goes to the views and sixteen layers of ours.
const WORDS: usize = 1024;

/// The memory for one frame's structures, kept from frame to frame.
pub(crate) struct ArenaMemory(Box<[MaybeUninit<u64>]>);

impl Default for ArenaMemory {
    fn default() -> Self {
        Self(Box::new_uninit_slice(WORDS))
    }
}

/// Structures that point at each other, and so stay in place until the frame is submitted.
pub(crate) struct Arena<'a> {
    free: *mut MaybeUninit<u64>,
    words_left: usize,
    memory: PhantomData<&'a mut ArenaMemory>,
}

impl<'a> Arena<'a> {
    pub(crate) fn new(memory: &'a mut ArenaMemory) -> Self {
        Self { free: memory.0.as_mut_ptr(), words_left: WORDS, memory: PhantomData }
    }

    /// Room for `count` values in a row, if there is that much.
    #[inline]
    pub(crate) fn reserve<T: Copy>(&mut self, count: usize) -> Option<*mut T> {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        let words = size_of::<T>().checked_mul(count)?.div_ceil(size_of::<u64>());
        self.words_left = self.words_left.checked_sub(words)?;
        let place = self.free.cast();
        self.free = self.free.wrapping_add(words);
        Some(place)
    }

    #[inline]
    pub(crate) fn place<T: Copy>(&mut self, value: T) -> Option<*mut T> {
        let place = self.reserve::<T>(1)?;
        // SAFETY: it is aligned, within the memory, and given out once.
        unsafe { place.write(value) };
        Some(place)
    }
}
