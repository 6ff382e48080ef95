//! A simulated headset that is a real, strict OpenXR runtime, for running and testing XR code
//! with no hardware.
//!
//! Give [`Simulator::entry_point`] to your OpenXR code in place of the loader's
//! `xrGetInstanceProcAddr`, then act as the user and look at what was submitted:
//!
//! ```
//! use xr_sim::{Button, Hand, Headset, Pose, Simulator};
//!
//! let sim = Simulator::new(Headset::quest2().scaled(0.1));
//! let get_instance_proc_addr = sim.entry_point();
//! // ... start your engine on it ...
//! sim.set_pose(Hand::Right, Pose::at([0.1, 1.5, -0.4]));
//! sim.press(Hand::Right, Button::Trigger);
//! sim.keep_pictures(true);
//! // ... run a frame, then assert on `sim.picture(0)` and `sim.take_haptics()` ...
//! sim.assert_no_violations();
//! ```
//!
//! # Design
//!
//! - **It is strict.** A call that breaks the specification gets the specified error, and is kept
//!   as a [`Violation`]. A refusal that the application could not have foreseen is not one.
//! - **It shares no code with what it checks.** It needs no other crate of this project.
//! - **Simulators are values.** Each has an entry point of its own, so tests run in parallel.
//! - **A steady frame allocates nothing,** and pictures are composed only when asked for.
//! - **A few general mechanisms make every fault:** a [`Headset`] says what exists, [`Quirks`] how
//!   the runtime is odd, a [`Fault`] what happens at one call, and [`Tracking`] what poses say.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod api;
mod clock;
mod compositor;
mod control;
mod controller;
mod custom;
mod fault;
mod format;
mod gpu;
mod hand;
mod headset;
mod hostile;
mod models;
mod picture;
mod pose;
mod quirks;
mod registry;
mod replay;
mod report;
mod room;
mod slots;
mod state;
mod world;

pub use openxr_sys;
pub use openxr_sys::{Result as XrResult, SessionState};

pub use api::Call;
pub use clock::Pacing;
pub use control::{Loss, OriginChange, Simulator};
pub use controller::Button;
pub use custom::{Place, Structure};
pub use fault::Fault;
pub use format::Format;
pub use headset::{BlendMode, FileError, Headset, HiddenArea, Mesh, TakeOff, View};
pub use picture::{DepthPicture, Picture, PictureError};
pub use pose::{Fov, Pose};
pub use quirks::{FrameTiming, KnownRuntime, Quirks};
pub use replay::Recording;
pub use report::{
    Depth, Frame, Haptic, Layer, LiveHandles, LoggedCall, MotionVectors, ProjectionView,
    ProjectionViews, Shape, SubImage, SwapchainInfo, Violation,
};
pub use room::{Furniture, Label, Room};
pub use world::{Device, Hand, Reference, Tracking};
