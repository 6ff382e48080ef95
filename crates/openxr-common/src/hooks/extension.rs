use super::{Compose, RawEvent};
use crate::{RawInstance, RawSession, RawSystem};
use openxr::sys;
use std::{
    any::Any,
    ffi::{CStr, c_void},
};
use xr_core::backend::{RuntimeEvent, Services, Setting, SwapchainDescriptor};
use xr_interface::{Capabilities, Result};

/// An OpenXR extension's part in the life of one instance.
///
/// Its hooks run only if the runtime offers all of its [`names`](Self::names). They run one at a
/// time, on any thread, and must not call back into the XR system. An error from one is logged and
/// costs only this extension, unless it is a loss.
///
/// # Safety
/// [`chain`](Self::chain) returns `next`, or a valid chain of structures that ends in `next` and
/// stays in place until the extension is called with the same point again, or dropped. No handle is
/// used after the hook that announces its end; a service and a composer are dropped before that.
#[allow(unused_variables, reason = "the names document the hooks")]
pub unsafe trait Extension: Any + Send {
    /// The extensions that it cannot work without.
    fn names(&self) -> &[&'static CStr];

    /// Extensions to enable too, where they are offered.
    fn optional_names(&self) -> &[&'static CStr] {
        &[]
    }

    /// The place to copy [its table](RawInstance::extensions). After an error no other hook runs.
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

    /// The session has its spaces: the place to make what adds to each of its frames.
    fn composer(&mut self, session: RawSession<'_>) -> Option<Box<dyn Compose>> {
        None
    }

    /// After [`composer`](Self::composer): the place to give [features](xr_core::Feature) the calls
    /// that they make on this session. Insert each as a trait object, so that it cannot be moved out
    /// and kept.
    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        Ok(())
    }

    /// The session is about to be destroyed, and its children with it.
    fn session_destroying(&mut self, instance: &RawInstance, session: sys::Session) {}

    /// Puts structures in front of the `next` chain of a call. While one is on a view or a frame,
    /// events wait for `xrEndFrame` to return; with a [`Compose`] they need not.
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
