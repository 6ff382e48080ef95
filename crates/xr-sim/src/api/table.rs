//! The live objects of one kind.

use std::marker::PhantomData;

use super::prelude::*;
use crate::slots;

/// Sorted by handle, which is also the order of creation.
pub(crate) struct Table<H, T> {
    entries: Vec<(u64, T)>,
    kind: PhantomData<H>,
}

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), kind: PhantomData }
    }
}

pub(super) fn invalid_handle<H: Handle>(handle: H) -> super::Refusal {
    let (kind, raw) = (super::args::type_name::<H>(), handle.into_raw());
    violation!(ERROR_HANDLE_INVALID, "{raw:#x} is not a live Xr{kind}")
}

impl<H: Handle, T> Table<H, T> {
    pub(super) fn insert(&mut self, slot: usize, object: T) -> H {
        let handle = slots::new_handle(slot);
        self.entries.push((handle, object));
        H::from_raw(handle)
    }

    fn position(&self, handle: H) -> Option<usize> {
        self.entries.binary_search_by_key(&handle.into_raw(), |(key, _)| *key).ok()
    }

    pub(super) fn find(&self, handle: H) -> Option<&T> {
        self.position(handle).map(|index| &self.entries[index].1)
    }

    pub(super) fn get(&self, handle: H) -> Checked<&T> {
        self.find(handle).ok_or_else(|| invalid_handle(handle))
    }

    pub(super) fn get_mut(&mut self, handle: H) -> Checked<&mut T> {
        let index = self.position(handle).ok_or_else(|| invalid_handle(handle))?;
        Ok(&mut self.entries[index].1)
    }

    pub(super) fn remove(&mut self, handle: H) -> Checked<T> {
        let index = self.position(handle).ok_or_else(|| invalid_handle(handle))?;
        Ok(self.entries.remove(index).1)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.entries.retain(|(_, object)| keep(object));
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(_, object)| object)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        self.entries.iter().map(|(handle, object)| (H::from_raw(*handle), object))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (H, &mut T)> {
        self.entries.iter_mut().map(|(handle, object)| (H::from_raw(*handle), object))
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|(_, object)| object)
    }
}
