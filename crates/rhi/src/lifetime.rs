//! Deferred destruction. Using a resource costs no reference count: a dropped one simply outlives
//! the next submission, and so every command that could name it.

use crate::backend::Raw;
use parking_lot::Mutex;
use std::{
    any::{Any, TypeId},
    sync::Arc,
};

/// The objects that were dropped since the last submission. Its address identifies the device.
pub(crate) struct DeletionQueue(Mutex<Option<Vec<Raw>>>);

impl DeletionQueue {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(Some(Vec::new()))))
    }

    pub(crate) fn own(self: &Arc<Self>, raw: Raw) -> Owned {
        Owned { kind: (*raw).type_id(), raw, deletions: self.clone() }
    }

    /// Moves them to a list that is cleared when the GPU has passed this point.
    pub(crate) fn drain_into(&self, list: &mut Vec<Raw>) {
        if let Some(dropped) = self.0.lock().as_mut().filter(|dropped| !dropped.is_empty()) {
            list.append(dropped);
        }
    }

    /// With the encoder gone and the GPU idle, nothing needs to wait any more.
    pub(crate) fn close(&self) {
        let dropped = self.0.lock().take();
        drop(dropped);
    }
}

/// A backend object that goes to the deletion queue when dropped.
pub(crate) struct Owned {
    raw: Raw,
    /// The type of `raw`. Asking that for it would be a call into code that is not in the cache.
    kind: TypeId,
    deletions: Arc<DeletionQueue>,
}

impl Owned {
    /// The backend's own type. Every entry point checks [`Self::belongs_to`] before a backend asks.
    #[inline]
    pub(crate) fn get<T: Any>(&self) -> &T {
        assert!(self.kind == TypeId::of::<T>(), "a backend sees only its own device's objects");
        // SAFETY: `raw` has that type, and is replaced only by `drop`.
        unsafe { &*std::ptr::from_ref(&*self.raw).cast() }
    }

    #[inline]
    pub(crate) fn belongs_to(&self, deletions: &Arc<DeletionQueue>) -> bool {
        Arc::ptr_eq(&self.deletions, deletions)
    }

    /// A number that no other object has until the commands being recorded have run.
    #[inline]
    pub(crate) fn id(&self) -> usize {
        std::ptr::from_ref(&*self.raw).addr()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let raw = std::mem::replace(&mut self.raw, Box::new(()));
        if let Some(dropped) = &mut *self.deletions.0.lock() {
            dropped.push(raw);
        }
    }
}
