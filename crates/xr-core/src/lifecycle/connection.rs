use super::{
    Shared, Teardown,
    search::{Connected, Connector, Search, SearchStart},
};
use crate::{
    Config,
    backend::{Device, Factory, Instance},
};
use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};
use xr_interface::{Error, Result, ResultCode, SystemDescriptor};

/// The connection to the runtime and the headset, or the search for them.
pub(crate) struct Connection {
    config: Config,
    connector: Connector,
    found: Option<Connected>,
    search: Option<Search>,
    next_search: SearchStart,
}

impl Connection {
    pub(crate) fn new(
        factory: Arc<dyn Factory>,
        descriptor: SystemDescriptor,
        config: Config,
    ) -> Self {
        let connector = Connector { factory, descriptor };
        Self { config, connector, found: None, search: None, next_search: SearchStart::default() }
    }

    pub(crate) fn descriptor(&self) -> &SystemDescriptor {
        &self.connector.descriptor
    }

    pub(crate) fn device(&self) -> Option<Arc<dyn Device>> {
        self.found.as_ref().map(|found| found.device.clone())
    }

    pub(crate) fn instance(&mut self) -> Option<&mut dyn Instance> {
        Some(self.found.as_mut()?.instance.as_mut())
    }

    /// The first attempt, on the caller's thread.
    pub(crate) fn connect_now(&mut self) -> Result<Arc<dyn Device>> {
        let found = self.connector.attempt(&mut self.next_search.reusable);
        let found = found.inspect_err(|error| {
            // A runtime that was never there is not about to be back, and some print at each try.
            self.next_search.delay = match error.code() {
                ResultCode::NoLoader | ResultCode::NoRuntime => self.config.max_retry_delay,
                _ => self.config.retry_delay,
            };
        })?;
        Ok(self.found.insert(found).device.clone())
    }

    /// Starts a search if there is none, and takes in what it has found. It never blocks.
    pub(crate) fn search(&mut self, shared: &Shared) {
        let outcome = match &self.search {
            _ if self.found.is_some() => None,
            Some(search) => match search.poll() {
                Err(mpsc::TryRecvError::Disconnected) => Some(Err(self.search_panicked())),
                outcome => outcome.ok(),
            },
            None => Search::start(
                self.connector.clone(),
                std::mem::take(&mut self.next_search),
                &self.config,
            )
            .map(|search| self.search = Some(search))
            .err()
            .map(Err),
        };
        match outcome {
            Some(Ok(found)) => {
                shared.update(|status| status.connected(found.device.info()));
                self.found = Some(found);
                self.search = None;
            }
            Some(Err(error)) => shared.lock().unavailable(&error),
            None => {}
        }
    }

    #[cold]
    fn search_panicked(&mut self) -> Error {
        // The next search joins this one, so that the caller does not wait for it.
        self.next_search.cancelled = self.search.take();
        self.next_search.delay = self.config.max_retry_delay;
        let message = "the XR backend or an extension panicked while looking for a headset";
        Error::new(ResultCode::Fail, message)
    }

    pub(crate) fn delay_next_search(&mut self, delay: Duration) {
        self.next_search.delay = delay;
    }

    /// Lets go of as much as `teardown` says. The session has been destroyed already.
    pub(crate) fn disconnect(&mut self, teardown: Teardown) {
        if teardown == Teardown::Session {
            return;
        }
        if let Some(search) = self.search.take() {
            search.cancel();
            self.next_search.cancelled = Some(search);
        }
        if let Some(Connected { instance, .. }) = self.found.take() {
            let slot = match teardown {
                Teardown::Instance => &mut self.next_search.lost,
                _ => &mut self.next_search.reusable,
            };
            *slot = Some(instance);
        }
    }

    /// Destroys the instance, but does not let a runtime that hangs in doing so keep the process alive.
    pub(crate) fn shut_down(mut self) {
        let timeout = self.config.exit_timeout;
        let (running, finished) = mpsc::channel::<()>();
        let destroy = move || {
            drop(self.search.take().or(self.next_search.cancelled.take()).and_then(Search::finish));
            drop(self);
            drop(running);
        };
        // Without a thread, the closure and so the instance are dropped right here.
        let Ok(thread) = thread::Builder::new().name("xr-shutdown".into()).spawn(destroy) else {
            return;
        };
        if finished.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout) {
            log::warn!("the runtime did not shut down within {timeout:?}; going on without it");
        } else if thread.join().is_err() {
            log::warn!("the XR backend panicked while shutting down");
        }
    }
}
