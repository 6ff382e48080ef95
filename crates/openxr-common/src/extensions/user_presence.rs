//! Whether the headset is on someone's head.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_user_presence>

use crate::{Extension, RawEvent, RawSystem, hooks::read_event};
use openxr::sys;
use std::ffi::CStr;
use xr_core::backend::RuntimeEvent;
use xr_interface::{Capabilities, Result};

#[derive(Default)]
pub(super) struct UserPresence {
    has_sensor: bool,
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for UserPresence {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_user_presence"]
    }

    fn system_found(
        &mut self,
        system: RawSystem<'_>,
        capabilities: &mut Capabilities,
    ) -> Result<()> {
        let properties: sys::SystemUserPresencePropertiesEXT = system.extension_properties()?;
        self.has_sensor = properties.supports_user_presence.into();
        capabilities.user_presence = self.has_sensor;
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let change = read_event!(event, EventDataUserPresenceChangedEXT)?;
        (self.has_sensor && event.is_current(change.session))
            .then(|| RuntimeEvent::Presence(change.is_user_present.into()))
    }
}
