use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Counts the errors and warnings of Vulkan's validation layer, which also go to the log. Clones
/// share the count, so it can be read once the device is gone.
#[derive(Clone, Debug, Default)]
pub struct Validation(Arc<AtomicUsize>);

impl Validation {
    /// How many messages there have been.
    pub fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn counter(&self) -> &AtomicUsize {
        &self.0
    }
}
