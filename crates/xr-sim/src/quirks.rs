//! The ways in which real runtimes differ from the ideal one.

use std::time::Duration;

use crate::Call;

/// Lasting oddities of the runtime. Change them with [`Simulator::set_quirks`](crate::Simulator::set_quirks).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quirks {
    /// Accept a request for OpenXR 1.1 and provide none of it. By default it is refused.
    pub pretends_1_1: bool,
    /// Refuse to start until `xrInitializeLoaderKHR` has been called, as on Android.
    pub needs_loader_init: bool,
    /// Functions that `xrGetInstanceProcAddr` withholds although their extension is enabled.
    pub withheld_functions: Vec<Call>,
    /// Offer extensions whose system property says that this headset cannot do it: presence, hand
    /// tracking, eye gaze and passthrough.
    pub lacks_sensors: bool,
    /// The GPU that the headset is plugged into, by its place in the graphics API's list. `None`
    /// is the fastest kind there is. With no GPU, each number is another made-up adapter.
    pub adapter: Option<usize>,
    /// The lowest and highest Vulkan versions that are reported, as major and minor.
    pub vulkan_versions: [(u16, u16); 2],
    /// Vulkan instance extensions that the runtime needs.
    pub vulkan_instance_extensions: Vec<String>,
    /// Vulkan device extensions that the runtime needs.
    pub vulkan_device_extensions: Vec<String>,
    /// Frames that must be ended before a session leaves READY. The default is 1.
    pub frames_to_synchronize: u64,
    /// How long `xrWaitFrame` blocks on an unbegun frame before it reports a deadlock as a
    /// violation. The default is 30 seconds.
    pub deadlock_after: Duration,
    /// How far ahead an announced loss of the instance is said to be. The default is no time.
    pub loss_notice: Duration,
    /// Images in a colour swapchain. The default is 3.
    pub color_images: u32,
    /// Images in a depth swapchain. The default is 3.
    pub depth_images: u32,
    /// Hand out swapchain images in an irregular, repeatable order.
    pub shuffles_images: bool,
    /// The most samples that a swapchain may have. The default is 4.
    pub max_samples: u32,
    /// The most layers in a frame. The default is 16.
    pub max_layers: u32,
    /// Do not add the transfer usage that pictures need to Vulkan images, so that validation
    /// catches an application that uses it without asking. Such images are missing from pictures.
    pub exact_image_usage: bool,
    /// Report a swapchain that is destroyed while the queue is still working on it. Only for an
    /// application that idles the whole queue first, because the runtime's own work counts.
    pub demands_idle_queue: bool,
    /// Hand out null fragment density maps even with no GPU. On a real GPU they are always null.
    pub null_density_maps: bool,
    /// Legal binding paths or interaction profiles to refuse with `XR_ERROR_PATH_UNSUPPORTED`.
    pub refused_paths: Vec<String>,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            pretends_1_1: false,
            needs_loader_init: false,
            withheld_functions: Vec::new(),
            lacks_sensors: false,
            adapter: None,
            vulkan_versions: [(1, 0), (1, 4)],
            vulkan_instance_extensions: Vec::new(),
            vulkan_device_extensions: Vec::new(),
            frames_to_synchronize: 1,
            deadlock_after: Duration::from_secs(30),
            loss_notice: Duration::ZERO,
            color_images: 3,
            depth_images: 3,
            shuffles_images: false,
            max_samples: 4,
            max_layers: 16,
            exact_image_usage: false,
            demands_idle_queue: false,
            null_density_maps: false,
            refused_paths: Vec::new(),
        }
    }
}

/// What `xrWaitFrame` is about to answer. See [`Simulator::rewrite_frames`](crate::Simulator::rewrite_frames).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameTiming {
    /// How many frames this simulator handed out before this one.
    pub index: u64,
    /// The predicted display time, in nanoseconds.
    pub display_time: i64,
    /// The predicted period, in nanoseconds.
    pub period: i64,
    /// Whether the application should render.
    pub should_render: bool,
}
