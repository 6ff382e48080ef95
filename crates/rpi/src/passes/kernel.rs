use crate::{PassContext, Result};
use bytemuck::NoUninit;
use rhi::{BindGroup, BindingKind, ComputePipeline, ComputePipelineDescriptor, Encoder, Shader};

/// As in the shaders' `@workgroup_size`.
const WORKGROUP_SIZE: u32 = 64;

/// A compute shader that takes one group of its own, and a job as its constants.
pub(super) struct Kernel {
    shader: Shader,
    layout: &'static [BindingKind],
    pipeline: Option<ComputePipeline>,
}

impl Kernel {
    pub(super) fn new(shader: Shader, layout: &'static [BindingKind]) -> Self {
        Self { shader, layout, pipeline: None }
    }

    /// Dispatches each job with its number of threads.
    pub(super) fn run<Job: NoUninit>(
        &mut self,
        encoder: &mut Encoder,
        context: &PassContext<'_>,
        group: Option<&BindGroup>,
        jobs: impl Iterator<Item = (Job, u32)>,
    ) -> Result<()> {
        let mut jobs = jobs.filter(|job| job.1 > 0).peekable();
        let group = group.filter(|_| jobs.peek().is_some());
        if group.is_none() && !context.compiles_ahead() {
            return Ok(());
        }
        let name = &context.node.name;
        let pipeline = match &mut self.pipeline {
            Some(pipeline) => pipeline,
            empty => {
                let groups = [context.groups[0], self.layout];
                let descriptor = ComputePipelineDescriptor::new(name, &self.shader, "main")
                    .groups(&groups)
                    .constants_size(size_of::<Job>() as u32);
                empty.insert(context.device.create_compute_pipeline(&descriptor)?)
            }
        };
        let Some(group) = group else { return Ok(()) };
        let mut pass = encoder.compute_pass(name)?;
        context.bind_compute(&mut pass, pipeline);
        pass.set_bind_group(1, group, &[]);
        for (job, threads) in jobs {
            pass.set_constants(&job);
            pass.dispatch([threads.div_ceil(WORKGROUP_SIZE), 1, 1]);
        }
        Ok(())
    }
}
