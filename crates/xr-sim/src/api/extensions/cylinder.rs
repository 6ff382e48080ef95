//! `XR_KHR_composition_layer_cylinder`.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::api::layers::{in_space, sub_image};
use crate::api::prelude::*;
use crate::api::space::checked_pose;
use crate::compositor::{Capture, Sampled, inside, leave_unit_shape};
use crate::{Layer, Pose, Shape};

pub(super) const EXTENSION: Descriptor = Descriptor {
    layer: Some((xr::CompositionLayerCylinderKHR::TYPE, read)),
    draw,
    ..Descriptor::new("XR_KHR_composition_layer_cylinder", 4)
};

typed! { CompositionLayerCylinderKHR }

fn read(state: &State, given: &In<xr::CompositionLayerBaseHeader>, time: i64) -> Checked<Layer> {
    let layer: xr::CompositionLayerCylinderKHR = *given.downcast().get()?;
    let xr::CompositionLayerCylinderKHR { radius, central_angle, aspect_ratio, .. } = layer;
    require!(
        radius >= 0.0 && (0.0..TAU).contains(&central_angle) && aspect_ratio > 0.0,
        ERROR_VALIDATION_FAILURE,
        "radius {radius}, angle {central_angle} or aspect ratio {aspect_ratio} is out of range"
    );
    let (image, pose) = (sub_image(state, &layer.sub_image, false)?, checked_pose(layer.pose)?);
    let shape = Shape::Cylinder { image, pose, radius, central_angle, aspect_ratio };
    in_space(state, given, shape, layer.eye_visibility, time)
}

fn draw(capture: &Capture, shape: Shape, eye: Pose) -> Sampled<'_> {
    let Shape::Cylinder { image, pose, radius, central_angle, aspect_ratio } = shape else {
        return Ok(None);
    };
    capture.surface(image, pose, eye, move |from, direction| {
        let point = leave_unit_shape(from, direction, radius, Vec3::new(1.0, 0.0, 1.0))?;
        let u = point.x.atan2(-point.z) / central_angle;
        inside(0.5 + u, 0.5 - point.y * aspect_ratio / central_angle)
    })
}
