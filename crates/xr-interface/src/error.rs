use std::fmt;

/// The result of a call into the XR subsystem.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an outcome. The numbers are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
#[doc(alias = "XrResult")]
pub enum ResultCode {
    /// The call worked.
    Success = 0,
    /// The call failed for a reason that has no code of its own.
    Fail = 1,
    /// This platform, runtime or backend lacks the feature.
    Unimplemented = 2,
    /// An argument was wrong, or the call came out of order.
    InvalidArgument = 3,
    /// The library that finds the runtime is not installed.
    NoLoader = 4,
    /// No runtime is installed, or it is not running.
    NoRuntime = 5,
    /// The runtime sees no headset.
    NoHeadset = 6,
    /// The call needs a connection, a session or a frame that does not exist yet.
    NotReady = 7,
    /// The session is gone. XR makes a new one.
    SessionLost = 8,
    /// The runtime is gone. XR connects again.
    InstanceLost = 9,
    /// The token or handle belongs to something that has ended.
    Stale = 10,
    /// The runtime cannot use the engine's GPU device.
    GraphicsMismatch = 11,
    /// A file could not be read, or holds a mistake.
    BadFile = 12,
    /// The user has not allowed it, or the app's manifest does not ask for it.
    PermissionDenied = 13,
    /// The runtime has stored nothing under that id.
    NotFound = 14,
}

impl ResultCode {
    /// The code of any result.
    pub fn of<T>(result: &Result<T>) -> Self {
        result.as_ref().map_or_else(Error::code, |_| Self::Success)
    }
}

/// A failure: what was called, what happened and, where there is one, the cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    code: ResultCode,
    message: Box<str>,
}

impl Error {
    /// An error with a message for the user.
    #[cold]
    pub fn new(code: ResultCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into().into() }
    }

    /// An error with the code [`ResultCode::InvalidArgument`].
    pub fn invalid_argument(message: impl Into<String>) -> Self {
        Self::new(ResultCode::InvalidArgument, message)
    }

    /// An error that says that `feature` is not available.
    pub fn unimplemented(feature: &str) -> Self {
        Self::new(ResultCode::Unimplemented, format!("this XR system does not offer {feature}"))
    }

    /// The kind of failure.
    pub fn code(&self) -> ResultCode {
        self.code
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
