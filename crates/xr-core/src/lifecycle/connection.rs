use super::{
    Shared, Teardown,
    search::{Connected, Connector, Effort, Report, Search, SearchStart},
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
use xr_interface::{Error, Result, ResultCode, SystemDescriptor, SystemInfo};

/// The connection to the runtime and the headset, or the search for them.
pub(crate) struct Connection {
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
        let connector = Connector { factory, descriptor, config };
        Self { connector, found: None, search: None, next_search: SearchStart::default() }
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

    /// Starts the first try. What it returns is disconnected once [`first_result`](Self::first_result)
    /// has one.
    pub(crate) fn start_first_try(&mut self) -> Result<mpsc::Receiver<()>> {
        let (trying, tried) = mpsc::channel();
        self.search = Some(self.start_search(Effort::Once { _trying: trying })?);
        Ok(tried)
    }

    /// What the first try came to. Without one under way, it is made on the caller's thread.
    pub(crate) fn first_result(&mut self) -> Result<Arc<SystemInfo>> {
        let report = match (&self.found, &self.search) {
            (Some(found), _) => return Ok(found.device.info()),
            (_, Some(search)) => search.poll(),
            (_, None) => Some(
                self.connector
                    .attempt(&mut self.next_search.reusable)
                    .map_or_else(Report::Failed, Report::Connected),
            ),
        };
        let error = match report.and_then(|report| self.take_in(report)) {
            Some(Ok(info)) => return Ok(info),
            Some(Err(error)) => error,
            None => Error::new(
                ResultCode::NoRuntime,
                "the XR runtime has not answered yet; XR starts when it does, so restart it if it stays silent",
            ),
        };
        // A runtime that was never there is not about to be back, and some print at each try.
        self.next_search.delay = match error.code() {
            ResultCode::NoLoader | ResultCode::NoRuntime => self.connector.config.max_retry_delay,
            _ => self.connector.config.retry_delay,
        };
        Err(error)
    }

    /// Starts a search if there is none, and takes in what it has found. It never blocks.
    #[inline(never)]
    pub(crate) fn search(&mut self, shared: &Shared) {
        let report = match &self.search {
            _ if self.found.is_some() => None,
            Some(search) => search.poll(),
            None => self
                .start_search(Effort::UntilFound)
                .map(|it| self.search = Some(it))
                .err()
                .map(Report::Failed),
        };
        if matches!(report, Some(Report::GaveUp)) {
            log::info!("no longer looking for an XR runtime");
            shared.update(|status| status.exit());
        }
        match report.and_then(|report| self.take_in(report)) {
            Some(Ok(info)) => shared.update(|status| status.connected(info)),
            Some(Err(error)) => shared.lock().unavailable(&error),
            None => {}
        }
    }

    fn start_search(&mut self, effort: Effort) -> Result<Search> {
        Search::start(self.connector.clone(), std::mem::take(&mut self.next_search), effort)
    }

    fn take_in(&mut self, report: Report) -> Option<Result<Arc<SystemInfo>>> {
        match report {
            Report::Connected(found) => {
                self.search = None;
                Some(Ok(self.found.insert(found).device.info()))
            }
            Report::Failed(error) => Some(Err(error)),
            Report::Paused | Report::GaveUp => {
                self.end_search();
                None
            }
            Report::Panicked => {
                self.end_search();
                self.next_search.delay = self.connector.config.max_retry_delay;
                let message = "the XR backend or an extension panicked while looking for a headset";
                Some(Err(Error::new(ResultCode::Fail, message)))
            }
        }
    }

    /// The next search joins this one, so that the caller does not wait for it.
    fn end_search(&mut self) {
        if let Some(search) = self.search.take() {
            search.cancel();
            self.next_search.cancelled = Some(search);
        }
    }

    pub(crate) fn delay_next_search(&mut self, delay: Duration) {
        self.next_search.delay = delay;
    }

    /// Lets go of as much as `teardown` says. The session has been destroyed already.
    pub(crate) fn disconnect(&mut self, teardown: Teardown) {
        if teardown == Teardown::Session {
            return;
        }
        self.end_search();
        if let Some(Connected { instance, .. }) = self.found.take() {
            let slot = match teardown {
                Teardown::Instance => &mut self.next_search.lost,
                _ => &mut self.next_search.reusable,
            };
            *slot = Some(instance);
        }
    }

    /// Destroys a lost instance now, on a thread of its own, since no search follows that would.
    pub(crate) fn destroy_lost(&mut self) {
        if self.next_search.lost.is_some() {
            self.next_search.cancelled = self.start_search(Effort::None).ok();
        }
    }

    /// Destroys the instance, but does not let a runtime that hangs in doing so keep the process alive.
    pub(crate) fn shut_down(mut self) {
        let timeout = self.connector.config.exit_timeout;
        let (running, finished) = mpsc::channel::<()>();
        let destroy = move || {
            self.connector.config.set_up_thread();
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
