//! `XR_EXT_performance_settings`. Levels are kept for tests to see, and change nothing.

use crate::Simulator;
use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_EXT_performance_settings", 4);

#[derive(Default)]
struct Levels([Option<xr::PerfSettingsLevelEXT>; 2]);

impl Stored for Levels {}

impl Simulator {
    /// The performance levels that the session asked for: the CPU's, then the GPU's.
    pub fn performance_levels(&self) -> [Option<xr::PerfSettingsLevelEXT>; 2] {
        self.with(|state| Some(state.session.as_ref()?.storage.get::<Levels>()?.0))
            .unwrap_or_default()
    }

    /// Sends an `XR_EXT_performance_settings` notification, if that extension is enabled.
    pub fn notify_performance(
        &self,
        domain: xr::PerfSettingsDomainEXT,
        sub_domain: xr::PerfSettingsSubDomainEXT,
        from: xr::PerfSettingsNotificationLevelEXT,
        to: xr::PerfSettingsNotificationLevelEXT,
    ) {
        let event =
            event!(EventDataPerfSettingsEXT { domain, sub_domain, from_level: from, to_level: to });
        self.with(|state| {
            if state.has(Extension::PerformanceSettings) {
                state.send(Event::structure(event));
            }
        });
    }
}

pub(in crate::api) fn set_level(
    state: &mut State,
    _: xr::Session,
    domain: xr::PerfSettingsDomainEXT,
    level: xr::PerfSettingsLevelEXT,
) -> Outcome {
    require!(
        matches!((domain.into_raw(), level.into_raw()), (1 | 2, 0 | 25 | 50 | 75)),
        ERROR_VALIDATION_FAILURE,
        "{domain:?} is not a domain, or {level:?} not a level"
    );
    let is_gpu = domain == xr::PerfSettingsDomainEXT::GPU;
    state.session_mut()?.storage.get_or_default::<Levels>().0[usize::from(is_gpu)] = Some(level);
    SUCCESS
}
