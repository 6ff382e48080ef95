//! Root signatures and bind groups.
//!
//! A root signature holds the draw's constants and the shader's, and then for each group a root
//! descriptor for each uniform, a table of its other buffers and textures, and a table of its samplers.

use super::{
    Check, Shared,
    barriers::Barriers,
    bytes,
    commands::{Argument, Command},
    heaps::Descriptors,
    hlsl, receive,
    recorder::Recorder,
    resource::{Buffer, Image},
};
use crate::{Binding, BindingKind, FRAMES_IN_FLIGHT, Result, pipeline::MAX_GROUPS};
use std::{ops::Range, sync::Arc};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::DXGI_FORMAT_R32_TYPELESS};

pub(super) const DRAW_PARAMETER: u32 = 0;
pub(super) const CONSTANTS_PARAMETER: u32 = 1;

pub(super) fn constants(register: u32, size: u32) -> D3D12_ROOT_PARAMETER {
    // Shaders read whole registers of four values.
    let constants = D3D12_ROOT_CONSTANTS {
        ShaderRegister: register,
        RegisterSpace: 0,
        Num32BitValues: size.div_ceil(16) * 4,
    };
    D3D12_ROOT_PARAMETER {
        ParameterType: D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
        Anonymous: D3D12_ROOT_PARAMETER_0 { Constants: constants },
        ShaderVisibility: D3D12_SHADER_VISIBILITY_ALL,
    }
}

fn uniform(register: u32) -> D3D12_ROOT_PARAMETER {
    D3D12_ROOT_PARAMETER {
        ParameterType: D3D12_ROOT_PARAMETER_TYPE_CBV,
        Anonymous: D3D12_ROOT_PARAMETER_0 {
            Descriptor: D3D12_ROOT_DESCRIPTOR { ShaderRegister: register, RegisterSpace: 0 },
        },
        ShaderVisibility: D3D12_SHADER_VISIBILITY_ALL,
    }
}

/// The parameter points into `ranges`.
pub(super) fn table(ranges: &[D3D12_DESCRIPTOR_RANGE]) -> D3D12_ROOT_PARAMETER {
    let table = D3D12_ROOT_DESCRIPTOR_TABLE {
        NumDescriptorRanges: ranges.len() as u32,
        pDescriptorRanges: ranges.as_ptr(),
    };
    D3D12_ROOT_PARAMETER {
        ParameterType: D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
        Anonymous: D3D12_ROOT_PARAMETER_0 { DescriptorTable: table },
        ShaderVisibility: D3D12_SHADER_VISIBILITY_ALL,
    }
}

pub(super) fn range(kind: D3D12_DESCRIPTOR_RANGE_TYPE, register: u32) -> D3D12_DESCRIPTOR_RANGE {
    D3D12_DESCRIPTOR_RANGE {
        RangeType: kind,
        NumDescriptors: 1,
        BaseShaderRegister: register,
        RegisterSpace: 0,
        OffsetInDescriptorsFromTableStart: D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND,
    }
}

/// # Safety
/// The ranges that the tables point to are alive.
pub(super) unsafe fn root_signature(
    shared: &Shared,
    parameters: &[D3D12_ROOT_PARAMETER],
) -> Result<ID3D12RootSignature> {
    let description = D3D12_ROOT_SIGNATURE_DESC {
        NumParameters: parameters.len() as u32,
        pParameters: parameters.as_ptr(),
        Flags: D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT,
        ..Default::default()
    };
    // SAFETY: The caller's promise.
    let blob = receive("D3D12SerializeRootSignature", |out| unsafe {
        D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, out, None)
    })?;
    shared.count_object();
    // SAFETY: The blob is a serialised root signature.
    unsafe { shared.raw.CreateRootSignature(0, bytes(&blob)) }.check("CreateRootSignature")
}

pub(super) struct Layout {
    pub(super) raw: ID3D12RootSignature,
    /// Each group's first parameter.
    pub(super) starts: [u32; MAX_GROUPS],
}

