//! `XR_KHR_composition_layer_color_scale_bias` and `XR_FB_composition_layer_settings`. Sharpening is
//! kept for tests to see, and changes no pixel.

use xr::CompositionLayerSettingsFlagsFB as Flags;

use crate::Layer;
use crate::api::prelude::*;

pub(super) const COLOR: Descriptor =
    Descriptor::new("XR_KHR_composition_layer_color_scale_bias", 5);
pub(super) const SETTINGS: Descriptor = Descriptor::new("XR_FB_composition_layer_settings", 1);

typed! { CompositionLayerColorScaleBiasKHR CompositionLayerSettingsFB }

/// Adds to a layer what is chained to its structure.
pub(in crate::api) fn read(
    state: &State,
    given: &In<xr::CompositionLayerBaseHeader>,
    mut layer: Layer,
) -> Checked<Layer> {
    let (mut color, mut settings) = (None, None);
    given.for_each_link(|ty, link| match ty {
        xr::CompositionLayerColorScaleBiasKHR::TYPE => color = Some(link.downcast()),
        xr::CompositionLayerSettingsFB::TYPE => settings = Some(link.downcast()),
        _ => {}
    })?;
    if let Some(color) = color.filter(|_| state.has(Extension::LayerColor)) {
        let xr::CompositionLayerColorScaleBiasKHR { color_scale, color_bias, .. } = *color.get()?;
        [layer.color_scale, layer.color_bias] =
            [color_scale, color_bias].map(|it| [it.r, it.g, it.b, it.a]);
    }
    if let Some(settings) = settings.filter(|_| state.has(Extension::LayerSettings)) {
        let xr::CompositionLayerSettingsFB { layer_flags, .. } = *settings.get()?;
        layer.sharpened =
            layer_flags.intersects(Flags::NORMAL_SHARPENING | Flags::QUALITY_SHARPENING);
    }
    Ok(layer)
}
