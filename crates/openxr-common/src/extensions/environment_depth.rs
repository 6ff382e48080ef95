//! Whether the headset measures the real world's depth. The session does the measuring.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_META_environment_depth>

use crate::{Extension, RawSystem};
use openxr::sys;
use std::ffi::CStr;
use xr_interface::{Capabilities, Result};

pub(super) struct EnvironmentDepth;

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for EnvironmentDepth {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_META_environment_depth"]
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemEnvironmentDepthPropertiesMETA =
            system.extension_properties()?;
        capabilities.environment_depth = properties.supports_environment_depth.into();
        Ok(())
    }
}
