//! CPU and GPU levels, and the runtime's warnings about heat and load.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_performance_settings>

use crate::{Check, Extension, RawEvent, RawInstance, RawSystem, convert, hooks::read_event};
use openxr::sys::{
    self as sys, PerfSettingsDomainEXT as Domain, PerfSettingsLevelEXT as Level,
    PerfSettingsNotificationLevelEXT as Notice, PerfSettingsSubDomainEXT as Subject,
};
use std::ffi::CStr;
use xr_core::backend::{RuntimeEvent, Setting};
use xr_interface::{
    Capabilities, Error, NoticeLevel, NoticeSubject, PerformanceDomain, PerformanceLevel,
    PerformanceNotice, Result,
};

const DOMAINS: [(PerformanceDomain, Domain); 2] =
    [(PerformanceDomain::Cpu, Domain::CPU), (PerformanceDomain::Gpu, Domain::GPU)];
const SUBJECTS: [(NoticeSubject, Subject); 3] = [
    (NoticeSubject::Compositing, Subject::COMPOSITING),
    (NoticeSubject::Rendering, Subject::RENDERING),
    (NoticeSubject::Thermal, Subject::THERMAL),
];
const NOTICES: [(NoticeLevel, Notice); 3] = [
    (NoticeLevel::Normal, Notice::NORMAL),
    (NoticeLevel::Warning, Notice::WARNING),
    (NoticeLevel::Impaired, Notice::IMPAIRED),
];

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
        Some(RuntimeEvent::Performance(PerformanceNotice::new(
            convert::from_xr(&DOMAINS, notice.domain)?,
            convert::from_xr(&SUBJECTS, notice.sub_domain)?,
            convert::from_xr(&NOTICES, notice.to_level)?,
        )))
    }

    fn apply(&mut self, session: sys::Session, setting: Setting) -> Result<()> {
        let (Some(functions), Setting::Performance(domain, level)) = (self.0, setting) else {
            return Ok(());
        };
        let domain = convert::to_xr(&DOMAINS, domain)
            .ok_or_else(|| Error::unimplemented("levels for this processor"))?;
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
