//! What a sample's entry point hands to its engine.
//!
//! The entry point (`sample-entry`) knows the backends and the simulator, and no renderer. An
//! engine knows its renderer, and of XR only `xr-interface`. A [`Launch`] is all that they share.
//!
//! **No stable API:** this library is packaged only so that the sample programs install.
//!
//! ```
//! use sample_launch::{Launch, Options};
//!
//! fn engine(launch: Launch) -> anyhow::Result<()> {
//!     while !launch.signals.should_quit() {
//!         // Run a frame, through `launch.xr` if there is one.
//!         launch.signals.quit();
//!     }
//!     Ok(())
//! }
//!
//! engine(Launch::new("example", Options::default()))?;
//! # anyhow::Ok(())
//! ```

mod options;
mod puppet;
mod signals;

use std::{fmt, sync::Arc};

use xr_interface::XRSystemInterface;

pub use options::{Options, Rhi, parse_arguments};
pub use puppet::{Body, Controller, Puppet};
pub use signals::Signals;

/// Everything that an engine is started with.
#[derive(Clone)]
#[non_exhaustive]
pub struct Launch {
    /// The sample's name.
    pub name: &'static str,
    /// The flags that every sample takes. `no_window` is also set when there is no display.
    pub options: Options,
    /// The XR system, not yet initialised. `None` with `-xr=none`.
    pub xr: Option<Arc<dyn XRSystemInterface>>,
    /// The simulated user, where mouse and keyboard may act for one.
    pub puppet: Option<Arc<dyn Puppet>>,
    /// Requests from outside the engine.
    pub signals: Arc<Signals>,
    /// Every thread that runs frames calls this first. On Android it attaches the thread to the VM.
    pub prepare_thread: Arc<dyn Fn() + Send + Sync>,
}

impl Launch {
    /// A launch with no XR.
    pub fn new(name: &'static str, options: Options) -> Self {
        let (signals, prepare_thread) = (Arc::default(), Arc::new(|| ()));
        Self { name, options, xr: None, puppet: None, signals, prepare_thread }
    }
}

/// A mistake in a flag or in a file that the user gave, which ends a sample with status 2.
#[derive(Debug)]
pub struct BadInput(String);

impl BadInput {
    /// Marks `cause` as the user's to mend.
    pub fn error(cause: impl fmt::Display) -> anyhow::Error {
        Self(format!("{cause:#}")).into()
    }
}

impl fmt::Display for BadInput {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}
