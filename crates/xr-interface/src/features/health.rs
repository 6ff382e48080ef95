use crate::PerformanceDomain;
use std::sync::Arc;

/// What the runtime says about heat and load. Where it says nothing, every level is normal and
/// frames have no such data.
pub trait XRHealth: Send + Sync {
    /// The level of the latest [`PerformanceNotice`] of this session on a subject.
    fn level(&self, domain: PerformanceDomain, subject: NoticeSubject) -> NoticeLevel;

    /// Starts or stops giving each frame [`Counters`] as its [data](crate::FrameState::data).
    fn set_counters(&self, enabled: bool);

    /// Starts or stops giving frames a [`RecommendedExtent`] as their data.
    fn set_recommended_extent(&self, enabled: bool);
}

/// The event that says that a processor's level has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "XrEventDataPerfSettingsEXT")]
pub struct PerformanceNotice {
    /// The processor.
    pub domain: PerformanceDomain,
    /// What about it.
    pub subject: NoticeSubject,
    /// The new level.
    pub level: NoticeLevel,
}

impl PerformanceNotice {
    /// For implementations.
    pub fn new(domain: PerformanceDomain, subject: NoticeSubject, level: NoticeLevel) -> Self {
        Self { domain, subject, level }
    }
}

/// What a [`PerformanceNotice`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoticeSubject {
    /// The runtime's own work on the layers.
    Compositing,
    /// The engine's frames.
    Rendering,
    /// Heat.
    Thermal,
}

/// How bad things are, from good to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NoticeLevel {
    /// Nothing needs doing.
    #[default]
    Normal,
    /// Near a limit: do less.
    Warning,
    /// Past it: the runtime is throttling, or dropping frames.
    Impaired,
}

/// The size in pixels at which the runtime would have each view drawn now, given heat and load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
#[doc(alias = "XrRecommendedLayerResolutionMETA")]
pub struct RecommendedExtent(pub [u32; 2]);

/// The runtime's measurements. They are for showing and logging: runtimes ask that a program does
/// not act on them.
#[derive(Clone, Debug)]
#[doc(alias = "XR_META_performance_metrics")]
pub struct Counters(Arc<Vec<Counter>>);

impl Counters {
    /// For implementations.
    pub fn new(counters: Arc<Vec<Counter>>) -> Self {
        Self(counters)
    }
}

impl std::ops::Deref for Counters {
    type Target = [Counter];

    fn deref(&self) -> &[Counter] {
        &self.0
    }
}

/// One measurement.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Counter {
    /// The runtime's name for it, such as `/perfmetrics_meta/app/gpu_frametime`.
    pub name: Arc<str>,
    /// The latest value.
    pub value: f64,
    /// What that counts.
    pub unit: CounterUnit,
}

impl Counter {
    /// For implementations.
    pub fn new(name: Arc<str>, value: f64, unit: CounterUnit) -> Self {
        Self { name, value, unit }
    }
}

/// The unit of a [`Counter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum CounterUnit {
    Number,
    Percent,
    Milliseconds,
    Bytes,
    Hertz,
}
