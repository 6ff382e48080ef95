use super::{Check, Shared, binding, bytes, convert, hlsl, lend};
use crate::{
    Blend, Compare, Cull, Error, PassLayout, RenderPipelineDescriptor, Result, Topology,
    pipeline::{Layout, MAX_VERTEX_BUFFERS},
    stage::Stage,
};
use std::ffi::{CStr, CString};
use windows::{
    Win32::Graphics::{
        Direct3D::{Fxc::*, *},
        Direct3D12::*,
        Dxgi::Common::*,
    },
    core::{PCSTR, s},
};

pub(super) struct Pipeline {
    pub(super) raw: ID3D12PipelineState,
    /// How a render pipeline is fed.
    pub(super) input: Option<(D3D_PRIMITIVE_TOPOLOGY, [u32; MAX_VERTEX_BUFFERS])>,
}

pub(super) const VERTEX: &CStr = c"vs_5_0";
pub(super) const FRAGMENT: &CStr = c"ps_5_0";
pub(super) const COMPUTE: &CStr = c"cs_5_0";

pub(super) fn compile(pipeline: &str, text: &str, entry: &str, profile: &CStr) -> Result<ID3DBlob> {
    let entry = CString::new(entry).unwrap_or_default();
    let (mut code, mut errors) = (None, None);
    // SAFETY: The source is this long, and both names end in a zero.
    let compiled = unsafe {
        let [entry, profile] = [&*entry, profile].map(|name| PCSTR(name.as_ptr().cast()));
        D3DCompile(
            text.as_ptr().cast(),
            text.len(),
            s!("HLSL"),
            None,
            None,
            entry,
            profile,
            D3DCOMPILE_ENABLE_STRICTNESS,
            0,
            &mut code,
            Some(&mut errors),
        )
    };
    code.filter(|_| compiled.is_ok()).ok_or_else(|| {
        log::debug!("the HLSL of `{pipeline}`:\n{text}");
        let errors = String::from_utf8_lossy(errors.as_ref().map_or(&[], bytes));
        Error::Shader(format!(
            "`{pipeline}` as {}: {}",
            profile.to_string_lossy(),
            errors.trim_end_matches(['\0', '\n'])
        ))
    })
}

fn compile_stage(
    shared: &Shared,
    pipeline: &str,
    layout: &Layout,
    stage: &Stage,
    next: Option<&Stage>,
    profile: &CStr,
) -> Result<ID3DBlob> {
    let hlsl::Source { text, entry } =
        hlsl::translate(pipeline, stage, next, &layout.groups, shared.checks_shaders)?;
    // Wine's compiler can take a minute to try unrolling a loop. Microsoft's needs to unroll some.
    let rolled = text.replace("while(true)", "[loop] while(true)");
    compile(pipeline, &rolled, &entry, profile)
        .or_else(|_| compile(pipeline, &text, &entry, profile))
}

fn bytecode(blob: &ID3DBlob) -> D3D12_SHADER_BYTECODE {
    D3D12_SHADER_BYTECODE {
        pShaderBytecode: bytes(blob).as_ptr().cast(),
        BytecodeLength: bytes(blob).len(),
    }
}

/// A pipeline for opaque triangles with no depth test. It points to its arguments.
pub(super) fn describe(
    root: &ID3D12RootSignature,
    vertex: &ID3DBlob,
    fragment: Option<&ID3DBlob>,
    pass: &PassLayout,
) -> D3D12_GRAPHICS_PIPELINE_STATE_DESC {
    let keep = D3D12_DEPTH_STENCILOP_DESC {
        StencilFailOp: D3D12_STENCIL_OP_KEEP,
        StencilDepthFailOp: D3D12_STENCIL_OP_KEEP,
        StencilPassOp: D3D12_STENCIL_OP_KEEP,
        StencilFunc: D3D12_COMPARISON_FUNC_ALWAYS,
    };
    let mut description = D3D12_GRAPHICS_PIPELINE_STATE_DESC {
        pRootSignature: lend(root),
        VS: bytecode(vertex),
        PS: fragment.map(bytecode).unwrap_or_default(),
        SampleMask: u32::MAX,
        RasterizerState: D3D12_RASTERIZER_DESC {
            FillMode: D3D12_FILL_MODE_SOLID,
            CullMode: D3D12_CULL_MODE_NONE,
            FrontCounterClockwise: true.into(),
            DepthClipEnable: true.into(),
            MultisampleEnable: (pass.samples > 1).into(),
            ..Default::default()
        },
        DepthStencilState: D3D12_DEPTH_STENCIL_DESC {
            DepthFunc: convert::compare(Compare::Always),
            FrontFace: keep,
            BackFace: keep,
            ..Default::default()
        },
        PrimitiveTopologyType: D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        NumRenderTargets: pass.color.is_some().into(),
        DSVFormat: pass.depth.map(convert::format).unwrap_or_default(),
        SampleDesc: DXGI_SAMPLE_DESC { Count: pass.samples, Quality: 0 },
        ..Default::default()
    };
    description.RTVFormats[0] = pass.color.map(convert::format).unwrap_or_default();
    description.BlendState.RenderTarget[0] = convert::blend(Blend::Replace, true);
    description
}

