//! The extensions. One with calls has a file here; the others are a few lines in the core files.

#[cfg(windows)]
pub(super) mod d3d12;
pub(super) mod debug_utils;
pub(super) mod foveation;
pub(super) mod hand_tracking;
pub(super) mod host_time;
pub(super) mod locate_spaces;
pub(super) mod passthrough;
pub(super) mod performance;
pub(super) mod refresh_rate;
pub(super) mod visibility_mask;
pub(super) mod vulkan;

use crate::registry;

macro_rules! extensions {
    ($($variant:ident = $name:literal, $version:literal;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Extension {
            $($variant,)*
        }

        const EXTENSIONS: &[(Extension, &str, u32)] = &[$((Extension::$variant, $name, $version),)*];
    };
}

extensions! {
    VulkanEnable = "XR_KHR_vulkan_enable", 9;
    VulkanEnable2 = "XR_KHR_vulkan_enable2", 3;
    D3d12Enable = "XR_KHR_D3D12_enable", 10;
    Cylinder = "XR_KHR_composition_layer_cylinder", 4;
    Depth = "XR_KHR_composition_layer_depth", 6;
    Equirect2 = "XR_KHR_composition_layer_equirect2", 1;
    TimespecTime = "XR_KHR_convert_timespec_time", 1;
    CounterTime = "XR_KHR_win32_convert_performance_counter_time", 1;
    LocateSpaces = "XR_KHR_locate_spaces", 1;
    VisibilityMask = "XR_KHR_visibility_mask", 2;
    DebugUtils = "XR_EXT_debug_utils", 5;
    EyeGaze = "XR_EXT_eye_gaze_interaction", 2;
    HandTracking = "XR_EXT_hand_tracking", 4;
    LocalFloor = "XR_EXT_local_floor", 1;
    PalmPose = "XR_EXT_palm_pose", 3;
    PerformanceSettings = "XR_EXT_performance_settings", 4;
    UserPresence = "XR_EXT_user_presence", 1;
    RefreshRate = "XR_FB_display_refresh_rate", 1;
    Foveation = "XR_FB_foveation", 1;
    FoveationConfiguration = "XR_FB_foveation_configuration", 1;
    FoveationVulkan = "XR_FB_foveation_vulkan", 1;
    Passthrough = "XR_FB_passthrough", 4;
    SwapchainUpdateState = "XR_FB_swapchain_update_state", 3;
    QuadViews = "XR_VARJO_quad_views", 2;
}

impl Extension {
    pub(super) fn named(name: &str) -> Option<Self> {
        EXTENSIONS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    /// These, and the extensions that add an interaction profile.
    pub(crate) fn known_names() -> Vec<&'static str> {
        let controllers = registry::profiles().map(|profile| profile.provider);
        let controllers = controllers.filter(|&provider| provider != registry::CORE);
        EXTENSIONS.iter().map(|entry| entry.1).chain(controllers).collect()
    }

    pub(super) fn name(self) -> &'static str {
        EXTENSIONS[self as usize].1
    }

    pub(super) fn version(self) -> u32 {
        EXTENSIONS[self as usize].2
    }

    pub(super) fn dependency(self) -> Option<Self> {
        match self {
            Self::Foveation => Some(Self::SwapchainUpdateState),
            Self::FoveationConfiguration | Self::FoveationVulkan => Some(Self::Foveation),
            _ => None,
        }
    }

    pub(super) fn exists_here(self) -> bool {
        match self {
            Self::D3d12Enable | Self::CounterTime => cfg!(windows),
            Self::TimespecTime => cfg!(unix),
            _ => true,
        }
    }
}
