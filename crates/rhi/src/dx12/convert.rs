//! Our enums as Direct3D's.

use crate::{
    Blend, Compare, Filter, Format, Rect, SamplerDescriptor, VertexFormat, Wrap, backend::State,
};
use windows::Win32::{
    Foundation::RECT,
    Graphics::{Direct3D12::*, Dxgi::Common::*},
};

pub(super) fn format(format: Format) -> DXGI_FORMAT {
    DXGI_FORMAT(format.dxgi())
}

/// The format of a resource, and that of its shader view. Depth needs two.
fn depth_formats(depth: Format) -> Option<(DXGI_FORMAT, DXGI_FORMAT)> {
    Some(match depth {
        Format::Depth16Unorm => (DXGI_FORMAT_R16_TYPELESS, DXGI_FORMAT_R16_UNORM),
        Format::Depth32Float => (DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R32_FLOAT),
        Format::Depth24UnormStencil8 => {
            (DXGI_FORMAT_R24G8_TYPELESS, DXGI_FORMAT_R24_UNORM_X8_TYPELESS)
        }
        Format::Depth32FloatStencil8 => {
            (DXGI_FORMAT_R32G8X24_TYPELESS, DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS)
        }
        _ => return None,
    })
}

pub(super) fn resource_format(of: Format) -> DXGI_FORMAT {
    depth_formats(of).map_or(format(of), |formats| formats.0)
}

pub(super) fn sampled_format(of: Format) -> DXGI_FORMAT {
    depth_formats(of).map_or(format(of), |formats| formats.1)
}

pub(super) fn rect(Rect { offset: [x, y], extent: [width, height] }: Rect) -> RECT {
    RECT { left: x as i32, top: y as i32, right: (x + width) as i32, bottom: (y + height) as i32 }
}

pub(super) fn viewport(rect: Rect) -> D3D12_VIEWPORT {
    let ([x, y], [width, height]) =
        (rect.offset.map(|it| it as f32), rect.extent.map(|it| it as f32));
    D3D12_VIEWPORT {
        TopLeftX: x,
        TopLeftY: y,
        Width: width,
        Height: height,
        MinDepth: 0.0,
        MaxDepth: 1.0,
    }
}

/// An image that is `Undefined` is still in the state that it was made in.
pub(super) fn state(state: State) -> Option<D3D12_RESOURCE_STATES> {
    Some(match state {
        State::Undefined | State::DensityMap => return None,
        // A blit is a draw.
        State::ColorTarget | State::BlitDestination => D3D12_RESOURCE_STATE_RENDER_TARGET,
        State::Sampled | State::BlitSource => D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE,
        State::DepthTarget => D3D12_RESOURCE_STATE_DEPTH_WRITE,
        State::CopySource => D3D12_RESOURCE_STATE_COPY_SOURCE,
        State::CopyDestination => D3D12_RESOURCE_STATE_COPY_DEST,
        State::ShadingRate => D3D12_RESOURCE_STATE_SHADING_RATE_SOURCE,
        State::Present => D3D12_RESOURCE_STATE_PRESENT,
    })
}

pub(super) fn compare(compare: Compare) -> D3D12_COMPARISON_FUNC {
    match compare {
        Compare::Never => D3D12_COMPARISON_FUNC_NEVER,
        Compare::Less => D3D12_COMPARISON_FUNC_LESS,
        Compare::Equal => D3D12_COMPARISON_FUNC_EQUAL,
        Compare::LessEqual => D3D12_COMPARISON_FUNC_LESS_EQUAL,
        Compare::Greater => D3D12_COMPARISON_FUNC_GREATER,
        Compare::NotEqual => D3D12_COMPARISON_FUNC_NOT_EQUAL,
        Compare::GreaterEqual => D3D12_COMPARISON_FUNC_GREATER_EQUAL,
        Compare::Always => D3D12_COMPARISON_FUNC_ALWAYS,
    }
}

