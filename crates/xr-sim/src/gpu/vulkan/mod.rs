//! The application's Vulkan device.

mod copies;
mod density;
mod images;

use std::sync::Arc;

use ash::vk;

use super::{Api, Gpu, GpuError, GpuResult, Images};
use crate::{Format, Quirks, SwapchainInfo};

pub(crate) fn load() -> GpuResult<ash::Entry> {
    // SAFETY: the system's Vulkan loader is safe to open, and the application has it open already.
    unsafe { ash::Entry::load() }.map_err(|error| GpuError::Other(error.to_string()))
}

/// The adapter at a place in Vulkan's list, or else the first of the fastest kind.
pub(crate) fn adapter(
    instance: &ash::Instance,
    place: Option<usize>,
) -> GpuResult<vk::PhysicalDevice> {
    use vk::PhysicalDeviceType as Kind;
    // SAFETY: the instance is alive.
    let adapters = unsafe { instance.enumerate_physical_devices() }?;
    let slowness = |adapter: &&vk::PhysicalDevice| {
        // SAFETY: the adapter is one of this instance's.
        let kind = unsafe { instance.get_physical_device_properties(**adapter) }.device_type;
        (kind != Kind::DISCRETE_GPU, kind != Kind::INTEGRATED_GPU)
    };
    let chosen = place.map_or_else(|| adapters.iter().min_by_key(slowness), |it| adapters.get(it));
    Ok(*chosen.ok_or("the headset's adapter is not among Vulkan's")?)
}

#[derive(Clone)]
pub(crate) struct Device(Arc<Handles>);

struct Handles {
    instance: ash::Instance,
    adapter: vk::PhysicalDevice,
    device: ash::Device,
    family: u32,
    queue: vk::Queue,
}

impl Device {
    /// `None` if the queue, given as family and index, is not one for graphics.
    ///
    /// # Safety
    /// The handles must belong together and outlive the result, and the device must have been
    /// created with that queue if its adapter has it.
    pub(crate) unsafe fn adopt(
        instance: ash::Instance,
        adapter: vk::PhysicalDevice,
        device: vk::Device,
        (family, index): (u32, u32),
    ) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let families = instance.get_physical_device_queue_family_properties(adapter);
            families.get(family as usize).filter(|it| {
                it.queue_flags.contains(vk::QueueFlags::GRAPHICS) && index < it.queue_count
            })?;
            let device = ash::Device::load(instance.fp_v1_0(), device);
            let queue = device.get_device_queue(family, index);
            Some(Self(Arc::new(Handles { instance, adapter, device, family, queue })))
        }
    }
}

impl Gpu for Device {
    fn api(&self) -> Api {
        Api::Vulkan
    }

    fn supports(&self, format: Format) -> bool {
        let Handles { instance, adapter, .. } = &*self.0;
        // SAFETY: the adapter is one of this instance's.
        let able =
            unsafe { instance.get_physical_device_format_properties(*adapter, format.vulkan()) };
        able.optimal_tiling_features.intersects(
            vk::FormatFeatureFlags::COLOR_ATTACHMENT
                | vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT,
        )
    }

    fn create_images(
        &self,
        info: &SwapchainInfo,
        count: u32,
        quirks: &Quirks,
    ) -> GpuResult<Option<Arc<dyn Images>>> {
        let images = images::Swapchain::new(&self.0, info, count, !quirks.exact_image_usage)?;
        Ok(images.map(|images| Arc::new(images) as _))
    }
}

/// Vulkan objects of ours, destroyed together. Dropping it waits for its fences.
struct Owned {
    handles: Arc<Handles>,
    pool: vk::CommandPool,
    fences: Vec<vk::Fence>,
    images: Vec<vk::Image>,
    buffers: Vec<vk::Buffer>,
    memory: Vec<vk::DeviceMemory>,
}

