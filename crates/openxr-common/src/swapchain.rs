use crate::{
    ChainPoint, Check, Graphics, NativeImage, convert, extensions::foveation, owners::SessionOwner,
    raw::Blank,
};
use openxr::sys::{self as sys, Handle, SwapchainUsageFlags as Usage};
use std::{ptr, sync::Arc, time::Duration};
use xr_core::backend::{Swapchain, SwapchainDescriptor};
use xr_interface::{
    Error, Format, Foveation, ImageDescriptor, ImageState, ImageUsage, Result, ResultCode,
};

const USAGES: [(ImageUsage, Usage); 6] = [
    (ImageUsage::COLOR_TARGET, Usage::COLOR_ATTACHMENT),
    (ImageUsage::DEPTH_TARGET, Usage::DEPTH_STENCIL_ATTACHMENT),
    (ImageUsage::STORAGE, Usage::UNORDERED_ACCESS),
    (ImageUsage::COPY_SRC, Usage::TRANSFER_SRC),
    (ImageUsage::COPY_DST, Usage::TRANSFER_DST),
    (ImageUsage::SAMPLED, Usage::SAMPLED),
];

pub(crate) struct OpenXrSwapchain {
    pub(crate) handle: sys::Swapchain,
    /// What every image has in common.
    pattern: ImageDescriptor,
    images: Vec<NativeImage>,
    session: Arc<SessionOwner>,
}

impl OpenXrSwapchain {
    pub(crate) fn new<G: Graphics>(
        session: Arc<SessionOwner>,
        descriptor: &SwapchainDescriptor,
    ) -> Result<Self> {
        let mut pattern = ImageDescriptor::new(descriptor.format, descriptor.extent);
        // An image changes hands in its attachment state, which it can only have as an attachment.
        pattern.usage |= descriptor.usage;
        pattern.layers = descriptor.layers;
        pattern.samples = descriptor.samples;
        pattern.mutable_format =
            descriptor.view_formats.iter().any(|&format| format != descriptor.format);
        pattern.subsampled =
            descriptor.subsampled && session.instance.raw.is_enabled(foveation::IMAGE_FLAGS);

        let handle = create(&session, &pattern, G::format_code(pattern.format), descriptor)?;
        if pattern.subsampled {
            log::info!("the views are drawn to subsampled images");
        }
        let mut swapchain = Self { handle, pattern, images: Vec::new(), session };
        let list = swapchain.session.core().enumerate_swapchain_images;
        // SAFETY: the swapchain is live, and the binding passes that many of its own image structures.
        let list =
            |capacity, count: &mut u32, images| unsafe { list(handle, capacity, count, images) };
        swapchain.images = G::images(&list, descriptor.density_maps)?;
        if swapchain.images.is_empty() || swapchain.images.iter().any(|image| image.handle.0 == 0) {
            return Err(Error::new(
                ResultCode::Fail,
                "xrEnumerateSwapchainImages gave no images, or a null one",
            ));
        }
        Ok(swapchain)
    }
}

fn create(
    session: &SessionOwner,
    pattern: &ImageDescriptor,
    format: i64,
    descriptor: &SwapchainDescriptor,
) -> Result<sys::Swapchain> {
    let used = USAGES.iter().filter(|(ours, _)| pattern.usage.contains(*ours));
    let mutable = if pattern.mutable_format { Usage::MUTABLE_FORMAT } else { Usage::EMPTY };
    let face_count = if descriptor.is_cube { 6 } else { 1 };
    let mut hooks = session.instance.hooks.lock();
    let info = sys::SwapchainCreateInfo {
        next: hooks.chain(ChainPoint::Swapchain(descriptor), ptr::null()),
        create_flags: if descriptor.is_static {
            sys::SwapchainCreateFlags::STATIC_IMAGE
        } else {
            Default::default()
        },
        usage_flags: used.fold(mutable, |flags, &(_, flag)| flags | flag),
        format,
        sample_count: pattern.samples,
        width: pattern.extent[0],
        height: pattern.extent[1],
        face_count,
        array_size: pattern.layers / face_count,
        mip_count: 1,
        ..Blank::blank()
    };
    let mut handle = sys::Swapchain::NULL;
    // SAFETY: the session is live, and `info` and the hooks' chain outlive the call.
    unsafe { (session.core().create_swapchain)(session.handle, &info, &mut handle) }
        .check("xrCreateSwapchain")?;
    Ok(handle)
}

impl Swapchain for OpenXrSwapchain {
    fn images(&self) -> Vec<ImageDescriptor> {
        let describe = |image: &NativeImage| {
            let mut descriptor = self.pattern;
            descriptor.handle = image.handle;
            descriptor
        };
        self.images.iter().map(describe).collect()
    }

    fn density_maps(&self) -> Vec<ImageDescriptor> {
        // The extension names neither a format nor a layout. These are the ones that Vulkan
        // guarantees for density maps.
        let describe = |image: &NativeImage| {
            let (handle, extent) = image.density_map?;
            let mut map = ImageDescriptor::new(Format::Rg8Unorm, extent);
            (map.handle, map.layers) = (handle, self.pattern.layers);
            (map.usage, map.release_state) = (ImageUsage::empty(), ImageState::DensityMap);
            Some(map)
        };
        self.images.iter().map(describe).collect::<Option<_>>().unwrap_or_default()
    }

    fn acquire(&mut self) -> Result<usize> {
        let mut index = 0;
        // SAFETY: the swapchain is live, and the system holds the queue.
        unsafe {
            (self.session.core().acquire_swapchain_image)(self.handle, &Blank::blank(), &mut index)
        }
        .check("xrAcquireSwapchainImage")?;
        Ok(index as usize)
    }

    fn wait(&mut self, timeout: Duration) -> Result<bool> {
        let info = sys::SwapchainImageWaitInfo {
            timeout: convert::xr_duration(timeout),
            ..Blank::blank()
        };
        // SAFETY: the swapchain is live, and `info` outlives the call.
        let result = unsafe { (self.session.core().wait_swapchain_image)(self.handle, &info) };
        Ok(result.check("xrWaitSwapchainImage")? != sys::Result::TIMEOUT_EXPIRED)
    }

    fn release(&mut self) -> Result<()> {
        // SAFETY: the swapchain is live, and the system holds the queue.
        let result =
            unsafe { (self.session.core().release_swapchain_image)(self.handle, &Blank::blank()) };
        result.check("xrReleaseSwapchainImage").map(drop)
    }

    fn set_foveation(&mut self, level: Foveation) -> Result<()> {
        foveation::set_level(self.session.raw(), self.handle, level)
    }
}

impl Drop for OpenXrSwapchain {
    fn drop(&mut self) {
        // SAFETY: the engine has let go of the images, and the session is still live.
        unsafe { (self.session.core().destroy_swapchain)(self.handle) }
            .log_failure("xrDestroySwapchain");
    }
}
