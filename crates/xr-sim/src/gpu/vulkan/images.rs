//! A swapchain's Vulkan images.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk::{self, Handle};
use openxr_sys::SwapchainUsageFlags as Usage;
use parking_lot::Mutex;

use super::copies::Staging;
use super::density::{self, DensityMap};
use super::{Handles, Owned, copies, resting_layout, transition};
use crate::gpu::{GpuResult, Images};
use crate::{SubImage, SwapchainInfo};

pub(super) struct Swapchain {
    owned: Owned,
    info: SwapchainInfo,
    readable: bool,
    images: Vec<Image>,
    staging: Mutex<Option<Staging>>,
}

struct Image {
    handle: vk::Image,
    density_map: Option<DensityMap>,
    /// Puts the new image in its layout. That waits for the first acquire, which may use the queue.
    prepare: vk::CommandBuffer,
    prepared: AtomicBool,
    /// A barrier from the required layout. Vulkan cannot be asked for an image's layout, but its
    /// validation layer objects to this if the application left another.
    check: vk::CommandBuffer,
    idle: vk::Fence,
}

fn image_info(info: &SwapchainInfo, add_transfer: bool) -> vk::ImageCreateInfo<'static> {
    use vk::ImageUsageFlags as Vk;
    let asked = Usage::from_raw(info.usage);
    // The layout in which images are handed over needs the attachment usage.
    let mut usage =
        if info.format.is_depth() { Vk::DEPTH_STENCIL_ATTACHMENT } else { Vk::COLOR_ATTACHMENT };
    for (wanted, flag) in [
        (asked.contains(Usage::TRANSFER_SRC) || add_transfer, Vk::TRANSFER_SRC),
        (asked.contains(Usage::TRANSFER_DST), Vk::TRANSFER_DST),
        (asked.contains(Usage::SAMPLED), Vk::SAMPLED),
        (asked.contains(Usage::UNORDERED_ACCESS), Vk::STORAGE),
        (asked.contains(Usage::INPUT_ATTACHMENT), Vk::INPUT_ATTACHMENT),
    ] {
        usage |= if wanted { flag } else { Vk::empty() };
    }
    let mutable = asked.contains(Usage::MUTABLE_FORMAT);
    let flag = |is_set: bool, flag| if is_set { flag } else { vk::ImageCreateFlags::empty() };
    vk::ImageCreateInfo::default()
        .flags(
            flag(mutable, vk::ImageCreateFlags::MUTABLE_FORMAT)
                | flag(info.is_subsampled, vk::ImageCreateFlags::SUBSAMPLED_EXT)
                | flag(info.is_cube, vk::ImageCreateFlags::CUBE_COMPATIBLE),
        )
        .image_type(vk::ImageType::TYPE_2D)
        .format(info.format.vulkan())
        .extent(vk::Extent3D { width: info.size[0], height: info.size[1], depth: 1 })
        .mip_levels(info.mips)
        .array_layers(info.layers)
        .samples(vk::SampleCountFlags::from_raw(info.samples))
        .usage(usage)
}

fn is_supported(handles: &Handles, info: &vk::ImageCreateInfo) -> bool {
    // SAFETY: the adapter is one of this instance's.
    let limits = unsafe {
        handles.instance.get_physical_device_image_format_properties(
            handles.adapter,
            info.format,
            info.image_type,
            info.tiling,
            info.usage,
            info.flags,
        )
    };
    limits.is_ok_and(|limits| {
        limits.sample_counts.contains(info.samples)
            && info.array_layers <= limits.max_array_layers
            && info.extent.width <= limits.max_extent.width
            && info.extent.height <= limits.max_extent.height
    })
}

impl Swapchain {
    pub(super) fn new(
        handles: &Arc<Handles>,
        info: &SwapchainInfo,
        count: u32,
        add_transfer: bool,
    ) -> GpuResult<Option<Self>> {
        let create_info = image_info(info, add_transfer);
        let can_foveate =
            (info.density_map || info.is_subsampled) && density::is_supported(handles);
        if info.is_subsampled && !can_foveate || !is_supported(handles, &create_info) {
            return Ok(None);
        }
        let mut owned = Owned::new(handles)?;
        let layout = resting_layout(info.format);
        let mut images = Vec::new();
        for _ in 0..count {
            let handle = owned.image(&create_info)?;
            let mut barrier_from = |from| {
                owned.record(|device, commands| {
                    transition(device, commands, (handle, info.format), [from, layout]);
                })
            };
            let (prepare, check) =
                (barrier_from(vk::ImageLayout::UNDEFINED)?, barrier_from(layout)?);
            let prepared = AtomicBool::new(false);
            let density_map = (info.density_map && can_foveate)
                .then(|| DensityMap::new(&mut owned, info))
                .transpose()?;
            images.push(Image {
                handle,
                density_map,
                prepare,
                prepared,
                check,
                idle: owned.fence()?,
            });
        }
        let readable = create_info.usage.contains(vk::ImageUsageFlags::TRANSFER_SRC);
        Ok(Some(Self { owned, info: *info, readable, images, staging: Mutex::new(None) }))
    }
}

impl Images for Swapchain {
    fn handle(&self, index: u32) -> u64 {
        self.images[index as usize].handle.as_raw()
    }

    fn density_map(&self, index: u32) -> Option<u64> {
        self.images[index as usize].density_map.as_ref().map(|map| map.image.as_raw())
    }

    fn foveate(&self, index: u32, level: i32) -> GpuResult {
        let map = self.images[index as usize].density_map.as_ref();
        map.map_or(Ok(()), |map| map.fill(&self.owned, &self.info, level))
    }

    fn acquire(&self, index: u32) -> GpuResult {
        let image = &self.images[index as usize];
        if image.prepared.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        // SAFETY: an acquire may use the queue, and nothing has been submitted for this image.
        unsafe { self.owned.submit(image.prepare, image.idle) }
    }

    fn wait(&self, index: u32, timeout: u64) -> GpuResult<bool> {
        self.owned.wait(self.images[index as usize].idle, timeout)
    }

    fn release(&self, index: u32) -> GpuResult {
        let image = &self.images[index as usize];
        // SAFETY: a release may use the queue, and comes only after a wait for this fence.
        unsafe { self.owned.submit(image.check, image.idle) }
    }

    fn write(&self, index: u32, texels: &[u8]) -> GpuResult {
        let image = (self.images[index as usize].handle, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        copies::write(&self.owned.handles, image, &self.info, texels)
    }

    fn read(&self, part: SubImage) -> GpuResult<Vec<u8>> {
        self.read_scaled(part, part.size).map(|(_, bytes)| bytes)
    }

    fn read_scaled(&self, part: SubImage, size: [u32; 2]) -> GpuResult<([u32; 2], Vec<u8>)> {
        if self.info.is_subsampled {
            return Err("a subsampled image cannot be copied".into());
        }
        if !self.readable {
            return Err("the swapchain has no transfer-source usage".into());
        }
        let (mut staging, sizes) = (self.staging.lock(), [part.size, size]);
        let staging = match &mut *staging {
            Some(staging) if staging.sizes == sizes => staging,
            other => other.insert(Staging::new(&self.owned.handles, &self.info, sizes)?),
        };
        Ok((size, staging.read(self.images[part.index as usize].handle, self.info.format, part)?))
    }
}
