//! What a backend fills in.
//!
//! A backend translates, and keeps no policy. Call order, recovery, the checking of poses and
//! times, button edges and every emulation are the system's. It reports a lost session or runtime
//! from any method, by the codes `SessionLost` and `InstanceLost`. It is trusted, as a graphics
//! driver is: renderers use the images that it describes.
//!
//! A [`Factory`] makes an [`Instance`], which finds a [`Device`], which makes a [`Session`]. That
//! makes [`Swapchain`]s, one [`Input`] and one [`Space`]. Children are dropped before their parent.

mod composition;
mod instance;
mod services;
mod session;
mod tracking;

pub use crate::features::{
    AnchorOperation, AnchorService, BodyService, CounterService, ExtentService, HandMeshService,
    ModelService, RoomService,
};
pub(crate) use composition::ReleasedImages;
pub use composition::{
    Composition, ImageKey, Layer, Projection, ProjectionView, SubImage, Surface,
};
pub use instance::{Device, Factory, Instance, RuntimeEvent};
pub use services::Services;
pub use session::{
    FrameTiming, MeasuredDepth, Session, Setting, Swapchain, SwapchainDescriptor, ThreadRole,
};
pub use tracking::{ActionSource, Input, Space, Target, ViewTracking};
