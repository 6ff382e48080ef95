use crate::{
    Config,
    backend::{Device, Factory, Instance},
};
use std::{
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};
use xr_interface::{Error, Result, ResultCode, SystemDescriptor};

/// All that it takes to look for a runtime and a headset.
#[derive(Clone)]
pub(super) struct Connector {
    pub(super) factory: Arc<dyn Factory>,
    pub(super) descriptor: SystemDescriptor,
}

impl Connector {
    /// One attempt. An instance that merely has no headset is kept for the next.
    pub(super) fn attempt(&self, kept: &mut Option<Box<dyn Instance>>) -> Result<Connected> {
        let mut instance =
            kept.take().map_or_else(|| self.factory.create_instance(&self.descriptor), Ok)?;
        match instance.find_device() {
            Ok(device) => Ok(Connected { device, instance }),
            Err(error) => {
                *kept = (error.code() == ResultCode::NoHeadset).then_some(instance);
                Err(error)
            }
        }
    }
}

pub(super) struct Connected {
    pub(super) device: Arc<dyn Device>,
    pub(super) instance: Box<dyn Instance>,
}

/// What a search starts from.
#[derive(Default)]
pub(super) struct SearchStart {
    /// An instance to ask again.
    pub(super) reusable: Option<Box<dyn Instance>>,
    /// An instance to destroy first: a loader allows one at a time.
    pub(super) lost: Option<Box<dyn Instance>>,
    /// A cancelled search, which may still hold an instance.
    pub(super) cancelled: Option<Search>,
    /// How long to wait before the first attempt.
    pub(super) delay: Duration,
}

/// A thread that looks until it finds, because making or destroying an instance can take seconds.
pub(super) struct Search {
    results: mpsc::Receiver<Result<Connected>>,
    cancel: mpsc::Sender<()>,
    /// It ends with the instance that it was asking, if there is one.
    thread: thread::JoinHandle<Option<Box<dyn Instance>>>,
}

impl Search {
    pub(super) fn start(connector: Connector, from: SearchStart, config: &Config) -> Result<Self> {
        let (report, results) = mpsc::channel();
        let (cancel, cancelled) = mpsc::channel();
        let (shortest, longest) = (config.retry_delay, config.max_retry_delay);
        let look = move || {
            let SearchStart { reusable, lost, cancelled: earlier, mut delay } = from;
            let mut reusable = earlier.and_then(Self::finish).or(reusable);
            drop(lost);
            let start = Instant::now();
            let mut last_error = None;
            while cancelled.recv_timeout(delay) == Err(mpsc::RecvTimeoutError::Timeout) {
                match connector.attempt(&mut reusable) {
                    Ok(found) => {
                        drop(report.send(Ok(found)));
                        break;
                    }
                    Err(error) if last_error.as_ref() == Some(&error) => {}
                    Err(error) => drop(report.send(Err(last_error.insert(error).clone()))),
                }
                // The wait grows with the outage, so a short one is over quickly.
                delay = (start.elapsed() / 8).max(shortest).max(delay).min(longest);
            }
            reusable
        };
        let thread =
            thread::Builder::new().name("xr-search".into()).spawn(look).map_err(|error| {
                Error::new(
                    ResultCode::Fail,
                    format!("cannot start a thread to look for a headset: {error}"),
                )
            })?;
        Ok(Self { results, cancel, thread })
    }

    /// The next outcome. `Disconnected` means that the thread ended without finding: it panicked.
    pub(super) fn poll(&self) -> Result<Result<Connected>, mpsc::TryRecvError> {
        self.results.try_recv()
    }

    /// Asks the thread to end, without waiting for it.
    pub(super) fn cancel(&self) {
        let _ = self.cancel.send(());
    }

    /// Blocks until the thread has ended, and gives the instance that it made or was given.
    pub(super) fn finish(self) -> Option<Box<dyn Instance>> {
        self.cancel();
        let kept = self.thread.join().ok().flatten();
        kept.or_else(|| self.results.try_iter().flatten().next().map(|found| found.instance))
    }
}
