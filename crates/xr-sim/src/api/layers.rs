//! Checks the composition layers of a frame, and copies them out.

use xr::{CompositionLayerFlags as Flags, StructureType as Type};

use super::args::Linked;
use super::extensions::{depth, layer_style, space_warp};
use super::prelude::*;
use super::space::checked_pose;
use crate::{
    Fov, Layer, Place, Pose, ProjectionView, ProjectionViews, Shape, Structure, SubImage, Tracking,
};

pub(super) fn read(
    state: &State,
    layer: &In<xr::CompositionLayerBaseHeader>,
    time: i64,
) -> Checked<Layer> {
    require!(!layer.is_null(), ERROR_LAYER_INVALID, "it is null");
    let ty = layer.value()?.ty;
    let added = Extension::all().find_map(|it| Some((it, it.layer.filter(|it| it.0 == ty)?.1)));
    let read = match (ty, added) {
        (Type::COMPOSITION_LAYER_PROJECTION, _) => {
            let shape = projection(state, layer.downcast().get()?, time)?;
            in_space(state, layer, shape, xr::EyeVisibility::BOTH, time)
        }
        (Type::COMPOSITION_LAYER_QUAD, _) => quad(state, layer, time),
        (_, Some((extension, read))) => {
            state.require_extension(extension, XrResult::ERROR_LAYER_INVALID)?;
            read(state, layer, time)
        }
        _ if state.custom.size_of(ty).is_some() => {
            in_optional_space(state, layer, Shape::Other { ty }, time)
        }
        _ => Err(violation!(
            ERROR_LAYER_INVALID,
            "{ty:?} is not a kind of layer; give your own to `Simulator::accept_structure`"
        )),
    };
    layer_style::read(state, layer, read?)
}

/// A layer for both eyes, at the room's origin.
fn in_room(header: &xr::CompositionLayerBaseHeader, shape: Shape) -> Checked<Layer> {
    let flags = header.layer_flags;
    let known = Flags::CORRECT_CHROMATIC_ABERRATION
        | Flags::BLEND_TEXTURE_SOURCE_ALPHA
        | Flags::UNPREMULTIPLIED_ALPHA;
    require!(known.contains(flags), ERROR_VALIDATION_FAILURE, "{flags:?} has unknown bits");
    Ok(Layer {
        shape,
        reference: None,
        origin: Some(Pose::IDENTITY),
        blends_alpha: flags.contains(Flags::BLEND_TEXTURE_SOURCE_ALPHA),
        unpremultiplied: flags.contains(Flags::UNPREMULTIPLIED_ALPHA),
        eyes: [true; 2],
        color_scale: [1.0; 4],
        color_bias: [0.0; 4],
        sharpened: false,
    })
}

/// Completes a layer from the flags and the space of its header.
pub(super) fn in_space(
    state: &State,
    given: &In<xr::CompositionLayerBaseHeader>,
    shape: Shape,
    visibility: xr::EyeVisibility,
    time: i64,
) -> Checked<Layer> {
    let eyes = match visibility {
        xr::EyeVisibility::BOTH => [true, true],
        xr::EyeVisibility::LEFT => [true, false],
        xr::EyeVisibility::RIGHT => [false, true],
        other => {
            return Err(violation!(ERROR_VALIDATION_FAILURE, "{other:?} is no eye visibility"));
        }
    };
    let header = given.value()?;
    let layer = in_room(header, shape)?;
    let motion = state.locate(header.space, time)?;
    let reference = state.session()?.spaces.get(header.space)?.reference();
    let origin = Some(motion.pose).filter(|_| motion.tracking != Tracking::Lost);
    Ok(Layer { reference, origin, eyes, ..layer })
}

/// Likewise, for a layer that both eyes see and whose space may be null.
pub(super) fn in_optional_space(
    state: &State,
    given: &In<xr::CompositionLayerBaseHeader>,
    shape: Shape,
    time: i64,
) -> Checked<Layer> {
    match given.value()? {
        header if header.space == xr::Space::NULL => in_room(header, shape),
        _ => in_space(state, given, shape, xr::EyeVisibility::BOTH, time),
    }
}

fn keep<T: Linked>(
    state: &State,
    (ty, given): (Type, &In<T>),
    place: Place,
    kept: &mut Vec<Structure>,
) {
    if let Some(size) = state.custom.size_of(ty) {
        // SAFETY: its type was read from it, and whoever accepted that type promised the size.
        kept.push(Structure::new(ty, place, unsafe { given.bytes(size) }));
    }
}

/// Copies the accepted structures in a `next` chain.
pub(super) fn keep_chained<T: Linked>(
    state: &State,
    head: &In<T>,
    place: Place,
    kept: &mut Vec<Structure>,
) -> Checked {
    head.for_each_link(|ty, link| keep(state, (ty, &link), place, kept))
}

