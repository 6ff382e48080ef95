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
    pub(super) config: Config,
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

    fn keep_trying(
        &self,
        kept: &mut Option<Box<dyn Instance>>,
        mut delay: Duration,
        cancelled: &mpsc::Receiver<()>,
        send: &dyn Fn(Report),
    ) {
        let Config { retry_delay, max_retry_delay, max_runtime_tries, .. } = self.config;
        let (start, mut last_error, mut runtime_tries) = (Instant::now(), None, 0);
        while cancelled.recv_timeout(delay) == Err(mpsc::RecvTimeoutError::Timeout) {
            match self.attempt(kept) {
                Ok(connected) => return send(Report::Connected(connected)),
                Err(error) if last_error.as_ref() == Some(&error) => {}
                Err(error) => send(Report::Failed(last_error.insert(error).clone())),
            }
            runtime_tries = if kept.is_some() { 0 } else { runtime_tries + 1 };
            if kept.is_none() && max_runtime_tries.is_some_and(|most| runtime_tries >= most) {
                return send(Report::GaveUp);
            }
            // The wait grows with the outage, so a short one is over quickly. Making an instance
            // costs far more than asking one for a headset.
            let longest = max_retry_delay.saturating_mul(if kept.is_some() { 1 } else { 10 });
            delay = (start.elapsed() / 8).max(retry_delay).max(delay).min(longest);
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

/// How far a search goes.
pub(super) enum Effort {
    /// It only destroys what was lost.
    None,
    /// One try, whose end drops the sender.
    Once {
        _trying: mpsc::Sender<()>,
    },
    UntilFound,
}

/// What a search has to say.
pub(super) enum Report {
    Connected(Connected),
    Failed(Error),
    /// It made its one try, and another search must go on.
    Paused,
    /// It made as many tries as it may.
    GaveUp,
    Panicked,
}

/// A thread that looks, because making or destroying an instance can take seconds, or never end.
pub(super) struct Search {
    reports: mpsc::Receiver<Report>,
    cancel: mpsc::Sender<()>,
    /// It ends with the instance that it was asking, if there is one.
    thread: thread::JoinHandle<Option<Box<dyn Instance>>>,
}

impl Search {
    pub(super) fn start(connector: Connector, from: SearchStart, effort: Effort) -> Result<Self> {
        let (report, reports) = mpsc::channel();
        let (cancel, cancelled) = mpsc::channel();
        let look = move || {
            // Dropped last, so that whoever waits for the one try finds its report.
            let effort = effort;
            let report = report;
            connector.config.set_up_thread();
            let mut reusable = from.cancelled.and_then(Self::finish).or(from.reusable);
            drop(from.lost);
            let send = |it| drop(report.send(it));
            match effort {
                Effort::None => {}
                Effort::Once { .. } => {
                    send(
                        connector
                            .attempt(&mut reusable)
                            .map_or_else(Report::Failed, Report::Connected),
                    );
                    send(Report::Paused);
                }
                Effort::UntilFound => {
                    connector.keep_trying(&mut reusable, from.delay, &cancelled, &send)
                }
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
        Ok(Self { reports, cancel, thread })
    }

    pub(super) fn poll(&self) -> Option<Report> {
        match self.reports.try_recv() {
            Err(mpsc::TryRecvError::Disconnected) => Some(Report::Panicked),
            report => report.ok(),
        }
    }

    /// Asks the thread to end, without waiting for it.
    pub(super) fn cancel(&self) {
        let _ = self.cancel.send(());
    }

    /// Blocks until the thread has ended, and gives the instance that it made or was given.
    pub(super) fn finish(self) -> Option<Box<dyn Instance>> {
        self.cancel();
        let kept = self.thread.join().ok().flatten();
        let found =
            |report| if let Report::Connected(it) = report { Some(it.instance) } else { None };
        kept.or_else(|| self.reports.try_iter().find_map(found))
    }
}
