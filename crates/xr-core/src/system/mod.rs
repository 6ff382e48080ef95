//! The interface, one file for each of its traits, and the steps behind `maintain`.

mod display;
mod frames;
mod graphics;
mod input;
mod layers;
mod spaces;
mod steps;

pub(crate) use spaces::unit_pose;

use crate::{
    Config, Feature, Registry, backend_from_args,
    features::Apis,
    lifecycle::{Activity, Connection, Shared, Watchdog, Watched},
    recorder::Recorder,
    submission::{LayerTable, Submitter, ViewImages},
    tracking::Tracker,
};
use parking_lot::Mutex;
use std::{
    any::{Any, TypeId},
    ffi::OsStr,
    fmt,
    sync::{Arc, OnceLock},
};
use xr_interface::{
    Error, Event, ReferenceSpace, Result, ResultCode, SessionState, SystemDescriptor, SystemInfo,
    XRSystemInterface,
};

/// The XR subsystem: an [`XRSystemInterface`] over the backend that was picked.
///
/// Drop it on the submitting half, once the GPU is idle. That destroys the session and the instance.
pub struct XRSystem {
    backends: Registry,
    config: Config,
    apis: Apis,
    // Locks are taken in this order. The engine's queue lock comes after the submitter's and before
    // all others, so a thread that holds the queue can call whatever does not submit.
    submitter: Watched<Submitter>,
    tracker: Watched<Tracker>,
    layers: Mutex<LayerTable>,
    view_images: Mutex<ViewImages>,
    shared: Arc<Shared>,
    waiting: Activity,
    setting_up: Watched<()>,
    watchdog: OnceLock<Watchdog>,
}

impl XRSystem {
    /// A system on the backend called `backend`. Nothing is loaded until the engine initialises it.
    pub fn new(registry: Registry, backend: &str, config: Config) -> Result<Self> {
        let backends = registry.named(backend)?;
        let mut tracker = Watched::<Tracker>::default();
        tracker.get_mut().recorder = config.record.as_deref().map(Recorder::create).transpose()?;
        let apis = tracker.get_mut().features.add_built_in();
        Ok(Self {
            backends,
            shared: Arc::new(Shared::new(config.clone())),
            config,
            apis,
            view_images: Mutex::default(),
            submitter: Watched::default(),
            waiting: Activity::default(),
            setting_up: Watched::default(),
            watchdog: OnceLock::new(),
            tracker,
            layers: Mutex::default(),
        })
    }

    /// Ends [the recording](Config::record), if there is one, and fails if it was cut short.
    /// Dropping the system does the same, but can only log a failure.
    ///
    /// An older file of that name is replaced only now, and only by a whole recording of at least
    /// one frame. Until then the new one is `NAME.partial`.
    pub fn finish_recording(&self) -> Result<()> {
        let recorder = self.tracker.lock().recorder.take();
        recorder.map_or(Ok(()), |mut recorder| recorder.finish())
    }

    /// A system on the backend that a command line [asks for](backend_from_args), or `None` when
    /// it asks for none.
    pub fn from_args(
        registry: Registry,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        config: Config,
    ) -> Result<Option<Self>> {
        backend_from_args(args)?.map(|backend| Self::new(registry, &backend, config)).transpose()
    }

    /// Adds a feature, whose `api` engines then get from `XRSystemInterface::feature::<T>`. Of two
    /// with the same `T`, the later is used.
    #[must_use]
    pub fn with_feature<T: ?Sized + Send + Sync + 'static>(
        mut self,
        api: Arc<T>,
        feature: impl Feature,
    ) -> Self {
        self.apis.insert(0, (TypeId::of::<T>(), Box::new(api)));
        self.tracker.get_mut().features.add(TypeId::of::<T>(), Box::new(feature));
        self
    }
}

