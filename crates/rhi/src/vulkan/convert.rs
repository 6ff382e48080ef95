//! Our enums as Vulkan's, and its limits as ours.

use crate::{
    BindingKind, Blend, BufferUsage, Compare, Format, ImageUsage, Rect, TextureKind, VertexFormat,
    backend::{Phase, State},
    limits::Limits,
};
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};

/// Every binding and constant is visible to every stage, which keeps layouts few.
pub(super) const ALL_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

pub(super) fn format(format: Format) -> vk::Format {
    vk::Format::from_raw(format.vulkan())
}

/// The aspect that is sampled and copied.
pub(super) fn aspect(format: Format) -> vk::ImageAspectFlags {
    if format.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
}

pub(super) fn rect(Rect { offset: [x, y], extent: [width, height] }: Rect) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: x as i32, y: y as i32 },
        extent: vk::Extent2D { width, height },
    }
}

pub(super) fn extent([width, height]: [u32; 2]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth: 1 }
}

pub(super) fn image_usage(usage: ImageUsage, kind: TextureKind) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Flags;
    let special = match kind {
        TextureKind::Plain => Flags::empty(),
        TextureKind::Transient => Flags::TRANSIENT_ATTACHMENT,
        TextureKind::ShadingRate => Flags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR,
        TextureKind::DensityMap => Flags::FRAGMENT_DENSITY_MAP_EXT,
    };
    let pairs = [
        (ImageUsage::COLOR_TARGET, Flags::COLOR_ATTACHMENT),
        (ImageUsage::DEPTH_TARGET, Flags::DEPTH_STENCIL_ATTACHMENT),
        (ImageUsage::COPY_SRC, Flags::TRANSFER_SRC),
        (ImageUsage::COPY_DST, Flags::TRANSFER_DST),
        (ImageUsage::SAMPLED, Flags::SAMPLED),
    ];
    pairs.iter().filter(|pair| usage.contains(pair.0)).fold(special, |all, pair| all | pair.1)
}

pub(super) fn buffer_usage(usage: BufferUsage) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Flags;
    let pairs = [
        (BufferUsage::VERTEX, Flags::VERTEX_BUFFER),
        (BufferUsage::INDEX, Flags::INDEX_BUFFER),
        (BufferUsage::UNIFORM, Flags::UNIFORM_BUFFER),
        (BufferUsage::STORAGE, Flags::STORAGE_BUFFER),
    ];
    let copies = Flags::TRANSFER_SRC | Flags::TRANSFER_DST;
    pairs.iter().filter(|pair| usage.contains(pair.0)).fold(copies, |all, pair| all | pair.1)
}

pub(super) fn state(state: State) -> (Layout, Stage, Access) {
    match state {
        // The CPU has waited for a window's image before any command names it.
        State::Undefined => (Layout::UNDEFINED, Stage::TOP_OF_PIPE, Access::NONE),
        State::Present => (Layout::PRESENT_SRC_KHR, Stage::BOTTOM_OF_PIPE, Access::NONE),
        State::ColorTarget => (
            Layout::COLOR_ATTACHMENT_OPTIMAL,
            Stage::COLOR_ATTACHMENT_OUTPUT,
            Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
        ),
        // A depth resolve counts as a colour write.
        State::DepthTarget => (
            Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            Stage::EARLY_FRAGMENT_TESTS
                | Stage::LATE_FRAGMENT_TESTS
                | Stage::COLOR_ATTACHMENT_OUTPUT,
            Access::DEPTH_STENCIL_ATTACHMENT_READ
                | Access::DEPTH_STENCIL_ATTACHMENT_WRITE
                | Access::COLOR_ATTACHMENT_READ
                | Access::COLOR_ATTACHMENT_WRITE,
        ),
        State::Sampled => (
            Layout::SHADER_READ_ONLY_OPTIMAL,
            Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
            Access::SHADER_READ,
        ),
        State::CopySource | State::BlitSource => {
            (Layout::TRANSFER_SRC_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_READ)
        }
        State::CopyDestination | State::BlitDestination => {
            (Layout::TRANSFER_DST_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_WRITE)
        }
        State::ShadingRate => (
            Layout::FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR,
            Stage::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR,
            Access::FRAGMENT_SHADING_RATE_ATTACHMENT_READ_KHR,
        ),
        State::DensityMap => (
            Layout::FRAGMENT_DENSITY_MAP_OPTIMAL_EXT,
            Stage::FRAGMENT_DENSITY_PROCESS_EXT,
            Access::FRAGMENT_DENSITY_MAP_READ_EXT,
        ),
    }
}

