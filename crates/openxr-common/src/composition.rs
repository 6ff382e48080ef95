use crate::{
    ChainPoint, Check, Compose, FrameBuilder, FramePoint, RawInstance, convert,
    hooks::{Arena, ArenaMemory, FrameStructures, Hooks},
    owners::{ComposingSpaces, SessionOwner},
    raw::Blank,
    swapchain::OpenXrSwapchain,
};
use openxr::sys::{self, CompositionLayerFlags as Flags, Handle};
use std::{
    any::Any,
    f32::consts::{FRAC_PI_2, PI, TAU},
    ptr,
};
use xr_core::backend::{Composition, Layer, Projection, SubImage, Surface};
use xr_interface::{Eyes, LayerShape, Result};

/// Turns each composition of one session into OpenXR's structures, and submits them.
pub(crate) struct Compositor {
    pub(crate) composers: Vec<Box<dyn Compose>>,
    memory: ArenaMemory,
    max_layers: usize,
}

impl Compositor {
    pub(crate) fn new(max_layers: usize) -> Self {
        Self { composers: Vec::new(), memory: ArenaMemory::default(), max_layers }
    }

    pub(crate) fn end_frame(
        &mut self,
        session: &SessionOwner,
        composition: &Composition<'_>,
    ) -> Result<()> {
        let blend_mode = convert::to_xr(&convert::BLEND_MODES, composition.blend_mode);
        let info = sys::FrameEndInfo {
            display_time: convert::xr_time(composition.display_time),
            environment_blend_mode: blend_mode.unwrap_or(sys::EnvironmentBlendMode::OPAQUE),
            ..Blank::blank()
        };
        let mut structures = FrameStructures::new(Arena::new(&mut self.memory), info);
        let spaces = session.spaces.get().copied().unwrap_or_default();
        for layer in composition.layers {
            match layer {
                Layer::Projection(views) => add_projection(&mut structures, views, spaces.base),
                Layer::Surface(surface) => {
                    add_surface(&mut structures, surface, spaces, &session.instance.raw)
                }
                // A composer adds it.
                _ => None,
            };
        }
        let mut structures = &mut structures;
        if let Some(frame) = composition.frame {
            let max_layers = self.max_layers;
            let mut builder =
                FrameBuilder { structures, composition, frame, max_layers, sub_image };
            self.composers.iter_mut().for_each(|composer| composer.compose(&mut builder));
            structures = builder.structures;
        }
        // A structure that an extension chains lives in it, so then no other hook may run meanwhile.
        let mut hooks = session.instance.chains_frames.then(|| session.instance.hooks.lock());
        hooks.take_if(|hooks| !chain_onto(structures, hooks));

        let FrameStructures { info, layers, .. } = &*structures;
        // SAFETY: every structure is in the arena, a composer or the locked hooks; the composition
        // borrows every swapchain; and the system holds the queue.
        unsafe {
            (**info).layer_count = layers.len() as u32;
            (**info).layers = if layers.is_empty() { ptr::null() } else { layers.as_ptr().cast() };
            (session.core().end_frame)(session.handle, *info)
        }
        .check("xrEndFrame")
        .map(drop)
    }
}

/// Says whether any extension added a structure.
#[inline(never)]
fn chain_onto(structures: &mut FrameStructures<'_>, hooks: &mut Hooks) -> bool {
    let views = (0..structures.views.len()).map(|it| (FramePoint::View(it), ChainPoint::View(it)));
    let mut added = false;
    for (structure, point) in views.chain([(FramePoint::Frame, ChainPoint::Frame)]) {
        if let Some(next) = structures.next_of(structure) {
            let chained = hooks.chain(point, *next);
            added |= std::mem::replace(next, chained) != chained;
        }
    }
    added
}