impl XRSystemInterface for XRSystem {
    fn initialize_system(&self, descriptor: &SystemDescriptor) -> Result<Arc<SystemInfo>> {
        let mut tracker = self.tracker.lock();
        if tracker.connection.is_some() {
            return Err(Error::invalid_argument(
                "initialize_system was already called; XR retries by itself",
            ));
        }
        if descriptor.max_views == 0 || descriptor.tracking_space == ReferenceSpace::View {
            return Err(Error::invalid_argument(
                "initialize_system needs at least one view, and a tracking space that is not the head",
            ));
        }
        let factory = self.backends.for_api(descriptor.graphics_api)?;
        let connection = Connection::new(factory, descriptor.clone(), self.config.clone());
        let connection = tracker.connection.insert(connection);
        let first_try = self
            .config
            .first_try_timeout()
            .and_then(|it| Some((connection.start_first_try().ok()?, it)));
        drop(tracker);
        let activities = vec![
            ("a call for the GPU device", self.setting_up.activity.clone()),
            ("waiting for a frame", self.waiting.clone()),
            ("a call for events, input or poses", self.tracker.activity.clone()),
            (
                "a call for sessions, images or submitting (unless the engine holds the queue)",
                self.submitter.activity.clone(),
            ),
        ];
        self.watchdog.get_or_init(|| Watchdog::start(activities, self.config.clone()));
        if let Some((tried, timeout)) = first_try {
            let _ = tried.recv_timeout(timeout);
        }
        let mut tracker = self.tracker.lock();
        let info = tracker.connection.as_mut().expect("it was just made").first_result();
        self.shared.update(|status| {
            status.enter();
            match &info {
                Ok(info) => status.connected(info.clone()),
                // The caller has this error in hand, so the search does not report it again.
                Err(error) => _ = status.is_first_report(error),
            }
        });
        info
    }

    fn system_info(&self) -> Option<Arc<SystemInfo>> {
        self.shared.lock().info.clone()
    }

    fn poll_event(&self) -> Option<Event> {
        let mut status = self.shared.lock();
        let event = status.pop_event();
        // The runtime is asked once for each `None`, so a loop ends even if its events do not.
        if event.is_some() || std::mem::take(&mut status.is_draining) {
            return event;
        }
        drop(status);
        self.tracker.lock().poll_runtime(&self.shared);
        let mut status = self.shared.lock();
        status.pop_event().inspect(|_| status.is_draining = true)
    }

    fn session_state(&self) -> SessionState {
        self.shared.lock().state()
    }

    fn is_session_running(&self) -> bool {
        self.shared.lock().gives_frames()
    }

    fn is_worn(&self) -> bool {
        self.shared.lock().is_worn()
    }

    fn enter_xr(&self) {
        if self.tracker.lock().connection.is_some() {
            self.shared.update(|status| status.enter());
        }
    }

    fn exit_xr(&self) {
        self.shared.update(|status| status.exit());
    }

    fn find_feature(&self, api: TypeId) -> Option<&dyn Any> {
        self.apis.iter().find(|(id, _)| *id == api).map(|(_, api)| api.as_ref() as &dyn Any)
    }
}

impl Drop for XRSystem {
    fn drop(&mut self) {
        let mut submitter = std::mem::take(self.submitter.get_mut());
        if let Some(session) = &mut submitter.session {
            *self.view_images.get_mut() = ViewImages::default();
            session.retire_all();
            if !session.destroy_returned() {
                session.leave_to_last_lease();
            }
        }
        let activity = self.submitter.activity.clone();
        let destroying = activity.start();
        self.destroy_session(&mut submitter);
        drop(destroying);
        if let Some(connection) = self.tracker.get_mut().connection.take() {
            connection.shut_down();
        }
    }
}

impl fmt::Debug for XRSystem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("XRSystem")
            .field("backends", &self.backends)
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}

fn not_ready(call: &str, missing: &str) -> Error {
    Error::new(ResultCode::NotReady, format!("{call} needs {missing}, and there is none now"))
}
