//! Descriptor heaps. There is one of each kind, so a command list sets them once.

use super::{Check, convert};
use crate::{Error, Result, SamplerDescriptor};
use parking_lot::Mutex;
use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};
use windows::Win32::Graphics::Direct3D12::*;

const VIEWS: u32 = 1 << 16;
const TARGETS: u32 = 4096;

pub(super) struct Heap {
    pub(super) raw: ID3D12DescriptorHeap,
    cpu: usize,
    gpu: u64,
    step: usize,
    /// In order, and never adjacent.
    free: Mutex<Vec<Range<u32>>>,
    allocations: AtomicU64,
}

impl Heap {
    fn new(
        device: &ID3D12Device,
        kind: D3D12_DESCRIPTOR_HEAP_TYPE,
        count: u32,
    ) -> Result<Arc<Self>> {
        let visible = matches!(
            kind,
            D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV | D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER
        );
        let flags =
            if visible { D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE } else { Default::default() };
        let description = D3D12_DESCRIPTOR_HEAP_DESC {
            Type: kind,
            NumDescriptors: count,
            Flags: flags,
            NodeMask: 0,
        };
        // SAFETY: The count is within every device's limit, and only a visible heap has a GPU address.
        unsafe {
            let raw: ID3D12DescriptorHeap =
                device.CreateDescriptorHeap(&description).check("CreateDescriptorHeap")?;
            Ok(Arc::new(Self {
                cpu: raw.GetCPUDescriptorHandleForHeapStart().ptr,
                gpu: if visible { raw.GetGPUDescriptorHandleForHeapStart().ptr } else { 0 },
                step: device.GetDescriptorHandleIncrementSize(kind) as usize,
                free: Mutex::new(Vec::from_iter(Some(0..count))),
                allocations: AtomicU64::new(0),
                raw,
            }))
        }
    }

    pub(super) fn allocate(self: &Arc<Self>, count: usize) -> Result<Descriptors> {
        let mut free = self.free.lock();
        let index = free.iter().position(|range| range.len() >= count).ok_or(Error::OutOfMemory)?;
        self.allocations.fetch_add(1, Relaxed);
        let start = free[index].start;
        free[index].start += count as u32;
        if free[index].is_empty() {
            free.remove(index);
        }
        Ok(Descriptors { heap: self.clone(), range: start..start + count as u32 })
    }
}

/// One or more descriptors in a row, which are freed when dropped.
pub(super) struct Descriptors {
    heap: Arc<Heap>,
    range: Range<u32>,
}

impl Descriptors {
    fn offset(&self, index: usize) -> usize {
        (self.range.start as usize + index) * self.heap.step
    }

    pub(super) fn cpu(&self, index: usize) -> D3D12_CPU_DESCRIPTOR_HANDLE {
        D3D12_CPU_DESCRIPTOR_HANDLE { ptr: self.heap.cpu + self.offset(index) }
    }

    pub(super) fn gpu(&self, index: usize) -> D3D12_GPU_DESCRIPTOR_HANDLE {
        D3D12_GPU_DESCRIPTOR_HANDLE { ptr: self.heap.gpu + self.offset(index) as u64 }
    }
}

impl Drop for Descriptors {
    fn drop(&mut self) {
        let mut free = self.heap.free.lock();
        let index = free.partition_point(|range| range.start < self.range.start);
        free.insert(index, self.range.clone());
        free.dedup_by(|next, range| {
            let adjacent = range.end == next.start;
            if adjacent {
                range.end = next.end;
            }
            adjacent
        });
    }
}

pub(super) struct Heaps {
    pub(super) views: Arc<Heap>,
    pub(super) samplers: Arc<Heap>,
    pub(super) color_targets: Arc<Heap>,
    pub(super) depth_targets: Arc<Heap>,
    /// Only 2,048 samplers fit, so groups with the same ones share a table.
    sampler_tables: Mutex<Vec<(Vec<SamplerDescriptor>, Descriptors)>>,
}

impl Heaps {
    pub(super) fn new(device: &ID3D12Device) -> Result<Self> {
        Ok(Self {
            views: Heap::new(device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, VIEWS)?,
            samplers: Heap::new(
                device,
                D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER,
                D3D12_MAX_SHADER_VISIBLE_SAMPLER_HEAP_SIZE,
            )?,
            color_targets: Heap::new(device, D3D12_DESCRIPTOR_HEAP_TYPE_RTV, TARGETS)?,
            depth_targets: Heap::new(device, D3D12_DESCRIPTOR_HEAP_TYPE_DSV, TARGETS)?,
            sampler_tables: Mutex::default(),
        })
    }

    /// Samplers do not count, since theirs are never freed.
    pub(super) fn allocations(&self) -> u64 {
        let heaps = [&self.views, &self.color_targets, &self.depth_targets];
        heaps.iter().map(|heap| heap.allocations.load(Relaxed)).sum()
    }

    pub(super) fn sampler_table(
        &self,
        device: &ID3D12Device,
        samplers: &[SamplerDescriptor],
    ) -> Result<D3D12_GPU_DESCRIPTOR_HANDLE> {
        let mut tables = self.sampler_tables.lock();
        if let Some((_, table)) = tables.iter().find(|(other, _)| other == samplers) {
            return Ok(table.gpu(0));
        }
        let table = self.samplers.allocate(samplers.len())?;
        for (index, sampler) in samplers.iter().enumerate() {
            // SAFETY: The descriptor is new, and of the sampler heap.
            unsafe { device.CreateSampler(&convert::sampler(sampler), table.cpu(index)) };
        }
        Ok(tables.push_mut((samplers.to_vec(), table)).1.gpu(0))
    }
}
