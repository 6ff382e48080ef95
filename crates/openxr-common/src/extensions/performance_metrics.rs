//! The runtime's counters.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_META_performance_metrics>

use crate::{
    Check, Extension, RawSession, convert, enumerate,
    raw::{Blank, enumerate_text},
};
use openxr::{
    raw,
    sys::{
        self, PerformanceMetricsCounterFlagsMETA as Flags,
        PerformanceMetricsCounterUnitMETA as Unit,
    },
};
use std::{ffi::CStr, sync::Arc};
use xr_core::backend::{CounterService, Services};
use xr_interface::{Counter, CounterUnit, Result};

const UNITS: [(CounterUnit, Unit); 4] = [
    (CounterUnit::Percent, Unit::PERCENTAGE),
    (CounterUnit::Milliseconds, Unit::MILLISECONDS),
    (CounterUnit::Bytes, Unit::BYTES),
    (CounterUnit::Hertz, Unit::HERTZ),
];

pub(super) struct PerformanceMetrics;

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for PerformanceMetrics {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_META_performance_metrics"]
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let instance = session.system.instance;
        if let Some(functions) = instance.extensions().meta_performance_metrics {
            out.insert::<dyn CounterService>(Box::new(Metrics {
                instance: instance.handle(),
                session: session.handle,
                path_to_string: instance.core().path_to_string,
                functions,
                names: None,
            }));
        }
        Ok(())
    }
}

struct Metrics {
    instance: sys::Instance,
    session: sys::Session,
    path_to_string: sys::pfn::PathToString,
    functions: raw::PerformanceMetricsMETA,
    /// `None` while it is not measuring.
    names: Option<Vec<(sys::Path, Arc<str>)>>,
}

impl Metrics {
    fn set(&self, enabled: bool) -> Result<()> {
        let state = sys::PerformanceMetricsStateMETA { enabled: enabled.into(), ..Blank::blank() };
        // SAFETY: the session is live, and the pointer is to a local.
        unsafe { (self.functions.set_performance_metrics_state)(self.session, &state) }
            .check("xrSetPerformanceMetricsStateMETA")
            .map(drop)
    }

    fn start(&self) -> Result<Vec<(sys::Path, Arc<str>)>> {
        self.set(true)?;
        let call = "xrEnumeratePerformanceMetricsCounterPathsMETA";
        // SAFETY: the instance is live, and `enumerate` passes a buffer of that capacity.
        let paths = enumerate(call, sys::Path::NULL, |a, b, c| unsafe {
            (self.functions.enumerate_performance_metrics_counter_paths)(self.instance, a, b, c)
        })?;
        let name = |path| {
            // SAFETY: as above.
            let text = enumerate_text("xrPathToString", |a, b, c| unsafe {
                (self.path_to_string)(self.instance, path, a, b, c)
            })?;
            Ok((path, text.into()))
        };
        paths.into_iter().map(name).collect()
    }
}

impl CounterService for Metrics {
    fn read(&mut self, counters: &mut Vec<Counter>) -> Result<()> {
        if self.names.is_none() {
            self.names = Some(self.start()?);
        }
        for (path, name) in self.names.iter().flatten() {
            let mut counter = sys::PerformanceMetricsCounterMETA::blank();
            let query = self.functions.query_performance_metrics_counter;
            // SAFETY: the session is live, and the pointer is to a local.
            unsafe { query(self.session, *path, &mut counter) }
                .check("xrQueryPerformanceMetricsCounterMETA")?;
            let value = match counter.counter_flags {
                flags if flags.contains(Flags::FLOAT_VALUE_VALID) => counter.float_value.into(),
                flags if flags.contains(Flags::UINT_VALUE_VALID) => counter.uint_value.into(),
                _ => continue,
            };
            let unit =
                convert::from_xr(&UNITS, counter.counter_unit).unwrap_or(CounterUnit::Number);
            counters.push(Counter::new(name.clone(), value, unit));
        }
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        self.names.take().map_or(Ok(()), |_| self.set(false))
    }
}
