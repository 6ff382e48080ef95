use super::{Object, Shared, binding, convert, pass};
use crate::{
    Cull, Error, RenderPipelineDescriptor, Result, TextureKind, Topology, pipeline::Layout,
    stage::Stage,
};
use ash::vk;
use naga::{
    back::spv,
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
};
use std::{ffi::CString, sync::Arc};

pub(super) type Pipeline = Object<vk::Pipeline>;

struct Module {
    object: Object<vk::ShaderModule>,
    entry: CString,
}

impl Module {
    fn new(shared: &Arc<Shared>, pipeline: &str, stage: &Stage, points: bool) -> Result<Self> {
        let checked = shared.adapter.checks_shaders;
        let policy =
            if checked { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
        // Y is flipped by the viewport, which costs nothing.
        let mut flags = spv::WriterFlags::empty();
        flags.set(spv::WriterFlags::DEBUG, shared.debug.is_some());
        flags.set(spv::WriterFlags::FORCE_POINT_SIZE, points);
        let options = spv::Options {
            lang_version: (1, 3),
            flags,
            bounds_check_policies: BoundsCheckPolicies {
                index: policy,
                buffer: policy,
                image_load: policy,
                binding_array: policy,
            },
            force_loop_bounding: checked,
            emit_int_div_checks: checked,
            use_storage_input_output_16: false,
            ..Default::default()
        };
        let mut words = spv::write_vec(&stage.module, &stage.info, &options, None)
            .map_err(|error| Error::Shader(format!("`{pipeline}` as SPIR-V: {error}")))?;
        drop_16_bit_storage(&mut words);
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: naga wrote the code from a validated module.
        let created = unsafe { shared.raw.create_shader_module(&info, None) };
        let object = Object::new(shared, created, "vkCreateShaderModule")?;
        Ok(Self { object, entry: super::debug::c_string(&stage.entry().name) })
    }

    fn stage(&self, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.object.handle)
            .name(&self.entry)
    }
}

/// naga declares 16-bit buffer access for any use of `f16`. No buffer of ours holds one, and mobile
/// GPUs that have the arithmetic can lack the access.
fn drop_16_bit_storage(words: &mut Vec<u32>) {
    const HEADER: usize = 5;
    const OP_CAPABILITY: u32 = 2 << 16 | 17;
    const STORAGE: [u32; 2] = [
        spv::Capability::StorageBuffer16BitAccess as u32,
        spv::Capability::UniformAndStorageBuffer16BitAccess as u32,
    ];
    let mut at = HEADER;
    while let Some(&[OP_CAPABILITY, capability]) = words.get(at..at + 2) {
        if STORAGE.contains(&capability) {
            words.drain(at..at + 2);
        } else {
            at += 2;
        }
    }
}

pub(super) fn render(
    shared: &Arc<Shared>,
    descriptor: &RenderPipelineDescriptor,
    layout: &Layout,
    vertex: &Stage,
    fragment: Option<&Stage>,
) -> Result<Pipeline> {
    let RenderPipelineDescriptor { name, pass, depth_bias: bias, .. } = *descriptor;
    let flushes_views = shared.view_flush.is_some() && pass.views > 1;
    let flushing =
        flushes_views.then(|| super::view_flush::collapse_later_draws(vertex)).transpose()?;
    let points = descriptor.topology == Topology::Points;
    let vertex = Module::new(shared, name, flushing.as_ref().unwrap_or(vertex), points)?;
    let fragment = fragment.map(|stage| Module::new(shared, name, stage, false)).transpose()?;
    let mut stages = vec![vertex.stage(vk::ShaderStageFlags::VERTEX)];
    stages.extend(fragment.as_ref().map(|module| module.stage(vk::ShaderStageFlags::FRAGMENT)));

    let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
    for (binding, buffer) in (0..).zip(descriptor.vertex_buffers) {
        let input_rate = if buffer.per_instance {
            vk::VertexInputRate::INSTANCE
        } else {
            vk::VertexInputRate::VERTEX
        };
        buffers.push(vk::VertexInputBindingDescription {
            binding,
            stride: buffer.stride,
            input_rate,
        });
        attributes.extend(buffer.attributes.iter().map(|&(location, format, offset)| {
            let format = convert::vertex_format(format);
            vk::VertexInputAttributeDescription { location, binding, format, offset }
        }));
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(match descriptor.topology {
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        });
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(match descriptor.cull {
            Cull::None => vk::CullModeFlags::NONE,
            Cull::Front => vk::CullModeFlags::FRONT,
            Cull::Back => vk::CullModeFlags::BACK,
        })
        .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
        .depth_bias_enable(bias != Default::default())
        .depth_bias_constant_factor(bias.constant as f32)
        .depth_bias_slope_factor(bias.slope)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(pass.samples));
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(descriptor.uses_depth())
        .depth_write_enable(descriptor.depth_write)
        .depth_compare_op(convert::compare(descriptor.depth_compare));
    let target =
        [if fragment.is_some() { convert::blend(descriptor.blend) } else { Default::default() }];
    let blend = vk::PipelineColorBlendStateCreateInfo::default()
        .attachments(if pass.color.is_some() { &target } else { &[] });
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let mut rate = vk::PipelineFragmentShadingRateStateCreateInfoKHR::default()
        .fragment_size(vk::Extent2D { width: 1, height: 1 })
        .combiner_ops([
            vk::FragmentShadingRateCombinerOpKHR::KEEP,
            vk::FragmentShadingRateCombinerOpKHR::REPLACE,
        ]);

    let compatible = pass::create(shared, &pass::Key::compatible_with(pass))?;
    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(binding::Layout::of(layout, false))
        .render_pass(compatible.handle);
    if pass.foveation == Some(TextureKind::ShadingRate) {
        info = info.push_next(&mut rate);
    }
    // SAFETY: The shaders fit the layout and the vertex buffers, and the device supports the pass.
    let created = unsafe {
        shared.raw.create_graphics_pipelines(*shared.pipeline_cache.read(), &[info], None)
    };
    let created = created.map(|pipelines| pipelines[0]).map_err(|(_, code)| code);
    Ok(Object::new(shared, created, "vkCreateGraphicsPipelines")?.named(name))
}

pub(super) fn compute(
    shared: &Arc<Shared>,
    name: &str,
    layout: &Layout,
    stage: &Stage,
) -> Result<Pipeline> {
    let module = Module::new(shared, name, stage, false)?;
    let info = vk::ComputePipelineCreateInfo::default()
        .stage(module.stage(vk::ShaderStageFlags::COMPUTE))
        .layout(binding::Layout::of(layout, true));
    // SAFETY: The shader fits the layout.
    let created = unsafe {
        shared.raw.create_compute_pipelines(*shared.pipeline_cache.read(), &[info], None)
    };
    let created = created.map(|pipelines| pipelines[0]).map_err(|(_, code)| code);
    Ok(Object::new(shared, created, "vkCreateComputePipelines")?.named(name))
}
