use std::fmt;

use xr_interface::{BegunFrame, XRSystemInterface};

/// A GPU device and all that is made from it.
///
/// Dropping it must wait for the GPU and drop every [`ImageChain`](xr_interface::ImageChain). XR
/// uses the device for a moment longer, so its [`QueueHost`](xr_interface::QueueHost) owns that.
pub trait Graphics: Sized {
    /// What outlives the devices, and each is made from.
    type Config;

    /// Makes a device through `xr` and calls
    /// [`initialize_session`](xr_interface::XRGraphics::initialize_session). With `None` it makes a
    /// device to draw flat on.
    fn create(
        config: &mut Self::Config,
        xr: Option<&dyn XRSystemInterface>,
    ) -> Result<Self, Failure>;

    /// Drops each chain that [`is_retiring`](xr_interface::ImageChain::is_retiring), once the GPU
    /// has finished with it. It is called on every turn.
    fn release_retiring_images(&mut self) -> Result<(), Failure>;

    /// Shows the picture in a window. [`Driver::turn`](crate::Driver::turn) calls it after the XR
    /// frame has ended, so that the headset never waits for the window.
    fn present(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}

/// A frame that has been begun, with the system to draw it through.
pub type FrameToDraw<'a> = (&'a dyn XRSystemInterface, &'a mut BegunFrame);

/// What went wrong, by what it costs.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// XR refused a call, and has logged why. It costs one frame.
    Frame(xr_interface::Error),
    /// The GPU device is gone, and another is made.
    DeviceLost,
    /// The run cannot go on.
    Fatal(anyhow::Error),
}

impl Failure {
    /// Makes [`Failure::Fatal`] of any error.
    pub fn fatal(error: impl Into<anyhow::Error>) -> Self {
        Self::Fatal(error.into())
    }

    /// Unwraps a fatal error, so that the entry point can tell its kind.
    pub(crate) fn into_error(self) -> anyhow::Error {
        match self {
            Self::Fatal(error) => error,
            other => other.into(),
        }
    }
}

impl From<xr_interface::Error> for Failure {
    fn from(error: xr_interface::Error) -> Self {
        Self::Frame(error)
    }
}

/// An error that came from XR still costs only the frame.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast() {
            Ok(error) => Self::Frame(error),
            Err(error) => error.downcast().unwrap_or_else(Self::Fatal),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frame(error) => error.fmt(formatter),
            Self::DeviceLost => formatter.write_str("the GPU device was lost"),
            Self::Fatal(error) => write!(formatter, "{error:#}"),
        }
    }
}

impl std::error::Error for Failure {}
