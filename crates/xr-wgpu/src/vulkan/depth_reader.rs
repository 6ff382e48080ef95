//! A compute pass over the runtime's depth images. They arrive in `SHADER_READ_ONLY_OPTIMAL`, and
//! wgpu samples depth only in a layout that an image which is no attachment cannot have.

use anyhow::Result;
use ash::vk::{self, DescriptorType, Handle};
use xr_interface::ImageDescriptor;

const BINDINGS: [DescriptorType; 2] =
    [DescriptorType::SAMPLED_IMAGE, DescriptorType::STORAGE_BUFFER];
const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub(crate) type Constants = [[f32; 4]; 7];

pub(crate) struct DepthReader {
    device: ash::Device,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    module: vk::ShaderModule,
    pipeline: vk::Pipeline,
    pool: vk::DescriptorPool,
    views: Vec<vk::ImageView>,
    sets: Vec<vk::DescriptorSet>,
}

impl DepthReader {
    /// # Safety
    /// The images and the buffer are of `device`, which outlives the result. `code` is a valid
    /// compute shader `main` with [`BINDINGS`] and [`Constants`]. The GPU is idle when it is dropped.
    pub(crate) unsafe fn new(
        device: &ash::Device,
        code: &[u32],
        images: &[ImageDescriptor],
        output: vk::Buffer,
    ) -> Result<Self> {
        let (set_layout, layout, module, pipeline, pool, views, sets) = Default::default();
        let mut it = Self {
            device: device.clone(),
            set_layout,
            layout,
            module,
            pipeline,
            pool,
            views,
            sets,
        };
        let bindings = [0, 1].map(|index| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(index as u32);
            binding.descriptor_type(BINDINGS[index]).descriptor_count(1).stage_flags(STAGE)
        });
        let descriptor_count = images.len() as u32;
        let sizes = BINDINGS.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
        let size = size_of::<Constants>() as u32;
        let constants = [vk::PushConstantRange { stage_flags: STAGE, offset: 0, size }];
        // SAFETY: the caller's promises. Each object is kept at once, so a failure destroys it.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            it.set_layout = device.create_descriptor_set_layout(&info, None)?;
            let layouts = vec![it.set_layout; images.len()];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts[..1]);
            it.layout =
                device.create_pipeline_layout(&info.push_constant_ranges(&constants), None)?;
            let info = vk::ShaderModuleCreateInfo::default().code(code);
            it.module = device.create_shader_module(&info, None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE);
            let stage = stage.module(it.module).name(c"main");
            let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(it.layout)];
            let made = device.create_compute_pipelines(Default::default(), &info, None);
            it.pipeline = made.map_err(|(_, error)| error)?[0];

            let info = vk::DescriptorPoolCreateInfo::default().max_sets(descriptor_count);
            it.pool = device.create_descriptor_pool(&info.pool_sizes(&sizes), None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(it.pool);
            it.sets = device.allocate_descriptor_sets(&info.set_layouts(&layouts))?;
            for (image, &set) in images.iter().zip(&it.sets) {
                let view = *it.views.push_mut(device.create_image_view(&view_of(image), None)?);
                let image = vk::DescriptorImageInfo::default().image_view(view);
                let image = [image.image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
                let buffer =
                    [vk::DescriptorBufferInfo::default().buffer(output).range(vk::WHOLE_SIZE)];
                let [first, second] = [0, 1].map(|index| {
                    let write = vk::WriteDescriptorSet::default().dst_set(set);
                    write.dst_binding(index as u32).descriptor_type(BINDINGS[index])
                });
                let writes = [first.image_info(&image), second.buffer_info(&buffer)];
                device.update_descriptor_sets(&writes, &[]);
            }
        }
        Ok(it)
    }

    /// Records the pass, between barriers that stand in for those which wgpu cannot know of.
    ///
    /// # Safety
    /// `commands` is recording, outside any pass, and that image is lent until it has run.
    pub(crate) unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        image: usize,
        constants: &Constants,
        [x, y, z]: [u32; 3],
    ) {
        let (device, point) = (&self.device, vk::PipelineBindPoint::COMPUTE);
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE)];
        // SAFETY: the caller's promises.
        unsafe {
            device.cmd_pipeline_barrier(commands, all, all, flags, &barrier, &[], &[]);
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            device.cmd_bind_descriptor_sets(
                commands,
                point,
                self.layout,
                0,
                &[self.sets[image]],
                &[],
            );
            device.cmd_push_constants(
                commands,
                self.layout,
                STAGE,
                0,
                bytemuck::bytes_of(constants),
            );
            device.cmd_dispatch(commands, x, y, z);
            device.cmd_pipeline_barrier(commands, all, all, flags, &barrier, &[], &[]);
        }
    }
}

fn view_of(image: &ImageDescriptor) -> vk::ImageViewCreateInfo<'static> {
    let all = vk::ImageSubresourceRange::default().level_count(1).layer_count(image.layers);
    vk::ImageViewCreateInfo::default()
        .image(vk::Image::from_raw(image.handle.0))
        .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
        .format(vk::Format::D16_UNORM)
        .subresource_range(all.aspect_mask(vk::ImageAspectFlags::DEPTH))
}

impl Drop for DepthReader {
    fn drop(&mut self) {
        let device = &self.device;
        // SAFETY: the GPU is idle, and each handle is live or null.
        unsafe {
            device.destroy_descriptor_pool(self.pool, None);
            self.views.iter().for_each(|&view| device.destroy_image_view(view, None));
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_shader_module(self.module, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
