//! The OpenXR side: one file for each chapter of the specification, and one for each extension.
//!
//! A call arrives in `calls`, and `dispatch` does what all calls share: it finds the simulator,
//! checks the first handle, applies faults and loss, and keeps violations. The rest are safe
//! functions over the checked pointers of `args`.

/// Fails the call with this error, and keeps the explanation as a violation.
macro_rules! violation {
    ($code:ident, $($why:tt)+) => {
        $crate::api::Refusal::violation(openxr_sys::Result::$code, format_args!($($why)+))
    };
}

/// Returns a violation unless the condition holds.
macro_rules! require {
    ($holds:expr, $code:ident, $($why:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(violation!($code, $($why)+));
        }
    };
}

/// Declares the structures whose type tags are checked.
macro_rules! typed {
    ($($name:ident)*) => {$(
        impl $crate::api::args::Typed for openxr_sys::$name {
            const TYPE: openxr_sys::StructureType = openxr_sys::$name::TYPE;
        }
    )*};
}

/// An event structure, given all but its first two fields.
macro_rules! event {
    ($name:ident { $($fields:tt)* }) => {
        openxr_sys::$name { ty: openxr_sys::$name::TYPE, next: std::ptr::null(), $($fields)* }
    };
}

mod actions;
mod args;
mod bindings;
mod calls;
mod dispatch;
mod entry;
mod events;
mod extensions;
mod frame;
mod input;
mod instance;
mod layers;
mod paths;
mod session;
mod space;
mod storage;
mod swapchain;
mod system;
mod table;

pub use calls::Call;
pub(crate) use entry::entry_point;
pub(crate) use events::Event;
pub(crate) use extensions::{Extension, PROMOTED, VERSION_1_1};
pub(crate) use instance::Instance;
pub(crate) use session::Session;
pub(crate) use storage::Storage;

use crate::XrResult;

/// Why a call failed.
pub(crate) struct Refusal {
    result: XrResult,
    /// What the application did wrong, if the failure is its fault.
    violation: Option<String>,
    /// What went wrong in the simulator's own GPU work, for the log.
    gpu_error: Option<Box<crate::gpu::GpuError>>,
}

impl Refusal {
    #[cold]
    #[inline(never)]
    fn violation(result: openxr_sys::Result, why: std::fmt::Arguments) -> Self {
        Self { violation: Some(why.to_string()), ..result.into() }
    }

    /// Says which part of the arguments the explanation is about.
    fn within(self, part: std::fmt::Arguments) -> Self {
        Self { violation: self.violation.map(|why| format!("{part}: {why}")), ..self }
    }
}

/// A failure that is not the application's fault.
impl From<XrResult> for Refusal {
    fn from(result: XrResult) -> Self {
        Self { result, violation: None, gpu_error: None }
    }
}

impl From<crate::gpu::GpuError> for Refusal {
    fn from(error: crate::gpu::GpuError) -> Self {
        Self { gpu_error: Some(Box::new(error)), ..XrResult::ERROR_RUNTIME_FAILURE.into() }
    }
}

type Checked<T = ()> = Result<T, Refusal>;
type Outcome = Checked<XrResult>;
const SUCCESS: Outcome = Ok(XrResult::SUCCESS);

/// What nearly every file here needs.
mod prelude {
    pub(super) use openxr_sys::{self as xr, Handle};

    pub(super) use super::args::{Buffer, In, Out};
    pub(super) use super::dispatch::Context;
    pub(super) use super::extensions::Descriptor;
    pub(super) use super::storage::{HandleKind, Stored};
    pub(super) use super::{Checked, Event, Extension, Outcome, SUCCESS};
    pub(super) use crate::XrResult;
    pub(super) use crate::state::State;
}