pub(super) fn sampler(descriptor: &SamplerDescriptor) -> D3D12_SAMPLER_DESC {
    let SamplerDescriptor { filter, wrap, anisotropy, compare: comparison } = *descriptor;
    let [u, v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
        Wrap::Repeat => D3D12_TEXTURE_ADDRESS_MODE_WRAP,
        Wrap::Mirror => D3D12_TEXTURE_ADDRESS_MODE_MIRROR,
    });
    let filter = match (filter, anisotropy >= 2, comparison.is_some()) {
        (Filter::Nearest, _, false) => D3D12_FILTER_MIN_MAG_MIP_POINT,
        (Filter::Nearest, _, true) => D3D12_FILTER_COMPARISON_MIN_MAG_MIP_POINT,
        (Filter::Linear, false, false) => D3D12_FILTER_MIN_MAG_MIP_LINEAR,
        (Filter::Linear, false, true) => D3D12_FILTER_COMPARISON_MIN_MAG_MIP_LINEAR,
        (Filter::Linear, true, false) => D3D12_FILTER_ANISOTROPIC,
        (Filter::Linear, true, true) => D3D12_FILTER_COMPARISON_ANISOTROPIC,
    };
    D3D12_SAMPLER_DESC {
        Filter: filter,
        AddressU: u,
        AddressV: v,
        AddressW: D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
        MaxAnisotropy: anisotropy.clamp(1, D3D12_MAX_MAXANISOTROPY),
        ComparisonFunc: compare(comparison.unwrap_or(Compare::Never)),
        MaxLOD: f32::MAX,
        ..Default::default()
    }
}

pub(super) fn blend(blend: Blend, writes: bool) -> D3D12_RENDER_TARGET_BLEND_DESC {
    let over = [D3D12_BLEND_ONE, D3D12_BLEND_INV_SRC_ALPHA];
    let (color, alpha) = match blend {
        Blend::Replace | Blend::Premultiplied => (over, over),
        Blend::Alpha => ([D3D12_BLEND_SRC_ALPHA, D3D12_BLEND_INV_SRC_ALPHA], over),
        Blend::Additive => ([D3D12_BLEND_ONE; 2], [D3D12_BLEND_ZERO, D3D12_BLEND_ONE]),
    };
    D3D12_RENDER_TARGET_BLEND_DESC {
        BlendEnable: (blend != Blend::Replace).into(),
        LogicOpEnable: false.into(),
        SrcBlend: color[0],
        DestBlend: color[1],
        BlendOp: D3D12_BLEND_OP_ADD,
        SrcBlendAlpha: alpha[0],
        DestBlendAlpha: alpha[1],
        BlendOpAlpha: D3D12_BLEND_OP_ADD,
        LogicOp: D3D12_LOGIC_OP_NOOP,
        RenderTargetWriteMask: if writes { D3D12_COLOR_WRITE_ENABLE_ALL.0 as u8 } else { 0 },
    }
}

pub(super) fn vertex_format(format: VertexFormat) -> DXGI_FORMAT {
    match format {
        VertexFormat::Float32 => DXGI_FORMAT_R32_FLOAT,
        VertexFormat::Float32x2 => DXGI_FORMAT_R32G32_FLOAT,
        VertexFormat::Float32x3 => DXGI_FORMAT_R32G32B32_FLOAT,
        VertexFormat::Float32x4 => DXGI_FORMAT_R32G32B32A32_FLOAT,
        VertexFormat::Uint32 => DXGI_FORMAT_R32_UINT,
        VertexFormat::Uint32x4 => DXGI_FORMAT_R32G32B32A32_UINT,
        VertexFormat::Uint16x4 => DXGI_FORMAT_R16G16B16A16_UINT,
        VertexFormat::Uint8x4 => DXGI_FORMAT_R8G8B8A8_UINT,
        VertexFormat::Unorm8x4 => DXGI_FORMAT_R8G8B8A8_UNORM,
        VertexFormat::Snorm8x4 => DXGI_FORMAT_R8G8B8A8_SNORM,
        VertexFormat::Unorm16x4 => DXGI_FORMAT_R16G16B16A16_UNORM,
        VertexFormat::Snorm16x4 => DXGI_FORMAT_R16G16B16A16_SNORM,
        VertexFormat::Float16x2 => DXGI_FORMAT_R16G16_FLOAT,
        VertexFormat::Float16x4 => DXGI_FORMAT_R16G16B16A16_FLOAT,
    }
}
