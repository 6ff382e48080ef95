//! The little that the runtime does on the application's GPU device.

#[cfg(windows)]
pub(crate) mod d3d12;
pub(crate) mod vulkan;

use std::sync::Arc;

use crate::{Format, Quirks, SubImage, SwapchainInfo, slots};

#[derive(Debug, thiserror::Error)]
pub(crate) enum GpuError {
    #[error("Vulkan answered {0:?}")]
    Vulkan(#[from] ash::vk::Result),
    #[cfg(windows)]
    #[error("D3D12 answered {0}")]
    D3d12(#[from] windows::core::Error),
    #[error("{0}")]
    Other(String),
}

impl From<&str> for GpuError {
    fn from(message: &str) -> Self {
        Self::Other(message.to_owned())
    }
}

pub(crate) type GpuResult<T = ()> = Result<T, GpuError>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Api {
    Vulkan,
    #[cfg(windows)]
    D3d12,
}

impl Api {
    /// A format's number in this API.
    pub(crate) fn code(self, format: Format) -> i64 {
        match self {
            Self::Vulkan => format.vulkan().as_raw().into(),
            #[cfg(windows)]
            Self::D3d12 => d3d12::formats(format).typed.0.into(),
        }
    }
}

/// One texel covers a square of 32 pixels.
pub(crate) fn density_map_size(info: &SwapchainInfo) -> [u32; 2] {
    info.size.map(|side| side.div_ceil(32))
}

/// The device that a session is bound to.
pub(crate) trait Gpu: Send {
    fn api(&self) -> Api;

    fn supports(&self, format: Format) -> bool;

    /// `None` if the device cannot make such images.
    fn create_images(
        &self,
        info: &SwapchainInfo,
        count: u32,
        quirks: &Quirks,
    ) -> GpuResult<Option<Arc<dyn Images>>>;
}

/// A swapchain's images. `foveate`, `acquire`, `release`, `read` and `write` use the application's queue, so they
/// are called only from OpenXR calls that may.
pub(crate) trait Images: Send + Sync {
    fn handle(&self, index: u32) -> u64;

    /// The image's fragment density map, if it has one.
    fn density_map(&self, _index: u32) -> Option<u64> {
        None
    }

    /// Fills an acquired image's density map for an `XrFoveationLevelFB`, unless it holds that.
    fn foveate(&self, _index: u32, _level: i32) -> GpuResult {
        Ok(())
    }

    fn acquire(&self, index: u32) -> GpuResult;

    /// Whether the GPU finished with the image within `timeout` nanoseconds.
    fn wait(&self, index: u32, timeout: u64) -> GpuResult<bool>;

    fn release(&self, index: u32) -> GpuResult;

    /// The texels of a rectangle, tightly packed.
    fn read(&self, image: SubImage) -> GpuResult<Vec<u8>>;

    /// The same at `size`, where the GPU can scale it, with the size that it has.
    fn read_scaled(&self, image: SubImage, _size: [u32; 2]) -> GpuResult<([u32; 2], Vec<u8>)> {
        Ok((image.size, self.read(image)?))
    }

    /// Fills every layer of a depth image from tightly packed texels, and leaves it to be sampled.
    fn write(&self, _index: u32, _texels: &[u8]) -> GpuResult {
        Err("the simulator fills only Vulkan's images".into())
    }
}

/// Stands in for a device when the simulator has no GPU.
pub(crate) struct NoGpu {
    pub api: Api,
    pub slot: usize,
}

/// Each with its density map.
struct MadeUpImages(Vec<[u64; 2]>);

impl Gpu for NoGpu {
    fn api(&self) -> Api {
        self.api
    }

    fn supports(&self, _: Format) -> bool {
        true
    }

    fn create_images(
        &self,
        _: &SwapchainInfo,
        count: u32,
        _: &Quirks,
    ) -> GpuResult<Option<Arc<dyn Images>>> {
        Ok(Some(Arc::new(MadeUpImages(
            (0..count).map(|_| [(); 2].map(|()| slots::new_handle(self.slot))).collect(),
        ))))
    }
}

impl Images for MadeUpImages {
    fn handle(&self, index: u32) -> u64 {
        self.0[index as usize][0]
    }

    fn density_map(&self, index: u32) -> Option<u64> {
        Some(self.0[index as usize][1])
    }

    fn acquire(&self, _: u32) -> GpuResult {
        Ok(())
    }

    fn wait(&self, _: u32, _: u64) -> GpuResult<bool> {
        Ok(true)
    }

    fn release(&self, _: u32) -> GpuResult {
        Ok(())
    }

    fn read(&self, _: SubImage) -> GpuResult<Vec<u8>> {
        Err("this simulator has no GPU".into())
    }
}
