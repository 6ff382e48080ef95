use std::{any::Any, fmt};

/// A session's services by type: the runtime calls that [features](crate::Feature) make.
///
/// The system lends a service for one call at a time, and drops it before the session, with the
/// queue held.
#[derive(Default)]
pub struct Services(Vec<Box<dyn Any + Send>>);

impl Services {
    /// Adds a service under the type that features ask for: `insert::<dyn Trait>(..)`. Of two of one
    /// type the first stays, and built-in extensions come first: deny one to replace its service.
    pub fn insert<S: ?Sized + Send + 'static>(&mut self, service: Box<S>) {
        if self.get::<S>().is_none() {
            self.0.push(Box::new(service));
        }
    }

    pub(crate) fn get<S: ?Sized + 'static>(&mut self) -> Option<&mut S> {
        self.0.iter_mut().find_map(|service| service.downcast_mut::<Box<S>>()).map(Box::as_mut)
    }
}

impl fmt::Debug for Services {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Services").finish_non_exhaustive()
    }
}
