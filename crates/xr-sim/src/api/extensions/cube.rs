//! `XR_KHR_composition_layer_cube`. A direction in the layer's frame picks its texel as it does in a
//! cube map of Vulkan's or Direct3D's.

use glam::Vec3;

use crate::api::layers::in_space;
use crate::api::prelude::*;
use crate::api::space::checked_pose;
use crate::compositor::{Capture, Sampled};
use crate::{Layer, Pose, Shape, SubImage};

pub(super) const EXTENSION: Descriptor = Descriptor {
    layer: Some((xr::CompositionLayerCubeKHR::TYPE, read)),
    draw,
    ..Descriptor::new("XR_KHR_composition_layer_cube", 8)
};

/// For each face: where it is, and its picture's right and down.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

typed! { CompositionLayerCubeKHR }

fn read(state: &State, given: &In<xr::CompositionLayerBaseHeader>, time: i64) -> Checked<Layer> {
    let layer: xr::CompositionLayerCubeKHR = *given.downcast().get()?;
    let swapchain = state.session()?.swapchains.get(layer.swapchain)?;
    let (info, first) = (swapchain.info, layer.image_array_index.saturating_mul(6));
    require!(
        info.is_cube && first < info.layers,
        ERROR_LAYER_INVALID,
        "its swapchain has no such cube"
    );
    let Some(index) = swapchain.released else {
        return Err(violation!(ERROR_LAYER_INVALID, "its swapchain has no released image"));
    };
    let faces = [0, 1, 2, 3, 4, 5].map(|face| SubImage {
        swapchain: info.handle,
        index,
        array_layer: first + face,
        offset: [0; 2],
        size: info.size,
    });
    let pose = checked_pose(xr::Posef { orientation: layer.orientation, ..Default::default() })?;
    in_space(state, given, Shape::Cube { faces, pose }, layer.eye_visibility, time)
}

fn draw(capture: &Capture, shape: Shape, eye: Pose) -> Sampled<'_> {
    let Shape::Cube { faces, pose } = shape else { return Ok(None) };
    let mut samplers = Vec::new();
    for (image, [ahead, right, down]) in faces.into_iter().zip(FACES) {
        samplers.extend(capture.surface(image, pose, eye, move |_, ray| {
            let place = [right, down].map(|axis| 0.5 + ray.dot(axis) / ray.dot(ahead) / 2.0);
            (ray.dot(ahead) >= ray.abs().max_element()).then_some(place)
        })?);
    }
    Ok(Some(Box::new(move |ray| samplers.iter().find_map(|face| face(ray)))))
}