/// The stages that touch buffers in a phase, what they read, and what they write.
pub(super) fn phase(phase: Phase) -> (Stage, Access, Access) {
    let shader_reads = Access::UNIFORM_READ | Access::SHADER_READ;
    match phase {
        Phase::Draw => (
            Stage::VERTEX_INPUT | Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER,
            shader_reads | Access::INDEX_READ | Access::VERTEX_ATTRIBUTE_READ,
            Access::NONE,
        ),
        Phase::Compute => (Stage::COMPUTE_SHADER, shader_reads, Access::SHADER_WRITE),
        Phase::Copy => (Stage::TRANSFER, Access::TRANSFER_READ, Access::TRANSFER_WRITE),
    }
}

pub(super) fn descriptor_type(kind: BindingKind) -> vk::DescriptorType {
    match kind {
        BindingKind::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        BindingKind::DynamicUniform => vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC,
        BindingKind::Storage | BindingKind::StorageMut => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::Texture => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::Sampler => vk::DescriptorType::SAMPLER,
    }
}

pub(super) fn compare(compare: Compare) -> vk::CompareOp {
    match compare {
        Compare::Never => vk::CompareOp::NEVER,
        Compare::Less => vk::CompareOp::LESS,
        Compare::Equal => vk::CompareOp::EQUAL,
        Compare::LessEqual => vk::CompareOp::LESS_OR_EQUAL,
        Compare::Greater => vk::CompareOp::GREATER,
        Compare::NotEqual => vk::CompareOp::NOT_EQUAL,
        Compare::GreaterEqual => vk::CompareOp::GREATER_OR_EQUAL,
        Compare::Always => vk::CompareOp::ALWAYS,
    }
}

pub(super) fn blend(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let over = [Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA];
    let (color, alpha) = match blend {
        Blend::Replace | Blend::Premultiplied => (over, over),
        Blend::Alpha => ([Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA], over),
        Blend::Additive => ([Factor::ONE; 2], [Factor::ZERO, Factor::ONE]),
    };
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend != Blend::Replace)
        .src_color_blend_factor(color[0])
        .dst_color_blend_factor(color[1])
        .src_alpha_blend_factor(alpha[0])
        .dst_alpha_blend_factor(alpha[1])
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}

pub(super) fn vertex_format(format: VertexFormat) -> vk::Format {
    match format {
        VertexFormat::Float32 => vk::Format::R32_SFLOAT,
        VertexFormat::Float32x2 => vk::Format::R32G32_SFLOAT,
        VertexFormat::Float32x3 => vk::Format::R32G32B32_SFLOAT,
        VertexFormat::Float32x4 => vk::Format::R32G32B32A32_SFLOAT,
        VertexFormat::Uint32 => vk::Format::R32_UINT,
        VertexFormat::Uint32x4 => vk::Format::R32G32B32A32_UINT,
        VertexFormat::Uint16x4 => vk::Format::R16G16B16A16_UINT,
        VertexFormat::Uint8x4 => vk::Format::R8G8B8A8_UINT,
        VertexFormat::Unorm8x4 => vk::Format::R8G8B8A8_UNORM,
        VertexFormat::Snorm8x4 => vk::Format::R8G8B8A8_SNORM,
        VertexFormat::Unorm16x4 => vk::Format::R16G16B16A16_UNORM,
        VertexFormat::Snorm16x4 => vk::Format::R16G16B16A16_SNORM,
        VertexFormat::Float16x2 => vk::Format::R16G16_SFLOAT,
        VertexFormat::Float16x4 => vk::Format::R16G16B16A16_SFLOAT,
    }
}

/// Every binding is visible to every stage, so the limits of one stage hold for a whole pipeline.
pub(super) fn limits(of: &vk::PhysicalDeviceLimits) -> Limits {
    Limits {
        uniform_size: of.max_uniform_buffer_range,
        storage_size: of.max_storage_buffer_range,
        uniforms: of.max_per_stage_descriptor_uniform_buffers,
        dynamic_uniforms: of.max_descriptor_set_uniform_buffers_dynamic,
        storage_buffers: of.max_per_stage_descriptor_storage_buffers,
        textures: of.max_per_stage_descriptor_sampled_images,
        samplers: of.max_per_stage_descriptor_samplers,
        // The colour attachment is one more.
        resources: of.max_per_stage_resources.saturating_sub(1),
        attributes: of.max_vertex_input_attributes,
        // The position takes one.
        varyings: (of.max_vertex_output_components.min(of.max_fragment_input_components) / 4)
            .saturating_sub(1),
        workgroup_size: of.max_compute_work_group_size,
        workgroup_invocations: of.max_compute_work_group_invocations,
        workgroup_memory: of.max_compute_shared_memory_size,
    }
}
