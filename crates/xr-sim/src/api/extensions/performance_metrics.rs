//! `XR_META_performance_metrics`. A counter has a value only once a test has given it one.

use xr::{PerformanceMetricsCounterFlagsMETA as Flags, PerformanceMetricsCounterUnitMETA as Unit};

use crate::Simulator;
use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_META_performance_metrics", 2);

const COUNTERS: [(&str, Unit); 4] = [
    ("/perfmetrics_meta/app/cpu_frametime", Unit::MILLISECONDS),
    ("/perfmetrics_meta/app/gpu_frametime", Unit::MILLISECONDS),
    ("/perfmetrics_meta/compositor/dropped_frame_count", Unit::GENERIC),
    ("/perfmetrics_meta/device/gpu_utilization", Unit::PERCENTAGE),
];

typed! { PerformanceMetricsCounterMETA PerformanceMetricsStateMETA }

#[derive(Default)]
struct Enabled(bool);

impl Stored for Enabled {}

#[derive(Default)]
struct Values([Option<f32>; COUNTERS.len()]);

impl Stored for Values {}

impl Simulator {
    /// Sets the counter whose path ends in `name`: `cpu_frametime`, `gpu_frametime`,
    /// `dropped_frame_count` or `gpu_utilization`.
    ///
    /// # Panics
    /// If there is no such counter.
    #[track_caller]
    pub fn set_counter(&self, name: &str, value: f32) {
        let index = COUNTERS.iter().position(|it| it.0.rsplit('/').next() == Some(name));
        let index = index.unwrap_or_else(|| panic!("the simulator has no counter `{name}`"));
        self.with(|state| state.storage.get_or_default::<Values>().0[index] = Some(value));
    }
}

fn is_enabled(state: &State) -> Checked<bool> {
    Ok(state.session()?.storage.get::<Enabled>().is_some_and(|it| it.0))
}

pub(in crate::api) fn paths(state: &mut State, _: xr::Instance, out: Buffer<xr::Path>) -> Outcome {
    let paths = &mut state.instance_mut()?.paths;
    out.copy(&COUNTERS.map(|(path, _)| paths.intern(path)))
}

pub(in crate::api) fn set_state(
    state: &mut State,
    _: xr::Session,
    given: In<xr::PerformanceMetricsStateMETA>,
) -> Outcome {
    state.session_mut()?.storage.get_or_default::<Enabled>().0 = given.get()?.enabled.into();
    SUCCESS
}

pub(in crate::api) fn get_state(
    state: &State,
    _: xr::Session,
    mut out: Out<xr::PerformanceMetricsStateMETA>,
) -> Outcome {
    out.get()?.enabled = is_enabled(state)?.into();
    SUCCESS
}

pub(in crate::api) fn query(
    state: &State,
    _: xr::Session,
    path: xr::Path,
    mut out: Out<xr::PerformanceMetricsCounterMETA>,
) -> Outcome {
    let (out, path) = (out.get()?, state.instance()?.paths.text(path)?);
    require!(is_enabled(state)?, ERROR_VALIDATION_FAILURE, "metrics have not been enabled");
    let Some(index) = COUNTERS.iter().position(|it| it.0 == path) else {
        return Err(violation!(ERROR_PATH_UNSUPPORTED, "{path} is not a counter"));
    };
    (out.counter_unit, out.counter_flags) = (COUNTERS[index].1, Flags::EMPTY);
    match state.storage.get::<Values>().and_then(|values| values.0[index]) {
        Some(count) if out.counter_unit == Unit::GENERIC => {
            out.uint_value = count as u32;
            out.counter_flags = Flags::ANY_VALUE_VALID | Flags::UINT_VALUE_VALID;
        }
        Some(value) => {
            out.float_value = value;
            out.counter_flags = Flags::ANY_VALUE_VALID | Flags::FLOAT_VALUE_VALID;
        }
        None => {}
    }
    SUCCESS
}
