use crate::{
    ChainPoint, Check, convert,
    extensions::{Hooks, passthrough::Passthrough},
    raw::Blank,
    session::SessionOwner,
    space::ComposingSpaces,
    swapchain::OpenXrSwapchain,
};
use arrayvec::ArrayVec;
use openxr_sys::{self as sys, CompositionLayerFlags as Flags, Handle};
use std::{any::Any, ffi::c_void, ptr};
use xr_core::backend::{Composition, Layer, Projection, SubImage, Surface};
use xr_interface::{LayerShape, MAX_VIEWS, Result};

/// Any layer's structure. A pointer to it is a pointer to that structure.
#[repr(C)]
union AnyLayer {
    projection: sys::CompositionLayerProjection,
    quad: sys::CompositionLayerQuad,
    cylinder: sys::CompositionLayerCylinderKHR,
    equirect: sys::CompositionLayerEquirect2KHR,
    passthrough: sys::CompositionLayerPassthroughFB,
}

/// What a projection layer points to. It must not move between being filled and being submitted.
#[derive(Default)]
struct ProjectionStorage {
    depths: ArrayVec<sys::CompositionLayerDepthInfoKHR, MAX_VIEWS>,
    views: ArrayVec<sys::CompositionLayerProjectionView, MAX_VIEWS>,
}

pub(crate) fn end_frame(session: &SessionOwner, composition: &Composition<'_>) -> Result<()> {
    let spaces = session.spaces.get().copied().unwrap_or_default();
    let wants_passthrough =
        composition.layers.iter().any(|layer| matches!(layer, Layer::Passthrough));
    let passthrough =
        wants_passthrough.then(|| session.extension::<Passthrough>()?.layer()).flatten();
    let mut hooks = session.instance.chains_frames.then(|| session.instance.hooks.lock());

    let mut storage = ProjectionStorage::default();
    let mut unused_storage = Some(&mut storage);
    let describe = |layer: &Layer<'_>| match layer {
        Layer::Projection(projection) => {
            Some(unused_storage.take()?.fill(projection, spaces.base, hooks.as_deref_mut()))
        }
        Layer::Surface(surface) => surface_layer(surface, spaces),
        Layer::Passthrough => passthrough.map(|passthrough| AnyLayer { passthrough }),
        _ => None,
    };
    // Filled in place: `collect` would copy the whole array, used or not.
    let mut layers = ArrayVec::<_, { Composition::MAX_LAYERS }>::new();
    layers.extend(composition.layers.iter().filter_map(describe));
    let headers: ArrayVec<*const sys::CompositionLayerBaseHeader, { Composition::MAX_LAYERS }> =
        layers.iter().map(|layer| ptr::from_ref(layer).cast()).collect();

    let blend_mode = convert::to_xr(&convert::BLEND_MODES, composition.blend_mode);
    let info = sys::FrameEndInfo {
        next: chain(hooks.as_deref_mut(), ChainPoint::Frame, ptr::null()),
        display_time: convert::xr_time(composition.display_time),
        environment_blend_mode: blend_mode.unwrap_or(sys::EnvironmentBlendMode::OPAQUE),
        layer_count: headers.len() as u32,
        layers: if headers.is_empty() { ptr::null() } else { headers.as_ptr() },
        ..Blank::blank()
    };
    // SAFETY: the layers point into locals and into the locked hooks, the composition borrows every
    // swapchain, and the system holds the queue.
    unsafe { (session.core().end_frame)(session.handle, &info) }.check("xrEndFrame").map(drop)
}

fn chain(hooks: Option<&mut Hooks>, point: ChainPoint<'_>, next: *const c_void) -> *const c_void {
    hooks.map_or(next, |hooks| hooks.chain(point, next))
}

impl ProjectionStorage {
    fn fill(
        &mut self,
        projection: &Projection<'_>,
        space: sys::Space,
        mut hooks: Option<&mut Hooks>,
    ) -> AnyLayer {
        if let Some([near_z, far_z]) = projection.depth_distances {
            // Reversed Z shows as near beyond far. The depth values keep their usual order.
            let describe = |image| sys::CompositionLayerDepthInfoKHR {
                sub_image: sub_image(image),
                min_depth: 0.0,
                max_depth: 1.0,
                near_z,
                far_z,
                ..Blank::blank()
            };
            self.depths.extend(projection.views.iter().filter_map(|view| view.depth).map(describe));
        }
        for (index, view) in projection.views.iter().enumerate() {
            let depth = self.depths.get(index).map_or(ptr::null(), ptr::from_ref);
            self.views.push(sys::CompositionLayerProjectionView {
                next: chain(hooks.as_deref_mut(), ChainPoint::View(index), depth.cast()),
                pose: convert::xr_pose(view.pose),
                fov: convert::xr_fov(view.fov),
                sub_image: sub_image(view.color),
                ..Blank::blank()
            });
        }
        let projection = sys::CompositionLayerProjection {
            layer_flags: flags(projection.transparent),
            space,
            view_count: self.views.len() as u32,
            views: self.views.as_ptr(),
            ..Blank::blank()
        };
        AnyLayer { projection }
    }
}

fn surface_layer(surface: &Surface<'_>, spaces: ComposingSpaces) -> Option<AnyLayer> {
    // The three structures start alike, but C gives them no common type.
    macro_rules! layer {
        ($type:ident { $($field:ident: $value:expr),* $(,)? }) => {
            sys::$type {
                layer_flags: flags(surface.transparent),
                space: if surface.head_locked { spaces.view } else { spaces.base },
                eye_visibility: sys::EyeVisibility::BOTH,
                sub_image: sub_image(surface.image),
                pose: convert::xr_pose(surface.pose),
                $($field: $value,)*
                ..Blank::blank()
            }
        };
    }
    Some(match surface.shape {
        LayerShape::Quad { size: [width, height] } => AnyLayer {
            quad: layer!(CompositionLayerQuad { size: sys::Extent2Df { width, height } }),
        },
        LayerShape::Cylinder { radius, angle, height } => AnyLayer {
            cylinder: layer!(CompositionLayerCylinderKHR {
                radius: radius,
                central_angle: angle,
                aspect_ratio: radius * angle / height,
            }),
        },
        LayerShape::Equirect { radius, horizontal_angle, vertical_angles: [lower, upper] } => {
            AnyLayer {
                equirect: layer!(CompositionLayerEquirect2KHR {
                    radius: radius,
                    central_horizontal_angle: horizontal_angle,
                    lower_vertical_angle: lower,
                    upper_vertical_angle: upper,
                }),
            }
        }
        _ => return None,
    })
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
