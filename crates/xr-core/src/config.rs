use std::{fmt, panic::RefUnwindSafe, path::PathBuf, sync::Arc, time::Duration};
use xr_interface::Error;

/// How patient the system is. The defaults suit a real headset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The first pause between attempts to get XR back. The default is 50 ms.
    pub retry_delay: Duration,
    /// The longest pause between looks for a headset. The default is 1 s. An idle session is
    /// checked for life as often. A runtime that stays away, or a session that keeps failing, is
    /// tried up to ten times less often.
    pub max_retry_delay: Duration,
    /// How often in a row to look for a runtime that is not there. XR then ends as after `exit_xr`,
    /// until `enter_xr`. Each look may start the runtime, which the user may just have closed. The
    /// default, `None`, is no limit.
    pub max_runtime_tries: Option<u32>,
    /// How long `initialize_system` waits for the runtime. After that the engine runs flat, and XR
    /// comes when the runtime answers. The default is 15 s. With `None` the runtime is called on the
    /// engine's own thread, as it is on Android without a [thread set-up](Self::set_thread_setup).
    pub connect_timeout: Option<Duration>,
    /// How long a call into the runtime may keep one of the engine's threads before it is [reported](Self::set_hang_handler).
    /// The default is 10 s.
    pub hang_timeout: Duration,
    /// How long the runtime gets to finish its exit sequence, and then to shut down. The default is 2 s.
    pub exit_timeout: Duration,
    /// Hold frames that are not drawn to the display's pace, which some runtimes fail to do. The
    /// default is `true`; turn it off on a virtual clock.
    pub throttle_idle_frames: bool,
    /// A file to save every frame's tracking and input in, for the simulator to replay. An older
    /// file stays until [the recording is finished](crate::XRSystem::finish_recording). Unlike a
    /// steady frame, recording allocates.
    pub record: Option<PathBuf>,
    thread_setup: Option<Callback<dyn Fn() + Send + Sync>>,
    hang_handler: Option<Callback<HangHandler>>,
}

type HangHandler = dyn Fn(&Error) + Send + Sync;

impl Config {
    /// Runs `setup` first on each thread that XR starts to call the runtime. On Android, attach the
    /// thread to the Java VM there.
    pub fn set_thread_setup(&mut self, setup: impl Fn() + Send + Sync + 'static) {
        self.thread_setup = Some(Callback(Arc::new(setup)));
    }

    /// Runs `handler`, on a thread of XR's, once for each call that outlasts
    /// [`hang_timeout`](Self::hang_timeout). No call can be cancelled, so this is the place to save
    /// the game and end the process. The hang is logged either way.
    pub fn set_hang_handler(&mut self, handler: impl Fn(&Error) + Send + Sync + 'static) {
        self.hang_handler = Some(Callback(Arc::new(handler)));
    }

    pub(crate) fn set_up_thread(&self) {
        self.thread_setup.iter().for_each(|setup| setup.0());
    }

    pub(crate) fn report_hang(&self, error: &Error) {
        self.hang_handler.iter().for_each(|handler| handler.0(error));
    }

    /// How long to wait for a first try that is made on another thread, if it can be.
    pub(crate) fn first_try_timeout(&self) -> Option<Duration> {
        self.connect_timeout.filter(|_| !cfg!(target_os = "android") || self.thread_setup.is_some())
    }
}

struct Callback<F: ?Sized>(Arc<F>);

// It is only ever called, and on other threads, so a caught panic shows nothing of it.
impl<F: ?Sized> RefUnwindSafe for Callback<F> {}
impl<F: ?Sized> std::panic::UnwindSafe for Callback<F> {}

impl<F: ?Sized> Clone for Callback<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F: ?Sized> fmt::Debug for Callback<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a closure")
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            retry_delay: Duration::from_millis(50),
            max_retry_delay: Duration::from_secs(1),
            exit_timeout: Duration::from_secs(2),
            throttle_idle_frames: true,
            record: None,
            max_runtime_tries: None,
            connect_timeout: Some(Duration::from_secs(15)),
            hang_timeout: Duration::from_secs(10),
            thread_setup: None,
            hang_handler: None,
        }
    }
}
