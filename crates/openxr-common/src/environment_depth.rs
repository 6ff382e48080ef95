//! The real world's depth, as a swapchain that the runtime fills.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_META_environment_depth>

use crate::{Check, Graphics, convert, owners::SessionOwner, raw::Blank};
use openxr::{
    raw,
    sys::{self, Handle},
};
use std::{sync::Arc, time::Duration};
use xr_core::backend::{MeasuredDepth, Swapchain};
use xr_interface::{
    Error, Format, ImageDescriptor, ImageState, ImageUsage, Result, ResultCode, Time,
};

pub(crate) struct DepthProvider {
    functions: raw::EnvironmentDepthMETA,
    provider: sys::EnvironmentDepthProviderMETA,
    swapchain: sys::EnvironmentDepthSwapchainMETA,
    images: Vec<ImageDescriptor>,
    session: Arc<SessionOwner>,
}

impl DepthProvider {
    pub(crate) fn start<G: Graphics>(session: Arc<SessionOwner>) -> Result<Self> {
        let functions = session.instance.raw.extensions().meta_environment_depth;
        let functions = functions.ok_or_else(|| Error::unimplemented("environment depth"))?;
        let mut provider = sys::EnvironmentDepthProviderMETA::NULL;
        // SAFETY: the session is live, and both pointers are to locals.
        unsafe {
            (functions.create_environment_depth_provider)(
                session.handle,
                &Blank::blank(),
                &mut provider,
            )
        }
        .check("xrCreateEnvironmentDepthProviderMETA")?;
        let mut made =
            Self { functions, provider, swapchain: Handle::NULL, images: Vec::new(), session };
        let mut state = sys::EnvironmentDepthSwapchainStateMETA::blank();
        // SAFETY: the provider is live, as is the swapchain once it is made, and each pointer is valid.
        unsafe {
            (functions.create_environment_depth_swapchain)(
                provider,
                &Blank::blank(),
                &mut made.swapchain,
            )
            .check("xrCreateEnvironmentDepthSwapchainMETA")?;
            (functions.get_environment_depth_swapchain_state)(made.swapchain, &mut state)
                .check("xrGetEnvironmentDepthSwapchainStateMETA")?;
            (functions.start_environment_depth_provider)(provider)
                .check("xrStartEnvironmentDepthProviderMETA")?;
        }
        let list = functions.enumerate_environment_depth_swapchain_images;
        // SAFETY: the swapchain is live, and the binding passes that many of its own image structures.
        let list = |capacity, count: &mut u32, images| unsafe {
            list(made.swapchain, capacity, count, images)
        };
        let mut pattern = ImageDescriptor::new(Format::Depth16Unorm, [state.width, state.height]);
        (pattern.layers, pattern.usage, pattern.release_state) =
            (2, ImageUsage::SAMPLED, ImageState::Sampled);
        for image in G::images(&list, false)? {
            made.images.push_mut(pattern).handle = image.handle;
        }
        if pattern.extent.contains(&0) || made.images.iter().any(|image| image.handle.0 == 0) {
            let message =
                "xrEnumerateEnvironmentDepthSwapchainImagesMETA gave a null or empty image";
            return Err(Error::new(ResultCode::Fail, message));
        }
        Ok(made)
    }
}

impl Swapchain for DepthProvider {
    fn images(&self) -> Vec<ImageDescriptor> {
        self.images.clone()
    }

    fn acquire(&mut self) -> Result<usize> {
        Err(Error::invalid_argument("only the runtime draws environment depth"))
    }

    fn wait(&mut self, _: Duration) -> Result<bool> {
        Ok(true)
    }

    fn release(&mut self) -> Result<()> {
        Ok(())
    }

    fn acquire_measured(&mut self, time: Time) -> Result<Option<MeasuredDepth>> {
        let (space, display_time) = (self.session.raw().base_space, convert::xr_time(time));
        let info =
            sys::EnvironmentDepthImageAcquireInfoMETA { space, display_time, ..Blank::blank() };
        let mut image =
            sys::EnvironmentDepthImageMETA { views: [Blank::blank(); 2], ..Blank::blank() };
        // SAFETY: the provider and the space are live, a frame is begun, and the system holds the queue.
        let result = unsafe {
            (self.functions.acquire_environment_depth_image)(self.provider, &info, &mut image)
        }
        .check("xrAcquireEnvironmentDepthImageMETA")?;
        let views = image.views.map(|view| (convert::pose(view.pose), convert::fov(view.fov)));
        // A far distance that is not beyond the near one can only mean that there is no far plane.
        let far = if image.far_z > image.near_z { image.far_z } else { f32::INFINITY };
        let measured =
            MeasuredDepth::new(image.swapchain_index as usize, views, [image.near_z, far]);
        Ok((result != sys::Result::ENVIRONMENT_DEPTH_NOT_AVAILABLE_META).then_some(measured))
    }
}

impl Drop for DepthProvider {
    fn drop(&mut self) {
        // SAFETY: the engine has let go of the images, and each handle is live unless it is null.
        unsafe {
            if self.swapchain != Handle::NULL {
                (self.functions.destroy_environment_depth_swapchain)(self.swapchain)
                    .log_failure("xrDestroyEnvironmentDepthSwapchainMETA");
            }
            (self.functions.destroy_environment_depth_provider)(self.provider)
                .log_failure("xrDestroyEnvironmentDepthProviderMETA");
        }
    }
}
