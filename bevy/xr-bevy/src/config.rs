//! What an app may choose about XR's device and images.

use xr_interface::{LatchMargin, SwapchainRequest, SystemDescriptor};
use xr_wgpu::wgpu30::GpuDescriptor;

/// What [`XRPlugin::with_config`](crate::XRPlugin::with_config) changes.
#[non_exhaustive]
pub struct XRConfig {
    /// The device. Its API is the one that `-rhi` names, whatever is set here.
    pub gpu: GpuDescriptor,
    /// The views' images. Clear `depth_formats` to submit no depth.
    pub swapchains: SwapchainRequest,
    /// The distance to the eyes' near plane. There is no far one.
    pub near: f32,
    /// How far the eyes may move when they are sampled again for drawing. `None` turns that off.
    pub late_latch: Option<LatchMargin>,
    /// Changes the XR system's descriptor, such as its tracking space.
    pub adjust_system: Box<dyn FnMut(&mut SystemDescriptor) + Send>,
}

impl std::fmt::Debug for XRConfig {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("XRConfig").field("near", &self.near).finish_non_exhaustive()
    }
}
