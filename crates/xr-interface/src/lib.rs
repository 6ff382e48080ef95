//! The interface between an engine and its XR subsystem: traits, plain data and view maths.
//!
//! An engine depends on this crate alone. Its entry point builds an implementation (`xr-core`'s
//! `XRSystem`) and hands it over as an `Arc<dyn XRSystemInterface>`.
//!
//! - **The engine owns the GPU device.** XR names the adapter and wraps creation: [`XRGraphics`].
//! - **A frame is a token** that carries its display time, poses and input: [`XRFrames`].
//! - **Two halves.** The *waiting half* ([`XRSystemInterface::poll_event`] and
//!   [`XRFrames::wait_frame`]) never touches the GPU queue. The *submitting half* (methods that say
//!   so) does. Each may have a thread of its own; every other method suits any thread.
//! - **Loss is a state.** XR comes back by itself, and spaces, actions and layers outlive it.
//!
//! The interface only grows: data gains fields, enums gain variants, and traits gain methods that
//! have a default body. So start a descriptor from its `new` or `default`, then set its fields.
//!
//! Coordinates are right-handed, with +Y up and -Z forward.
//!
//! This loop survives a lost session, headset or runtime. `xr-driver` has it ready-made, together
//! with replacing a lost GPU device and the exit sequence.
//!
//! ```no_run
//! # use std::{thread, time::Duration};
//! # use xr_interface::{Event, GraphicsNeed, Result, View, ViewTarget, XRSystemInterface};
//! # struct Painter;
//! # impl Painter {
//! #     fn new(_: Option<&dyn XRSystemInterface>) -> Result<Self> { Ok(Self) }
//! #     fn release_retiring_images(&mut self) -> Result<()> { Ok(()) }
//! #     fn draw(&mut self, _: &ViewTarget, _: &[View]) -> Result<()> { Ok(()) }
//! # }
//! # fn example(xr: &dyn XRSystemInterface, should_quit: impl Fn() -> bool) -> Result<()> {
//! let draw_frame = |painter: &mut Painter, frame| {
//!     let mut frame = xr.begin_frame(frame)?;
//!     for group in 0..frame.groups.len() {
//!         if let Some(target) = xr.begin_xr_view(&mut frame, group)? {
//!             painter.draw(&target, frame.group_views(group))?;
//!             xr.end_xr_view(&mut frame, group)?;
//!         }
//!     }
//!     xr.end_frame(frame)
//! };
//!
//! let mut painter = Painter::new(None)?; // the engine's device, flat until XR asks for another
//! while !should_quit() {
//!     while let Some(event) = xr.poll_event() {
//!         if event == Event::Exited {
//!             return Ok(()); // the user has quit, in the runtime's menu
//!         }
//!     }
//!     painter.release_retiring_images()?;
//!     if xr.maintain() != GraphicsNeed::Keep {
//!         drop(painter);
//!         xr.release_graphics()?;
//!         painter = Painter::new(Some(xr)).or_else(|_| Painter::new(None))?;
//!     }
//!     match xr.wait_frame() {
//!         // An error costs that frame and no more, and XR has logged it.
//!         Ok(Some(frame)) => drop(draw_frame(&mut painter, frame)),
//!         _ => thread::sleep(Duration::from_millis(10)), // or draw flat
//!     }
//! }
//! # Ok(())
//! # }
//! ```

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod display;
mod error;
mod event;
mod feature;
mod features;
mod frame;
mod graphics;
mod hands;
mod input;
mod layers;
mod math;
mod output;
mod spaces;
mod system;

pub use display::{
    BlendMode, ColorSpace, Foveation, HiddenAreaMesh, PerformanceDomain, PerformanceLevel,
    XRDisplay,
};
pub use error::{Error, Result, ResultCode};
pub use event::{Event, SessionState};
pub use feature::{FeatureEvent, FeatureSpace, Payload, Pending};
pub use features::{
    Anchor, AnchorUuid, Availability, BodyJoint, BodyJoints, Counter, CounterUnit, Counters,
    DeviceModel, DeviceModels, EnvironmentDepth, HandMesh, HandVertex, ModelFile, NoticeLevel,
    NoticeSubject, PerformanceNotice, RecommendedExtent, Room, RoomChanged, RoomSurface, SurfaceId,
    SurfaceLabel, XRAnchors, XRBody, XRHealth, XRModels, XRRoom,
};
pub use frame::{
    BegunFrame, FrameHandOver, FrameId, FrameKey, FrameKeys, FrameState, LatchMargin, MAX_VIEWS,
    Rect, Time, View, ViewGroup, WaitedFrame, XRFrames,
};
pub use graphics::{
    AcquiredImage, Adapter, D3D12Binding, DeviceDescriptor, Format, GraphicsApi,
    GraphicsBindingDescriptor, GraphicsNeed, ImageChain, ImageDescriptor, ImageRole, ImageState,
    ImageUsage, InstanceDescriptor, NativeHandle, QueueHost, SwapchainRequest, ViewGrouping,
    ViewTarget, VulkanBinding, XRGraphics,
};
pub use hands::{Hand, HandJoint, HandJoints, JointLocation, JointSource};
pub use input::{
    Action, ActionDescriptor, ActionId, ActionKind, ActionMap, ActionSetDescriptor, ActionSetId,
    ActionState, ActionType, ActionValue, Actions, Binding, DropReason, DroppedBinding, Haptic,
    Vibration, XRInput,
};
pub use layers::{
    Eyes, LayerAnchor, LayerDescriptor, LayerId, LayerPlacement, LayerShape, LayerStyle, XRLayers,
};
pub use math::{ClipSpace, CullingVolume, DepthRange, Fov, Matrix, Pose, WorldOrigin};
#[doc(hidden)]
pub use output::OutputFile;
pub use spaces::{Location, ReferenceSpace, SpaceDescriptor, SpaceId, TrackerRole, XRSpaces};
pub use system::{Capabilities, SystemDescriptor, SystemInfo, ViewInfo, XRSystemInterface};

/// What an implementation of [`XRSystemInterface`] needs, and an engine does not.
///
/// An implementation is trusted, as a graphics driver is: renderers use the handles that it gives.
pub mod provider {
    pub use crate::feature::Completer;
    pub use crate::frame::{FrameKeeper, FrameTicket};
    pub use crate::graphics::ImageChainOwner;
}
