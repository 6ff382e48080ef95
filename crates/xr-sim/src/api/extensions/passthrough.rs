//! `XR_FB_passthrough`, for full-view layers. The real world is one colour.

use crate::Shape;
use crate::api::prelude::*;

pub(crate) struct Passthrough {
    running: bool,
}

pub(crate) struct PassthroughLayer {
    passthrough: xr::PassthroughFB,
    running: bool,
    opacity: f32,
}

pub(in crate::api) fn shape(
    state: &State,
    layer: &xr::CompositionLayerPassthroughFB,
) -> Checked<Shape> {
    let session = state.session()?;
    let layer = session.passthrough_layers.get(layer.layer_handle)?;
    let camera = session.passthroughs.find(layer.passthrough).is_some_and(|it| it.running);
    Ok(Shape::Passthrough { running: camera && layer.running, opacity: layer.opacity })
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
    mut out: Out<xr::PassthroughFB>,
) -> Outcome {
    let (running, out, slot) = (runs_at_once(info.get()?.flags), out.place()?, state.slot);
    if !state.senses(Extension::Passthrough) {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    let all = &mut state.session_mut()?.passthroughs;
    require!(all.len() == 0, ERROR_FEATURE_ALREADY_CREATED_PASSTHROUGH_FB, "one exists already");
    *out = all.insert(slot, Passthrough { running });
    SUCCESS
}

pub(in crate::api) fn destroy(state: &mut State, handle: xr::PassthroughFB) -> Outcome {
    state.session_mut()?.passthroughs.remove(handle)?;
    SUCCESS
}

pub(in crate::api) fn start(state: &mut State, handle: xr::PassthroughFB) -> Outcome {
    switch(&mut state.session_mut()?.passthroughs.get_mut(handle)?.running, true)
}

pub(in crate::api) fn pause(state: &mut State, handle: xr::PassthroughFB) -> Outcome {
    switch(&mut state.session_mut()?.passthroughs.get_mut(handle)?.running, false)
}

pub(in crate::api) fn create_layer(
    state: &mut State,
    _: xr::Session,
    info: In<xr::PassthroughLayerCreateInfoFB>,
    mut out: Out<xr::PassthroughLayerFB>,
) -> Outcome {
    let (info, out, slot) = (info.get()?, out.place()?, state.slot);
    let session = state.session_mut()?;
    session.passthroughs.get(info.passthrough)?;
    if info.purpose != xr::PassthroughLayerPurposeFB::RECONSTRUCTION {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    let (passthrough, running) = (info.passthrough, runs_at_once(info.flags));
    let layer = PassthroughLayer { passthrough, running, opacity: 1.0 };
    *out = session.passthrough_layers.insert(slot, layer);
    SUCCESS
}

pub(in crate::api) fn destroy_layer(state: &mut State, handle: xr::PassthroughLayerFB) -> Outcome {
    state.session_mut()?.passthrough_layers.remove(handle)?;
    SUCCESS
}

pub(in crate::api) fn resume_layer(state: &mut State, handle: xr::PassthroughLayerFB) -> Outcome {
    switch(&mut state.session_mut()?.passthrough_layers.get_mut(handle)?.running, true)
}

pub(in crate::api) fn pause_layer(state: &mut State, handle: xr::PassthroughLayerFB) -> Outcome {
    switch(&mut state.session_mut()?.passthrough_layers.get_mut(handle)?.running, false)
}

pub(in crate::api) fn set_style(
    state: &mut State,
    handle: xr::PassthroughLayerFB,
    style: In<xr::PassthroughStyleFB>,
) -> Outcome {
    let opacity = style.get()?.texture_opacity_factor;
    require!((0.0..=1.0).contains(&opacity), ERROR_VALIDATION_FAILURE, "an opacity of {opacity}");
    state.session_mut()?.passthrough_layers.get_mut(handle)?.opacity = opacity;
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

pub(in crate::api) fn destroy_geometry(_: &State, _: xr::GeometryInstanceFB) -> Outcome {
    no_geometry()
}

pub(in crate::api) fn move_geometry(
    _: &State,
    _: xr::GeometryInstanceFB,
    _: In<xr::GeometryInstanceTransformFB>,
) -> Outcome {
    no_geometry()
}
