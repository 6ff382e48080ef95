//! Blits and resolves, as draws. Direct3D 12 has no blit, and its `ResolveSubresource` cannot keep to
//! an area or take one depth sample. Under Wine it also does nothing to XR's typeless images.

use super::{
    Check, Shared,
    barriers::Barriers,
    binding::{self, Root},
    commands::{Argument, Command},
    pipeline,
    recorder::Recorder,
    resource::Level,
};
use crate::{Format, PassLayout, Rect, Result, SamplerDescriptor};
use windows::Win32::Graphics::{Direct3D::D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST, Direct3D12::*};

pub(super) struct Fullscreen {
    root: ID3D12RootSignature,
    sampler: D3D12_GPU_DESCRIPTOR_HANDLE,
    /// By the destination's format and the source's samples.
    pipelines: Vec<((Format, u32), ID3D12PipelineState)>,
}

impl Fullscreen {
    pub(super) fn new(shared: &Shared) -> Result<Self> {
        let source = [binding::range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 0)];
        let sampler = [binding::range(D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, 0)];
        let parameters =
            [binding::constants(0, 16), binding::table(&source), binding::table(&sampler)];
        Ok(Self {
            // SAFETY: Both ranges are alive.
            root: unsafe { binding::root_signature(shared, &parameters) }?,
            sampler: shared.heaps.sampler_table(&shared.raw, &[SamplerDescriptor::default()])?,
            pipelines: Vec::new(),
        })
    }

    /// Draws each layer of one rectangle over another. It leaves the list's draw state changed.
    pub(super) fn draw(
        &mut self,
        shared: &Shared,
        recorder: &mut Recorder,
        barriers: &mut Barriers,
        (source, from): (&Level, Rect),
        (destination, to): (&Level, Rect),
    ) -> Result<()> {
        let format = destination.image.info.format;
        barriers.flush(recorder);
        barriers.check_level(source, D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE, "a blit or resolve");
        barriers.check_level(destination, super::pass::target_state(format), "a blit or resolve");
        let pipeline = self.pipeline(shared, format, source.image.info.samples)?;
        let (view, target) = (
            source.image.shader_view(&source.range)?,
            destination.image.target_view(&destination.range)?,
        );
        let size = source.image.info.mip_extent(source.range.mips.start);
        let fraction =
            |pixels: [u32; 2]| [0, 1].map(|axis| pixels[axis] as f32 / size[axis] as f32);

        let mut root = Root { recorder, compute: false };
        root.set(Argument::Signature((&self.root).into()));
        root.set_values(0, bytemuck::bytes_of(&[fraction(from.offset), fraction(from.extent)]));
        root.set(Argument::Table(1, view));
        root.set(Argument::Table(2, self.sampler));
        let (color, depth) =
            if format.is_depth() { (None, Some(target)) } else { (Some(target), None) };
        let instances = destination.range.layers.len() as u32;
        for command in [
            Command::Targets { color, depth },
            Command::Pipeline((&self.pipelines[pipeline].1).into()),
            Command::Topology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST),
            Command::Viewport(to),
            Command::Scissor(to),
            Command::Draw { vertices: 3, instances, first: 0, first_instance: 0 },
        ] {
            recorder.push(command);
        }
        Ok(())
    }

    fn pipeline(&mut self, shared: &Shared, format: Format, samples: u32) -> Result<usize> {
        if let Some(index) = self.pipelines.iter().position(|(key, _)| *key == (format, samples)) {
            return Ok(index);
        }
        let text = format!("#define SAMPLES {samples}\n{}", include_str!("fullscreen.hlsl"));
        let pass = PassLayout::default();
        let (pass, entry) = if format.is_depth() {
            (pass.depth(format), "depth")
        } else {
            (pass.color(format), "color")
        };
        let vertex = pipeline::compile("blit", &text, "cover", pipeline::VERTEX)?;
        let fragment = pipeline::compile("blit", &text, entry, pipeline::FRAGMENT)?;
        let mut description = pipeline::describe(&self.root, &vertex, Some(&fragment), &pass);
        description.DepthStencilState.DepthEnable = format.is_depth().into();
        description.DepthStencilState.DepthWriteMask = D3D12_DEPTH_WRITE_MASK_ALL;
        shared.count_object();
        // SAFETY: All that the description points to is alive.
        let created = unsafe { shared.raw.CreateGraphicsPipelineState(&description) };
        self.pipelines
            .push(((format, samples), created.check("CreateGraphicsPipelineState for a blit")?));
        Ok(self.pipelines.len() - 1)
    }
}
