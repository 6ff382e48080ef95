//! The application's D3D12 device.

mod images;
mod read_back;

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::{Duration, Instant};

use windows::Win32::Foundation::HANDLE;
use windows::Win32::Graphics::Direct3D12::*;
use windows::Win32::Graphics::Dxgi::Common::*;
use windows::Win32::Graphics::Dxgi::{CreateDXGIFactory1, IDXGIFactory1};
use windows::core::Interface;

use super::{Api, Gpu, GpuResult, Images};
use crate::{Format, Quirks, SwapchainInfo};

/// An adapter's identifier: its low part, then its high part.
pub(crate) type Luid = (u32, i32);

pub(crate) struct Formats {
    pub typed: DXGI_FORMAT,
    typeless: DXGI_FORMAT,
}

pub(crate) fn formats(format: Format) -> Formats {
    let (typed, typeless) = match format {
        Format::Rgba8Srgb => (DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, DXGI_FORMAT_R8G8B8A8_TYPELESS),
        Format::Bgra8Srgb => (DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, DXGI_FORMAT_B8G8R8A8_TYPELESS),
        Format::Rgba8Unorm => (DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_TYPELESS),
        Format::Bgra8Unorm => (DXGI_FORMAT_B8G8R8A8_UNORM, DXGI_FORMAT_B8G8R8A8_TYPELESS),
        Format::Rgba16Float => (DXGI_FORMAT_R16G16B16A16_FLOAT, DXGI_FORMAT_R16G16B16A16_TYPELESS),
        Format::D32Float => (DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_R32_TYPELESS),
        Format::D24UnormS8 => (DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_R24G8_TYPELESS),
        Format::D16Unorm => (DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_R16_TYPELESS),
        Format::D32FloatS8 => (DXGI_FORMAT_D32_FLOAT_S8X24_UINT, DXGI_FORMAT_R32G8X24_TYPELESS),
        Format::Unknown(code) => (DXGI_FORMAT(code as i32), DXGI_FORMAT_UNKNOWN),
    };
    Formats { typed, typeless }
}

/// The adapter at a place in DXGI's list, if there is one.
pub(crate) fn adapter(place: usize) -> GpuResult<Option<Luid>> {
    // SAFETY: these calls take no pointers.
    unsafe {
        let factory: IDXGIFactory1 = CreateDXGIFactory1()?;
        let Ok(adapter) = factory.EnumAdapters1(place as u32) else { return Ok(None) };
        let luid = adapter.GetDesc1()?.AdapterLuid;
        Ok(Some((luid.LowPart, luid.HighPart)))
    }
}

/// It holds a reference to each, and gives both back when the session ends.
#[derive(Clone)]
pub(crate) struct Device {
    device: ID3D12Device,
    queue: ID3D12CommandQueue,
}

impl Device {
    /// `None` if either is null, or the queue is not a direct one.
    ///
    /// # Safety
    /// Each must be null or a live object of its type.
    pub(crate) unsafe fn adopt(device: *mut c_void, queue: *mut c_void) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let device = ID3D12Device::from_raw_borrowed(&device)?.clone();
            let queue = ID3D12CommandQueue::from_raw_borrowed(&queue)?.clone();
            (queue.GetDesc().Type == D3D12_COMMAND_LIST_TYPE_DIRECT)
                .then_some(Self { device, queue })
        }
    }

    pub(crate) fn adapter(&self) -> Luid {
        // SAFETY: the call takes no arguments.
        let luid = unsafe { self.device.GetAdapterLuid() };
        (luid.LowPart, luid.HighPart)
    }

    fn resource(
        &self,
        heap: D3D12_HEAP_TYPE,
        description: &D3D12_RESOURCE_DESC,
        state: D3D12_RESOURCE_STATES,
    ) -> GpuResult<ID3D12Resource> {
        let heap = D3D12_HEAP_PROPERTIES { Type: heap, ..Default::default() };
        let mut resource = None;
        // SAFETY: every pointer is to a live local.
        unsafe {
            let flags = D3D12_HEAP_FLAG_NONE;
            self.device.CreateCommittedResource(
                &heap,
                flags,
                description,
                state,
                None,
                &mut resource,
            )
        }?;
        Ok(resource.ok_or("no resource was made")?)
    }

    fn record(&self, record: impl FnOnce(&ID3D12GraphicsCommandList)) -> GpuResult<Commands> {
        let direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
        // SAFETY: the allocator is new, and is kept for as long as its list.
        unsafe {
            let allocator: ID3D12CommandAllocator = self.device.CreateCommandAllocator(direct)?;
            let list: ID3D12GraphicsCommandList =
                self.device.CreateCommandList(0, direct, &allocator, None)?;
            record(&list);
            list.Close()?;
            let fence = self.device.CreateFence(0, D3D12_FENCE_FLAG_NONE)?;
            Ok(Commands {
                list: [Some(list.cast()?)],
                _allocator: allocator,
                fence,
                runs: 0.into(),
            })
        }
    }
}

