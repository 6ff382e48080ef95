//! `XR_KHR_visibility_mask`.

use xr::VisibilityMaskTypeKHR as Kind;

use crate::api::args::FromRaw;
use crate::api::prelude::*;
use crate::{Headset, Mesh};

pub(super) const EXTENSION: Descriptor =
    Descriptor { headset_changed, ..Descriptor::new("XR_KHR_visibility_mask", 2) };

typed! { VisibilityMaskKHR }

fn headset_changed(state: &mut State, before: &Headset) {
    let Some(session) = &state.session else { return };
    let (view_configuration_type, count) = (session.view_configuration, session.view_count);
    let session = session.handle;
    for (view_index, old) in (0..).zip(&before.views).take(count) {
        let new = state.headset.views.get(view_index as usize);
        if new.is_some_and(|new| new.hidden != old.hidden) {
            state.send(Event::structure(event!(EventDataVisibilityMaskChangedKHR {
                session,
                view_configuration_type,
                view_index,
            })));
        }
    }
}

pub(in crate::api) fn get(
    state: &State,
    _: xr::Session,
    configuration: xr::ViewConfigurationType,
    index: u32,
    kind: Kind,
    mut out: Out<xr::VisibilityMaskKHR>,
) -> Outcome {
    let out = out.get()?;
    let Some(view) = state.views(configuration)?.get(index as usize) else {
        return Err(violation!(ERROR_VALIDATION_FAILURE, "there is no view {index}"));
    };
    let Mesh { vertices, indices } = match kind {
        Kind::HIDDEN_TRIANGLE_MESH => view.hidden.hidden_mesh(view.fov),
        Kind::VISIBLE_TRIANGLE_MESH => view.hidden.visible_mesh(view.fov),
        Kind::LINE_LOOP => view.hidden.outline(view.fov),
        _ => return Err(violation!(ERROR_VALIDATION_FAILURE, "{kind:?} is not a kind of mask")),
    };
    let vertices: Vec<_> = vertices.into_iter().map(|[x, y]| xr::Vector2f { x, y }).collect();
    // If either capacity is zero, both count as zero.
    let fills = u32::from(out.vertex_capacity_input > 0 && out.index_capacity_input > 0);
    let vertex_buffer =
        (out.vertex_capacity_input * fills, &raw mut out.vertex_count_output, out.vertices);
    let index_buffer =
        (out.index_capacity_input * fills, &raw mut out.index_count_output, out.indices);
    // SAFETY: the arrays and their capacities come from the call's structure.
    let buffers = unsafe { (Buffer::from_raw(vertex_buffer), Buffer::from_raw(index_buffer)) };
    // Both run, so that both counts are reported even when the first array is too small.
    buffers.0.copy(&vertices).and(buffers.1.copy(&indices))
}