impl Layout {
    pub(super) fn new(
        shared: &Shared,
        groups: &[&[BindingKind]],
        constants_size: u32,
    ) -> Result<Self> {
        let mut parameters = vec![constants(hlsl::DRAW_REGISTER, 16)];
        if constants_size > 0 {
            parameters.push(constants(hlsl::CONSTANTS_REGISTER, constants_size));
        }
        let mut cost = 4 + constants_size.div_ceil(16) * 4;
        let (mut starts, mut tables) = ([0; MAX_GROUPS], Vec::new());
        for ((kinds, registers), start) in
            groups.iter().zip(hlsl::registers(groups)).zip(&mut starts)
        {
            *start = parameters.len() as u32;
            let (mut views, mut samplers) = (Vec::new(), Vec::new());
            for (kind, register) in kinds.iter().zip(registers) {
                match kind {
                    BindingKind::Uniform | BindingKind::DynamicUniform => {
                        parameters.push(uniform(register));
                        cost += 2;
                    }
                    BindingKind::Storage | BindingKind::Texture => {
                        views.push(range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, register))
                    }
                    BindingKind::StorageMut => {
                        views.push(range(D3D12_DESCRIPTOR_RANGE_TYPE_UAV, register))
                    }
                    BindingKind::Sampler => {
                        samplers.push(range(D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, register))
                    }
                }
            }
            for ranges in [views, samplers].into_iter().filter(|ranges| !ranges.is_empty()) {
                parameters.push(table(tables.push_mut(ranges)));
                cost += 1;
            }
        }
        ensure!(
            cost <= D3D12_MAX_ROOT_COST,
            Unsupported,
            "a pipeline has too many uniforms and constants for Direct3D 12: {groups:?}"
        );
        // SAFETY: `tables` holds the ranges, whose memory does not move when it grows.
        Ok(Self { raw: unsafe { root_signature(shared, &parameters) }?, starts })
    }
}

struct Uniform {
    addresses: [u64; FRAMES_IN_FLIGHT],
    dynamic: bool,
}

pub(super) struct BindGroup {
    uniforms: Vec<Uniform>,
    /// The table for each frame slot, or one for all.
    views: Vec<Descriptors>,
    samplers: Option<D3D12_GPU_DESCRIPTOR_HANDLE>,
    buffers: Vec<(Arc<Buffer>, D3D12_RESOURCE_STATES)>,
    images: Vec<(Arc<Image>, Range<u32>)>,
}

impl BindGroup {
    pub(super) fn new(shared: &Shared, bindings: &[Binding], copies: usize) -> Result<Self> {
        let (mut uniforms, mut buffers, mut images) = (Vec::new(), Vec::new(), Vec::new());
        let (mut viewed, mut samplers) = (Vec::new(), Vec::new());
        for binding in bindings {
            let (buffer, state) = match *binding {
                Binding::Uniform(buffer) | Binding::DynamicUniform(buffer, _) => {
                    let addresses =
                        std::array::from_fn(|slot| Buffer::of(buffer).address + buffer.base(slot));
                    uniforms.push(Uniform {
                        addresses,
                        dynamic: binding.kind() == BindingKind::DynamicUniform,
                    });
                    buffers.push((
                        Buffer::of(buffer).clone(),
                        D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER,
                    ));
                    continue;
                }
                Binding::Sampler(sampler) => {
                    samplers.push(sampler.0.1);
                    continue;
                }
                Binding::Texture(texture) => {
                    images
                        .push((Image::of(&texture.0.image).clone(), texture.0.range.mips.clone()));
                    viewed.push(binding);
                    continue;
                }
                Binding::Storage(buffer) => (buffer, D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE),
                Binding::StorageMut(buffer) => (buffer, D3D12_RESOURCE_STATE_UNORDERED_ACCESS),
            };
            buffers.push((Buffer::of(buffer).clone(), state));
            viewed.push(binding);
        }
        let table = |slot| {
            let table = shared.heaps.views.allocate(viewed.len())?;
            for (index, binding) in viewed.iter().enumerate() {
                write_view(&shared.raw, binding, slot, table.cpu(index));
            }
            Ok(table)
        };
        let views =
            (0..if viewed.is_empty() { 0 } else { copies }).map(table).collect::<Result<_>>()?;
        let samplers = (!samplers.is_empty())
            .then(|| shared.heaps.sampler_table(&shared.raw, &samplers))
            .transpose()?;
        Ok(Self { uniforms, views, samplers, buffers, images })
    }

