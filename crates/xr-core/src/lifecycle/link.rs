use super::{
    Scope, Shared,
    search::{Found, Leftovers, Search, Seeker},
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
use xr_interface::{Result, ResultCode, SystemDescriptor};

/// The connection to the runtime and the headset, or the search for them.
pub(crate) struct Link {
    config: Config,
    seeker: Seeker,
    found: Option<Found>,
    search: Option<Search>,
    leftovers: Leftovers,
}

impl Link {
    pub(crate) fn new(
        factory: Arc<dyn Factory>,
        descriptor: SystemDescriptor,
        config: Config,
    ) -> Self {
        let seeker = Seeker { factory, descriptor };
        Self { config, seeker, found: None, search: None, leftovers: Leftovers::default() }
    }

    pub(crate) fn descriptor(&self) -> &SystemDescriptor {
        &self.seeker.descriptor
    }

    pub(crate) fn device(&self) -> Option<Arc<dyn Device>> {
        self.found.as_ref().map(|found| found.device.clone())
    }

    pub(crate) fn instance(&mut self) -> Option<&mut dyn Instance> {
        Some(self.found.as_mut()?.instance.as_mut())
    }

    /// The first attempt, on the caller's thread.
    pub(crate) fn connect_now(&mut self) -> Result<Arc<dyn Device>> {
        let found = self.seeker.attempt(&mut self.leftovers.reusable);
        let found = found.inspect_err(|error| {
            // A runtime that was never there is not about to be back, and some print at each try.
            self.leftovers.delay = match error.code() {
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
            Some(search) => search.poll(),
            None => Search::start(
                self.seeker.clone(),
                std::mem::take(&mut self.leftovers),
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

    pub(crate) fn delay_next_search(&mut self, delay: Duration) {
        self.leftovers.delay = delay;
    }

    /// Lets go of as much as `scope` says. The session has been destroyed already.
    pub(crate) fn disconnect(&mut self, scope: Scope) {
        if scope == Scope::Session {
            return;
        }
        if let Some(search) = self.search.take() {
            search.cancel();
            self.leftovers.cancelled = Some(search);
        }
        if let Some(Found { instance, .. }) = self.found.take() {
            let slot = match scope {
                Scope::Instance => &mut self.leftovers.lost,
                _ => &mut self.leftovers.reusable,
            };
            *slot = Some(instance);
        }
    }

    /// Destroys the instance, but does not let a runtime that hangs in doing so keep the process alive.
    pub(crate) fn shut_down(mut self) {
        let timeout = self.config.exit_timeout;
        let (running, finished) = mpsc::channel::<()>();
        let destroy = move || {
            drop(self.search.take().or(self.leftovers.cancelled.take()).and_then(Search::finish));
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
