//! The runtime's fragment density maps, which is how Quest foveates.

use super::{ChainPoint, Extension};
use crate::{
    Check, RawInstance, RawSystem,
    raw::{Blank, extension_functions},
};
use openxr_sys::{self as sys, FoveationLevelFB as Level, Handle};
use std::ffi::{CStr, c_void};
use xr_interface::{Capabilities, Foveation, Result};

const NAMES: [&CStr; 4] = [
    c"XR_FB_foveation",
    c"XR_FB_foveation_configuration",
    c"XR_FB_foveation_vulkan",
    c"XR_FB_swapchain_update_state",
];

extension_functions!(Functions {
    create_profile: CreateFoveationProfileFB = c"xrCreateFoveationProfileFB",
    destroy_profile: DestroyFoveationProfileFB = c"xrDestroyFoveationProfileFB",
    update_swapchain: UpdateSwapchainFB = c"xrUpdateSwapchainFB",
});

#[derive(Clone, Copy, Default)]
pub(crate) struct FoveationExtension(Option<Functions>);

impl FoveationExtension {
    pub(crate) fn set_level(
        self,
        session: sys::Session,
        swapchain: sys::Swapchain,
        level: Foveation,
    ) -> Result<()> {
        let Some(functions) = self.0 else { return Ok(()) };
        let level = match level {
            Foveation::Low => Level::LOW,
            Foveation::Medium => Level::MEDIUM,
            Foveation::High => Level::HIGH,
            _ => Level::NONE,
        };
        let mut settings = sys::FoveationLevelProfileCreateInfoFB { level, ..Blank::blank() };
        let info = sys::FoveationProfileCreateInfoFB {
            next: (&raw mut settings).cast(),
            ..Blank::blank()
        };
        let mut profile = sys::FoveationProfileFB::NULL;
        // SAFETY: the session is live, and the chain is of locals.
        unsafe { (functions.create_profile)(session, &info, &mut profile) }
            .check("xrCreateFoveationProfileFB")?;
        let state = sys::SwapchainStateFoveationFB { profile, ..Blank::blank() };
        // SAFETY: the swapchain and the profile are live, and `state` starts with the state header.
        let result = unsafe { (functions.update_swapchain)(swapchain, (&raw const state).cast()) };
        // SAFETY: the profile is live, and the swapchain keeps what it needs of it.
        unsafe { (functions.destroy_profile)(profile) }.log_failure("xrDestroyFoveationProfileFB");
        result.check("xrUpdateSwapchainFB").map(drop)
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for FoveationExtension {
    fn names(&self) -> &[&'static CStr] {
        &NAMES
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.0 = Some(functions))
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        capabilities.foveation = true;
        Ok(())
    }
}

/// Asks for density maps when a swapchain is made, which is the only time that they can be had.
#[derive(Default)]
pub(super) struct DensityMapRequest(Option<sys::SwapchainCreateInfoFoveationFB>);

// SAFETY: the structure's pointer is only followed during the call that it was chained for.
unsafe impl Send for DensityMapRequest {}

// SAFETY: the chained structure ends in `next`, and stays in this boxed value until the next swapchain.
unsafe impl Extension for DensityMapRequest {
    fn names(&self) -> &[&'static CStr] {
        &NAMES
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
