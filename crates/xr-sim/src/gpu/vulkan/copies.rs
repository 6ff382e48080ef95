//! Copies between the host and a swapchain's images.

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout};

use super::{Handles, Owned, resting_layout, transition};
use crate::gpu::GpuResult;
use crate::{Format, SubImage, SwapchainInfo};

const SOURCE: Layout = Layout::TRANSFER_SRC_OPTIMAL;
const TARGET: Layout = Layout::TRANSFER_DST_OPTIMAL;

fn aspect(format: Format) -> vk::ImageAspectFlags {
    if format.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
}

pub(super) fn read(
    handles: &Arc<Handles>,
    image: vk::Image,
    info: &SwapchainInfo,
    part: SubImage,
) -> GpuResult<Vec<u8>> {
    let format = info.format;
    let extent = vk::Extent3D { width: part.size[0], height: part.size[1], depth: 1 };
    let offset = vk::Offset3D { x: part.offset[0] as i32, y: part.offset[1] as i32, z: 0 };
    let first_layer =
        vk::ImageSubresourceLayers::default().aspect_mask(aspect(format)).layer_count(1);
    let layer = first_layer.base_array_layer(part.array_layer);
    let length = extent.width as usize * extent.height as usize * format.texel_size();

    let mut owned = Owned::new(handles)?;
    let (buffer, memory) = host_buffer(&mut owned, length)?;
    let resolved = match info.samples {
        1 => None,
        _ if format.is_depth() => return Err("multisampled depth cannot be resolved".into()),
        _ => Some(owned.image(&resolve_target(info, extent))?),
    };
    let commands = owned.record(|device, commands| {
        let resting = resting_layout(format);
        transition(device, commands, (image, format), [resting, SOURCE]);
        let mut source = image;
        let mut region =
            vk::BufferImageCopy::default().image_subresource(layer).image_offset(offset);
        if let Some(target) = resolved {
            let resolve = vk::ImageResolve::default()
                .src_subresource(layer)
                .src_offset(offset)
                .dst_subresource(first_layer)
                .extent(extent);
            transition(device, commands, (target, format), [Layout::UNDEFINED, TARGET]);
            // SAFETY: the rectangle was checked against the image, and the target is of its size.
            unsafe {
                device.cmd_resolve_image(commands, image, SOURCE, target, TARGET, &[resolve])
            };
            transition(device, commands, (target, format), [TARGET, SOURCE]);
            (source, region) =
                (target, vk::BufferImageCopy::default().image_subresource(first_layer));
        }
        let regions = [region.image_extent(extent)];
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (copy, host) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        // SAFETY: the rectangle was checked against the image, and the buffer is of its size.
        unsafe {
            device.cmd_copy_image_to_buffer(commands, source, SOURCE, buffer, &regions);
            device.cmd_pipeline_barrier(
                commands,
                copy,
                host,
                Default::default(),
                &[to_host],
                &[],
                &[],
            );
        }
        transition(device, commands, (image, format), [SOURCE, resting]);
    })?;
    let done = owned.fence()?;
    // SAFETY: images are read only in xrEndFrame, which may use the queue. The memory is coherent,
    // `length` long, and no longer written once the fence has signalled.
    unsafe {
        owned.submit(commands, done)?;
        owned.wait(done, u64::MAX)?;
        let bytes = handles.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
        Ok(std::slice::from_raw_parts(bytes.cast::<u8>(), length).to_vec())
    }
}

/// Fills every layer, and leaves the image in `layout`.
pub(super) fn write(
    handles: &Arc<Handles>,
    (image, layout): (vk::Image, Layout),
    info: &SwapchainInfo,
    texels: &[u8],
) -> GpuResult {
    let [width, height] = info.size;
    // Depth and density alike have two bytes a texel.
    assert_eq!(texels.len(), (width * height * info.layers) as usize * 2);
    let mut owned = Owned::new(handles)?;
    let (buffer, memory) = host_buffer(&mut owned, texels.len())?;
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(aspect(info.format))
        .layer_count(info.layers);
    let region = vk::BufferImageCopy::default()
        .image_subresource(layers)
        .image_extent(vk::Extent3D { width, height, depth: 1 });
    let commands = owned.record(|device, commands| {
        transition(device, commands, (image, info.format), [Layout::UNDEFINED, TARGET]);
        // SAFETY: the buffer is of the image's size.
        unsafe { device.cmd_copy_buffer_to_image(commands, buffer, image, TARGET, &[region]) };
        transition(device, commands, (image, info.format), [TARGET, layout]);
    })?;
    let done = owned.fence()?;
    // SAFETY: the memory is coherent and of that length, and the call that writes may use the queue.
    unsafe {
        let bytes = handles.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
        bytes.cast::<u8>().copy_from_nonoverlapping(texels.as_ptr(), texels.len());
        owned.submit(commands, done)?;
    }
    owned.wait(done, u64::MAX).map(drop)
}

fn host_buffer(owned: &mut Owned, length: usize) -> GpuResult<(vk::Buffer, vk::DeviceMemory)> {
    use vk::MemoryPropertyFlags as Memory;
    let handles = Arc::clone(&owned.handles);
    let info = vk::BufferCreateInfo::default()
        .size(length as u64)
        .usage(vk::BufferUsageFlags::TRANSFER_DST | vk::BufferUsageFlags::TRANSFER_SRC);
    // SAFETY: the length is not zero, and the memory is new and made for this buffer.
    unsafe {
        let buffer = *owned.buffers.push_mut(handles.device.create_buffer(&info, None)?);
        let needs = handles.device.get_buffer_memory_requirements(buffer);
        let readable = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let memory = owned
            .allocate(needs, readable | Memory::HOST_CACHED)
            .or_else(|_| owned.allocate(needs, readable))?;
        handles.device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, memory))
    }
}

fn resolve_target(info: &SwapchainInfo, extent: vk::Extent3D) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(info.format.vulkan())
        .extent(extent)
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST)
}
