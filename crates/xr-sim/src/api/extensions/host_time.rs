//! `XR_KHR_convert_timespec_time` and `XR_KHR_win32_convert_performance_counter_time`.

use crate::api::prelude::*;
use crate::clock::host;

pub(super) const TIMESPEC: Descriptor =
    Descriptor { exists_here: cfg!(unix), ..Descriptor::new("XR_KHR_convert_timespec_time", 1) };
pub(super) const COUNTER: Descriptor = Descriptor {
    exists_here: cfg!(windows),
    ..Descriptor::new("XR_KHR_win32_convert_performance_counter_time", 1)
};

fn runtime_time(state: &State, host: Option<i64>) -> Checked<xr::Time> {
    let time = host.and_then(|host| state.clock.runtime_time(host));
    Ok(xr::Time::from_nanos(time.ok_or(XrResult::ERROR_TIME_INVALID)?))
}

fn host_time(state: &State, time: xr::Time) -> Checked<i64> {
    Ok(state.clock.host_time(time.as_nanos()).ok_or(XrResult::ERROR_TIME_INVALID)?)
}

#[cfg(unix)]
pub(in crate::api) fn from_timespec(
    state: &State,
    _: xr::Instance,
    time: In<libc::timespec>,
    out: Out<xr::Time>,
) -> Outcome {
    out.set(runtime_time(state, host::nanoseconds(time.value()?))?)
}

#[cfg(unix)]
pub(in crate::api) fn to_timespec(
    state: &State,
    _: xr::Instance,
    time: xr::Time,
    mut out: Out<libc::timespec>,
) -> Outcome {
    let (host, out) = (host_time(state, time)?, out.place()?);
    (out.tv_sec, out.tv_nsec) = ((host / 1_000_000_000) as _, (host % 1_000_000_000) as _);
    SUCCESS
}

#[cfg(windows)]
pub(in crate::api) fn from_counter(
    state: &State,
    _: xr::Instance,
    counter: In<i64>,
    out: Out<xr::Time>,
) -> Outcome {
    out.set(runtime_time(state, host::nanoseconds(*counter.value()?))?)
}

#[cfg(windows)]
pub(in crate::api) fn to_counter(
    state: &State,
    _: xr::Instance,
    time: xr::Time,
    out: Out<i64>,
) -> Outcome {
    out.set(host::counter(host_time(state, time)?))
}
