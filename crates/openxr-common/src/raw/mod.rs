//! Calling OpenXR: function pointers, results, blank structures and lists.

mod blank;
mod functions;
mod lists;
mod result;

pub(crate) use blank::Blank;
pub use functions::RawInstance;
pub(crate) use functions::{CoreFunctions, extension_functions, function_table, load_function};
pub use lists::enumerate;
pub(crate) use lists::{MAX_ATTEMPTS, MAX_COUNT, enumerate_text, fixed_text, text};
pub use result::Check;
pub(crate) use result::is_loss;
