//! The handles that others are made from, each destroyed with the last of those.

use crate::{Check, RawInstance, RawSession, RawSystem, Runtime, hooks::Hooks};
use openxr::{
    raw,
    sys::{self, Handle},
};
use parking_lot::Mutex;
use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering},
};

/// An `XrInstance`.
pub(crate) struct InstanceOwner {
    pub(crate) raw: RawInstance,
    pub(crate) hooks: Mutex<Hooks>,
    /// None of our own extensions chain onto a frame, so without a user's a frame skips the hooks.
    pub(crate) chains_frames: bool,
    /// The session whose events matter, or 0.
    pub(crate) current_session: AtomicU64,
    _runtime: Runtime,
}

impl InstanceOwner {
    pub(crate) fn new(raw: RawInstance, candidates: Hooks, runtime: Runtime) -> Self {
        let mut owner = Self {
            raw,
            hooks: Mutex::default(),
            chains_frames: candidates.has_added(),
            current_session: AtomicU64::new(0),
            _runtime: runtime,
        };
        // Once it is owned, so that a hook that panics leaves no instance to block the next.
        owner.hooks.get_mut().instance_created(candidates, &owner.raw);
        owner
    }
}

impl Drop for InstanceOwner {
    fn drop(&mut self) {
        self.hooks.get_mut().instance_destroying(&self.raw);
        // SAFETY: every child holds this owner, so none is left and no call is under way.
        unsafe { (self.raw.core.destroy_instance)(self.raw.handle) }
            .log_failure("xrDestroyInstance");
    }
}

/// The spaces that layers are placed in.
#[derive(Clone, Copy, Default)]
pub(crate) struct ComposingSpaces {
    pub(crate) base: sys::Space,
    pub(crate) view: sys::Space,
}

/// An `XrSession`. Its spaces and other small children go with it.
pub(crate) struct SessionOwner {
    pub(crate) handle: sys::Session,
    pub(crate) system: sys::SystemId,
    pub(crate) view_configuration: sys::ViewConfigurationType,
    pub(crate) spaces: OnceLock<ComposingSpaces>,
    pub(crate) instance: Arc<InstanceOwner>,
}

impl SessionOwner {
    pub(crate) fn core(&self) -> &raw::Instance {
        &self.instance.raw.core
    }

    /// Its spaces are null until they have been made.
    pub(crate) fn raw(&self) -> RawSession<'_> {
        let ComposingSpaces { base, view } = self.spaces.get().copied().unwrap_or_default();
        RawSession {
            system: RawSystem { instance: &self.instance.raw, id: self.system },
            handle: self.handle,
            view_configuration: self.view_configuration,
            base_space: base,
            view_space: view,
        }
    }
}

impl Drop for SessionOwner {
    fn drop(&mut self) {
        let instance = &self.instance;
        let _ = instance.current_session.compare_exchange(
            self.handle.into_raw(),
            0,
            Ordering::AcqRel,
            Ordering::Acquire,
        );
        instance.hooks.lock().session_destroying(&instance.raw, self.handle);
        // SAFETY: every child holds this owner, so none is left and no call is under way.
        unsafe { (self.core().destroy_session)(self.handle) }.log_failure("xrDestroySession");
    }
}
