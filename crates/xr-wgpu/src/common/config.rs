use std::sync::Arc;

use anyhow::Result;
use xr_interface::{
    DepthRange, Format, GraphicsApi, LatchMargin, SwapchainRequest, SystemDescriptor,
};

use super::{Gpu, GpuDescriptor};
use crate::MirrorWindow;

type CreateRenderer<R> = dyn FnMut(&Gpu) -> Result<R> + Send;

/// How to make a [`Graphics`](super::Graphics), at the start and after each loss.
#[non_exhaustive]
pub struct Config<R> {
    /// The device. [`run`](super::run) sets its API and validation from the flags.
    pub gpu: GpuDescriptor,
    /// The views' images. By default multiview with depth. Clear `depth_formats` unless the
    /// renderer leaves the scene's depth in [`Target::depth`](super::Target::depth).
    pub swapchains: SwapchainRequest,
    /// Clear it if the renderer has depth buffers of its own. Where the runtime takes no depth,
    /// [`Target::depth`](super::Target::depth) is then a single pixel, so do not call
    /// [`Target::begin_pass`](super::Target::begin_pass).
    pub tests_depth: bool,
    /// What depth means in the cameras' matrices. By default reversed, from 5 cm to infinity.
    pub depth_range: DepthRange,
    /// Samples the poses again after recording, by up to this margin. Only for renderers that take
    /// their matrices from [`Target::cameras`](super::Target::cameras), and record all that reads
    /// them into [`Target::encoder`](super::Target::encoder). Off by default.
    pub late_latch: Option<LatchMargin>,
    /// Lets real things hide the scene while the real world shows, where the runtime measures their
    /// depth. It works on Vulkan, through [`Target::begin_pass`](super::Target::begin_pass).
    pub environment_depth: bool,
    /// The window for the mirror. [`run`](super::run) puts its own here.
    pub window: Option<Arc<dyn MirrorWindow>>,
    /// Keeps a copy of each frame for [`capture`](super::Graphics::capture).
    pub captures: bool,
    /// How [`run`](super::run) changes the XR system's descriptor, such as its tracking space.
    pub adjust_system: Box<dyn FnMut(&mut SystemDescriptor) + Send>,
    pub(super) create_renderer: Box<CreateRenderer<R>>,
}

debug_by_fields!(Config<R> { gpu, swapchains, depth_range, late_latch });

impl<R> Config<R> {
    /// A configuration for Vulkan. `create_renderer` makes all that belongs to a device, and is
    /// called again for each new one.
    pub fn new(create_renderer: impl FnMut(&Gpu) -> Result<R> + Send + 'static) -> Self {
        let mut swapchains = SwapchainRequest::default();
        swapchains.depth_formats = vec![Format::Depth32Float, Format::Depth16Unorm];
        Self {
            gpu: GpuDescriptor::new(GraphicsApi::Vulkan),
            swapchains,
            tests_depth: true,
            depth_range: DepthRange::infinite_reversed(0.05),
            late_latch: None,
            environment_depth: false,
            window: None,
            captures: false,
            adjust_system: Box::new(|_| ()),
            create_renderer: Box::new(create_renderer),
        }
    }
}
