//! Where extensions plug in. Ours and a user's go through the same hooks.

mod arena;
mod compose;
mod event;
mod extension;
mod list;

pub(crate) use arena::{Arena, ArenaMemory};
pub(crate) use compose::FrameStructures;
pub use compose::{Compose, FrameBuilder, FramePoint};
pub use event::RawEvent;
pub(crate) use event::read_event;
pub use extension::{ChainPoint, Extension};
pub(crate) use list::Hooks;
