//! Swapchains and frames.

use std::ptr::null;

use ash::vk;
use xr::SwapchainUsageFlags as Usage;

use crate::{Client, XrResult, call, list, made, new, ok, xr};

/// A swapchain.
#[derive(Clone, Copy)]
pub struct Chain {
    /// Its handle.
    pub handle: xr::Swapchain,
    /// What it was created from.
    pub info: xr::SwapchainCreateInfo,
}

impl Chain {
    /// Describes a swapchain that [`Client::paint`] can fill.
    pub fn describe(format: vk::Format, [width, height]: [u32; 2]) -> xr::SwapchainCreateInfo {
        let attachment = if is_depth(format) {
            Usage::DEPTH_STENCIL_ATTACHMENT
        } else {
            Usage::COLOR_ATTACHMENT
        };
        new!(SwapchainCreateInfo {
            usage_flags: attachment | Usage::TRANSFER_DST,
            format: format.as_raw().into(),
            sample_count: 1,
            width,
            height,
            face_count: 1,
            array_size: 1,
            mip_count: 1,
        })
    }

    /// All of its first array layer.
    pub fn whole(&self) -> xr::SwapchainSubImage {
        let extent =
            xr::Extent2Di { width: self.info.width as i32, height: self.info.height as i32 };
        let image_rect = xr::Rect2Di { offset: xr::Offset2Di::default(), extent };
        xr::SwapchainSubImage { swapchain: self.handle, image_rect, image_array_index: 0 }
    }
}

pub(crate) fn is_depth(format: vk::Format) -> bool {
    (vk::Format::D16_UNORM..=vk::Format::D32_SFLOAT_S8_UINT).contains(&format)
}

/// The two views of a projection layer.
pub struct Stereo {
    /// Left, then right.
    pub views: [xr::CompositionLayerProjectionView; 2],
    space: xr::Space,
}

impl Stereo {
    /// A layer that points into this value.
    pub fn layer(&self) -> xr::CompositionLayerProjection {
        new!(CompositionLayerProjection {
            space: self.space,
            view_count: 2,
            views: self.views.as_ptr()
        })
    }
}

/// Any kind of layer, as the pointer that a frame holds.
#[macro_export]
macro_rules! layers {
    ($($layer:expr),*) => { &[$(::std::ptr::from_ref(&$layer).cast()),*] };
}

impl Client {
    /// Creates a swapchain.
    pub fn chain_from(&self, info: xr::SwapchainCreateInfo) -> Result<Chain, XrResult> {
        let handle = made(|out| call!(self, CreateSwapchain(self.session, &info, out)))?;
        Ok(Chain { handle, info })
    }

    /// Creates a plain swapchain.
    pub fn chain(&self, format: vk::Format, size: [u32; 2]) -> Chain {
        self.chain_from(Chain::describe(format, size)).expect("a swapchain")
    }

    /// Its Vulkan images.
    pub fn images(&self, chain: Chain) -> Vec<u64> {
        let images =
            list!(self, EnumerateSwapchainImages(chain.handle), new!(SwapchainImageVulkanKHR));
        images.iter().map(|image| image.image).collect()
    }

    /// `xrAcquireSwapchainImage`.
    pub fn acquire(&self, chain: Chain) -> Result<u32, XrResult> {
        made(|out| call!(self, AcquireSwapchainImage(chain.handle, null(), out)))
    }

    /// `xrWaitSwapchainImage`, with no timeout.
    pub fn wait_image(&self, chain: Chain) -> XrResult {
        let info = new!(SwapchainImageWaitInfo { timeout: xr::Duration::INFINITE });
        call!(self, WaitSwapchainImage(chain.handle, &info))
    }

    /// `xrReleaseSwapchainImage`.
    pub fn release(&self, chain: Chain) -> XrResult {
        call!(self, ReleaseSwapchainImage(chain.handle, null()))
    }

