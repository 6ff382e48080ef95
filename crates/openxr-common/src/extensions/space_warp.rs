//! Motion vectors and their depth, from which the runtime makes frames between the engine's.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_frame_synthesis>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_space_warp>

use crate::{
    Compose, Extension, FrameBuilder, FramePoint, RawSession, RawSystem, convert, raw::Blank,
};
use openxr::sys;
use std::ffi::CStr;
use xr_core::backend::ImageKey;
use xr_interface::{Capabilities, ImageRole, Result, WorldOrigin};

const CROSS_VENDOR: &CStr = c"XR_EXT_frame_synthesis";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SpaceWarp {
    CrossVendor,
    Meta,
}

// SAFETY: only its composer chains, and it keeps no handle.
unsafe impl Extension for SpaceWarp {
    fn names(&self) -> &[&'static CStr] {
        match self {
            Self::CrossVendor => &[CROSS_VENDOR],
            Self::Meta => &[c"XR_FB_space_warp"],
        }
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let extent = match self {
            Self::CrossVendor => recommended_extent(system)?,
            Self::Meta => {
                let it: sys::SystemSpaceWarpPropertiesFB = system.extension_properties()?;
                [
                    it.recommended_motion_vector_image_rect_width,
                    it.recommended_motion_vector_image_rect_height,
                ]
            }
        };
        capabilities.motion_extent =
            capabilities.motion_extent.or(Some(extent).filter(|it| !it.contains(&0)));
        Ok(())
    }

    fn composer(&mut self, session: RawSession<'_>) -> Option<Box<dyn Compose>> {
        let is_first =
            *self == Self::CrossVendor || !session.system.instance.is_enabled(CROSS_VENDOR);
        is_first.then(|| Box::new(Composer { kind: *self, origin: None }) as _)
    }
}

fn recommended_extent(system: RawSystem<'_>) -> Result<[u32; 2]> {
    let mut motion = [sys::FrameSynthesisConfigViewEXT::blank(); 2];
    let (configuration, _) = system.view_configuration(motion.len())?;
    system.views(configuration, &mut motion)?;
    let [first, _] = motion;
    Ok([
        first.recommended_motion_vector_image_rect_width,
        first.recommended_motion_vector_image_rect_height,
    ])
}

struct Composer {
    kind: SpaceWarp,
    /// That of the last frame that was drawn.
    origin: Option<WorldOrigin>,
}

impl Compose for Composer {
    fn compose(&mut self, builder: &mut FrameBuilder<'_>) {
        let frame = builder.frame();
        let Some(range) = frame.motion_range() else {
            self.origin = None;
            return;
        };
        let origin = frame.runtime_origin;
        let moved = self.origin.replace(origin).unwrap_or(origin).to_tracking(origin.pose);
        let app_space_delta_pose = convert::xr_pose(moved);
        let [near_z, far_z] =
            range.distances().map(|units| convert::finite_distance(units / origin.scale));
        let images = |builder: &FrameBuilder<'_>, view| {
            let image = |role| builder.image(ImageKey::View(view, role));
            image(ImageRole::MotionVectors).zip(image(ImageRole::MotionDepth))
        };
        // It is on every view, or on none.
        if (0..frame.views.len()).any(|view| images(builder, view).is_none()) {
            return;
        }
        for view in 0..frame.views.len() {
            let Some((motion_vector_sub_image, depth_sub_image)) = images(builder, view) else {
                return;
            };
            // These two structures are alike, but C gives them no common type.
            macro_rules! chain {
                ($type:ident { $($rest:tt)* }) => {{
                    let structure = sys::$type {
                        motion_vector_sub_image, app_space_delta_pose, depth_sub_image,
                        min_depth: 0.0, max_depth: 1.0, near_z, far_z, $($rest)* ..Blank::blank()
                    };
                    // SAFETY: it extends a view, and the frame holds both swapchains.
                    unsafe { builder.chain(FramePoint::View(view), structure) }
                }};
            }
            match self.kind {
                SpaceWarp::Meta => chain!(CompositionLayerSpaceWarpInfoFB {}),
                SpaceWarp::CrossVendor => chain!(FrameSynthesisInfoEXT {
                    layer_flags: sys::FrameSynthesisInfoFlagsEXT::REQUEST_RELAXED_FRAME_INTERVAL,
                    motion_vector_scale: sys::Vector4f { x: 1.0, y: 1.0, z: 1.0, w: 0.0 },
                }),
            };
        }
    }
}
