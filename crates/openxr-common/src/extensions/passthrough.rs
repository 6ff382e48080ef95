//! Meta's camera picture, as a layer behind the views.

use super::Extension;
use crate::{
    Check, RawInstance, RawSystem,
    raw::{Blank, extension_functions},
};
use openxr_sys::{self as sys, Handle};
use std::ffi::CStr;
use xr_core::backend::Setting;
use xr_interface::{Capabilities, Result};

extension_functions!(Functions {
    create: CreatePassthroughFB = c"xrCreatePassthroughFB",
    start: PassthroughStartFB = c"xrPassthroughStartFB",
    pause: PassthroughPauseFB = c"xrPassthroughPauseFB",
    create_layer: CreatePassthroughLayerFB = c"xrCreatePassthroughLayerFB",
});

/// Its handles last as long as the session, because a frame in flight may still name the layer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passthrough {
    functions: Option<Functions>,
    cameras: Option<sys::PassthroughFB>,
    layer: Option<sys::PassthroughLayerFB>,
    running: bool,
}

impl Passthrough {
    pub(crate) fn layer(self) -> Option<sys::CompositionLayerPassthroughFB> {
        let flags = sys::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA;
        let layer_handle = self.layer.filter(|_| self.running)?;
        Some(sys::CompositionLayerPassthroughFB { flags, layer_handle, ..Blank::blank() })
    }

    fn start(&mut self, functions: Functions, session: sys::Session) -> Result<()> {
        let mut cameras = self.cameras.unwrap_or(sys::PassthroughFB::NULL);
        if self.cameras.is_none() {
            // SAFETY: the session is live, and both pointers are to locals.
            unsafe { (functions.create)(session, &Blank::blank(), &mut cameras) }
                .check("xrCreatePassthroughFB")?;
            self.cameras = Some(cameras);
        }
        if self.layer.is_none() {
            let info = sys::PassthroughLayerCreateInfoFB {
                passthrough: cameras,
                flags: sys::PassthroughFlagsFB::IS_RUNNING_AT_CREATION,
                purpose: sys::PassthroughLayerPurposeFB::RECONSTRUCTION,
                ..Blank::blank()
            };
            let mut layer = sys::PassthroughLayerFB::NULL;
            // SAFETY: the session and the cameras are live, and both pointers are to locals.
            unsafe { (functions.create_layer)(session, &info, &mut layer) }
                .check("xrCreatePassthroughLayerFB")?;
            self.layer = Some(layer);
        }
        // SAFETY: the cameras live as long as the session.
        unsafe { (functions.start)(cameras) }.check("xrPassthroughStartFB")?;
        self.running = true;
        Ok(())
    }
}

// SAFETY: it chains nothing, and forgets its handles with the session.
unsafe impl Extension for Passthrough {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_passthrough"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.functions = Some(functions))
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemPassthroughPropertiesFB = system.extension_properties()?;
        capabilities.passthrough |= bool::from(properties.supports_passthrough);
        Ok(())
    }

    fn session_destroying(&mut self, _: &RawInstance, _: sys::Session) {
        *self = Self { functions: self.functions, ..Self::default() };
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        match (self.functions, setting, self.cameras) {
            (Some(functions), Setting::Passthrough(true), _) if !self.running => {
                self.start(functions, session)
            }
            (Some(functions), Setting::Passthrough(false), Some(cameras)) if self.running => {
                self.running = false;
                // SAFETY: the cameras live as long as the session.
                unsafe { (functions.pause)(cameras) }.check("xrPassthroughPauseFB").map(drop)
            }
            _ => Ok(()),
        }
    }
}
