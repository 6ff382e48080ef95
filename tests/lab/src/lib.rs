//! Test equipment: a Monado service, its scripted devices, a virtual display and picture checks.
//!
//! Monado lives in *the lab*, a Debian 13 system in the user's cache folder that has a network
//! namespace of its own. Tests that need it are marked
//! `#[ignore = "needs the lab: cargo xtask test --all"]`, and
//! `cargo xtask lab -- cargo test -p CRATE -- --ignored` runs some of them.
//!
//! A test either runs a program as Monado's client:
//!
//! ```no_run
//! use xr_lab::{Compositor, Monado, MonadoOptions, Process, validation};
//!
//! # fn main() -> anyhow::Result<()> {
//! let options = MonadoOptions { compositor: Compositor::Offscreen, ..Default::default() };
//! let mut monado = Monado::start(options)?;
//! monado.devices(|devices| devices.head.position = [0.0, 1.6, 1.0])?;
//!
//! let mut command = monado.command("cubes");
//! command.args(["-xr=openxr", "--frames", "30"]).envs(validation::environment());
//! let output = Process::run(&mut command)?;
//! validation::ensure_clean(&output)?;
//! # Ok(()) }
//! ```
//!
//! or is the client itself, through [`with_monado`].

pub mod adreno;
mod display;
mod heap;
mod isolate;
mod monado;
#[cfg(feature = "screen")]
pub mod picture;
mod process;
mod remote;
pub mod validation;
#[cfg(feature = "screen")]
mod window;

pub use display::Display;
pub use heap::CountingAllocator;
pub use isolate::{isolated, with_monado};
pub use monado::{Compositor, Monado, MonadoOptions};
pub use process::{PATIENCE, Process, wait_until};
pub use remote::{Controller, Devices, Pose};
#[cfg(feature = "screen")]
pub use window::Window;

/// The environment variable that is set inside the lab.
pub const LAB_MARKER: &str = "XR_LAB";

/// Where the lab has newer packages unpacked, which are not installed.
pub const BACKPORTS: &str = "/usr/lib/backports";

/// Whether this process runs inside the lab.
pub fn inside_lab() -> bool {
    std::env::var_os(LAB_MARKER).is_some()
}
