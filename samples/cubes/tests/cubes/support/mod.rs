//! Ways to run the sample, and what it should show.

mod in_process;
mod program;
mod room;

pub(crate) use game_sweep::RHI;
pub(crate) use in_process::{Prepared, Running, check_every_cube, look};
pub(crate) use program::Program;
#[cfg(target_os = "linux")]
pub(crate) use room::affine;
pub(crate) use room::{Eye, Room};

use xr_lab::picture::Tolerance;

/// Two ways of drawing one frame may round an edge differently, and no more.
pub(crate) const SAME_PICTURE: Tolerance = Tolerance { channel: 2, share: 0.001 };
