//! Features and extensions, ours and a user's.

mod composing;
mod extensions;
mod hooks;
mod settings;

use crate::support::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[global_allocator]
static HEAP: xr_lab::CountingAllocator = xr_lab::CountingAllocator;

/// What a test's hooks have been through.
#[derive(Clone, Default)]
struct Journal(Arc<parking_lot::Mutex<Vec<&'static str>>>);

impl Journal {
    /// A hook that runs on every frame is noted the first time only.
    fn note(&self, hook: &'static str) {
        let mut hooks = self.0.lock();
        if !hooks.contains(&hook) {
            hooks.push(hook);
        }
    }

    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock()).join(", ")
    }
}

fn panics(work: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}
