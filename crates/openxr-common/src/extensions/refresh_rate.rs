//! Listing and choosing the display's refresh rate.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_display_refresh_rate>

use crate::{
    Check, Extension, RawEvent, RawInstance, RawSession, RawSystem, enumerate, hooks::read_event,
};
use openxr::sys;
use std::ffi::CStr;
use xr_core::backend::{RuntimeEvent, Setting};
use xr_interface::{Capabilities, Result};

pub(crate) fn offered(session: RawSession<'_>) -> Result<Vec<f32>> {
    let Some(functions) = session.system.instance.extensions().fb_display_refresh_rate else {
        return Ok(Vec::new());
    };
    // SAFETY: the session is live, and `enumerate` passes a buffer of that capacity.
    enumerate("xrEnumerateDisplayRefreshRatesFB", 0.0, |capacity, count, items| unsafe {
        (functions.enumerate_display_refresh_rates)(session.handle, capacity, count, items)
    })
}

pub(crate) fn current(session: RawSession<'_>) -> Result<Option<f32>> {
    let Some(functions) = session.system.instance.extensions().fb_display_refresh_rate else {
        return Ok(None);
    };
    let mut hertz = 0.0;
    // SAFETY: the session is live, and `hertz` is a local.
    unsafe { (functions.get_display_refresh_rate)(session.handle, &mut hertz) }
        .check("xrGetDisplayRefreshRateFB")?;
    Ok(Some(hertz))
}

#[derive(Default)]
pub(super) struct RefreshRate(Option<openxr::raw::DisplayRefreshRateFB>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for RefreshRate {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_display_refresh_rate"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        self.0 = instance.extensions().fb_display_refresh_rate;
        Ok(())
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        capabilities.refresh_rate = self.0.is_some();
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let change = read_event!(event, EventDataDisplayRefreshRateChangedFB)?;
        Some(RuntimeEvent::RefreshRateChanged(change.to_display_refresh_rate))
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let (Some(functions), Setting::RefreshRate(hertz)) = (self.0, setting) else {
            return Ok(());
        };
        // SAFETY: the session is live.
        unsafe { (functions.request_display_refresh_rate)(session, hertz) }
            .check("xrRequestDisplayRefreshRateFB")
            .map(drop)
    }
}