/// Copies the accepted structures of a layer that [`read`] has passed.
pub(super) fn keep_structures(
    state: &State,
    given: &In<xr::CompositionLayerBaseHeader>,
    layer: usize,
    kept: &mut Vec<Structure>,
) -> Checked {
    let ty = given.value()?.ty;
    keep(state, (ty, given), Place::Layer(layer), kept);
    keep_chained(state, given, Place::OnLayer(layer), kept)?;
    if ty == Type::COMPOSITION_LAYER_PROJECTION {
        let xr::CompositionLayerProjection { views, view_count, .. } = *given.downcast().get()?;
        for view in 0..view_count as usize {
            // SAFETY: the layer has this many views.
            let given = unsafe { In::member(views.wrapping_add(view)) };
            keep_chained(state, &given, Place::OnView { layer, view }, kept)?;
        }
    }
    Ok(())
}

fn projection(state: &State, layer: &xr::CompositionLayerProjection, time: i64) -> Checked<Shape> {
    let count = state.session()?.view_count;
    let given = layer.view_count;
    require!(given as usize == count, ERROR_VALIDATION_FAILURE, "{given} views, not {count}");
    require!(!layer.views.is_null(), ERROR_VALIDATION_FAILURE, "`views` is null");
    let mut views = ProjectionViews { count, ..ProjectionViews::default() };
    for (index, view) in views.views[..count].iter_mut().enumerate() {
        // SAFETY: the layer has this many views.
        let given = unsafe { In::member(layer.views.wrapping_add(index)) };
        *view = projection_view(state, &given, index, time)
            .map_err(|refusal| refusal.within(format_args!("view {index}")))?;
    }
    let with_depth = views.iter().filter(|view| view.depth.is_some()).count();
    require!(
        with_depth == 0 || with_depth == count,
        ERROR_VALIDATION_FAILURE,
        "{with_depth} of {count} views have depth; chain it to all of them or none"
    );
    let with_motion = views.iter().filter(|view| view.motion.is_some()).count();
    require!(
        with_motion % count == 0,
        ERROR_VALIDATION_FAILURE,
        "{with_motion} of {count} views have motion vectors"
    );
    Ok(Shape::Projection(views))
}

fn projection_view(
    state: &State,
    given: &In<xr::CompositionLayerProjectionView>,
    index: usize,
    time: i64,
) -> Checked<ProjectionView> {
    let view = given.get()?;
    let (pose, fov) = (checked_pose(view.pose)?, Fov::from_xr(view.fov));
    require!(fov.is_valid(), ERROR_VALIDATION_FAILURE, "{fov:?} is not a field of view");
    Ok(ProjectionView {
        pose,
        fov,
        image: sub_image(state, &view.sub_image, false)?,
        depth: given.chained()?.map(|info| depth::read(state, info)).transpose()?,
        motion: space_warp::read(state, given)?,
        was_located: state.session()?.frames.was_located(time, index, pose),
    })
}

fn quad(state: &State, given: &In<xr::CompositionLayerBaseHeader>, time: i64) -> Checked<Layer> {
    let layer: xr::CompositionLayerQuad = *given.downcast().get()?;
    let size = [layer.size.width, layer.size.height];
    let sound = size.iter().all(|side| side.is_finite() && *side >= 0.0);
    require!(sound, ERROR_VALIDATION_FAILURE, "{size:?} is not a size");
    let (image, pose) = (sub_image(state, &layer.sub_image, false)?, checked_pose(layer.pose)?);
    in_space(state, given, Shape::Quad { image, pose, size }, layer.eye_visibility, time)
}

pub(super) fn sub_image(
    state: &State,
    given: &xr::SwapchainSubImage,
    is_depth: bool,
) -> Checked<SubImage> {
    let swapchain = state.session()?.swapchains.get(given.swapchain)?;
    let info = &swapchain.info;
    let Some(index) = swapchain.released else {
        return Err(violation!(ERROR_LAYER_INVALID, "its swapchain has no released image"));
    };
    let (format, role) = (info.format, if is_depth { "depth" } else { "colour" });
    require!(format.is_depth() == is_depth, ERROR_LAYER_INVALID, "{format:?} is not for {role}");
    let (array_layer, layers) = (given.image_array_index, info.layers);
    require!(
        array_layer < layers,
        ERROR_VALIDATION_FAILURE,
        "array layer {array_layer} of {layers}"
    );
    let xr::Rect2Di { offset, extent } = given.image_rect;
    let (offset, size) = ([offset.x, offset.y], [extent.width, extent.height]);
    let fits = |axis: usize| {
        let (start, length) = (i64::from(offset[axis]), i64::from(size[axis]));
        start >= 0 && length >= 0 && start + length <= i64::from(info.size[axis])
    };
    require!(
        fits(0) && fits(1),
        ERROR_SWAPCHAIN_RECT_INVALID,
        "a rectangle of {size:?} at {offset:?} is not inside an image of {:?}",
        info.size
    );
    let (offset, size) = (offset.map(i32::unsigned_abs), size.map(i32::unsigned_abs));
    Ok(SubImage { swapchain: info.handle, index, array_layer, offset, size })
}
