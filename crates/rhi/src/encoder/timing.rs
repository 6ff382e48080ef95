//! Scopes: debug labels, GPU time and fragment counts.

use super::Encoder;
use crate::{
    FRAMES_IN_FLIGHT, Result,
    backend::{MAX_TIMESTAMPS, Query},
};
use std::{ops::Range, time::Duration};

/// Timestamps that scopes leave free, so that what has begun can end.
const RESERVED_TIMESTAMPS: u32 = 64;
/// Deeper scopes are only labels.
const MAX_TIMED_DEPTH: usize = 6;

/// What the GPU measures, as far as its [`Capabilities`](crate::Capabilities) go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profiling {
    /// Nothing, at no cost.
    #[default]
    Off,
    /// The time of each frame and scope.
    Time,
    /// Those, and each outermost scope's fragment shader invocations.
    TimeAndFragments,
}

/// What the GPU measured in one scope.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScopeTiming {
    /// The scope's name.
    pub name: String,
    /// When it began, from the frame's first command.
    pub start: Duration,
    /// How long it took. Inside a render pass a tiled GPU's figure means little.
    pub duration: Duration,
    /// Its fragment shader invocations in all views, if they were counted.
    pub fragment_invocations: Option<u64>,
}

/// What the GPU measured in one frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameTimings {
    /// The frame's [number](Encoder::frame).
    pub frame: u64,
    /// The time that its submissions took together.
    pub gpu: Duration,
    scopes: Reused<ScopeTiming>,
}

impl FrameTimings {
    /// Its scopes, in the order in which they began. About the first hundred are measured.
    pub fn scopes(&self) -> &[ScopeTiming] {
        self.scopes.as_slice()
    }
}

/// A list that keeps its cleared items, and so the memory of their names.
#[derive(Clone, Debug, Default)]
struct Reused<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Default> Reused<T> {
    fn next(&mut self) -> &mut T {
        self.len += 1;
        if self.items.len() < self.len {
            self.items.push(T::default());
        }
        &mut self.items[self.len - 1]
    }

    fn as_slice(&self) -> &[T] {
        &self.items[..self.len]
    }
}

#[derive(Default)]
struct Scope {
    name: String,
    timestamps: [u32; 2],
    counts: Option<Range<u32>>,
}

/// The queries of one frame in flight.
#[derive(Default)]
struct Queries {
    frame: u64,
    profiling: Profiling,
    timestamps: u32,
    counts: u32,
    /// The first and last timestamp of each submission.
    spans: Vec<[u32; 2]>,
    scopes: Reused<Scope>,
}

#[derive(Default)]
pub(super) struct Timer {
    profiling: Profiling,
    slots: [Queries; FRAMES_IN_FLIGHT],
    /// Each open scope, and its place in the frame's list if it is measured.
    open: Vec<Option<usize>>,
    span_open: bool,
    ticks: Vec<u64>,
    counts: Vec<u64>,
    latest: Option<FrameTimings>,
}

impl Timer {
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn begin_frame(&mut self, slot: usize, frame: u64) {
        let queries = &mut self.slots[slot];
        (queries.frame, queries.profiling) = (frame, self.profiling);
        (queries.timestamps, queries.counts, queries.scopes.len) = (0, 0, 0);
        queries.spans.clear();
    }
}

impl Encoder {
    /// Sets what is measured, from the next frame on.
    pub fn set_profiling(&mut self, profiling: Profiling) {
        let capabilities = self.device.capabilities();
        self.timer.profiling = match profiling {
            _ if !capabilities.timestamps => Profiling::Off,
            Profiling::TimeAndFragments if !capabilities.fragment_statistics => Profiling::Time,
            other => other,
        };
    }

    /// The newest measured frame that the GPU is known to have finished: the one
    /// [`FRAMES_IN_FLIGHT`] back, or the current one after [`wait_idle`](Self::wait_idle).
    pub fn timings(&self) -> Option<&FrameTimings> {
        self.timer.latest.as_ref()
    }

    /// Begins a named stretch of commands, for debuggers and for [`timings`](Self::timings). It
    /// ends with the submission at the latest.
    pub fn begin_scope(&mut self, name: &str) {
        self.end_pass();
        self.open_scope(name);
    }

    /// Ends the scope that began last.
    pub fn end_scope(&mut self) {
        self.end_pass();
        self.close_scope();
    }

    #[inline]
    pub(super) fn open_scope(&mut self, name: &str) {
        let slot = self.slot();
        if self.device.0.labels || self.timer.slots[slot].profiling != Profiling::Off {
            self.open_observed_scope(name, slot);
        }
    }

