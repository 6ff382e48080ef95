//! A feature from outside the subsystem: `XR_EXTX_overlay`, which runs a program on top of another,
//! and an inset, which shows the left eye's picture on a quad.
//!
//! **No stable API:** this library is packaged only so that the sample installs.

mod api;
mod extension;
mod feature;

pub use api::{MainVisibilityChanged, OverlayState, XROverlay};

/// Adds the feature. Among overlays, a higher `placement` is in front.
pub fn add_overlay(modules: &mut xr_launch::Modules, placement: u32) {
    let feature = feature::Overlay::default();
    modules.add_feature(feature.api(), feature);
    // The closure runs for each instance, so the extension comes back with the runtime.
    modules.add_extension(move || extension::OverlayExtension::new(placement));
}
