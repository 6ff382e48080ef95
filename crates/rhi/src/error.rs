/// The result of a call into the GPU layer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This machine has no loader, driver or GPU for the API. The message gives the cure.
    #[error("{0}")]
    Unavailable(String),
    /// The device is gone for good. Drop it with all that it made, and open another.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// There is no memory left for the resource.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The window is gone. The device is not.
    #[error("the window's surface was lost")]
    SurfaceLost,
    /// The device lacks a feature, or a limit was passed.
    #[error("{0}")]
    Unsupported(String),
    /// An argument was wrong, or a call came out of order.
    #[error("{0}")]
    Invalid(String),
    /// A shader does not compile, or does not fit its pipeline.
    #[error("{0}")]
    Shader(String),
    /// The driver refused a call, which the message names.
    #[error("{0}")]
    Failed(String),
    /// XR refused a step of setting up, or an image of its own is not this device's to use now.
    #[error(transparent)]
    XR(#[from] xr_interface::Error),
}

impl Error {
    // `From` would put gpu-allocator's version in our public API.
    pub(crate) fn allocation(error: gpu_allocator::AllocationError) -> Self {
        match error {
            gpu_allocator::AllocationError::OutOfMemory => Self::OutOfMemory,
            other => Self::Failed(format!("allocating GPU memory failed: {other}")),
        }
    }
}

/// Returns an error with a message unless a condition holds. The default kind is `Invalid`.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            std::hint::cold_path();
            return Err($crate::Error::$kind(format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        ensure!($condition, Invalid, $($message)+)
    };
}

/// Shows a handle as its type and the name at the given path.
macro_rules! debug_by_name {
    ($type:ident $(<$life:lifetime>)?, $($path:tt)+) => {
        impl std::fmt::Debug for $type $(<$life>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($type)).field(&self.$($path)+).finish()
            }
        }
    };
}
