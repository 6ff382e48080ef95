use super::{
    Context, Feature,
    switch::{Sampler, Switch},
};
use crate::tracking::Pool;
use parking_lot::Mutex;
use std::sync::Arc;
use xr_interface::{
    Counter, Counters, FrameState, NoticeLevel, NoticeSubject, PerformanceDomain,
    PerformanceNotice, RecommendedExtent, Result, XRHealth,
};

/// A session's counters.
pub trait CounterService: Send {
    /// Starts measuring if need be, and adds each counter that has a value.
    fn read(&mut self, counters: &mut Vec<Counter>) -> Result<()>;

    /// Stops measuring.
    fn stop(&mut self) -> Result<()>;
}

/// A session's advice on resolution.
pub trait ExtentService: Send {
    /// The size at which to draw the views of the frame that was just waited for.
    fn recommend(&mut self, frame: &FrameState) -> Result<Option<[u32; 2]>>;
}

pub(super) struct Api {
    notices: Arc<Mutex<Vec<PerformanceNotice>>>,
    counters: Arc<Switch>,
    extent: Arc<Switch>,
}

impl XRHealth for Api {
    fn level(&self, domain: PerformanceDomain, subject: NoticeSubject) -> NoticeLevel {
        let notices = self.notices.lock();
        let latest = notices.iter().find(|it| (it.domain, it.subject) == (domain, subject));
        latest.map(|it| it.level).unwrap_or_default()
    }

    fn set_counters(&self, enabled: bool) {
        self.counters.set(enabled);
    }

    fn set_recommended_extent(&self, enabled: bool) {
        self.extent.set(enabled);
    }
}

#[derive(Default)]
pub(crate) struct Health {
    /// The latest on each subject.
    notices: Arc<Mutex<Vec<PerformanceNotice>>>,
    counters: Sampler,
    lists: Pool<Vec<Counter>>,
    extent: Sampler,
}

impl Health {
    pub(super) fn api(&self) -> Api {
        let (counters, extent) = (self.counters.switch.clone(), self.extent.switch.clone());
        Api { notices: self.notices.clone(), counters, extent }
    }

    pub(crate) fn note(&mut self, notice: PerformanceNotice) {
        let mut notices = self.notices.lock();
        notices.retain(|it| (it.domain, it.subject) != (notice.domain, notice.subject));
        notices.push(notice);
    }

    #[inline(never)]
    fn read_counters(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let read = |service: &mut (dyn CounterService + 'static)| {
            let mut result = Ok(());
            let list = self.lists.fill(|list| {
                list.clear();
                result = service.read(list);
            });
            result.map(|()| frame.set_data(Counters::new(list)))
        };
        self.counters.sample(context, read, CounterService::stop).map(drop)
    }

    #[inline(never)]
    fn read_extent(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let read = |service: &mut (dyn ExtentService + 'static)| service.recommend(frame);
        let extent = self.extent.sample(context, read, |_| Ok(()))?.flatten();
        if let Some(extent) = extent.filter(|extent| !extent.contains(&0)) {
            frame.set_data(RecommendedExtent(extent));
        }
        Ok(())
    }
}

impl Feature for Health {
    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        if !self.counters.is_idle() {
            let result = self.read_counters(context, frame);
            context.report(result);
        }
        if self.extent.is_idle() || !frame.should_render {
            return Ok(());
        }
        self.read_extent(context, frame)
    }

    fn session_ended(&mut self) {
        self.notices.lock().clear();
    }
}
