use super::{ChainPoint, Extension};
use crate::{RawEvent, RawInstance, RawSystem, raw::is_loss};
use openxr_sys as sys;
use std::{
    any::Any,
    ffi::{CStr, c_void},
};
use xr_core::backend::{RuntimeEvent, Setting};
use xr_interface::{Capabilities, Result};

/// The extensions that are at work in one instance.
pub(crate) struct Hooks {
    extensions: Vec<Box<dyn Extension>>,
}

impl Hooks {
    pub(crate) fn new(
        extensions: Vec<Box<dyn Extension>>,
        is_offered: &dyn Fn(&CStr) -> bool,
    ) -> Self {
        let mut hooks = Self { extensions };
        hooks.retain_enabled(is_offered);
        hooks
    }

    pub(crate) fn retain_enabled(&mut self, is_enabled: &dyn Fn(&CStr) -> bool) {
        self.extensions.retain(|extension| extension.names().iter().all(|name| is_enabled(name)));
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static CStr> {
        self.extensions
            .iter()
            .flat_map(|extension| extension.names().iter().chain(extension.optional_names()))
            .copied()
    }

    pub(crate) fn find<E: Extension>(&self) -> Option<&E> {
        self.extensions.iter().find_map(|extension| (extension.as_ref() as &dyn Any).downcast_ref())
    }

    pub(crate) fn instance_created(&mut self, instance: &RawInstance) {
        self.extensions.retain_mut(|extension| {
            let result = extension.instance_created(instance);
            result
                .inspect_err(|error| log::warn!("doing without {:?}: {error}", extension.names()))
                .is_ok()
        });
    }

    pub(crate) fn instance_destroying(&mut self, instance: &RawInstance) {
        self.extensions
            .drain(..)
            .rev()
            .for_each(|mut extension| extension.instance_destroying(instance));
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

    pub(crate) fn session_destroying(&mut self, instance: &RawInstance, session: sys::Session) {
        self.extensions
            .iter_mut()
            .rev()
            .for_each(|extension| extension.session_destroying(instance, session));
    }

    pub(crate) fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        self.extensions.iter_mut().fold(next, |next, extension| extension.chain(point, next))
    }

    pub(crate) fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        self.extensions.iter_mut().fold(None, |first, extension| first.or(extension.event(event)))
    }

    pub(crate) fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        self.extensions.iter_mut().try_for_each(|extension| extension.apply(session, setting))
    }

    fn each_unless_lost(
        &mut self,
        mut hook: impl FnMut(&mut dyn Extension) -> Result<()>,
    ) -> Result<()> {
        for extension in &mut self.extensions {
            match hook(extension.as_mut()) {
                Err(error) if !is_loss(&error) => log::warn!("{:?}: {error}", extension.names()),
                result => result?,
            }
        }
        Ok(())
    }
}
