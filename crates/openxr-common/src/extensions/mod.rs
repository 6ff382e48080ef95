//! One file for each extension.

#[cfg(target_os = "android")]
mod android_threads;
mod body_tracking;
pub(crate) mod color_space;
mod debug_utils;
mod environment_depth;
mod eye_gaze;
pub(crate) mod flags;
pub(crate) mod foveation;
pub(crate) mod hand_tracking;
mod layer_style;
pub(crate) mod locate_spaces;
mod meta_models;
pub(crate) mod passthrough;
mod performance;
mod performance_metrics;
pub(crate) mod refresh_rate;
mod render_model;
mod resolution;
mod space_warp;
mod spatial_anchor;
mod spatial_entity;
mod spatial_plane;
pub(crate) mod time_conversion;
mod user_presence;
pub(crate) mod visibility_mask;

use crate::Extension;
use xr_interface::{GraphicsApi, SystemDescriptor};

pub(crate) fn built_in(descriptor: &SystemDescriptor) -> Vec<Box<dyn Extension>> {
    let mut all: Vec<Box<dyn Extension>> = vec![
        #[cfg(target_os = "android")]
        Box::new(android_threads::ThreadSettings::default()),
        Box::new(body_tracking::MetaBody::default()),
        Box::new(body_tracking::PicoBody::default()),
        Box::new(color_space::Primaries::default()),
        Box::new(debug_utils::DebugUtils::default()),
        Box::new(environment_depth::EnvironmentDepth),
        Box::new(eye_gaze::EyeGaze),
        Box::new(hand_tracking::HandTracking { asks_sources: descriptor.joint_sources }),
        Box::new(layer_style::Styling::Color),
        Box::new(layer_style::Styling::Sharpening),
        Box::new(locate_spaces::EXTENSION),
        Box::new(passthrough::Passthrough::default()),
        Box::new(performance::Performance::default()),
        Box::new(performance_metrics::PerformanceMetrics),
        Box::new(refresh_rate::RefreshRate::default()),
        Box::new(render_model::RenderModels::default()),
        // After the cross-vendor models, and after hand tracking.
        Box::new(meta_models::ControllerModels::default()),
        Box::new(meta_models::HandMeshes::default()),
        Box::new(resolution::RecommendedResolution),
        Box::new(resolution::ViewsChange::default()),
        Box::new(space_warp::SpaceWarp::CrossVendor),
        Box::new(space_warp::SpaceWarp::Meta),
        Box::new(spatial_anchor::SpatialAnchors),
        Box::new(spatial_plane::SpatialPlanes::default()),
        Box::new(time_conversion::EXTENSION),
        Box::new(user_presence::UserPresence::default()),
        Box::new(visibility_mask::VisibilityMask),
    ];
    all.extend(flags::wanted(descriptor));
    if descriptor.graphics_api == GraphicsApi::Vulkan {
        all.push(Box::new(foveation::DensityMaps::default()));
        all.push(Box::new(foveation::Subsampling::default()));
    }
    all
}