    #[inline(never)]
    fn open_observed_scope(&mut self, name: &str, slot: usize) {
        if let Err(error) = self.open_commands() {
            return self.note_mistake(error);
        }
        self.begin_label(name);
        let (depth, queries) = (self.timer.depth(), &self.timer.slots[slot]);
        let measured = self.timer.span_open
            && depth < MAX_TIMED_DEPTH
            && queries.timestamps + RESERVED_TIMESTAMPS < MAX_TIMESTAMPS;
        self.timer.open.push(measured.then_some(queries.scopes.len));
        if !measured {
            return;
        }
        let start = self.timestamp();
        let queries = &mut self.timer.slots[slot];
        // Only one count can run at a time.
        let counted = depth == 0 && queries.profiling == Profiling::TimeAndFragments;
        let counts = counted.then(|| queries.counts..queries.counts + self.raw.query_stride());
        if let Some(counts) = &counts {
            self.raw.begin_counting(counts.start);
            queries.counts = counts.end;
        }
        let scope = queries.scopes.next();
        name.clone_into(&mut scope.name);
        (scope.timestamps, scope.counts) = ([start; 2], counts);
    }

    pub(super) fn close_scope(&mut self) {
        let Some(measured) = self.timer.open.pop() else { return };
        if let Some(index) = measured {
            let end = self.timestamp();
            let scope = &mut self.timer.slots[self.slot()].scopes.items[index];
            scope.timestamps[1] = end;
            if let Some(counts) = &scope.counts {
                self.raw.end_counting(counts.start);
            }
        }
        self.end_label();
    }

    pub(super) fn end_scopes_above(&mut self, depth: usize) {
        while self.timer.depth() > depth {
            self.close_scope();
        }
    }

    pub(super) fn begin_span(&mut self) -> Result<()> {
        let slot = self.slot();
        let Queries { profiling, timestamps, .. } = self.timer.slots[slot];
        if profiling == Profiling::Off || timestamps + RESERVED_TIMESTAMPS >= MAX_TIMESTAMPS {
            return Ok(());
        }
        if timestamps == 0 {
            self.raw.reset_queries(Query::Timestamp)?;
            if profiling == Profiling::TimeAndFragments {
                self.raw.reset_queries(Query::Fragments)?;
            }
        }
        let start = self.timestamp();
        self.timer.slots[slot].spans.push([start; 2]);
        self.timer.span_open = true;
        Ok(())
    }

    pub(super) fn end_span(&mut self) {
        if std::mem::take(&mut self.timer.span_open) {
            let end = self.timestamp();
            if let Some(span) = self.timer.slots[self.slot()].spans.last_mut() {
                span[1] = end;
            }
        }
    }

    #[inline(never)]
    fn timestamp(&mut self) -> u32 {
        let next = &mut self.timer.slots[self.slot()].timestamps;
        let index = *next;
        *next += self.raw.query_stride();
        self.raw.write_timestamp(index);
        index
    }

    /// Takes the results of a slot that the GPU has finished, unless newer ones are known.
    #[inline]
    pub(super) fn read_timings(&mut self, slot: usize) -> Result<()> {
        if self.timer.slots[slot].spans.is_empty() { Ok(()) } else { self.read_spans(slot) }
    }

    #[inline(never)]
    fn read_spans(&mut self, slot: usize) -> Result<()> {
        let Timer { slots, ticks, counts, latest, .. } = &mut self.timer;
        let queries = &slots[slot];
        let [first, _] = queries.spans[0];
        if latest.as_ref().is_some_and(|latest| latest.frame > queries.frame) {
            return Ok(());
        }
        ticks.resize(queries.timestamps as usize, 0);
        counts.resize(queries.counts as usize, 0);
        self.device.attempt(|| self.raw.read_queries(slot, Query::Timestamp, ticks))?;
        if !counts.is_empty() {
            self.device.attempt(|| self.raw.read_queries(slot, Query::Fragments, counts))?;
        }
        let period = self.device.0.adapter.nanoseconds_per_tick;
        let between = |[from, to]: [u32; 2]| {
            let elapsed = ticks[to as usize].saturating_sub(ticks[from as usize]);
            Duration::from_nanos((elapsed as f64 * period) as u64)
        };
        let timings = latest.get_or_insert_default();
        timings.frame = queries.frame;
        timings.gpu = queries.spans.iter().copied().map(between).sum();
        timings.scopes.len = 0;
        for scope in queries.scopes.as_slice() {
            let timing = timings.scopes.next();
            timing.name.clone_from(&scope.name);
            timing.start = between([first, scope.timestamps[0]]);
            timing.duration = between(scope.timestamps);
            timing.fragment_invocations =
                scope.counts.clone().map(|views| views.map(|view| counts[view as usize]).sum());
        }
        Ok(())
    }
}
