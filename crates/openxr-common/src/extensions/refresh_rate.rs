//! Listing and choosing the display's refresh rate.

use super::Extension;
use crate::{
    Check, RawEvent, RawInstance, RawSystem, enumerate, events::read_event,
    raw::extension_functions,
};
use openxr_sys as sys;
use std::ffi::CStr;
use xr_core::backend::{RuntimeEvent, Setting};
use xr_interface::{Capabilities, Result};

extension_functions!(Functions {
    list: EnumerateDisplayRefreshRatesFB = c"xrEnumerateDisplayRefreshRatesFB",
    get: GetDisplayRefreshRateFB = c"xrGetDisplayRefreshRateFB",
    request: RequestDisplayRefreshRateFB = c"xrRequestDisplayRefreshRateFB",
});

#[derive(Clone, Copy, Default)]
pub(crate) struct RefreshRate(Option<Functions>);

impl RefreshRate {
    pub(crate) fn offered(self, session: sys::Session) -> Result<Vec<f32>> {
        let Some(functions) = self.0 else { return Ok(Vec::new()) };
        // SAFETY: the session is live, and `enumerate` passes a buffer of that capacity.
        enumerate("xrEnumerateDisplayRefreshRatesFB", 0.0, |capacity, count, items| unsafe {
            (functions.list)(session, capacity, count, items)
        })
    }

    pub(crate) fn current(self, session: sys::Session) -> Result<Option<f32>> {
        let Some(functions) = self.0 else { return Ok(None) };
        let mut hertz = 0.0;
        // SAFETY: the session is live, and `hertz` is a local.
        unsafe { (functions.get)(session, &mut hertz) }.check("xrGetDisplayRefreshRateFB")?;
        Ok(Some(hertz))
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for RefreshRate {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_FB_display_refresh_rate"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.0 = Some(functions))
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        capabilities.refresh_rate = true;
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
        unsafe { (functions.request)(session, hertz) }
            .check("xrRequestDisplayRefreshRateFB")
            .map(drop)
    }
}
