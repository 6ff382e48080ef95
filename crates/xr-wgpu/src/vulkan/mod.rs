//! The Vulkan instance and device that wgpu is given.

mod calls;
mod depth_reader;
mod device;
mod instance;

pub(crate) use calls::{QueueLock, without_waiting_for_windows};
pub(crate) use depth_reader::{Constants, DepthReader};
pub(crate) use device::{Device, QUEUE_FAMILY};
pub(crate) use instance::{Instance, Loader};
