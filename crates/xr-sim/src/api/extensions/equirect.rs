//! `XR_KHR_composition_layer_equirect` and `XR_KHR_composition_layer_equirect2`.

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

pub(super) const FIRST: Descriptor = Descriptor {
    layer: Some((xr::CompositionLayerEquirectKHR::TYPE, read_first)),
    ..Descriptor::new("XR_KHR_composition_layer_equirect", 3)
};

typed! { CompositionLayerEquirectKHR CompositionLayerEquirect2KHR }

/// The first version scales and biases coordinates that run from 0 to 1 over the whole sphere, from
/// the left and from the top. It is reported as the angles that the image then covers.
fn read_first(
    state: &State,
    given: &In<xr::CompositionLayerBaseHeader>,
    time: i64,
) -> Checked<Layer> {
    let layer: xr::CompositionLayerEquirectKHR = *given.downcast().get()?;
    let xr::CompositionLayerEquirectKHR { radius, scale, bias, .. } = layer;
    require!(
        radius >= 0.0 && [scale.x, scale.y, bias.x, bias.y].iter().all(|it| it.is_finite()),
        ERROR_VALIDATION_FAILURE,
        "radius {radius}, {scale:?} or {bias:?} is out of range"
    );
    let middle = ((0.5 - bias.x) / scale.x - 0.5) * TAU;
    let [upper_angle, lower_angle] = [0.0, 1.0].map(|v| FRAC_PI_2 - PI * (v - bias.y) / scale.y);
    let image = sub_image(state, &layer.sub_image, false)?;
    let pose = checked_pose(layer.pose)? * Pose::IDENTITY.facing(-middle, 0.0);
    let horizontal_angle = TAU / scale.x;
    let shape = Shape::Equirect { image, pose, radius, horizontal_angle, upper_angle, lower_angle };
    in_space(state, given, shape, layer.eye_visibility, time)
}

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
