//! Counting each thread's allocations, for tests that there are none.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static POOLED_ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static IS_POOLED: Cell<bool> = const { Cell::new(false) };
}

/// The system's allocator, counted. Make it the test binary's `#[global_allocator]`.
#[derive(Debug)]
pub struct CountingAllocator;

impl CountingAllocator {
    /// How many times the calling thread has allocated or reallocated.
    pub fn count(&self) -> u64 {
        ALLOCATIONS.get()
    }

    /// From now on, the calling thread adds to [`pooled_count`](Self::pooled_count) too. There is
    /// one pool, so only one test of a binary can use it.
    pub fn join_pool(&self) {
        IS_POOLED.set(true);
    }

    /// The count of all threads that have joined the pool.
    pub fn pooled_count(&self) -> u64 {
        POOLED_ALLOCATIONS.load(Relaxed)
    }
}

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        if IS_POOLED.get() {
            POOLED_ALLOCATIONS.fetch_add(1, Relaxed);
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}
