//! The extensions that keep no state, and so need only to be enabled.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_composition_layer_depth>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_composition_layer_cylinder>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_composition_layer_equirect2>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_composition_layer_equirect>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_composition_layer_cube>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_local_floor>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_VARJO_quad_views>

use crate::{Extension, RawInstance, RawSystem};
use std::ffi::CStr;
use xr_interface::{Capabilities, Result, SystemDescriptor};

/// An extension's name, and what it makes a system capable of.
pub(super) struct Flag(pub(super) &'static CStr, pub(super) fn(&RawInstance, &mut Capabilities));

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for Flag {
    fn names(&self) -> &[&'static CStr] {
        std::slice::from_ref(&self.0)
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        self.1(system.instance, capabilities);
        Ok(())
    }
}

pub(super) fn wanted(descriptor: &SystemDescriptor) -> impl Iterator<Item = Box<dyn Extension>> {
    let always = [
        Flag(c"XR_KHR_composition_layer_depth", |_, offered| offered.depth_submission = true),
        Flag(c"XR_KHR_composition_layer_cylinder", |_, offered| offered.cylinder_layers = true),
        Flag(c"XR_KHR_composition_layer_equirect2", |_, offered| offered.equirect_layers = true),
        Flag(c"XR_KHR_composition_layer_equirect", |_, offered| offered.equirect_layers = true),
        Flag(c"XR_KHR_composition_layer_cube", |_, offered| offered.cube_layers = true),
        Flag(crate::raw::LOCAL_FLOOR, |_, _| {}),
    ];
    let quad_views = (descriptor.max_views >= 4).then_some(Flag(c"XR_VARJO_quad_views", |_, _| {}));
    always.into_iter().chain(quad_views).map(|flag| Box::new(flag) as _)
}
