//! A small engine on the simulator, for testing the whole subsystem through its interface.
//!
//! A [`Setup`] says which headset and which graphics to use, and gives a [`Rig`]: the simulator, an
//! XR system on it, and an engine that knows `xr-interface` alone. Dropping a rig shuts XR down,
//! and fails the test if a rule of OpenXR was broken or a handle is left.
//!
//! ```
//! use system_tests::Setup;
//! use xr_sim::{Headset, Loss};
//!
//! let mut rig = Setup::new(Headset::quest2()).start();
//! rig.sim.lose_session(Loss::Sudden);
//! let frame = rig.run_until_shown();
//! assert_eq!(frame.views.len(), 2);
//! ```

mod game;
mod gpu;
mod logs;
mod renderer;
mod rig;
mod setup;

pub use game::Game;
pub use logs::logged_by;
pub use renderer::Renderer;
pub use rig::{PATIENCE, Rig};
pub use setup::{Binding, Setup};