    #[inline]
    pub(super) fn set(
        &self,
        mut root: Root,
        barriers: &mut Barriers,
        first: u32,
        slot: usize,
        offsets: &[u32],
    ) {
        for (buffer, state) in &self.buffers {
            barriers.buffer(buffer, *state);
        }
        for (image, mips) in &self.images {
            barriers.check(
                image,
                mips.clone(),
                D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE,
                "a shader",
            );
        }
        let mut offsets = offsets.iter();
        for (parameter, uniform) in (first..).zip(&self.uniforms) {
            let offset = if uniform.dynamic { offsets.next().copied() } else { None };
            let address = uniform.addresses[slot] + u64::from(offset.unwrap_or(0));
            root.set(Argument::Uniform(parameter, address));
        }
        let views = self.views.get(slot).or(self.views.first()).map(|table| table.gpu(0));
        for (parameter, table) in
            (first + self.uniforms.len() as u32..).zip(views.into_iter().chain(self.samplers))
        {
            root.set(Argument::Table(parameter, table));
        }
    }
}

fn write_view(
    device: &ID3D12Device,
    binding: &Binding,
    slot: usize,
    to: D3D12_CPU_DESCRIPTOR_HANDLE,
) {
    match *binding {
        Binding::Texture(texture) => {
            Image::of(&texture.0.image).write_shader_view(&texture.0.range, to)
        }
        Binding::Storage(buffer) => {
            let mut view = D3D12_SHADER_RESOURCE_VIEW_DESC {
                Format: DXGI_FORMAT_R32_TYPELESS,
                ViewDimension: D3D12_SRV_DIMENSION_BUFFER,
                Shader4ComponentMapping: D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
                ..Default::default()
            };
            view.Anonymous.Buffer = D3D12_BUFFER_SRV {
                FirstElement: buffer.base(slot) / 4,
                NumElements: (buffer.size() / 4) as u32,
                StructureByteStride: 0,
                Flags: D3D12_BUFFER_SRV_FLAG_RAW,
            };
            // SAFETY: The words lie within the buffer, and the descriptor is of the view heap.
            unsafe { device.CreateShaderResourceView(&Buffer::of(buffer).raw, Some(&view), to) };
        }
        Binding::StorageMut(buffer) => {
            let mut view = D3D12_UNORDERED_ACCESS_VIEW_DESC {
                Format: DXGI_FORMAT_R32_TYPELESS,
                ViewDimension: D3D12_UAV_DIMENSION_BUFFER,
                ..Default::default()
            };
            view.Anonymous.Buffer = D3D12_BUFFER_UAV {
                NumElements: (buffer.size() / 4) as u32,
                Flags: D3D12_BUFFER_UAV_FLAG_RAW,
                ..Default::default()
            };
            // SAFETY: As above, and the buffer allows unordered access.
            unsafe {
                device.CreateUnorderedAccessView(&Buffer::of(buffer).raw, None, Some(&view), to)
            };
        }
        Binding::Uniform(_) | Binding::DynamicUniform(..) | Binding::Sampler(_) => {}
    }
}

/// The graphics or the compute root arguments of the list being recorded.
pub(super) struct Root<'a> {
    pub(super) recorder: &'a mut Recorder,
    pub(super) compute: bool,
}

impl Root<'_> {
    pub(super) fn set(&mut self, argument: Argument) {
        self.recorder.push(Command::Root { compute: self.compute, argument });
    }

    pub(super) fn set_values(&mut self, parameter: u32, bytes: &[u8]) {
        let argument = Argument::Constants(parameter);
        self.recorder.push_with(Command::Root { compute: self.compute, argument }, bytes);
    }
}
