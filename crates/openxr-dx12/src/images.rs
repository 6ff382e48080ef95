use openxr_common::{NativeImage, enumerate, sys};
use std::ptr;
use xr_interface::{NativeHandle, Result};

/// The runtime keeps its own references to the resources, and none is added or released here.
pub(crate) fn list(
    list: &dyn Fn(u32, &mut u32, *mut sys::SwapchainImageBaseHeader) -> sys::Result,
) -> Result<Vec<NativeImage>> {
    let blank = sys::SwapchainImageD3D12KHR {
        ty: sys::SwapchainImageD3D12KHR::TYPE,
        next: ptr::null_mut(),
        texture: ptr::null_mut(),
    };
    let images = enumerate("xrEnumerateSwapchainImages", blank, |capacity, count, items| {
        list(capacity, count, items.cast())
    })?;
    Ok(images.iter().map(|image| NativeImage::new(NativeHandle::from_ptr(image.texture))).collect())
}
