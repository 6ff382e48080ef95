//! The window. An image is given only when DXGI has room for another frame, so that presenting it
//! cannot block.

use super::{Check, Shared, queue::Timeline, resource::Image};
use crate::{
    Error, Format, Pacing, Result, Window,
    backend::{self, Acquired, Raw, State},
};
use raw_window_handle::RawWindowHandle;
use std::{
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    sync::Arc,
};
use windows::{
    Win32::{
        Foundation::{HANDLE, HWND, WAIT_OBJECT_0},
        Graphics::Dxgi::{Common::*, *},
        System::Threading::WaitForSingleObject,
    },
    core::Interface,
};

const IMAGES: u32 = 3;
const FLAGS: DXGI_SWAP_CHAIN_FLAG = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
/// A flip-model swapchain cannot be sRGB, but views of it can.
const STORED_FORMAT: DXGI_FORMAT = DXGI_FORMAT_R8G8B8A8_UNORM;

pub(super) struct Surface {
    shared: Arc<Shared>,
    raw: IDXGISwapChain3,
    /// Signalled each time that there is room for a frame.
    room: OwnedHandle,
    _window: Arc<dyn Window>,
}

impl Surface {
    pub(super) fn new(shared: &Arc<Shared>, window: Arc<dyn Window>) -> Result<Self> {
        let RawWindowHandle::Win32(handle) =
            window.window_handle().map_err(backend::no_handle)?.as_raw()
        else {
            return Err(Error::Unsupported("Direct3D 12 can only show a Win32 window".into()));
        };
        let hwnd = HWND(handle.hwnd.get() as _);
        let description = DXGI_SWAP_CHAIN_DESC1 {
            Width: 1,
            Height: 1,
            Format: STORED_FORMAT,
            SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
            BufferUsage: DXGI_USAGE_RENDER_TARGET_OUTPUT,
            BufferCount: IMAGES,
            SwapEffect: DXGI_SWAP_EFFECT_FLIP_DISCARD,
            Flags: FLAGS.0 as u32,
            ..Default::default()
        };
        // SAFETY: `Self` keeps the window alive, and the waitable handle is ours to close.
        unsafe {
            let raw: IDXGISwapChain3 = (shared.factory.CreateSwapChainForHwnd(
                &shared.queue,
                hwnd,
                &description,
                None,
                None,
            ))
            .and_then(|swapchain| swapchain.cast())
            .check("CreateSwapChainForHwnd")?;
            // Exclusive full screen would pace the loop. Failing to forbid it harms nothing else.
            let _ = shared.factory.MakeWindowAssociation(hwnd, DXGI_MWA_NO_ALT_ENTER);
            raw.SetMaximumFrameLatency(IMAGES - 1).check("SetMaximumFrameLatency")?;
            let room = OwnedHandle::from_raw_handle(raw.GetFrameLatencyWaitableObject().0);
            Ok(Self { shared: shared.clone(), raw, room, _window: window })
        }
    }
}

impl backend::Surface for Surface {
    fn format(&self) -> Format {
        Format::Rgba8Srgb
    }

    fn configure(&mut self, extent: [u32; 2], _: Pacing) -> Result<Option<backend::Swapchain>> {
        // SAFETY: The call fails if an old image is still held.
        unsafe { self.raw.ResizeBuffers(IMAGES, extent[0], extent[1], STORED_FORMAT, FLAGS) }
            .check("ResizeBuffers")?;
        let info = backend::Swapchain::info(self.format(), extent);
        let image = |index| {
            // SAFETY: The swapchain has this many.
            let raw = unsafe { self.raw.GetBuffer(index) }.check("IDXGISwapChain::GetBuffer")?;
            Ok(Box::new(Arc::new(Image::borrowed(&self.shared, raw, &info, State::Present))) as Raw)
        };
        let images = (0..IMAGES).map(image).collect::<Result<_>>()?;
        Ok(Some(backend::Swapchain { info, images }))
    }

    fn acquire(&mut self, pacing: Pacing) -> Result<Acquired> {
        let timeout = backend::patience(pacing).as_millis() as u32;
        // SAFETY: The handle is open, and the swapchain live.
        unsafe {
            if WaitForSingleObject(HANDLE(self.room.as_raw_handle()), timeout) != WAIT_OBJECT_0 {
                return Ok(Acquired::NotReady);
            }
            Ok(Acquired::Image(self.raw.GetCurrentBackBufferIndex() as usize))
        }
    }

    fn present(&mut self, pacing: Pacing) -> Result<bool> {
        let interval = u32::from(pacing == Pacing::Display);
        // SAFETY: A submission leaves the current image in the state for presenting.
        unsafe { self.raw.Present(interval, DXGI_PRESENT::default()) }
            .ok()
            .check("IDXGISwapChain::Present")?;
        Ok(true)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // The swapchain must outlive the presents that are queued.
        let _ =
            Timeline::new(&self.shared).and_then(|mut timeline| timeline.wait_idle(&self.shared));
    }
}
