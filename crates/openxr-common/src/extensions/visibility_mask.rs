//! The pixels that the lens never shows.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_visibility_mask>

use crate::{
    Check, Extension, RawEvent, RawSession, RawSystem,
    hooks::read_event,
    raw::{Blank, MAX_ATTEMPTS, MAX_COUNT},
};
use openxr::sys;
use std::ffi::CStr;
use xr_core::backend::RuntimeEvent;
use xr_interface::{Capabilities, Error, HiddenAreaMesh, Result, ResultCode};

/// Two lists come from one call, and the mask may change between any two calls.
pub(crate) fn fetch(session: RawSession<'_>, view: usize) -> Result<HiddenAreaMesh> {
    let mut mesh = HiddenAreaMesh::default();
    let Some(functions) = session.system.instance.extensions().khr_visibility_mask else {
        return Ok(mesh);
    };
    for _ in 0..MAX_ATTEMPTS {
        let mut mask = sys::VisibilityMaskKHR::blank();
        if !mesh.indices.is_empty() {
            (mask.vertex_capacity_input, mask.vertices) =
                (mesh.vertices.len() as u32, mesh.vertices.as_mut_ptr().cast());
            (mask.index_capacity_input, mask.indices) =
                (mesh.indices.len() as u32, mesh.indices.as_mut_ptr());
        }
        let hidden = sys::VisibilityMaskTypeKHR::HIDDEN_TRIANGLE_MESH;
        // SAFETY: the session is live, each list has the stated capacity, and a vertex is two floats.
        let result = unsafe {
            (functions.get_visibility_mask)(
                session.handle,
                session.view_configuration,
                view as u32,
                hidden,
                &mut mask,
            )
        };
        let [vertices, indices] = [mask.vertex_count_output, mask.index_count_output];
        let mut complete =
            vertices <= mask.vertex_capacity_input && indices <= mask.index_capacity_input;
        if result == sys::Result::ERROR_SIZE_INSUFFICIENT {
            complete = false;
        } else {
            result.check("xrGetVisibilityMaskKHR")?;
            if vertices == 0 || indices == 0 {
                return Ok(HiddenAreaMesh::default());
            }
        }
        mesh.vertices.resize(vertices.min(MAX_COUNT) as usize, [0.0; 2]);
        mesh.indices.resize(indices.min(MAX_COUNT) as usize, 0);
        if complete {
            return Ok(mesh);
        }
    }
    Err(Error::new(
        ResultCode::Fail,
        "xrGetVisibilityMaskKHR never settled on the size of its mesh",
    ))
}

pub(super) struct VisibilityMask;

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for VisibilityMask {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_KHR_visibility_mask"]
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        capabilities.hidden_area = system.instance.extensions().khr_visibility_mask.is_some();
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let change = read_event!(event, EventDataVisibilityMaskChangedKHR)?;
        event
            .is_current(change.session)
            .then_some(RuntimeEvent::HiddenAreaChanged(change.view_index as usize))
    }
}
