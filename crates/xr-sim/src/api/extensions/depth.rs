//! `XR_KHR_composition_layer_depth`.

use crate::Depth;
use crate::api::layers::sub_image;
use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_KHR_composition_layer_depth", 6);

typed! { CompositionLayerDepthInfoKHR }

pub(in crate::api) fn read(
    state: &State,
    info: &xr::CompositionLayerDepthInfoKHR,
) -> Checked<Depth> {
    state.require_extension(Extension::Depth, XrResult::ERROR_VALIDATION_FAILURE)?;
    let xr::CompositionLayerDepthInfoKHR { min_depth, max_depth, near_z, far_z, .. } = *info;
    require!(
        0.0 <= min_depth && min_depth < max_depth && max_depth <= 1.0,
        ERROR_VALIDATION_FAILURE,
        "depth from {min_depth} to {max_depth} must rise within 0 to 1; to reverse it, swap the \
         distances"
    );
    require!(
        near_z > 0.0 && far_z > 0.0 && near_z != far_z,
        ERROR_VALIDATION_FAILURE,
        "nearZ {near_z} and farZ {far_z} must be positive and unequal"
    );
    let image = sub_image(state, &info.sub_image, true)?;
    Ok(Depth { image, min_depth, max_depth, near_z, far_z })
}