    /// Acquires an image, waits for it, passes its index to `draw`, and releases it.
    pub fn with_image(&self, chain: Chain, draw: impl FnOnce(u32)) {
        let index = self.acquire(chain).expect("an image");
        assert_eq!(self.wait_image(chain), XrResult::SUCCESS);
        draw(index);
        assert_eq!(self.release(chain), XrResult::SUCCESS);
    }

    /// Releases an image whose texel at x, y and array layer has the given bytes.
    pub fn paint<const N: usize>(&self, chain: Chain, texel: impl Fn(u32, u32, u32) -> [u8; N]) {
        let xr::SwapchainCreateInfo { width, height, array_size, .. } = chain.info;
        let texels = (0..width * height * array_size)
            .map(|at| texel(at % width, at / width % height, at / (width * height)));
        let bytes: Vec<u8> = texels.flatten().collect();
        let images = self.images(chain);
        self.with_image(chain, |index| self.vulkan.upload(images[index as usize], chain, &bytes));
    }

    /// `xrWaitFrame`.
    pub fn wait_frame(&self) -> Result<xr::FrameState, XrResult> {
        let mut state = new!(FrameState);
        made(|()| call!(self, WaitFrame(self.session, null(), &mut state))).map(|()| state)
    }

    /// `xrBeginFrame`.
    pub fn begin_frame(&self) -> XrResult {
        call!(self, BeginFrame(self.session, null()))
    }

    /// Waits for a frame and begins it. Returns its display time.
    pub fn open_frame(&self) -> xr::Time {
        let time = self.wait_frame().expect("a frame").predicted_display_time;
        assert!(self.begin_frame().into_raw() >= 0);
        time
    }

    /// `xrEndFrame`.
    pub fn end_frame_as(
        &self,
        environment_blend_mode: xr::EnvironmentBlendMode,
        display_time: xr::Time,
        layers: &[*const xr::CompositionLayerBaseHeader],
    ) -> XrResult {
        let (layer_count, layers) = (layers.len() as u32, layers.as_ptr());
        let info = new!(FrameEndInfo { display_time, environment_blend_mode, layer_count, layers });
        call!(self, EndFrame(self.session, &info))
    }

    /// Ends an opaque frame.
    pub fn end_frame(
        &self,
        time: xr::Time,
        layers: &[*const xr::CompositionLayerBaseHeader],
    ) -> XrResult {
        self.end_frame_as(xr::EnvironmentBlendMode::OPAQUE, time, layers)
    }

    /// A whole frame with no layers. Returns its display time.
    pub fn empty_frame(&self) -> xr::Time {
        let time = self.open_frame();
        assert_eq!(self.end_frame(time, &[]), XrResult::SUCCESS);
        time
    }

    /// Locates `N` views.
    pub fn views<const N: usize>(
        &self,
        view_configuration_type: xr::ViewConfigurationType,
        space: xr::Space,
        display_time: xr::Time,
    ) -> (xr::ViewStateFlags, [xr::View; N]) {
        let info = new!(ViewLocateInfo { view_configuration_type, display_time, space });
        let (mut state, mut views, mut count) = (new!(ViewState), [new!(View); N], 0);
        ok!(
            self,
            LocateViews(self.session, &info, &mut state, N as u32, &mut count, views.as_mut_ptr())
        );
        assert_eq!(count as usize, N);
        (state.view_state_flags, views)
    }

    /// Both eyes in the stage, each showing its own array layer of `chain`, or else the only one.
    pub fn stereo(&self, chain: Chain, time: xr::Time) -> Stereo {
        let (_, located) =
            self.views::<2>(xr::ViewConfigurationType::PRIMARY_STEREO, self.stage, time);
        let views = [0, 1].map(|eye| {
            let image_array_index = eye as u32 % chain.info.array_size;
            let sub_image = xr::SwapchainSubImage { image_array_index, ..chain.whole() };
            let xr::View { pose, fov, .. } = located[eye];
            new!(CompositionLayerProjectionView { pose, fov, sub_image })
        });
        Stereo { views, space: self.stage }
    }
}
