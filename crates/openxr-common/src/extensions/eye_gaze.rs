//! Eye gaze is a pose action, so all that is needed here is whether the headset tracks eyes.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_eye_gaze_interaction>

use crate::{Extension, RawSystem};
use openxr::sys;
use std::ffi::CStr;
use xr_interface::{Capabilities, Result};

pub(super) struct EyeGaze;

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for EyeGaze {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_eye_gaze_interaction"]
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemEyeGazeInteractionPropertiesEXT =
            system.extension_properties()?;
        capabilities.eye_gaze = properties.supports_eye_gaze_interaction.into();
        Ok(())
    }
}
