//! Reads the runtime's clock, by converting the platform's monotonic one.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_convert_timespec_time>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_win32_convert_performance_counter_time>

use super::flags::Flag;
use crate::{Check, RawInstance};
use openxr::sys;
use xr_interface::{Result, Time};

#[cfg(unix)]
mod platform {
    pub(super) const NAME: &std::ffi::CStr = c"XR_KHR_convert_timespec_time";
    pub(super) const CALL: &str = "xrConvertTimespecTimeToTimeKHR";

    pub(super) fn function(
        instance: &super::RawInstance,
    ) -> Option<super::sys::pfn::ConvertTimespecTimeToTimeKHR> {
        Some(instance.extensions().khr_convert_timespec_time?.convert_timespec_time_to_time)
    }

    pub(super) fn now() -> libc::timespec {
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `now` is a local, and this clock always exists.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
        now
    }
}

#[cfg(windows)]
mod platform {
    pub(super) const NAME: &std::ffi::CStr = c"XR_KHR_win32_convert_performance_counter_time";
    pub(super) const CALL: &str = "xrConvertWin32PerformanceCounterToTimeKHR";

    pub(super) fn function(
        instance: &super::RawInstance,
    ) -> Option<super::sys::pfn::ConvertWin32PerformanceCounterToTimeKHR> {
        let table = instance.extensions().khr_win32_convert_performance_counter_time?;
        Some(table.convert_win32_performance_counter_to_time)
    }

    pub(super) fn now() -> i64 {
        let mut now = 0;
        // SAFETY: `now` is a local. The call has not been able to fail since Windows XP.
        let _ = unsafe { windows::Win32::System::Performance::QueryPerformanceCounter(&mut now) };
        now
    }
}

pub(super) const EXTENSION: Flag = Flag(platform::NAME, |instance, offered| {
    offered.time_conversion = platform::function(instance).is_some();
});

pub(crate) fn now(instance: &RawInstance) -> Result<Option<Time>> {
    let Some(convert) = platform::function(instance) else { return Ok(None) };
    let mut time = sys::Time::from_nanos(0);
    // SAFETY: the instance is live, and both pointers are to locals.
    unsafe { convert(instance.handle, &platform::now(), &mut time) }.check(platform::CALL)?;
    Ok(Some(Time(time.as_nanos())))
}
