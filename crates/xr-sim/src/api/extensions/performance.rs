//! `XR_EXT_performance_settings`. Levels are kept for tests to see, and change nothing.

use crate::api::prelude::*;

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
    state.session_mut()?.performance_levels[usize::from(is_gpu)] = Some(level);
    SUCCESS
}
