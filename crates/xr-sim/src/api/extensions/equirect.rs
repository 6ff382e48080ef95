//! `XR_KHR_composition_layer_equirect2`.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;

use crate::api::layers::{in_space, sub_image};
use crate::api::prelude::*;
use crate::api::space::checked_pose;
use crate::compositor::{Capture, Sampled, inside, leave_unit_shape};
use crate::{Layer, Pose, Shape};

pub(super) const EXTENSION: Descriptor = Descriptor {
    layer: Some((xr::CompositionLayerEquirect2KHR::TYPE, read)),
    draw,
    ..Descriptor::new("XR_KHR_composition_layer_equirect2", 1)
};

typed! { CompositionLayerEquirect2KHR }

fn read(state: &State, given: &In<xr::CompositionLayerBaseHeader>, time: i64) -> Checked<Layer> {
    let layer: xr::CompositionLayerEquirect2KHR = *given.downcast().get()?;
    let (radius, horizontal_angle) = (layer.radius, layer.central_horizontal_angle);
    let (upper_angle, lower_angle) = (layer.upper_vertical_angle, layer.lower_vertical_angle);
    require!(
        radius >= 0.0
            && (0.0..=TAU).contains(&horizontal_angle)
            && upper_angle.abs() <= FRAC_PI_2
            && lower_angle.abs() <= FRAC_PI_2,
        ERROR_VALIDATION_FAILURE,
        "radius {radius} or an angle of {horizontal_angle}, {upper_angle} and {lower_angle} is out \
         of range"
    );
    let (image, pose) = (sub_image(state, &layer.sub_image, false)?, checked_pose(layer.pose)?);
    let shape = Shape::Equirect { image, pose, radius, horizontal_angle, upper_angle, lower_angle };
    in_space(state, given, shape, layer.eye_visibility, time)
}

fn draw(capture: &Capture, shape: Shape, eye: Pose) -> Sampled<'_> {
    let Shape::Equirect { image, pose, radius, horizontal_angle, upper_angle, lower_angle } = shape
    else {
        return Ok(None);
    };
    capture.surface(image, pose, eye, move |from, direction| {
        let point = leave_unit_shape(from, direction, radius, Vec3::ONE)?;
        let longitude = (point.x.atan2(-point.z) + PI).rem_euclid(TAU) - PI;
        let latitude = point.y.clamp(-1.0, 1.0).asin();
        let v = (upper_angle - latitude) / (upper_angle - lower_angle);
        inside(0.5 + longitude / horizontal_angle, v)
    })
}
