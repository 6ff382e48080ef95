use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};
use xr_interface::{Error, QueueHost, Result};

/// The engine's queue, behind its lock.
#[derive(Clone)]
pub(crate) struct Queue(pub(crate) Arc<dyn QueueHost>);

impl Queue {
    pub(crate) fn run<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let (mut call, mut result) = (Some(call), None);
        self.0.with_queue(&mut || {
            if let Some(call) = call.take() {
                result = Some(call());
            }
        });
        result.unwrap_or_else(|| {
            Err(Error::invalid_argument("QueueHost::with_queue did not run its call"))
        })
    }

    /// Drops something whose destruction may touch the queue.
    pub(crate) fn destroy<T>(&self, object: T) {
        let mut object = Some(object);
        self.0.with_queue(&mut || drop(object.take()));
    }
}

/// Something that is destroyed with the queue held, however it comes to be dropped.
pub(crate) struct OnQueue<T> {
    /// `None` only once it has been given away.
    object: Option<T>,
    queue: Queue,
}

impl<T> OnQueue<T> {
    pub(crate) fn new(object: T, queue: &Queue) -> Self {
        Self { object: Some(object), queue: queue.clone() }
    }

    pub(crate) fn into_inner(mut self) -> T {
        self.object.take().expect("it is taken once")
    }
}

impl<T> Deref for OnQueue<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.as_ref().expect("it has not been taken")
    }
}

impl<T> DerefMut for OnQueue<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.object.as_mut().expect("it has not been taken")
    }
}

impl<T> Drop for OnQueue<T> {
    fn drop(&mut self) {
        if let Some(object) = self.object.take() {
            self.queue.destroy(object);
        }
    }
}
