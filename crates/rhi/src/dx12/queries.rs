//! Timestamps and fragment counts.

use super::{
    Shared, binding,
    commands::{Argument, Command},
    pipeline, receive,
    recorder::Recorder,
    resource::Buffer,
};
use crate::{
    BufferUsage, Result,
    backend::{Heap, MAX_TIMESTAMPS, Query},
};
use std::{ops::Range, sync::Arc};
use windows::Win32::Graphics::Direct3D12::*;

type Statistics = D3D12_QUERY_DATA_PIPELINE_STATISTICS;

struct Pool {
    heap: ID3D12QueryHeap,
    results: Buffer,
    kind: D3D12_QUERY_TYPE,
    /// The bytes of one query's result, and where our figure lies in them.
    stride: usize,
    offset: usize,
    /// The queries that the list being recorded has ended.
    unresolved: Range<u32>,
}

/// A frame slot's pools, each made when first used.
#[derive(Default)]
pub(super) struct Queries([Option<Pool>; 2]);

impl Queries {
    pub(super) fn reset(&mut self, shared: &Arc<Shared>, query: Query) -> Result<()> {
        if let Some(pool) = &mut self.0[query as usize] {
            pool.unresolved = 0..0;
            return Ok(());
        }
        let (heap_kind, kind, stride, offset) = match query {
            Query::Timestamp => (D3D12_QUERY_HEAP_TYPE_TIMESTAMP, D3D12_QUERY_TYPE_TIMESTAMP, 8, 0),
            Query::Fragments => (
                D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS,
                D3D12_QUERY_TYPE_PIPELINE_STATISTICS,
                size_of::<Statistics>(),
                std::mem::offset_of!(Statistics, PSInvocations),
            ),
        };
        let description =
            D3D12_QUERY_HEAP_DESC { Type: heap_kind, Count: MAX_TIMESTAMPS, NodeMask: 0 };
        // SAFETY: Every device has both kinds.
        let heap = receive("CreateQueryHeap", |out| unsafe {
            shared.raw.CreateQueryHeap(&description, out)
        })?;
        let size = u64::from(MAX_TIMESTAMPS) * stride as u64;
        let results =
            Buffer::new(shared, "query results", size, BufferUsage::empty(), Heap::Readback)?;
        self.0[query as usize] =
            Some(Pool { heap, results, kind, stride, offset, unresolved: 0..0 });
        Ok(())
    }

    pub(super) fn begin(&self, recorder: &mut Recorder, query: Query, index: u32) {
        if let Some(pool) = &self.0[query as usize] {
            recorder.push(Command::BeginQuery((&pool.heap).into(), pool.kind, index));
        }
    }

    pub(super) fn end(&mut self, recorder: &mut Recorder, query: Query, index: u32) {
        if let Some(pool) = &mut self.0[query as usize] {
            recorder.push(Command::EndQuery((&pool.heap).into(), pool.kind, index));
            pool.unresolved.end = index + 1;
        }
    }

    /// Copies out the results of the queries that this list has ended.
    pub(super) fn resolve(&mut self, recorder: &mut Recorder) {
        for pool in self.0.iter_mut().flatten().filter(|pool| !pool.unresolved.is_empty()) {
            let Range { start, end } = pool.unresolved;
            let offset = u64::from(start) * pool.stride as u64;
            recorder.push(Command::ResolveQueries {
                heap: (&pool.heap).into(),
                kind: pool.kind,
                first: start,
                count: end - start,
                to: ((&pool.results.raw).into(), offset),
            });
            pool.unresolved.start = end;
        }
    }

    pub(super) fn read(&self, query: Query, results: &mut [u64]) -> Result<()> {
        let Some(Pool { results: buffer, stride, offset, .. }) = &self.0[query as usize] else {
            return Ok(());
        };
        let Some(start) = buffer.map(results.len() * stride)? else { return Ok(()) };
        // SAFETY: The GPU has written these results, which are aligned and within the mapping.
        unsafe {
            for (index, result) in results.iter_mut().enumerate() {
                *result = start.byte_add(index * stride + offset).cast::<u64>().read();
            }
            buffer.raw.Unmap(0, Some(&D3D12_RANGE::default()));
        }
        Ok(())
    }
}

/// A dispatch that does nothing. Under Wine, lavapipe crashes in a statistics query that follows
/// root constants, unless the command list has run a compute shader.
pub(super) struct Primer {
    root: ID3D12RootSignature,
    pipeline: ID3D12PipelineState,
}

impl Primer {
    pub(super) fn new(shared: &Shared) -> Result<Self> {
        let text = "[numthreads(1, 1, 1)] void main() {}";
        let code = pipeline::compile("primer", text, "main", pipeline::COMPUTE)?;
        // SAFETY: There are no tables.
        let root = unsafe { binding::root_signature(shared, &[]) }?;
        Ok(Self { pipeline: pipeline::create_compute(shared, "primer", &root, &code)?, root })
    }

    pub(super) fn run(&self, recorder: &mut Recorder) {
        let argument = Argument::Signature((&self.root).into());
        recorder.push(Command::Root { compute: true, argument });
        recorder.push(Command::Pipeline((&self.pipeline).into()));
        recorder.push(Command::Dispatch([1; 3]));
    }
}
