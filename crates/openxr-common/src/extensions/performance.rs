//! CPU and GPU levels, and the runtime's warnings about heat and load.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_performance_settings>

use crate::{Check, Extension, RawEvent, RawInstance, RawSystem, hooks::read_event};
use openxr::sys::{self as sys, PerfSettingsDomainEXT as Domain, PerfSettingsLevelEXT as Level};
use std::ffi::CStr;
use xr_core::backend::{RuntimeEvent, Setting};
use xr_interface::{Capabilities, Error, PerformanceDomain, PerformanceLevel, Result};

#[derive(Default)]
pub(super) struct Performance(Option<openxr::raw::PerformanceSettingsEXT>);

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for Performance {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_performance_settings"]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        self.0 = instance.extensions().ext_performance_settings;
        Ok(())
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        capabilities.performance_levels = self.0.is_some();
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
        let domain = match domain {
            PerformanceDomain::Cpu => Domain::CPU,
            PerformanceDomain::Gpu => Domain::GPU,
            _ => return Err(Error::unimplemented("levels for this processor")),
        };
        let level = match level {
            PerformanceLevel::PowerSavings => Level::POWER_SAVINGS,
            PerformanceLevel::SustainedLow => Level::SUSTAINED_LOW,
            PerformanceLevel::SustainedHigh => Level::SUSTAINED_HIGH,
            PerformanceLevel::Boost => Level::BOOST,
            _ => return Err(Error::unimplemented("this performance level")),
        };
        // SAFETY: the session is live.
        unsafe { (functions.perf_settings_set_performance_level)(session, domain, level) }
            .check("xrPerfSettingsSetPerformanceLevelEXT")
            .map(drop)
    }
}
