//! The ways in which real runtimes differ from the ideal one.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Call;

/// A real runtime, for [`Quirks::of`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum KnownRuntime {
    /// Pico's, on a Pico 4.
    Pico,
    /// Meta's, on a PC.
    QuestLink,
    /// Valve's.
    #[serde(rename = "steamvr")]
    SteamVr,
}

/// Lasting oddities of the runtime. Change them with [`Simulator::set_quirks`](crate::Simulator::set_quirks).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quirks {
    /// Accept a request for OpenXR 1.1 and provide none of it.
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
    /// Hand out null fragment density maps. They are always null on a GPU that has none.
    pub null_density_maps: bool,
    /// Legal binding paths or interaction profiles to refuse with `XR_ERROR_PATH_UNSUPPORTED`.
    pub refused_paths: Vec<String>,
    /// Offer eye gaze, and say in its system property that this headset has no eye tracker.
    pub lacks_eye_tracker: bool,
    /// With no headset, fail `xrCreateInstance` with `XR_ERROR_RUNTIME_FAILURE`.
    pub fails_without_headset: bool,
    /// Announce a move of the local space, then of the stage, which stays, and then of the local
    /// space again, each for another time and none with a pose.
    pub recenters_in_bursts: bool,
    /// Predict a display period of nearly two years for frames 20 to 23 of every 600.
    pub garbles_period: bool,
}

impl Quirks {
    /// What a runtime has been reported to do. Its later versions may have been mended.
    pub fn of(runtime: KnownRuntime) -> Self {
        let mut quirks = Self::default();
        match runtime {
            // One list in KhronosGroup/OpenXR-Inventory serves models with and without a tracker.
            KnownRuntime::Pico => quirks.lacks_eye_tracker = true,
            KnownRuntime::QuestLink => {
                // https://github.com/BastiaanOlij/godot/pull/13
                quirks.vulkan_versions[1] = (1, 0);
                // https://github.com/GodotVR/godot_openxr_for_godot_3.x/issues/173
                quirks.garbles_period = true;
            }
            KnownRuntime::SteamVr => {
                // https://github.com/KhronosGroup/OpenXR-SDK-Source/issues/369
                quirks.vulkan_versions[1] = (1, 2);
                // https://github.com/cmbruns/pyopenxr/issues/132
                quirks.fails_without_headset = true;
                // https://github.com/godotengine/godot/issues/99157
                quirks.recenters_in_bursts = true;
                // Its list has eye gaze, and an Index has no tracker.
                quirks.lacks_eye_tracker = true;
            }
        }
        quirks
    }

    pub(crate) fn garble(&self, timing: &mut FrameTiming) {
        if self.garbles_period && (20..24).contains(&(timing.index % 600)) {
            timing.period = 59_652_319_710_029_072;
        }
    }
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
            lacks_eye_tracker: false,
            fails_without_headset: false,
            recenters_in_bursts: false,
            garbles_period: false,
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
