//! `XR_FB_foveation` and its family.

use crate::SwapchainInfo;
use crate::api::prelude::*;
use crate::gpu::density_map_size;

pub(super) const UPDATE_STATE: Descriptor = Descriptor::new("XR_FB_swapchain_update_state", 3);
pub(super) const EXTENSION: Descriptor = Descriptor {
    needs: Some(Extension::SwapchainUpdateState),
    ..Descriptor::new("XR_FB_foveation", 1)
};
pub(super) const CONFIGURATION: Descriptor = Descriptor {
    needs: Some(Extension::Foveation),
    ..Descriptor::new("XR_FB_foveation_configuration", 1)
};
pub(super) const VULKAN: Descriptor = Descriptor {
    needs: Some(Extension::Foveation),
    ..Descriptor::new("XR_FB_foveation_vulkan", 1)
};

pub(super) const IMAGE_FLAGS: Descriptor =
    Descriptor::new("XR_META_vulkan_swapchain_create_info", 1);

typed! {
    FoveationLevelProfileCreateInfoFB FoveationProfileCreateInfoFB SwapchainCreateInfoFoveationFB
    SwapchainImageFoveationVulkanFB SwapchainStateFoveationFB VulkanSwapchainCreateInfoMETA
}

impl HandleKind for xr::FoveationProfileFB {
    type Object = xr::FoveationLevelFB;
}

/// The profile that a swapchain was last given.
#[derive(Default)]
struct Applied(xr::FoveationProfileFB);

impl Stored for Applied {}

pub(in crate::api) fn wants_subsampling(
    state: &State,
    info: Option<&xr::VulkanSwapchainCreateInfoMETA>,
) -> Checked<bool> {
    let Some(info) = info.filter(|_| state.has(Extension::VulkanImageFlags)) else {
        return Ok(false);
    };
    let subsampled = ash::vk::ImageCreateFlags::SUBSAMPLED_EXT.as_raw();
    if info.additional_create_flags & !u64::from(subsampled) != 0
        || info.additional_usage_flags != 0
    {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    Ok(info.additional_create_flags != 0)
}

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
    image: Option<u64>,
    map: Option<&mut xr::SwapchainImageFoveationVulkanFB>,
) -> Checked {
    let Some(map) = map else { return Ok(()) };
    state.require_extension(Extension::FoveationVulkan, XrResult::ERROR_VALIDATION_FAILURE)?;
    require!(
        swapchain.density_map,
        ERROR_VALIDATION_FAILURE,
        "the swapchain was not created with a fragment density map"
    );
    let image = image.filter(|_| !state.quirks.null_density_maps);
    map.image = image.unwrap_or(0);
    [map.width, map.height] = image.map_or([0; 2], |_| density_map_size(swapchain));
    Ok(())
}

pub(in crate::api) fn create_profile(
    state: &mut State,
    _: xr::Session,
    info: In<xr::FoveationProfileCreateInfoFB>,
    out: Out<xr::FoveationProfileFB>,
) -> Outcome {
    let mut level = xr::FoveationLevelFB::NONE;
    if let Some(configuration) = info.chained::<xr::FoveationLevelProfileCreateInfoFB>()? {
        let needed = Extension::FoveationConfiguration;
        state.require_extension(needed, XrResult::ERROR_VALIDATION_FAILURE)?;
        level = configuration.level;
        let known = (0..=3).contains(&level.into_raw());
        require!(known, ERROR_VALIDATION_FAILURE, "{level:?} is not a foveation level");
    }
    state.create_object(out, level)
}

pub(in crate::api) fn update_swapchain(
    state: &mut State,
    handle: xr::Swapchain,
    update: In<xr::SwapchainStateBaseHeaderFB>,
) -> Outcome {
    let profile = update.downcast::<xr::SwapchainStateFoveationFB>().get()?.profile;
    let level = *state.object(profile)?;
    let swapchain = state.session_mut()?.swapchains.get_mut(handle)?;
    swapchain.storage.get_or_default::<Applied>().0 = profile;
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
    let applied = state.session()?.swapchains.get(handle)?.storage.get::<Applied>();
    out.profile = applied.map_or(xr::FoveationProfileFB::NULL, |applied| applied.0);
    SUCCESS
}
