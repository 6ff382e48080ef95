//! `XR_FB_hand_tracking_mesh`.

use crate::api::args::array_mut;
use crate::api::prelude::*;
use crate::models::HandMesh;
use crate::pose::xr_vector;

pub(super) const EXTENSION: Descriptor = Descriptor {
    needs: Some(Extension::HandTracking),
    ..Descriptor::new("XR_FB_hand_tracking_mesh", 3)
};

typed! { HandTrackingMeshFB }

pub(in crate::api) fn get(
    state: &State,
    tracker: xr::HandTrackerEXT,
    mut out: Out<xr::HandTrackingMeshFB>,
) -> Outcome {
    let (mesh, it) = (HandMesh::new(state.object(tracker)?.0), out.get()?);
    let counts = [mesh.bind.len(), mesh.vertices.len(), mesh.indices.len()].map(|it| it as u32);
    [it.joint_count_output, it.vertex_count_output, it.index_count_output] = counts;
    let capacities = [it.joint_capacity_input, it.vertex_capacity_input, it.index_capacity_input];
    if capacities.contains(&0) {
        return SUCCESS;
    }
    if capacities.iter().zip(counts).any(|(&capacity, count)| capacity < count) {
        return Err(XrResult::ERROR_SIZE_INSUFFICIENT.into());
    }
    let [joints, vertices, indices] = counts;
    // SAFETY: each array comes from the call's structure, and is long enough.
    unsafe {
        for (index, (pose, radius)) in mesh.bind.into_iter().enumerate() {
            array_mut(it.joint_bind_poses, joints)?[index] = pose.to_xr();
            array_mut(it.joint_radii, joints)?[index] = radius;
            array_mut(it.joint_parents, joints)?[index] =
                xr::HandJointEXT::from_raw(HandMesh::parent(index) as i32);
        }
        for (index, (position, normal, joint)) in mesh.vertices.into_iter().enumerate() {
            array_mut(it.vertex_positions, vertices)?[index] = xr_vector(position);
            array_mut(it.vertex_normals, vertices)?[index] = xr_vector(normal);
            array_mut(it.vertex_u_vs, vertices)?[index] = xr::Vector2f::default();
            array_mut(it.vertex_blend_indices, vertices)?[index] =
                xr::Vector4sFB { x: joint as i16, ..Default::default() };
            array_mut(it.vertex_blend_weights, vertices)?[index] =
                xr::Vector4f { x: 1.0, ..Default::default() };
        }
        array_mut(it.indices, indices)?.copy_from_slice(&mesh.indices);
    }
    SUCCESS
}
