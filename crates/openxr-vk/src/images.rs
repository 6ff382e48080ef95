use openxr_common::{Check, NativeImage, enumerate, sys};
use std::ptr;
use xr_interface::{NativeHandle, Result};

const CALL: &str = "xrEnumerateSwapchainImages";

pub(crate) fn list(
    list: &dyn Fn(u32, &mut u32, *mut sys::SwapchainImageBaseHeader) -> sys::Result,
    with_density_maps: bool,
) -> Result<Vec<NativeImage>> {
    let blank = sys::SwapchainImageVulkanKHR {
        ty: sys::SwapchainImageVulkanKHR::TYPE,
        next: ptr::null_mut(),
        image: 0,
    };
    let mut images =
        enumerate(CALL, blank, |capacity, count, items| list(capacity, count, items.cast()))?;

    let no_map = sys::SwapchainImageFoveationVulkanFB {
        ty: sys::SwapchainImageFoveationVulkanFB::TYPE,
        next: ptr::null_mut(),
        image: 0,
        width: 0,
        height: 0,
    };
    let mut maps = vec![no_map; images.len()];
    if with_density_maps && !images.is_empty() {
        for (image, map) in images.iter_mut().zip(&mut maps) {
            image.next = ptr::from_mut(map).cast();
        }
        list(images.len() as u32, &mut 0, images.as_mut_ptr().cast()).check(CALL)?;
    }

    let describe =
        |(image, map): (&sys::SwapchainImageVulkanKHR, &sys::SwapchainImageFoveationVulkanFB)| {
            let mut native = NativeImage::new(NativeHandle(image.image));
            let given = map.image != 0 && map.width > 0 && map.height > 0;
            native.density_map =
                given.then_some((NativeHandle(map.image), [map.width, map.height]));
            native
        };
    Ok(images.iter().zip(&maps).map(describe).collect())
}
