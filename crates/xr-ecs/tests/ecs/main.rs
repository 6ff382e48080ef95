//! The systems, fed with frames that the tests write.

mod allocation;
mod grabbing;
mod moving;
mod stage;
mod tracking;
