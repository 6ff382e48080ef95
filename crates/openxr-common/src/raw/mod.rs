//! Calling OpenXR: function tables, results, blank structures and lists.
//!
//! The entry point, the tables and the extension set are the `openxr` crate's. Its safe calls are
//! not used, for these reasons:
//!
//! | The crate's | What it does that the system cannot live with |
//! |---|---|
//! | `wait_image`, `begin`, `sync_actions` | Drop positive results: a timeout, a pending loss, no focus |
//! | `Session`, `Space`, `Swapchain`, `Action` | One stray clone keeps a lost session alive; ordinary input panics; no `next` chains, so no depth, density maps or extensions |
//! | Lists and masks | Loop for ever, or read unallocated memory, when one grows between its two calls |
//! | `locate_views`, `Space::locate` | Allocate on every frame; one runtime call for each space |
//! | `create_instance` | Leaks the instance when one function is missing, which blocks every retry |
//! | `enumerate_layers`, other strings | Abort when the function is missing; take any bytes for UTF-8 |

mod background;
mod blank;
mod instance;
mod lists;
mod loading;
mod locator;
mod result;
mod retried;
mod system;

pub(crate) use background::Background;
pub(crate) use blank::Blank;
pub use instance::RawInstance;
pub(crate) use instance::{LOCAL_FLOOR, VERSION_1_1};
pub use lists::enumerate;
pub(crate) use lists::{MAX_ATTEMPTS, MAX_COUNT, enumerate_file, enumerate_text, fixed_text, text};
pub(crate) use loading::{load_function, load_tables};
pub use locator::Locator;
pub use result::Check;
pub(crate) use result::{describe, is_loss};
pub(crate) use retried::Retried;
pub use system::{RawSession, RawSystem};