impl Owned {
    fn new(handles: &Arc<Handles>) -> GpuResult<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(handles.family);
        // SAFETY: the device is alive and has this family.
        let pool = unsafe { handles.device.create_command_pool(&info, None) }?;
        let handles = Arc::clone(handles);
        Ok(Self { handles, pool, fences: vec![], images: vec![], buffers: vec![], memory: vec![] })
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> GpuResult<vk::DeviceMemory> {
        let Handles { instance, adapter, device, .. } = &*self.handles;
        // SAFETY: the adapter is one of this instance's.
        let kinds = unsafe { instance.get_physical_device_memory_properties(*adapter) };
        let suits = |&index: &u32| {
            needs.memory_type_bits & 1 << index != 0
                && kinds.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..kinds.memory_type_count).find(suits).ok_or("no memory type suits")?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the size and type come from the device.
        Ok(*self.memory.push_mut(unsafe { device.allocate_memory(&info, None) }?))
    }

    fn image(&mut self, info: &vk::ImageCreateInfo) -> GpuResult<vk::Image> {
        let handles = Arc::clone(&self.handles);
        // SAFETY: callers have checked `info` against the device's limits, and the memory is new.
        unsafe {
            let image = *self.images.push_mut(handles.device.create_image(info, None)?);
            let needs = handles.device.get_image_memory_requirements(image);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            handles.device.bind_image_memory(image, memory, 0)?;
            Ok(image)
        }
    }

    /// A fence that starts out signalled.
    fn fence(&mut self) -> GpuResult<vk::Fence> {
        let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the device is alive.
        Ok(*self.fences.push_mut(unsafe { self.handles.device.create_fence(&info, None) }?))
    }

    fn record(
        &mut self,
        commands: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> GpuResult<vk::CommandBuffer> {
        let device = &self.handles.device;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        // SAFETY: the pool is ours alone, and the buffer is new.
        unsafe {
            let buffer = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(buffer, &vk::CommandBufferBeginInfo::default())?;
            commands(device, buffer);
            device.end_command_buffer(buffer)?;
            Ok(buffer)
        }
    }

    /// # Safety
    /// The queue must be the runtime's to use, and neither `commands` nor `fence` be pending.
    unsafe fn submit(&self, commands: vk::CommandBuffer, fence: vk::Fence) -> GpuResult {
        let Handles { device, queue, .. } = &*self.handles;
        let commands = [commands];
        // SAFETY: the caller's promise.
        unsafe {
            device.reset_fences(&[fence])?;
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            Ok(device.queue_submit(*queue, &[submit], fence)?)
        }
    }

    fn wait(&self, fence: vk::Fence, timeout: u64) -> GpuResult<bool> {
        // SAFETY: the fence is one of ours.
        match unsafe { self.handles.device.wait_for_fences(&[fence], true, timeout) } {
            Err(vk::Result::TIMEOUT) => Ok(false),
            other => Ok(other.map(|()| true)?),
        }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // A fence whose submission failed never signals, so the wait has a limit.
        const PATIENCE: u64 = 60_000_000_000;
        if self.fences.iter().any(|&fence| matches!(self.wait(fence, PATIENCE), Ok(false))) {
            log::error!("the GPU did not finish the simulator's work, so its objects are leaked");
            return;
        }
        let device = &self.handles.device;
        // SAFETY: these are ours, the GPU is done with them, and the device outlives the session.
        unsafe {
            device.destroy_command_pool(self.pool, None);
            self.fences.iter().for_each(|&fence| device.destroy_fence(fence, None));
            self.images.iter().for_each(|&image| device.destroy_image(image, None));
            self.buffers.iter().for_each(|&buffer| device.destroy_buffer(buffer, None));
            self.memory.iter().for_each(|&memory| device.free_memory(memory, None));
        }
    }
}

/// Records a barrier over all of an image that orders everything before and after it.
fn transition(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    (image, format): (vk::Image, Format),
    [from, to]: [vk::ImageLayout; 2],
) {
    let aspects = match (format.is_depth(), format.has_stencil()) {
        (false, _) => vk::ImageAspectFlags::COLOR,
        (true, false) => vk::ImageAspectFlags::DEPTH,
        (true, true) => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
    };
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(aspects)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS);
    let barrier = vk::ImageMemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
        .old_layout(from)
        .new_layout(to)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range);
    let (all, none) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
    // SAFETY: only `Owned::record` hands out a command buffer, while it is recording.
    unsafe { device.cmd_pipeline_barrier(commands, all, all, none, &[], &[], &[barrier]) };
}

/// The layout in which OpenXR hands an image over, and wants it back.
fn resting_layout(format: Format) -> vk::ImageLayout {
    if format.is_depth() {
        vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
    } else {
        vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL
    }
}
