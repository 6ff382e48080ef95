//! The primaries that the runtime takes pictures to have.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_color_space>

use crate::{Check, Extension, RawInstance};
use openxr::sys::{self, ColorSpaceFB};
use std::ffi::CStr;
use xr_core::backend::Setting;
use xr_interface::{ColorSpace, Error, Result};

pub(crate) const NAME: &CStr = c"XR_FB_color_space";

#[derive(Default)]
pub(super) struct Primaries(Option<openxr::raw::ColorSpaceFB>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for Primaries {
    fn names(&self) -> &[&'static CStr] {
        &[NAME]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        self.0 = instance.extensions().fb_color_space;
        Ok(())
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let (Some(functions), Setting::ColorSpace(space)) = (self.0, setting) else {
            return Ok(());
        };
        let space = match space {
            ColorSpace::Rec709 => ColorSpaceFB::REC709,
            ColorSpace::P3 => ColorSpaceFB::P3,
            ColorSpace::Rec2020 => ColorSpaceFB::REC2020,
            _ => return Err(Error::unimplemented("this colour space")),
        };
        // SAFETY: the session is live.
        unsafe { (functions.set_color_space)(session, space) }.check("xrSetColorSpaceFB").map(drop)
    }
}
