//! Reads the runtime's clock, by converting the platform's monotonic one.

use super::Extension;
use crate::{Check, RawInstance, RawSystem, raw::extension_functions};
use openxr_sys as sys;
use std::ffi::CStr;
use xr_interface::{Capabilities, Result, Time};

#[cfg(unix)]
mod platform {
    pub(super) const NAME: &std::ffi::CStr = c"XR_KHR_convert_timespec_time";
    pub(super) const CALL: &str = "xrConvertTimespecTimeToTimeKHR";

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

    pub(super) fn now() -> i64 {
        let mut now = 0;
        // SAFETY: `now` is a local. The call has not been able to fail since Windows XP.
        let _ = unsafe { windows::Win32::System::Performance::QueryPerformanceCounter(&mut now) };
        now
    }
}

#[cfg(unix)]
extension_functions!(Functions {
    convert: ConvertTimespecTimeToTimeKHR = c"xrConvertTimespecTimeToTimeKHR",
});
#[cfg(windows)]
extension_functions!(Functions {
    convert: ConvertWin32PerformanceCounterToTimeKHR = c"xrConvertWin32PerformanceCounterToTimeKHR",
});

#[derive(Clone, Copy, Default)]
pub(crate) struct TimeConversion(Option<Functions>);

impl TimeConversion {
    pub(crate) fn now(self, instance: &RawInstance) -> Result<Option<Time>> {
        let Some(functions) = self.0 else { return Ok(None) };
        let mut time = sys::Time::from_nanos(0);
        // SAFETY: the instance is live, and both pointers are to locals.
        unsafe { (functions.convert)(instance.handle, &platform::now(), &mut time) }
            .check(platform::CALL)?;
        Ok(Some(Time(time.as_nanos())))
    }
}

// SAFETY: it chains nothing and keeps no handle.
unsafe impl Extension for TimeConversion {
    fn names(&self) -> &[&'static CStr] {
        &[platform::NAME]
    }

    fn instance_created(&mut self, instance: &RawInstance) -> Result<()> {
        Functions::load(instance).map(|functions| self.0 = Some(functions))
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        capabilities.time_conversion = true;
        Ok(())
    }
}
