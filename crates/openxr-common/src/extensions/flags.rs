//! The extensions that add only a structure or an enum value, and so need only to be enabled.

use super::Extension;
use crate::RawSystem;
use std::ffi::CStr;
use xr_interface::{Capabilities, Result, SystemDescriptor};

pub(crate) const LOCAL_FLOOR: &CStr = c"XR_EXT_local_floor";

struct Flag(&'static CStr, fn(&mut Capabilities));

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for Flag {
    fn names(&self) -> &[&'static CStr] {
        std::slice::from_ref(&self.0)
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        self.1(capabilities);
        Ok(())
    }
}

pub(super) fn wanted(descriptor: &SystemDescriptor) -> impl Iterator<Item = Box<dyn Extension>> {
    let always = [
        Flag(c"XR_KHR_composition_layer_depth", |offered| offered.depth_submission = true),
        Flag(c"XR_KHR_composition_layer_cylinder", |offered| offered.cylinder_layers = true),
        Flag(c"XR_KHR_composition_layer_equirect2", |offered| offered.equirect_layers = true),
        Flag(LOCAL_FLOOR, |offered| offered.local_floor = true),
    ];
    let quad_views = (descriptor.max_views >= 4).then_some(Flag(c"XR_VARJO_quad_views", |_| {}));
    always.into_iter().chain(quad_views).map(|flag| Box::new(flag) as _)
}
