//! When to ask for OpenXR 1.1.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#versions-1.1>

use super::ExtensionChoice;
use crate::raw::VERSION_1_1;

const PROMOTED: [&str; 14] = [
    "XR_BD_controller_interaction",
    "XR_EXT_hp_mixed_reality_controller",
    "XR_EXT_local_floor",
    "XR_EXT_palm_pose",
    "XR_EXT_samsung_odyssey_controller",
    "XR_EXT_uuid",
    "XR_FB_touch_controller_pro",
    "XR_HTC_vive_cosmos_controller_interaction",
    "XR_HTC_vive_focus3_controller_interaction",
    "XR_KHR_locate_spaces",
    "XR_KHR_maintenance1",
    "XR_META_touch_controller_plus",
    "XR_ML_ml2_controller_interaction",
    "XR_VARJO_quad_views",
];

impl ExtensionChoice {
    /// 1.1 would bring back a denied extension that it made core.
    pub(super) fn allows_1_1(&self) -> bool {
        !self.denied.iter().any(|name| name == VERSION_1_1 || PROMOTED.contains(&name.as_str()))
    }
}
