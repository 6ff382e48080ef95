//! Descriptor sets and layouts.

use super::{
    Check, Object, Shared, convert,
    resource::{Buffer, View},
};
use crate::{Binding, BindingKind, FRAMES_IN_FLIGHT, Result};
use ash::vk;
use std::sync::Arc;

/// Vulkan takes any two layouts that are defined alike for the same, so none is kept.
fn set_layout(
    shared: &Arc<Shared>,
    kinds: &[BindingKind],
) -> Result<Object<vk::DescriptorSetLayout>> {
    let binding = |(index, &kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(index)
            .descriptor_type(convert::descriptor_type(kind))
            .descriptor_count(1)
            .stage_flags(convert::ALL_STAGES)
    };
    let bindings: Vec<_> = (0..).zip(kinds).map(binding).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: The bindings have distinct numbers.
    let created = unsafe { shared.raw.create_descriptor_set_layout(&info, None) };
    Object::new(shared, created, "vkCreateDescriptorSetLayout")
}

pub(super) struct Layout {
    graphics: Object<vk::PipelineLayout>,
    /// Only where there are constants, whose stages are all that differs.
    compute: Option<Object<vk::PipelineLayout>>,
    _sets: Vec<Object<vk::DescriptorSetLayout>>,
}

impl Layout {
    pub(super) fn new(shared: &Arc<Shared>, groups: &[&[BindingKind]], size: u32) -> Result<Self> {
        let sets: Vec<_> =
            groups.iter().map(|kinds| set_layout(shared, kinds)).collect::<Result<_>>()?;
        let handles: Vec<_> = sets.iter().map(|set| set.handle).collect();
        let create = |bind_point| {
            let constants = [vk::PushConstantRange {
                stage_flags: constant_stages(bind_point),
                offset: 0,
                size,
            }];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&handles)
                .push_constant_ranges(if size > 0 { &constants } else { &[] });
            // SAFETY: Four sets and 128 bytes are within every device's limits.
            let created = unsafe { shared.raw.create_pipeline_layout(&info, None) };
            Object::new(shared, created, "vkCreatePipelineLayout")
        };
        let compute = (size > 0).then(|| create(vk::PipelineBindPoint::COMPUTE)).transpose()?;
        Ok(Self { graphics: create(vk::PipelineBindPoint::GRAPHICS)?, compute, _sets: sets })
    }

    #[inline]
    pub(super) fn of(layout: &crate::pipeline::Layout, compute: bool) -> vk::PipelineLayout {
        let layout = layout.raw.get::<Self>();
        layout.compute.as_ref().filter(|_| compute).unwrap_or(&layout.graphics).handle
    }
}

/// lavapipe 22.3 crashes in a query that follows constants for a stage with no pipeline bound.
#[inline]
pub(super) fn constant_stages(bind_point: vk::PipelineBindPoint) -> vk::ShaderStageFlags {
    match bind_point {
        vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
        _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
    }
}

pub(super) struct BindGroup {
    /// The set for each frame slot.
    pub(super) sets: [vk::DescriptorSet; FRAMES_IN_FLIGHT],
    _pool: Object<vk::DescriptorPool>,
    _layout: Object<vk::DescriptorSetLayout>,
}

impl BindGroup {
    pub(super) fn new(
        shared: &Arc<Shared>,
        name: &str,
        bindings: &[Binding],
        copies: usize,
    ) -> Result<Self> {
        let kinds: Vec<_> = bindings.iter().map(Binding::kind).collect();
        let layout = set_layout(shared, &kinds)?;
        let size = |&kind| vk::DescriptorPoolSize {
            ty: convert::descriptor_type(kind),
            descriptor_count: copies as u32,
        };
        let sizes: Vec<_> = kinds.iter().map(size).collect();
        let info =
            vk::DescriptorPoolCreateInfo::default().max_sets(copies as u32).pool_sizes(&sizes);
        // SAFETY: There is at least one binding and one copy.
        let created = unsafe { shared.raw.create_descriptor_pool(&info, None) };
        let pool = Object::new(shared, created, "vkCreateDescriptorPool")?;

        let layouts = vec![layout.handle; copies];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.handle)
            .set_layouts(&layouts);
        // SAFETY: The pool was sized for these sets.
        let sets = unsafe { shared.raw.allocate_descriptor_sets(&info) }
            .check("vkAllocateDescriptorSets")?;
        shared.note_new_handle();
        for (slot, &set) in sets.iter().enumerate() {
            shared.set_name(set, name);
            for (index, binding) in (0..).zip(bindings) {
                write(shared, set, index, binding, slot);
            }
        }
        Ok(Self {
            sets: std::array::from_fn(|slot| sets[slot % copies]),
            _pool: pool,
            _layout: layout,
        })
    }
}

fn write(shared: &Shared, set: vk::DescriptorSet, index: u32, binding: &Binding, slot: usize) {
    let part = |buffer, range| {
        [vk::DescriptorBufferInfo { buffer: Buffer::of(buffer), offset: buffer.base(slot), range }]
    };
    let (mut buffers, mut images) = ([Default::default()], [vk::DescriptorImageInfo::default()]);
    match *binding {
        // A uniform structure's size is rounded up to 16 bytes, and buffers are padded for it.
        Binding::Uniform(buffer) => buffers = part(buffer, buffer.size().next_multiple_of(16)),
        Binding::DynamicUniform(buffer, size) => {
            buffers = part(buffer, size.next_multiple_of(16).into())
        }
        Binding::Storage(buffer) | Binding::StorageMut(buffer) => {
            buffers = part(buffer, buffer.size())
        }
        Binding::Texture(texture) => {
            images[0].image_view = View::of(texture).handle();
            images[0].image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        }
        Binding::Sampler(sampler) => {
            images[0].sampler = sampler.0.0.get::<Object<vk::Sampler>>().handle
        }
    }
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(index)
        .descriptor_type(convert::descriptor_type(binding.kind()))
        .buffer_info(&buffers)
        .image_info(&images);
    // SAFETY: The set is new, and its type decides which of the two lists is read.
    unsafe { shared.raw.update_descriptor_sets(&[write], &[]) };
}
