use super::{ChainPoint, Compose, Extension, RawEvent};
use crate::{RawInstance, RawSession, RawSystem, raw::is_loss};
use openxr::sys;
use std::ffi::{CStr, c_void};
use xr_core::backend::{RuntimeEvent, Services, Setting};
use xr_interface::{Capabilities, Result};

struct Hooked {
    extension: Box<dyn Extension>,
    is_built_in: bool,
}

impl Hooked {
    fn is_within(&self, names: &dyn Fn(&CStr) -> bool) -> bool {
        self.extension.names().iter().all(|name| names(name))
    }
}

/// The extensions of one instance, ours first.
#[derive(Default)]
pub(crate) struct Hooks(Vec<Hooked>);

impl Hooks {
    pub(crate) fn new(
        built_in: Vec<Box<dyn Extension>>,
        added: impl Iterator<Item = Box<dyn Extension>>,
    ) -> Self {
        let built_in =
            built_in.into_iter().map(|extension| Hooked { extension, is_built_in: true });
        Self(
            built_in
                .chain(added.map(|extension| Hooked { extension, is_built_in: false }))
                .collect(),
        )
    }

    pub(crate) fn retain_within(&mut self, names: &dyn Fn(&CStr) -> bool) {
        self.0.retain(|hooked| hooked.is_within(names));
    }

    /// Leaves an extension to a user's own hooks for it, if there are any.
    pub(crate) fn yield_to_added(&mut self, name: &CStr) {
        let serves = |it: &Hooked| {
            it.extension.names().iter().chain(it.extension.optional_names()).any(|own| *own == name)
        };
        if self.0.iter().any(|hooked| !hooked.is_built_in && serves(hooked)) {
            self.0.retain(|hooked| !(hooked.is_built_in && serves(hooked)));
        }
    }

    pub(crate) fn has_added(&self) -> bool {
        self.0.iter().any(|hooked| !hooked.is_built_in)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static CStr> {
        let extensions = self.0.iter().map(|hooked| &hooked.extension);
        extensions.flat_map(|it| it.names().iter().chain(it.optional_names())).copied()
    }

    /// Takes on each of `candidates` that starts. Should one panic, those before it are still told
    /// of the instance's end.
    pub(crate) fn instance_created(&mut self, candidates: Self, instance: &RawInstance) {
        for mut hooked in candidates.0 {
            match hooked.extension.instance_created(instance) {
                Ok(()) => self.0.push(hooked),
                Err(error) => log::warn!("doing without {:?}: {error}", hooked.extension.names()),
            }
        }
    }

    pub(crate) fn instance_destroying(&mut self, instance: &RawInstance) {
        self.0.drain(..).rev().for_each(|mut it| it.extension.instance_destroying(instance));
    }

    pub(crate) fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        self.each_unless_lost(|extension| extension.system_found(system, capabilities))
    }

    pub(crate) fn session_created(
        &mut self,
        instance: &RawInstance,
        session: sys::Session,
    ) -> Result<()> {
        self.each_unless_lost(|extension| extension.session_created(instance, session))
    }

    pub(crate) fn composers(&mut self, session: RawSession<'_>) -> Vec<Box<dyn Compose>> {
        self.extensions().filter_map(|extension| extension.composer(session)).collect()
    }

    pub(crate) fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        self.each_unless_lost(|extension| extension.services(session, out))
    }

    pub(crate) fn session_destroying(&mut self, instance: &RawInstance, session: sys::Session) {
        self.extensions().rev().for_each(|it| it.session_destroying(instance, session));
    }

    pub(crate) fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        self.extensions().fold(next, |next, extension| extension.chain(point, next))
    }

    /// The chain for an instance that enables no more than `names`.
    pub(crate) fn instance_chain(&mut self, names: &dyn Fn(&CStr) -> bool) -> *const c_void {
        let enabled = self.0.iter_mut().filter(|hooked| hooked.is_within(names));
        enabled.fold(std::ptr::null(), |next, it| it.extension.chain(ChainPoint::Instance, next))
    }

    pub(crate) fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        self.extensions().fold(None, |first, extension| first.or(extension.event(event)))
    }

    /// Every extension sees the setting. Only a loss, or a failure of ours, means that it did not hold.
    pub(crate) fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let mut outcome = Ok(());
        for Hooked { extension, is_built_in } in &mut self.0 {
            match extension.apply(session, setting) {
                Ok(()) => {}
                Err(error) if is_loss(&error) => outcome = Err(error),
                Err(error) if *is_built_in => outcome = outcome.and(Err(error)),
                Err(error) => log::warn!("{:?}: {error}", extension.names()),
            }
        }
        outcome
    }

    fn extensions(&mut self) -> impl DoubleEndedIterator<Item = &mut dyn Extension> {
        self.0.iter_mut().map(|hooked| hooked.extension.as_mut())
    }

    fn each_unless_lost(
        &mut self,
        mut hook: impl FnMut(&mut dyn Extension) -> Result<()>,
    ) -> Result<()> {
        for extension in self.extensions() {
            match hook(extension) {
                Err(error) if !is_loss(&error) => log::warn!("{:?}: {error}", extension.names()),
                result => result?,
            }
        }
        Ok(())
    }
}
