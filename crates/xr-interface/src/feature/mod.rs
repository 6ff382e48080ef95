//! What every feature is made of, beside its own API trait.

mod data;
mod pending;

pub(crate) use data::FrameData;
pub use pending::{Completer, Pending};

use std::{
    any::{Any, TypeId},
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
    sync::Arc,
};

/// A value that a feature puts in an event or in a frame. Any plain data is one.
pub trait Payload: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<T: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe> Payload for T {}

/// An event of a [feature](crate::XRSystemInterface#method.feature). Only its clones are equal to it.
#[derive(Clone, Debug)]
pub struct FeatureEvent(Arc<dyn Payload>);

impl FeatureEvent {
    /// An event that carries `payload`.
    pub fn new(payload: impl Payload) -> Self {
        Self(Arc::new(payload))
    }

    /// What it carries, if that is a `T`.
    pub fn get<T: Payload>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for FeatureEvent {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Something that a feature locates, such as an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FeatureSpace {
    api: TypeId,
    key: u64,
}

impl FeatureSpace {
    /// For implementations: the space that the feature with the API `T` knows as `key`. A key is
    /// never used for another thing.
    pub fn new<T: ?Sized + 'static>(key: u64) -> Self {
        Self { api: TypeId::of::<T>(), key }
    }

    /// The feature's API.
    pub fn api(self) -> TypeId {
        self.api
    }

    /// What the feature knows the space as.
    pub fn key(self) -> u64 {
        self.key
    }
}