impl Gpu for Device {
    fn api(&self) -> Api {
        Api::D3d12
    }

    fn supports(&self, format: Format) -> bool {
        let mut support = D3D12_FEATURE_DATA_FORMAT_SUPPORT {
            Format: formats(format).typed,
            ..Default::default()
        };
        let size = size_of_val(&support) as u32;
        // SAFETY: the structure and its size are those of this feature.
        let answer = unsafe {
            self.device.CheckFeatureSupport(
                D3D12_FEATURE_FORMAT_SUPPORT,
                (&raw mut support).cast(),
                size,
            )
        };
        let attachment = D3D12_FORMAT_SUPPORT1_RENDER_TARGET | D3D12_FORMAT_SUPPORT1_DEPTH_STENCIL;
        answer.is_ok() && (support.Support1 & attachment).0 != 0
    }

    fn create_images(
        &self,
        info: &SwapchainInfo,
        count: u32,
        _: &Quirks,
    ) -> GpuResult<Option<Arc<dyn Images>>> {
        Ok(images::Swapchain::new(self, info, count)?.map(|images| Arc::new(images) as _))
    }
}

/// A command list that can run again and again. Dropping it waits for its last run.
struct Commands {
    list: [Option<ID3D12CommandList>; 1],
    _allocator: ID3D12CommandAllocator,
    fence: ID3D12Fence,
    runs: std::sync::atomic::AtomicU64,
}

impl Commands {
    fn run(&self, queue: &ID3D12CommandQueue) -> GpuResult {
        let run = self.runs.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1;
        // SAFETY: the list is closed, and what it uses outlives it. A D3D12 queue is thread-safe.
        unsafe {
            queue.ExecuteCommandLists(&self.list);
            Ok(queue.Signal(&self.fence, run)?)
        }
    }

    /// Whether the last run finished within `timeout` nanoseconds.
    fn wait(&self, timeout: u64) -> GpuResult<bool> {
        let run = self.runs.load(std::sync::atomic::Ordering::Relaxed);
        // SAFETY: the call takes no arguments.
        let finished = || unsafe { self.fence.GetCompletedValue() } >= run;
        if timeout >= i64::MAX as u64 && !finished() {
            // SAFETY: with no event, the call itself blocks.
            unsafe { self.fence.SetEventOnCompletion(run, HANDLE::default()) }?;
        }
        let start = Instant::now();
        while !finished() && start.elapsed() < Duration::from_nanos(timeout) {
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(finished())
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        if let Err(error) = self.wait(u64::MAX) {
            log::error!("waiting for the simulator's GPU work failed: {error}");
        }
    }
}

/// A pointer for one of D3D12's structures, which takes no reference.
fn borrowed(resource: &ID3D12Resource) -> ManuallyDrop<Option<ID3D12Resource>> {
    // SAFETY: the copy is never dropped, and the structures that hold it do not outlive `resource`.
    ManuallyDrop::new(Some(unsafe { ID3D12Resource::from_raw(resource.as_raw()) }))
}

fn transition(
    list: &ID3D12GraphicsCommandList,
    resource: &ID3D12Resource,
    [before, after]: [D3D12_RESOURCE_STATES; 2],
) {
    let transition = ManuallyDrop::new(D3D12_RESOURCE_TRANSITION_BARRIER {
        pResource: borrowed(resource),
        Subresource: D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
        StateBefore: before,
        StateAfter: after,
    });
    let barrier = D3D12_RESOURCE_BARRIER {
        Type: D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
        Flags: D3D12_RESOURCE_BARRIER_FLAG_NONE,
        Anonymous: D3D12_RESOURCE_BARRIER_0 { Transition: transition },
    };
    // SAFETY: only `Device::record` hands out a list, while it is recording.
    unsafe { list.ResourceBarrier(&[barrier]) };
}

/// The state in which OpenXR hands an image over, and wants it back.
fn resting_state(format: Format) -> D3D12_RESOURCE_STATES {
    if format.is_depth() {
        D3D12_RESOURCE_STATE_DEPTH_WRITE
    } else {
        D3D12_RESOURCE_STATE_RENDER_TARGET
    }
}
