//! `XR_FB_passthrough`, for full-view layers.

use std::convert::Infallible;

use crate::api::layers::in_optional_space;
use crate::api::prelude::*;
use crate::compositor::{Capture, Sampled};
use crate::{Layer, Pose, Shape, Simulator};

pub(super) const EXTENSION: Descriptor = Descriptor {
    describe_system,
    layer: Some((xr::CompositionLayerPassthroughFB::TYPE, read)),
    draw,
    ..Descriptor::new("XR_FB_passthrough", 4)
};

typed! {
    CompositionLayerPassthroughFB PassthroughCreateInfoFB PassthroughLayerCreateInfoFB
    PassthroughStyleFB SystemPassthroughProperties2FB SystemPassthroughPropertiesFB
}

pub(in crate::api) struct Passthrough {
    running: bool,
}

pub(in crate::api) struct PassthroughLayer {
    passthrough: xr::PassthroughFB,
    running: bool,
    opacity: f32,
}

impl HandleKind for xr::PassthroughFB {
    type Object = Passthrough;
}

impl HandleKind for xr::PassthroughLayerFB {
    type Object = PassthroughLayer;
}

impl HandleKind for xr::GeometryInstanceFB {
    type Object = Infallible;
}

impl Simulator {
    /// Sets the sRGB colour of the real world, as seen through passthrough or a blend mode, where
    /// there is no [room](Self::set_room).
    pub fn set_surroundings(&self, color: [u8; 3]) {
        self.with(|state| state.world.surroundings = color);
    }
}

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    let able = state.senses(Extension::Passthrough);
    if let Some(it) = out.chained::<xr::SystemPassthroughPropertiesFB>()? {
        it.supports_passthrough = able.into();
    }
    if let Some(it) = out.chained::<xr::SystemPassthroughProperties2FB>()? {
        it.capabilities = xr::PassthroughCapabilityFlagsFB::from_raw(able.into());
    }
    Ok(())
}

fn read(state: &State, given: &In<xr::CompositionLayerBaseHeader>, time: i64) -> Checked<Layer> {
    let handle = given.downcast::<xr::CompositionLayerPassthroughFB>().get()?.layer_handle;
    let layer = state.object(handle)?;
    let camera = state.object(layer.passthrough).is_ok_and(|it| it.running);
    let shape = Shape::Passthrough { running: camera && layer.running, opacity: layer.opacity };
    Ok(Layer { unpremultiplied: true, ..in_optional_space(state, given, shape, time)? })
}

fn draw(capture: &Capture, shape: Shape, eye: Pose) -> Sampled<'_> {
    let Shape::Passthrough { running: true, opacity } = shape else { return Ok(None) };
    let color = capture.surroundings(eye);
    Ok(Some(Box::new(move |ray| Some(color(ray).extend(opacity)))))
}

fn switch(running: &mut bool, on: bool) -> Outcome {
    let word = if on { "running" } else { "paused" };
    require!(*running != on, ERROR_UNEXPECTED_STATE_PASSTHROUGH_FB, "it is already {word}");
    *running = on;
    SUCCESS
}

fn runs_at_once(flags: xr::PassthroughFlagsFB) -> bool {
    flags.contains(xr::PassthroughFlagsFB::IS_RUNNING_AT_CREATION)
}

pub(in crate::api) fn create(
    state: &mut State,
    _: xr::Session,
    info: In<xr::PassthroughCreateInfoFB>,
    out: Out<xr::PassthroughFB>,
) -> Outcome {
    let running = runs_at_once(info.get()?.flags);
    if !state.senses(Extension::Passthrough) {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    let all = state.objects_mut::<xr::PassthroughFB>()?;
    require!(all.len() == 0, ERROR_FEATURE_ALREADY_CREATED_PASSTHROUGH_FB, "one exists already");
    state.create_object(out, Passthrough { running })
}

pub(in crate::api) fn start(state: &mut State, handle: xr::PassthroughFB) -> Outcome {
    switch(&mut state.object_mut(handle)?.running, true)
}

pub(in crate::api) fn pause(state: &mut State, handle: xr::PassthroughFB) -> Outcome {
    switch(&mut state.object_mut(handle)?.running, false)
}

pub(in crate::api) fn create_layer(
    state: &mut State,
    _: xr::Session,
    info: In<xr::PassthroughLayerCreateInfoFB>,
    out: Out<xr::PassthroughLayerFB>,
) -> Outcome {
    let info = info.get()?;
    state.object(info.passthrough)?;
    if info.purpose != xr::PassthroughLayerPurposeFB::RECONSTRUCTION {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    let (passthrough, running) = (info.passthrough, runs_at_once(info.flags));
    state.create_object(out, PassthroughLayer { passthrough, running, opacity: 1.0 })
}

pub(in crate::api) fn resume_layer(state: &mut State, handle: xr::PassthroughLayerFB) -> Outcome {
    switch(&mut state.object_mut(handle)?.running, true)
}

pub(in crate::api) fn pause_layer(state: &mut State, handle: xr::PassthroughLayerFB) -> Outcome {
    switch(&mut state.object_mut(handle)?.running, false)
}

pub(in crate::api) fn set_style(
    state: &mut State,
    handle: xr::PassthroughLayerFB,
    style: In<xr::PassthroughStyleFB>,
) -> Outcome {
    let opacity = style.get()?.texture_opacity_factor;
    require!((0.0..=1.0).contains(&opacity), ERROR_VALIDATION_FAILURE, "an opacity of {opacity}");
    state.object_mut(handle)?.opacity = opacity;
    SUCCESS
}

/// Geometry is made of `XR_FB_triangle_mesh` meshes, which are never offered.
fn no_geometry() -> Outcome {
    Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into())
}

pub(in crate::api) fn create_geometry(
    _: &State,
    _: xr::Session,
    _: In<xr::GeometryInstanceCreateInfoFB>,
    _: Out<xr::GeometryInstanceFB>,
) -> Outcome {
    no_geometry()
}

pub(in crate::api) fn move_geometry(
    _: &State,
    _: xr::GeometryInstanceFB,
    _: In<xr::GeometryInstanceTransformFB>,
) -> Outcome {
    no_geometry()
}
