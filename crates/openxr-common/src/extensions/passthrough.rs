//! Meta's camera picture, as a layer behind the views.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_passthrough>

use crate::{
    Check, Compose, Extension, FrameBuilder, RawInstance, RawSession, RawSystem, raw::Blank,
};
use openxr::raw::PassthroughFB;
use openxr::sys::{self as sys, Handle};
use std::{
    ffi::CStr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};
use xr_core::backend::{Layer, Setting};
use xr_interface::{BlendMode, Capabilities, Result, SystemInfo};

/// A headset that blends with the real world needs no extension to show it.
pub(crate) fn offer_by_blend_mode(info: &mut SystemInfo) {
    info.capabilities.passthrough = info.blend_modes.iter().any(|&mode| mode != BlendMode::Opaque);
}

/// The layer's handle while the cameras run, and otherwise 0.
#[derive(Clone, Default)]
struct RunningLayer(Arc<AtomicU64>);

impl RunningLayer {
    fn get(&self) -> Option<sys::PassthroughLayerFB> {
        Some(self.0.load(Ordering::Acquire)).filter(|&raw| raw != 0).map(Handle::from_raw)
    }

    fn set(&self, layer: Option<sys::PassthroughLayerFB>) {
        self.0.store(layer.map_or(0, Handle::into_raw), Ordering::Release);
    }
}

impl Compose for RunningLayer {
    fn compose(&mut self, frame: &mut FrameBuilder<'_>) {
        if let ([Layer::Passthrough, ..], Some(layer_handle)) = (frame.asked_layers(), self.get()) {
            let flags = sys::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA;
            let layer =
                sys::CompositionLayerPassthroughFB { flags, layer_handle, ..Blank::blank() };
            // SAFETY: it is a layer, and its handle lasts as long as the session.
            unsafe { frame.add_backmost_layer(layer) };
        }
    }
}

/// Its handles last as long as the session, because a frame in flight may still name the layer.
#[derive(Default)]
pub(super) struct Passthrough {
    functions: Option<PassthroughFB>,
    cameras: Option<sys::PassthroughFB>,
    layer: Option<sys::PassthroughLayerFB>,
    running: RunningLayer,
}

impl Passthrough {
    fn start(&mut self, functions: PassthroughFB, session: sys::Session) -> Result<()> {
        let mut cameras = self.cameras.unwrap_or(sys::PassthroughFB::NULL);
        if self.cameras.is_none() {
            // SAFETY: the session is live, and both pointers are to locals.
            unsafe { (functions.create_passthrough)(session, &Blank::blank(), &mut cameras) }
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
            unsafe { (functions.create_passthrough_layer)(session, &info, &mut layer) }
                .check("xrCreatePassthroughLayerFB")?;
            self.layer = Some(layer);
        }
        // SAFETY: the cameras live as long as the session.
        unsafe { (functions.passthrough_start)(cameras) }.check("xrPassthroughStartFB")?;
        self.running.set(self.layer);
        Ok(())
    }
}

// SAFETY: it chains nothing, and forgets its handles with the session.
unsafe impl Extension for Passthrough {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_passthrough"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        self.functions = instance.extensions().fb_passthrough;
        Ok(())
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemPassthroughPropertiesFB = system.extension_properties()?;
        capabilities.passthrough |=
            self.functions.is_some() && bool::from(properties.supports_passthrough);
        Ok(())
    }

    fn composer(&mut self, _: RawSession<'_>) -> Option<Box<dyn Compose>> {
        Some(Box::new(self.running.clone()))
    }

    fn session_destroying(&mut self, _: &RawInstance, _: sys::Session) {
        *self = Self { functions: self.functions, ..Self::default() };
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        match (self.functions, setting, self.cameras) {
            (Some(functions), Setting::Passthrough(true), _) if self.running.get().is_none() => {
                self.start(functions, session)
            }
            (Some(functions), Setting::Passthrough(false), Some(cameras))
                if self.running.get().is_some() =>
            {
                // SAFETY: the cameras live as long as the session.
                unsafe { (functions.passthrough_pause)(cameras) }.check("xrPassthroughPauseFB")?;
                self.running.set(None);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
