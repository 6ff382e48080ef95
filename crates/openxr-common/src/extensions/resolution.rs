//! The runtime's advice on the size of the views: for each frame, and for their images.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_META_recommended_layer_resolution>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_view_configuration_views_change>

use crate::{Check, Extension, RawEvent, RawSession, convert, hooks::read_event, raw::Blank};
use arrayvec::ArrayVec;
use openxr::{raw, sys};
use std::ffi::CStr;
use xr_core::backend::{ExtentService, RuntimeEvent, Services};
use xr_interface::{FrameState, MAX_VIEWS, Result, View};

pub(super) struct RecommendedResolution;

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for RecommendedResolution {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_META_recommended_layer_resolution"]
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let tables = session.system.instance.extensions();
        if let Some(functions) = tables.meta_recommended_layer_resolution {
            let (session, space) = (session.handle, session.base_space);
            out.insert::<dyn ExtentService>(Box::new(Adviser { session, space, functions }));
        }
        Ok(())
    }
}

struct Adviser {
    session: sys::Session,
    space: sys::Space,
    functions: raw::RecommendedLayerResolutionMETA,
}

impl ExtentService for Adviser {
    // Asked here and not with the real layer, since only the latest frame's time is allowed. Null
    // swapchains are allowed in this call.
    fn recommend(&mut self, frame: &FrameState) -> Result<Option<[u32; 2]>> {
        let describe = |view: &View| sys::CompositionLayerProjectionView {
            pose: convert::xr_pose(view.runtime_pose),
            fov: convert::xr_fov(view.fov),
            sub_image: sys::SwapchainSubImage {
                image_rect: convert::xr_rect(view.rect),
                ..sys::CompositionLayerProjectionView::blank().sub_image
            },
            ..Blank::blank()
        };
        let views: ArrayVec<_, MAX_VIEWS> = frame.views.iter().map(describe).collect();
        let layer = sys::CompositionLayerProjection {
            space: self.space,
            view_count: views.len() as u32,
            views: views.as_ptr(),
            ..Blank::blank()
        };
        let info = sys::RecommendedLayerResolutionGetInfoMETA {
            layer: (&raw const layer).cast(),
            predicted_display_time: convert::xr_time(frame.display_time),
            ..Blank::blank()
        };
        let mut answer = sys::RecommendedLayerResolutionMETA::blank();
        // SAFETY: the session and the space are live, and every pointer is to a local.
        unsafe {
            (self.functions.get_recommended_layer_resolution)(self.session, &info, &mut answer)
        }
        .check("xrGetRecommendedLayerResolutionMETA")?;
        let sys::Extent2Di { width, height } = answer.recommended_image_dimensions;
        Ok(bool::from(answer.is_valid).then_some([width, height].map(|it| it.max(0) as u32)))
    }
}

/// Holds the views that the session shows.
#[derive(Default)]
pub(super) struct ViewsChange(Option<sys::ViewConfigurationType>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for ViewsChange {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_view_configuration_views_change"]
    }

    fn services(&mut self, session: RawSession<'_>, _: &mut Services) -> Result<()> {
        self.0 = Some(session.view_configuration);
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let changed = read_event!(event, EventDataViewConfigurationViewsChangedEXT)?;
        (self.0 == Some(changed.view_configuration_type)).then_some(RuntimeEvent::ViewsChanged)
    }
}
