//! Ways to run the sample, and what it should show.

mod in_process;
mod program;
mod room;

pub(crate) use in_process::{Prepared, Running};
pub(crate) use program::Program;
#[cfg(target_os = "linux")]
pub(crate) use room::affine;
pub(crate) use room::{Eye, Room};

use xr_lab::picture::Tolerance;

/// Held by each test in the lab, so that the one with a time limit does not share the processor.
#[cfg(target_os = "linux")]
pub(crate) fn take_turn() -> std::sync::MutexGuard<'static, ()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub(crate) const RHI: &str = if cfg!(windows) { "-rhi=dx12" } else { "-rhi=vulkan" };

/// Two ways of drawing one frame may round an edge differently, and no more.
pub(crate) const SAME_PICTURE: Tolerance = Tolerance { channel: 2, share: 0.001 };
