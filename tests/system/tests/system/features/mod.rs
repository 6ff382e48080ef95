//! Features and extensions, ours and a user's.

mod anchors;
mod bare_hands;
mod body;
mod composing;
mod environment_depth;
mod extensions;
mod health;
mod hooks;
mod models;
mod room;
mod settings;
mod styles;
pub(crate) mod together;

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

#[track_caller]
fn answer<T>(mut pending: Pending<T>, rig: &mut Rig) -> Result<T> {
    let mut result = None;
    rig.run_until("a request is answered", |_| {
        result = pending.take();
        result.is_some()
    });
    result.expect("it was waited for")
}
