use std::thread::{self, JoinHandle};
use xr_interface::{Error, Result, ResultCode};

/// A slow call of the runtime's, on a thread of its own. Dropping it waits for the call, so a service
/// that holds it can lend the call its session.
pub(crate) struct Background<T>(Option<JoinHandle<Result<T>>>);

impl<T: Send + 'static> Background<T> {
    pub(crate) fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Self> {
        let thread = thread::Builder::new().name("xr-loading".into()).spawn(work);
        let cannot =
            |cause| Error::new(ResultCode::Fail, format!("cannot start a thread: {cause}"));
        Ok(Self(Some(thread.map_err(cannot)?)))
    }

    /// The result, once.
    pub(crate) fn take(&mut self) -> Option<Result<T>> {
        let ended = self.0.take_if(|thread| thread.is_finished())?.join();
        Some(ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}
