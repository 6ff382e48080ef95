//! The runtime's fragment density maps, which is how Quest foveates.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_foveation>

use crate::{ChainPoint, Check, Extension, RawSession, RawSystem, raw::Blank};
use openxr::sys::{self as sys, FoveationLevelFB as Level, Handle};
use std::ffi::{CStr, c_void};
use xr_interface::{Capabilities, Error, Foveation, Result};

const NAMES: [&CStr; 4] = [
    c"XR_FB_foveation",
    c"XR_FB_foveation_configuration",
    c"XR_FB_foveation_vulkan",
    c"XR_FB_swapchain_update_state",
];

pub(crate) const IMAGE_FLAGS: &CStr = c"XR_META_vulkan_swapchain_create_info";
/// `VK_IMAGE_CREATE_SUBSAMPLED_BIT_EXT`
const SUBSAMPLED: u32 = 0x4000;

pub(crate) fn set_level(
    session: RawSession<'_>,
    swapchain: sys::Swapchain,
    level: Foveation,
) -> Result<()> {
    let tables = session.system.instance.extensions();
    let Some((profiles, swapchains)) = tables.fb_foveation.zip(tables.fb_swapchain_update_state)
    else {
        return Ok(());
    };
    let level = match level {
        Foveation::Off => Level::NONE,
        Foveation::Low => Level::LOW,
        Foveation::Medium => Level::MEDIUM,
        Foveation::High => Level::HIGH,
        _ => return Err(Error::unimplemented("this level of foveation")),
    };
    let mut settings = sys::FoveationLevelProfileCreateInfoFB { level, ..Blank::blank() };
    let info =
        sys::FoveationProfileCreateInfoFB { next: (&raw mut settings).cast(), ..Blank::blank() };
    let mut profile = sys::FoveationProfileFB::NULL;
    // SAFETY: the session is live, and the chain is of locals.
    unsafe { (profiles.create_foveation_profile)(session.handle, &info, &mut profile) }
        .check("xrCreateFoveationProfileFB")?;
    let state = sys::SwapchainStateFoveationFB { profile, ..Blank::blank() };
    // SAFETY: the swapchain and the profile are live, and `state` starts with the state header.
    let result = unsafe { (swapchains.update_swapchain)(swapchain, (&raw const state).cast()) };
    // SAFETY: the profile is live, and the swapchain keeps what it needs of it.
    unsafe { (profiles.destroy_foveation_profile)(profile) }
        .log_failure("xrDestroyFoveationProfileFB");
    result.check("xrUpdateSwapchainFB").map(drop)
}

/// Asks for density maps when a swapchain is made, which is the only time that they can be had.
#[derive(Default)]
pub(super) struct DensityMaps(Option<sys::SwapchainCreateInfoFoveationFB>);

// SAFETY: the structure's pointer is only followed during the call that it was chained for.
unsafe impl Send for DensityMaps {}

// SAFETY: the chained structure ends in `next`, and stays in this boxed value until the next swapchain.
unsafe impl Extension for DensityMaps {
    fn names(&self) -> &[&'static CStr] {
        &NAMES
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let tables = system.instance.extensions();
        capabilities.foveation =
            tables.fb_foveation.is_some() && tables.fb_swapchain_update_state.is_some();
        Ok(())
    }

    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        if !matches!(point, ChainPoint::Swapchain(descriptor) if descriptor.density_maps) {
            return next;
        }
        let flags = sys::SwapchainCreateFoveationFlagsFB::FRAGMENT_DENSITY_MAP;
        let request =
            sys::SwapchainCreateInfoFoveationFB { next: next.cast_mut(), flags, ..Blank::blank() };
        std::ptr::from_ref(self.0.insert(request)).cast()
    }
}

#[derive(Default)]
pub(super) struct Subsampling(Option<sys::VulkanSwapchainCreateInfoMETA>);

// SAFETY: as for `DensityMaps`.
unsafe impl Send for Subsampling {}

// SAFETY: as for `DensityMaps`.
unsafe impl Extension for Subsampling {
    fn names(&self) -> &[&'static CStr] {
        &[IMAGE_FLAGS]
    }

    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        if !matches!(point, ChainPoint::Swapchain(descriptor) if descriptor.subsampled) {
            return next;
        }
        let request = sys::VulkanSwapchainCreateInfoMETA {
            next,
            additional_create_flags: SUBSAMPLED.into(),
            ..Blank::blank()
        };
        std::ptr::from_ref(self.0.insert(request)).cast()
    }
}
