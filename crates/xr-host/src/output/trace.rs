//! `--trace`: `profiling` scopes and GPU times in Chrome's trace format, written as they happen.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufWriter, IntoInnerError, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde::Serialize;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::DefaultGuard;
use tracing::{Metadata, Subscriber};
use xr_interface::OutputFile;

/// A trace file that any thread can add to.
#[derive(Clone)]
pub(crate) struct Trace(Arc<Mutex<Writer>>);

struct Writer {
    /// `None` once the trace is complete.
    file: Option<BufWriter<OutputFile>>,
    error: Option<io::Error>,
    start: Instant,
    threads: HashMap<ThreadId, usize>,
    /// A span's id is its name's place in here, plus one.
    names: Vec<&'static str>,
}

#[derive(Serialize)]
struct Event<'a, Args> {
    name: &'a str,
    ph: char,
    ts: f64,
    pid: u32,
    tid: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Args>,
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1000.0
}

impl Trace {
    pub(crate) fn create(path: &Path, process: &str) -> Result<Self> {
        let mut file =
            BufWriter::new(OutputFile::create(path).with_context(|| super::cannot_write(path))?);
        write!(file, r#"{{"traceEvents":[{{"name":"process_name","ph":"M","pid":1,"#)?;
        write!(file, r#""args":{{"name":{}}}}}"#, serde_json::to_string(process)?)?;
        Ok(Self(Arc::new(Mutex::new(Writer {
            file: Some(file),
            error: None,
            start: Instant::now(),
            threads: HashMap::new(),
            names: Vec::new(),
        }))))
    }

    /// Records the calling thread's scopes for as long as the guard lives.
    pub(crate) fn follow_thread(&self) -> DefaultGuard {
        tracing::subscriber::set_default(self.clone())
    }

    /// GPU times are counters, because their clock is not the CPU's.
    #[inline(never)]
    pub(super) fn add_gpu_times(&self, stats: &rpi::FrameStats) {
        let Some(frame) = stats.gpu_time else { return };
        let passes = stats.passes.iter().filter_map(|pass| Some((&*pass.name, pass.gpu_time?)));
        let passes: BTreeMap<_, _> =
            passes.map(|(name, time)| (name, microseconds(time))).collect();
        let mut writer = self.0.lock();
        writer.add("GPU frame", 'C', Some(BTreeMap::from([("us", microseconds(frame))])));
        writer.add("GPU passes", 'C', Some(passes));
    }

    pub(super) fn finish(self) -> Result<()> {
        let mut writer = self.0.lock();
        writer.error.take().map_or(Ok(()), Err)?;
        if let Some(mut file) = writer.file.take() {
            file.write_all(b"\n]}\n")?;
            file.into_inner().map_err(IntoInnerError::into_error)?.finish()?;
        }
        Ok(())
    }

    fn add_edge(&self, span: &Id, phase: char) {
        let mut writer = self.0.lock();
        let name = writer.names[span.into_u64() as usize - 1];
        writer.add(name, phase, None::<()>);
    }
}

impl Writer {
    fn add(&mut self, name: &str, phase: char, args: Option<impl Serialize>) {
        let (thread, next_id) = (thread::current(), self.threads.len() + 1);
        let tid = *self.threads.entry(thread.id()).or_insert(next_id);
        let ts = microseconds(self.start.elapsed());
        if tid == next_id {
            let args = thread.name().map(|name| BTreeMap::from([("name", name)]));
            self.write(&Event { name: "thread_name", ph: 'M', ts, pid: 1, tid, args });
        }
        self.write(&Event { name, ph: phase, ts, pid: 1, tid, args });
    }

    fn write(&mut self, event: &impl Serialize) {
        let Some(file) = &mut self.file else { return };
        let written = file.write_all(b",\n").and_then(|()| Ok(serde_json::to_writer(file, event)?));
        if let Err(error) = written {
            (self.file, self.error) = (None, Some(error));
        }
    }
}

impl Subscriber for Trace {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_span()
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let (names, name) = (&mut self.0.lock().names, span.metadata().name());
        let index = names.iter().position(|&known| known == name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        });
        Id::from_u64(index as u64 + 1)
    }

    fn enter(&self, span: &Id) {
        self.add_edge(span, 'B');
    }

    fn exit(&self, span: &Id) {
        self.add_edge(span, 'E');
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &tracing::Event<'_>) {}
}
