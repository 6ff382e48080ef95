//! `XR_FB_foveation` and its family. Levels are checked and kept; no density map is drawn.

use crate::api::prelude::*;
use crate::{SwapchainInfo, slots};

/// The side of the square of pixels that one texel of a density map covers.
const TILE: u32 = 32;

pub(in crate::api) fn wants_density_map(
    state: &State,
    info: Option<&xr::SwapchainCreateInfoFoveationFB>,
) -> Checked<bool> {
    let Some(info) = info else { return Ok(false) };
    state.require_extension(Extension::Foveation, XrResult::ERROR_VALIDATION_FAILURE)?;
    Ok(info.flags.contains(xr::SwapchainCreateFoveationFlagsFB::FRAGMENT_DENSITY_MAP))
}

pub(in crate::api) fn describe_density_map(
    state: &State,
    swapchain: &SwapchainInfo,
    map: Option<&mut xr::SwapchainImageFoveationVulkanFB>,
) -> Checked {
    let Some(map) = map else { return Ok(()) };
    state.require_extension(Extension::FoveationVulkan, XrResult::ERROR_VALIDATION_FAILURE)?;
    require!(
        swapchain.density_map,
        ERROR_VALIDATION_FAILURE,
        "the swapchain was not created with a fragment density map"
    );
    let exists = !state.has_gpu && !state.quirks.null_density_maps;
    map.image = if exists { slots::new_handle(state.slot) } else { 0 };
    [map.width, map.height] = swapchain.size.map(|side| side.div_ceil(TILE) * u32::from(exists));
    Ok(())
}

pub(in crate::api) fn create_profile(
    state: &mut State,
    _: xr::Session,
    info: In<xr::FoveationProfileCreateInfoFB>,
    mut out: Out<xr::FoveationProfileFB>,
) -> Outcome {
    let (out, slot) = (out.place()?, state.slot);
    let mut level = xr::FoveationLevelFB::NONE;
    if let Some(configuration) = info.chained::<xr::FoveationLevelProfileCreateInfoFB>()? {
        let needed = Extension::FoveationConfiguration;
        state.require_extension(needed, XrResult::ERROR_VALIDATION_FAILURE)?;
        level = configuration.level;
        let known = (0..=3).contains(&level.into_raw());
        require!(known, ERROR_VALIDATION_FAILURE, "{level:?} is not a foveation level");
    }
    *out = state.session_mut()?.foveation_profiles.insert(slot, level);
    SUCCESS
}

pub(in crate::api) fn destroy_profile(
    state: &mut State,
    handle: xr::FoveationProfileFB,
) -> Outcome {
    state.session_mut()?.foveation_profiles.remove(handle)?;
    SUCCESS
}

pub(in crate::api) fn update_swapchain(
    state: &mut State,
    handle: xr::Swapchain,
    update: In<xr::SwapchainStateBaseHeaderFB>,
) -> Outcome {
    let profile = update.downcast::<xr::SwapchainStateFoveationFB>().get()?.profile;
    let session = state.session_mut()?;
    let level = *session.foveation_profiles.get(profile)?;
    let swapchain = session.swapchains.get_mut(handle)?;
    swapchain.foveation_profile = profile;
    swapchain.info.foveation_level = level.into_raw();
    SUCCESS
}

pub(in crate::api) fn swapchain_state(
    state: &State,
    handle: xr::Swapchain,
    out: Out<xr::SwapchainStateBaseHeaderFB>,
) -> Outcome {
    let mut out = out.downcast::<xr::SwapchainStateFoveationFB>();
    let out = out.get()?;
    out.flags = xr::SwapchainStateFoveationFlagsFB::EMPTY;
    out.profile = state.session()?.swapchains.get(handle)?.foveation_profile;
    SUCCESS
}
