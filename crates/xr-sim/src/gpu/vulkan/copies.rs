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

/// What a part of an image goes through on its way to the host. It is kept, since allocating
/// takes longer than the copy.
pub(super) struct Staging {
    /// That of the part, and that which is read.
    pub(super) sizes: [[u32; 2]; 2],
    resolved: Option<vk::Image>,
    scaled: Option<vk::Image>,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    owned: Owned,
}

impl Staging {
    pub(super) fn new(
        handles: &Arc<Handles>,
        info: &SwapchainInfo,
        sizes: [[u32; 2]; 2],
    ) -> GpuResult<Self> {
        let ([whole, read], mut owned) = (sizes, Owned::new(handles)?);
        let resolved = match info.samples {
            1 => None,
            _ if info.format.is_depth() => {
                return Err("multisampled depth cannot be resolved".into());
            }
            _ => Some(owned.image(&intermediate(info, whole))?),
        };
        let scaled = (read != whole).then(|| owned.image(&intermediate(info, read))).transpose()?;
        let (buffer, memory) = host_buffer(&mut owned, length(read, info.format))?;
        Ok(Self { sizes, resolved, scaled, buffer, memory, owned })
    }

    pub(super) fn read(
        &self,
        image: vk::Image,
        format: Format,
        part: SubImage,
    ) -> GpuResult<Vec<u8>> {
        let [whole, read] = self.sizes;
        let first_layer =
            vk::ImageSubresourceLayers::default().aspect_mask(aspect(format)).layer_count(1);
        let point = |[x, y]: [u32; 2], z| vk::Offset3D { x: x as i32, y: y as i32, z };
        let bounds = |from: [u32; 2], size: [u32; 2]| {
            [point(from, 0), point([from[0] + size[0], from[1] + size[1]], 1)]
        };
        let mut owned = Owned::new(&self.owned.handles)?;
        let commands = owned.record(|device, commands| {
            let resting = resting_layout(format);
            transition(device, commands, (image, format), [resting, SOURCE]);
            let (mut source, mut offset) = (image, part.offset);
            let mut layer = first_layer.base_array_layer(part.array_layer);
            for target in [self.resolved, self.scaled].into_iter().flatten() {
                transition(device, commands, (target, format), [Layout::UNDEFINED, TARGET]);
                // SAFETY: the rectangle was checked against the image, each target is of the size
                // that is written, and every colour format on offer can be blitted.
                unsafe {
                    if Some(target) == self.resolved {
                        let resolve = vk::ImageResolve::default()
                            .src_subresource(layer)
                            .src_offset(point(offset, 0))
                            .dst_subresource(first_layer)
                            .extent(extent(whole));
                        device.cmd_resolve_image(
                            commands,
                            source,
                            SOURCE,
                            target,
                            TARGET,
                            &[resolve],
                        );
                    } else {
                        let blit = vk::ImageBlit::default()
                            .src_subresource(layer)
                            .src_offsets(bounds(offset, whole))
                            .dst_subresource(first_layer)
                            .dst_offsets(bounds([0; 2], read));
                        let filter = vk::Filter::LINEAR;
                        device.cmd_blit_image(
                            commands,
                            source,
                            SOURCE,
                            target,
                            TARGET,
                            &[blit],
                            filter,
                        );
                    }
                }
                transition(device, commands, (target, format), [TARGET, SOURCE]);
                (source, offset, layer) = (target, [0; 2], first_layer);
            }
            let region = vk::BufferImageCopy::default()
                .image_subresource(layer)
                .image_offset(point(offset, 0))
                .image_extent(extent(read));
            let to_host = [vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
                .dst_access_mask(vk::AccessFlags::HOST_READ)];
            let (copy, host) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
            // SAFETY: the rectangle is within its image, and the buffer is of its size.
            unsafe {
                device.cmd_copy_image_to_buffer(commands, source, SOURCE, self.buffer, &[region]);
                device.cmd_pipeline_barrier(
                    commands,
                    copy,
                    host,
                    Default::default(),
                    &to_host,
                    &[],
                    &[],
                );
            }
            transition(device, commands, (image, format), [SOURCE, resting]);
        })?;
        let (done, device) = (owned.fence()?, &self.owned.handles.device);
        // SAFETY: images are read only in xrEndFrame, which may use the queue. The memory is
        // coherent, that long, and no longer written once the fence has signalled.
        unsafe {
            owned.submit(commands, done)?;
            owned.wait(done, u64::MAX)?;
            let start = device.map_memory(self.memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let bytes =
                std::slice::from_raw_parts(start.cast::<u8>(), length(read, format)).to_vec();
            device.unmap_memory(self.memory);
            Ok(bytes)
        }
    }
}

fn length([width, height]: [u32; 2], format: Format) -> usize {
    width as usize * height as usize * format.texel_size()
}

fn extent([width, height]: [u32; 2]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth: 1 }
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
    let region =
        vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(info.size));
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

fn intermediate(info: &SwapchainInfo, size: [u32; 2]) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(info.format.vulkan())
        .extent(extent(size))
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST)
}
