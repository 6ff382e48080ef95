//! Keeps an engine's GPU device joined to XR through every loss, and leaves XR in good order.
//!
//! An engine implements [`Graphics`] for its device and all that is made from it. A [`Driver`] then
//! makes that anew whenever the device is lost or XR needs another, runs flat while there is no
//! headset, and plays the runtime's exit sequence. It owns no thread, window or loop.
//!
//! A [`Launch`] is what an entry point (`xr-launch`) hands to an engine, which so names no backend.
//!
//! ```no_run
//! # use xr_driver::{Driver, Failure, Graphics, Launch, FrameToDraw};
//! # use xr_interface::XRSystemInterface;
//! # struct MyGpu;
//! # impl Graphics for MyGpu {
//! #     type Config = ();
//! #     fn create(_: &mut (), _: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> { Ok(Self) }
//! #     fn release_retiring_images(&mut self) -> Result<(), Failure> { Ok(()) }
//! # }
//! # impl MyGpu { fn draw_frame(&mut self, _: Option<FrameToDraw<'_>>) -> Result<bool, Failure> { Ok(true) } }
//! # fn example(launch: Launch) -> anyhow::Result<()> {
//! launch.start_xr()?;
//! let mut driver = Driver::<MyGpu>::for_launch(&launch, ())?;
//! while !driver.should_quit() {
//!     let frame = driver.wait(|event| println!("{event:?}"));
//!     driver.turn(frame, MyGpu::draw_frame)?;
//! }
//! driver.shut_down()?;
//! # Ok(())
//! # }
//! ```
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]
#![forbid(unsafe_code)]

mod driver;
mod files;
mod graphics;
mod launch;
mod options;
mod signals;
mod user;
mod waiter;

pub use driver::Driver;
pub use graphics::{Failure, FrameToDraw, Graphics};
pub use launch::{BadInput, Launch};
pub use options::{Options, Profile};
pub use signals::Signals;
pub use user::{Body, Controller, SimulatedUser};
pub use waiter::{Destination, Waiter};
