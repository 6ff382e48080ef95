//! One file for each extension. Ours and a user's go through the same hooks.

#[cfg(target_os = "android")]
pub(crate) mod android;
mod debug_utils;
mod eye_gaze;
pub(crate) mod flags;
pub(crate) mod foveation;
pub(crate) mod hand_tracking;
mod hooks;
pub(crate) mod locate_spaces;
pub(crate) mod passthrough;
mod performance;
pub(crate) mod refresh_rate;
pub(crate) mod time_conversion;
mod user_presence;
pub(crate) mod visibility_mask;

pub(crate) use hooks::Hooks;

use crate::{RawEvent, RawInstance, RawSystem};
use openxr_sys as sys;
use std::{
    any::Any,
    ffi::{CStr, c_void},
};
use xr_core::backend::{RuntimeEvent, Setting, SwapchainDescriptor};
use xr_interface::{Capabilities, GraphicsApi, Result, SystemDescriptor};

/// An OpenXR extension's part in the life of one instance.
///
/// Its hooks run only if the runtime offers all of its [`names`](Self::names). They run one at a
/// time, on any thread, and must not call back into the XR system. An error from one is logged and
/// costs only this extension, unless it is a loss.
///
/// # Safety
/// [`chain`](Self::chain) returns `next`, or a valid chain of structures that ends in `next` and
/// stays in place until the extension is called with the same point again, or dropped. No handle is
/// used after the hook that announces its end.
#[allow(unused_variables, reason = "the names document the hooks")]
pub unsafe trait Extension: Any + Send {
    /// The extensions that it cannot work without.
    fn names(&self) -> &[&'static CStr];

    /// Extensions to enable too, where they are offered.
    fn optional_names(&self) -> &[&'static CStr] {
        &[]
    }

    /// The place to load functions. After an error no other hook runs.
    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Ok(())
    }

    /// The instance is about to be destroyed.
    fn instance_destroying(&mut self, instance: &RawInstance) {}

    /// A headset was found: the place to read its properties.
    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        Ok(())
    }

    /// A session was made, at the start or after a loss.
    fn session_created(&mut self, instance: &RawInstance, session: sys::Session) -> Result<()> {
        Ok(())
    }

    /// The session is about to be destroyed, and its children with it.
    fn session_destroying(&mut self, instance: &RawInstance, session: sys::Session) {}

    /// Puts structures in front of the `next` chain of a call.
    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        next
    }

    /// Sees every event, and may translate one for the system.
    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        None
    }

    /// Sees every setting of a running session.
    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        Ok(())
    }
}

/// A structure whose `next` chain an extension can add to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ChainPoint<'a> {
    /// `XrInstanceCreateInfo`.
    Instance,
    /// `XrSessionCreateInfo`.
    Session,
    /// The `XrSwapchainCreateInfo` for these images.
    Swapchain(&'a SwapchainDescriptor),
    /// The `XrCompositionLayerProjectionView` with this index.
    View(usize),
    /// `XrFrameEndInfo`.
    Frame,
}

pub(crate) fn built_in(descriptor: &SystemDescriptor) -> Vec<Box<dyn Extension>> {
    let mut all: Vec<Box<dyn Extension>> = vec![
        Box::new(debug_utils::DebugUtils::default()),
        Box::new(eye_gaze::EyeGaze),
        Box::new(hand_tracking::HandTracking::default()),
        Box::new(locate_spaces::LocateSpaces::default()),
        Box::new(passthrough::Passthrough::default()),
        Box::new(performance::Performance::default()),
        Box::new(refresh_rate::RefreshRate::default()),
        Box::new(time_conversion::TimeConversion::default()),
        Box::new(user_presence::UserPresence::default()),
        Box::new(visibility_mask::VisibilityMask::default()),
    ];
    all.extend(flags::wanted(descriptor));
    if descriptor.graphics_api == GraphicsApi::Vulkan {
        all.push(Box::new(foveation::FoveationExtension::default()));
        all.push(Box::new(foveation::DensityMapRequest::default()));
    }
    all
}