pub(super) fn render(
    shared: &Shared,
    descriptor: &RenderPipelineDescriptor,
    layout: &Layout,
    vertex: Stage,
    fragment: Option<Stage>,
) -> Result<Pipeline> {
    let RenderPipelineDescriptor { name, pass, .. } = *descriptor;
    let (vertex, fragment) = hlsl::by_instancing(vertex, fragment, pass.views)?;
    let vertex = compile_stage(shared, name, layout, &vertex, fragment.as_ref(), VERTEX)?;
    let fragment = fragment
        .map(|stage| compile_stage(shared, name, layout, &stage, None, FRAGMENT))
        .transpose()?;

    let (mut strides, mut elements) = ([0; MAX_VERTEX_BUFFERS], Vec::new());
    for (slot, buffer) in descriptor.vertex_buffers.iter().enumerate() {
        strides[slot] = buffer.stride;
        let (class, step) = match buffer.per_instance {
            true => (D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA, pass.views),
            false => (D3D12_INPUT_CLASSIFICATION_PER_VERTEX_DATA, 0),
        };
        elements.extend(buffer.attributes.iter().map(|&(location, format, offset)| {
            D3D12_INPUT_ELEMENT_DESC {
                SemanticName: s!("LOC"),
                SemanticIndex: location,
                Format: convert::vertex_format(format),
                InputSlot: slot as u32,
                AlignedByteOffset: offset,
                InputSlotClass: class,
                InstanceDataStepRate: step,
            }
        }));
    }
    let root = &layout.raw.get::<binding::Layout>().raw;
    let mut description = describe(root, &vertex, fragment.as_ref(), &pass);
    if !elements.is_empty() {
        description.InputLayout = D3D12_INPUT_LAYOUT_DESC {
            pInputElementDescs: elements.as_ptr(),
            NumElements: elements.len() as u32,
        };
    }
    description.BlendState.RenderTarget[0] = convert::blend(descriptor.blend, fragment.is_some());
    let (raster, depth) = (&mut description.RasterizerState, &mut description.DepthStencilState);
    raster.CullMode = match descriptor.cull {
        Cull::None => D3D12_CULL_MODE_NONE,
        Cull::Front => D3D12_CULL_MODE_FRONT,
        Cull::Back => D3D12_CULL_MODE_BACK,
    };
    (raster.DepthBias, raster.SlopeScaledDepthBias) =
        (descriptor.depth_bias.constant, descriptor.depth_bias.slope);
    depth.DepthEnable = descriptor.uses_depth().into();
    depth.DepthWriteMask = D3D12_DEPTH_WRITE_MASK(descriptor.depth_write.into());
    depth.DepthFunc = convert::compare(descriptor.depth_compare);
    let topology = match descriptor.topology {
        Topology::Triangles => D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
        Topology::TriangleStrip => D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP,
        Topology::Points => {
            description.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT;
            D3D_PRIMITIVE_TOPOLOGY_POINTLIST
        }
        Topology::Lines => {
            description.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE;
            D3D_PRIMITIVE_TOPOLOGY_LINELIST
        }
    };
    // SAFETY: All that the description points to is alive.
    let created = unsafe { shared.raw.CreateGraphicsPipelineState(&description) };
    let raw: ID3D12PipelineState =
        created.check(&format!("CreateGraphicsPipelineState for `{name}`"))?;
    shared.set_name(&raw, name);
    Ok(Pipeline { raw, input: Some((topology, strides)) })
}

pub(super) fn compute(
    shared: &Shared,
    name: &str,
    layout: &Layout,
    stage: &Stage,
) -> Result<Pipeline> {
    let code = compile_stage(shared, name, layout, stage, None, COMPUTE)?;
    let root = &layout.raw.get::<binding::Layout>().raw;
    Ok(Pipeline { raw: create_compute(shared, name, root, &code)?, input: None })
}

pub(super) fn create_compute(
    shared: &Shared,
    name: &str,
    root: &ID3D12RootSignature,
    code: &ID3DBlob,
) -> Result<ID3D12PipelineState> {
    let description = D3D12_COMPUTE_PIPELINE_STATE_DESC {
        pRootSignature: lend(root),
        CS: bytecode(code),
        ..Default::default()
    };
    // SAFETY: All that the description points to is alive.
    let created = unsafe { shared.raw.CreateComputePipelineState(&description) };
    let raw: ID3D12PipelineState =
        created.check(&format!("CreateComputePipelineState for `{name}`"))?;
    shared.set_name(&raw, name);
    Ok(raw)
}