fn add_projection(
    structures: &mut FrameStructures<'_>,
    projection: &Projection<'_>,
    space: sys::Space,
) -> Option<()> {
    let count = projection.views.len();
    let distances = projection.depth_distances.map(|pair| pair.map(convert::finite_distance));
    let views = structures.arena.reserve::<sys::CompositionLayerProjectionView>(count)?;
    for (index, view) in projection.views.iter().enumerate() {
        let depth = view.depth.zip(distances).and_then(|(image, [near_z, far_z])| {
            // Reversed Z shows as near beyond far. The depth values keep their usual order.
            structures.arena.place(sys::CompositionLayerDepthInfoKHR {
                sub_image: sub_image(image),
                min_depth: 0.0,
                max_depth: 1.0,
                near_z,
                far_z,
                ..Blank::blank()
            })
        });
        let view = sys::CompositionLayerProjectionView {
            next: depth.map_or(ptr::null(), |depth| depth.cast()),
            pose: convert::xr_pose(view.pose),
            fov: convert::xr_fov(view.fov),
            sub_image: sub_image(view.color),
            ..Blank::blank()
        };
        // SAFETY: room for every view was reserved.
        unsafe { views.add(index).write(view) };
    }
    structures.views = ptr::slice_from_raw_parts_mut(views, count);
    let layer = sys::CompositionLayerProjection {
        layer_flags: flags(projection.transparent),
        space,
        view_count: count as u32,
        views,
        ..Blank::blank()
    };
    structures.insert(0, Some(FramePoint::Projection), layer)
}

#[inline(never)]
fn add_surface(
    structures: &mut FrameStructures<'_>,
    surface: &Surface<'_>,
    spaces: ComposingSpaces,
    instance: &RawInstance,
) -> Option<()> {
    let eye_visibility = match surface.eyes {
        Eyes::Both => sys::EyeVisibility::BOTH,
        Eyes::Left => sys::EyeVisibility::LEFT,
        Eyes::Right => sys::EyeVisibility::RIGHT,
        _ => return None,
    };
    let space = if surface.head_locked { spaces.view } else { spaces.base };
    // These structures start alike, but C gives them no common type.
    macro_rules! add {
        ($type:ident { $($field:ident: $value:expr),* $(,)? }) => {
            structures.insert(surface.order, Some(FramePoint::Layer(surface.id)), sys::$type {
                layer_flags: flags(surface.transparent),
                space,
                eye_visibility,
                sub_image: sub_image(surface.image),
                pose: convert::xr_pose(surface.pose),
                $($field: $value,)*
                ..Blank::blank()
            })
        };
    }
    match surface.shape {
        LayerShape::Quad { size: [width, height] } => {
            add!(CompositionLayerQuad { size: sys::Extent2Df { width, height } })
        }
        LayerShape::Cylinder { radius, angle, height } => add!(CompositionLayerCylinderKHR {
            radius: radius,
            central_angle: angle,
            aspect_ratio: radius * angle / height,
        }),
        LayerShape::Equirect { radius, horizontal_angle, vertical_angles: [lower, upper] }
            if instance.extensions().khr_composition_layer_equirect2.is_none() =>
        {
            // The first version maps the whole sphere to 0..1, from the top left, and then scales that.
            let (x, y) = (TAU / horizontal_angle, PI / (upper - lower));
            add!(CompositionLayerEquirectKHR {
                radius: radius,
                scale: sys::Vector2f { x, y },
                bias: sys::Vector2f {
                    x: (1.0 - x) / 2.0,
                    y: (upper - FRAC_PI_2) / (upper - lower)
                },
            })
        }
        LayerShape::Equirect { radius, horizontal_angle, vertical_angles: [lower, upper] } => {
            add!(CompositionLayerEquirect2KHR {
                radius: radius,
                central_horizontal_angle: horizontal_angle,
                lower_vertical_angle: lower,
                upper_vertical_angle: upper,
            })
        }
        LayerShape::Cube => {
            let layer = sys::CompositionLayerCubeKHR {
                layer_flags: flags(surface.transparent),
                space,
                eye_visibility,
                swapchain: sub_image(surface.image).swapchain,
                orientation: convert::xr_pose(surface.pose).orientation,
                ..Blank::blank()
            };
            structures.insert(surface.order, Some(FramePoint::Layer(surface.id)), layer)
        }
        _ => None,
    }
}

fn flags(transparent: bool) -> Flags {
    if transparent { Flags::BLEND_TEXTURE_SOURCE_ALPHA } else { Flags::EMPTY }
}

fn sub_image(image: SubImage<'_>) -> sys::SwapchainSubImage {
    let ours = (image.swapchain as &dyn Any).downcast_ref::<OpenXrSwapchain>();
    sys::SwapchainSubImage {
        swapchain: ours.map_or(sys::Swapchain::NULL, |swapchain| swapchain.handle),
        image_rect: convert::xr_rect(image.rect),
        image_array_index: image.layer,
    }
}
