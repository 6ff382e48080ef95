/// The result of a call into the pipeline.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a pipeline could not be read, built or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pipeline file cannot be read, or holds a mistake.
    #[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    #[non_exhaustive]
    BadFile {
        /// The file's name.
        file: String,
        /// The line of the mistake, from 1.
        line: Option<usize>,
        /// What is wrong, and what would be right.
        message: String,
    },
    /// A setting, an asset or a pass's option cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The GPU layer failed.
    #[error(transparent)]
    Gpu(#[from] rhi::Error),
    /// XR failed. This costs the frame and no more.
    #[error(transparent)]
    XR(#[from] xr_interface::Error),
}

impl Error {
    /// Whether the fault lies in a pipeline file.
    pub fn is_bad_file(&self) -> bool {
        matches!(self, Self::BadFile { .. })
    }

    /// Whether the device is gone, and must be replaced together with the renderer.
    pub fn is_device_lost(&self) -> bool {
        matches!(self, Self::Gpu(rhi::Error::DeviceLost))
    }
}

/// Returns [`Error::Invalid`] with a formatted message unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            std::hint::cold_path();
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
