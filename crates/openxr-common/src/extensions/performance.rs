//! CPU and GPU levels, and the runtime's warnings about heat and load.

use super::Extension;
use crate::{
    Check, RawEvent, RawInstance, RawSystem, events::read_event, raw::extension_functions,
};
use openxr_sys::{self as sys, PerfSettingsDomainEXT as Domain, PerfSettingsLevelEXT as Level};
use std::ffi::CStr;
use xr_core::backend::{RuntimeEvent, Setting};
use xr_interface::{Capabilities, PerformanceDomain, PerformanceLevel, Result};

extension_functions!(Functions {
    set: PerfSettingsSetPerformanceLevelEXT = c"xrPerfSettingsSetPerformanceLevelEXT",
});

#[derive(Default)]
pub(super) struct Performance(Option<Functions>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for Performance {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_performance_settings"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.0 = Some(functions))
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        capabilities.performance_levels = true;
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        let notice = read_event!(event, EventDataPerfSettingsEXT)?;
        log::info!(
            "the runtime rates {:?} {:?} as {:?}",
            notice.domain,
            notice.sub_domain,
            notice.to_level
        );
        None
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let (Some(functions), Setting::Performance(domain, level)) = (self.0, setting) else {
            return Ok(());
        };
        let domain = if domain == PerformanceDomain::Cpu { Domain::CPU } else { Domain::GPU };
        let level = match level {
            PerformanceLevel::PowerSavings => Level::POWER_SAVINGS,
            PerformanceLevel::SustainedLow => Level::SUSTAINED_LOW,
            PerformanceLevel::Boost => Level::BOOST,
            _ => Level::SUSTAINED_HIGH,
        };
        // SAFETY: the session is live.
        unsafe { (functions.set)(session, domain, level) }
            .check("xrPerfSettingsSetPerformanceLevelEXT")
            .map(drop)
    }
}
