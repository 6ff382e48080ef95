//! The OpenXR side, which lives as long as an instance.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXTX_overlay>

use crate::{OverlayState, feature::OverlayService};
use openxr_common::{
    ChainPoint, Compose, Extension, FrameBuilder, RawEvent, RawSession, sys, xr_pose,
};
use std::{
    ffi::{CStr, c_void},
    ptr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};
use xr_core::backend::{ImageKey, RuntimeEvent, Services};
use xr_interface::{ImageRole, Result};

/// In metres.
const INSET_WIDTH: f32 = 0.3;

pub(crate) struct OverlayExtension {
    /// It lives here because the runtime reads it after `chain` has returned.
    create_info: sys::SessionCreateInfoOverlayEXTX,
    /// Carries events to the current session's service.
    main_is_visible: Arc<AtomicBool>,
}

impl OverlayExtension {
    pub(crate) fn new(placement: u32) -> Self {
        let create_info = sys::SessionCreateInfoOverlayEXTX {
            ty: sys::SessionCreateInfoOverlayEXTX::TYPE,
            next: ptr::null(),
            create_flags: Default::default(),
            session_layers_placement: placement,
        };
        Self { create_info, main_is_visible: Arc::default() }
    }
}

// SAFETY: its one pointer is only passed back to the call that supplied it.
unsafe impl Send for OverlayExtension {}

// SAFETY: the chained structure is valid, ends in `next`, and stays in `self`. Only the composer
// keeps a handle.
unsafe impl Extension for OverlayExtension {
    /// On a runtime without it, no other hook runs and the session is an ordinary one.
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXTX_overlay"]
    }

    fn chain(&mut self, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
        let ChainPoint::Session = point else { return next };
        self.create_info.next = next;
        (&raw const self.create_info).cast()
    }

    fn composer(&mut self, session: RawSession<'_>) -> Option<Box<dyn Compose>> {
        Some(Box::new(Inset { space: session.base_space }))
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        log::info!("an overlay session has begun on instance {}", session.system.instance.serial());
        self.main_is_visible = Arc::default();
        out.insert::<dyn OverlayService>(Box::new(self.main_is_visible.clone()));
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        type Change = sys::EventDataMainSessionVisibilityChangedEXTX;
        // SAFETY: the structure is given with its own type.
        let change = unsafe { event.read::<Change>(Change::TYPE) }?;
        self.main_is_visible.store(change.visible.into(), Ordering::Relaxed);
        None
    }
}

impl OverlayService for Arc<AtomicBool> {
    fn main_is_visible(&self) -> bool {
        self.load(Ordering::Relaxed)
    }
}

struct Inset {
    space: sys::Space,
}

impl Compose for Inset {
    fn compose(&mut self, builder: &mut FrameBuilder<'_>) {
        let frame = builder.frame();
        let pose = frame.data::<OverlayState>().and_then(|state| state.inset);
        let picture = builder.image(ImageKey::View(0, ImageRole::Color));
        let Some((pose, sub_image)) = pose.zip(picture) else { return };
        let sys::Extent2Di { width, height } = sub_image.image_rect.extent;
        let quad = sys::CompositionLayerQuad {
            ty: sys::CompositionLayerQuad::TYPE,
            next: ptr::null(),
            layer_flags: Default::default(),
            space: self.space,
            eye_visibility: sys::EyeVisibility::BOTH,
            sub_image,
            pose: xr_pose(frame.runtime_origin.to_tracking(pose)),
            size: sys::Extent2Df {
                width: INSET_WIDTH,
                height: INSET_WIDTH * height as f32 / width as f32,
            },
        };
        // SAFETY: it is a layer, of this session's space and of an image that this frame released.
        unsafe { builder.add_layer(1, quad) };
    }
}
