//! Where extensions keep their state and their objects, each under its own type.

use std::any::Any;

use super::prelude::*;
use super::table::{Table, invalid_handle};

/// State that an extension keeps in an instance, a session or a swapchain, and that goes with it.
pub(crate) trait Stored: Any + Send {
    fn handle_count(&self) -> usize {
        0
    }
}

#[derive(Default)]
pub(crate) struct Storage(Vec<Box<dyn Stored>>);

impl Storage {
    pub(super) fn get<T: Stored>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| (&**value as &dyn Any).downcast_ref())
    }

    pub(super) fn get_or_default<T: Stored + Default>(&mut self) -> &mut T {
        if self.get::<T>().is_none() {
            self.0.push(Box::<T>::default());
        }
        let mut values = self.0.iter_mut();
        values.find_map(|value| (&mut **value as &mut dyn Any).downcast_mut()).expect("it is there")
    }

    pub(crate) fn handle_count(&self) -> usize {
        self.0.iter().map(|value| value.handle_count()).sum()
    }
}

/// A kind of handle that an extension adds.
pub(super) trait HandleKind: Handle + Send + 'static {
    type Object: Send;
    /// Whether it goes with the session, or else with the instance.
    const IN_SESSION: bool = true;
}

type Objects<H> = Table<H, <H as HandleKind>::Object>;

impl<H: HandleKind> Stored for Objects<H> {
    fn handle_count(&self) -> usize {
        self.len()
    }
}

impl State {
    pub(super) fn objects<H: HandleKind>(&self) -> Option<&Objects<H>> {
        if H::IN_SESSION {
            self.session.as_ref()?.storage.get()
        } else {
            self.instance.as_ref()?.storage.get()
        }
    }

    pub(super) fn objects_mut<H: HandleKind>(&mut self) -> Checked<&mut Objects<H>> {
        Ok(if H::IN_SESSION {
            self.session_mut()?.storage.get_or_default()
        } else {
            self.instance_mut()?.storage.get_or_default()
        })
    }

    pub(super) fn object<H: HandleKind>(&self, handle: H) -> Checked<&H::Object> {
        self.objects().ok_or_else(|| invalid_handle(handle))?.get(handle)
    }

    pub(super) fn object_mut<H: HandleKind>(&mut self, handle: H) -> Checked<&mut H::Object> {
        self.objects_mut()?.get_mut(handle)
    }

    pub(super) fn create_object<H: HandleKind>(
        &mut self,
        mut out: Out<H>,
        object: H::Object,
    ) -> Outcome {
        let (out, slot) = (out.place()?, self.slot);
        *out = self.objects_mut()?.insert(slot, object);
        SUCCESS
    }
}

/// The body of each call that destroys an extension's handle.
pub(super) fn destroy<H: HandleKind>(state: &mut State, handle: H) -> Outcome {
    state.objects_mut()?.remove(handle)?;
    SUCCESS
}
