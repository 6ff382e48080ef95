//! Meta's camera picture, as a layer behind the views.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_passthrough>

use crate::{
    Check, Compose, Extension, FrameBuilder, RawEvent, RawInstance, RawSession, RawSystem,
    hooks::read_event, raw::Blank,
};
use openxr::{
    raw::PassthroughFB,
    sys::{self, Handle, PassthroughStateChangedFlagsFB as Change},
};
use parking_lot::Mutex;
use std::{ffi::CStr, sync::Arc};
use xr_core::backend::{Layer, RuntimeEvent, Setting};
use xr_interface::{BlendMode, Capabilities, Error, Result, ResultCode, SystemInfo};

/// How long to wait after cameras could not be made anew.
const FRAMES_BETWEEN_TRIES: u8 = 64;

/// A headset that blends with the real world needs no extension to show it.
pub(crate) fn offer_by_blend_mode(info: &mut SystemInfo) {
    info.capabilities.passthrough = info.blend_modes.iter().any(|&mode| mode != BlendMode::Opaque);
}

/// One session's cameras. Only its composer destroys them, because only then can no frame on its way
/// to the runtime name their layer.
struct Cameras {
    functions: PassthroughFB,
    session: sys::Session,
    handle: Option<sys::PassthroughFB>,
    layer: Option<sys::PassthroughLayerFB>,
    running: bool,
    /// The runtime wants them made anew, which is due after this many frames.
    remake_in: Option<u8>,
    has_failed: bool,
}

impl Cameras {
    fn switch(&mut self, on: bool) -> Result<()> {
        if on && self.has_failed {
            return Err(Error::new(
                ResultCode::Fail,
                "the runtime's passthrough has failed for good",
            ));
        }
        match (on, self.running, self.handle) {
            _ if self.remake_in.is_some() || self.has_failed => {}
            (true, false, _) => self.start()?,
            (false, true, Some(handle)) => {
                // SAFETY: the cameras are live.
                let result = unsafe { (self.functions.passthrough_pause)(handle) };
                switched(result, "xrPassthroughPauseFB")?;
            }
            _ => {}
        }
        self.running = on;
        Ok(())
    }

    fn start(&mut self) -> Result<()> {
        let mut handle = self.handle.unwrap_or(sys::PassthroughFB::NULL);
        if self.handle.is_none() {
            // SAFETY: the session is live, and both pointers are to locals.
            unsafe {
                (self.functions.create_passthrough)(self.session, &Blank::blank(), &mut handle)
            }
            .check("xrCreatePassthroughFB")?;
            self.handle = Some(handle);
        }
        if self.layer.is_none() {
            let info = sys::PassthroughLayerCreateInfoFB {
                passthrough: handle,
                flags: sys::PassthroughFlagsFB::IS_RUNNING_AT_CREATION,
                purpose: sys::PassthroughLayerPurposeFB::RECONSTRUCTION,
                ..Blank::blank()
            };
            let mut layer = sys::PassthroughLayerFB::NULL;
            // SAFETY: the session and the cameras are live, and both pointers are to locals.
            unsafe { (self.functions.create_passthrough_layer)(self.session, &info, &mut layer) }
                .check("xrCreatePassthroughLayerFB")?;
            self.layer = Some(layer);
        }
        // SAFETY: the cameras are live.
        switched(unsafe { (self.functions.passthrough_start)(handle) }, "xrPassthroughStartFB")
    }

    #[cold]
    fn remake(&mut self) {
        // SAFETY: each is live, and is not used again.
        unsafe {
            if let Some(layer) = self.layer.take() {
                (self.functions.destroy_passthrough_layer)(layer)
                    .log_failure("xrDestroyPassthroughLayerFB");
            }
            if let Some(handle) = self.handle.take() {
                (self.functions.destroy_passthrough)(handle).log_failure("xrDestroyPassthroughFB");
            }
        }
        let result =
            self.start().inspect_err(|error| log::debug!("passthrough is not back yet: {error}"));
        self.remake_in = result.is_err().then_some(FRAMES_BETWEEN_TRIES);
    }
}

/// An unexpected state says that the cameras already are as they were asked to be.
fn switched(result: sys::Result, call: &str) -> Result<()> {
    match result {
        sys::Result::ERROR_UNEXPECTED_STATE_PASSTHROUGH_FB => Ok(()),
        result => result.check(call).map(drop),
    }
}

impl Compose for Arc<Mutex<Cameras>> {
    fn compose(&mut self, frame: &mut FrameBuilder<'_>) {
        let [Layer::Passthrough, ..] = frame.asked_layers() else { return };
        let mut cameras = self.lock();
        match cameras.remake_in {
            _ if !cameras.running => return,
            Some(0) => cameras.remake(),
            frames => cameras.remake_in = frames.map(|frames| frames - 1),
        }
        if let Some(layer_handle) = cameras.layer.filter(|_| cameras.remake_in.is_none()) {
            let flags = sys::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA;
            let layer =
                sys::CompositionLayerPassthroughFB { flags, layer_handle, ..Blank::blank() };
            // SAFETY: it is a layer, and its handle lasts until this composer runs again.
            unsafe { frame.add_backmost_layer(layer) };
        }
    }
}

#[derive(Default)]
pub(super) struct Passthrough(Option<Arc<Mutex<Cameras>>>);

// SAFETY: it chains nothing, and forgets its handles with the session.
unsafe impl Extension for Passthrough {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_passthrough"]
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemPassthroughPropertiesFB = system.extension_properties()?;
        capabilities.passthrough |= system.instance.extensions().fb_passthrough.is_some()
            && bool::from(properties.supports_passthrough);
        Ok(())
    }

    fn composer(&mut self, session: RawSession<'_>) -> Option<Box<dyn Compose>> {
        let cameras = Cameras {
            functions: session.system.instance.extensions().fb_passthrough?,
            session: session.handle,
            handle: None,
            layer: None,
            running: false,
            remake_in: None,
            has_failed: false,
        };
        Some(Box::new(self.0.insert(Arc::new(Mutex::new(cameras))).clone()))
    }

    fn session_destroying(&mut self, _: &RawInstance, _: sys::Session) {
        self.0 = None;
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let change = read_event!(event, EventDataPassthroughStateChangedFB)?.flags;
        let mut cameras = self.0.as_ref()?.lock();
        if change.contains(Change::REINIT_REQUIRED) && cameras.handle.is_some() {
            cameras.remake_in = Some(0);
        }
        let is_fatal = change.contains(Change::NON_RECOVERABLE_ERROR);
        cameras.has_failed |= is_fatal;
        is_fatal.then_some(RuntimeEvent::PassthroughFailed)
    }

    fn apply(&mut self, _: sys::Session, setting: Setting) -> Result<()> {
        match (&self.0, setting) {
            (Some(cameras), Setting::Passthrough(on)) => cameras.lock().switch(on),
            _ => Ok(()),
        }
    }
}
