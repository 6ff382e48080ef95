use super::{Encoder, OpenPass, bound::Bound};
use crate::{BindGroup, ComputePipeline, Result, backend::Phase};
use bytemuck::NoUninit;

const MAX_WORKGROUPS: u32 = 65_535;

/// The buffers that a compute pass has bound, by id.
#[derive(Default)]
pub(super) struct Uses {
    read: Vec<usize>,
    written: Vec<usize>,
}

impl Uses {
    fn add(&mut self, group: &BindGroup) -> Result<()> {
        let Self { read, written } = self;
        for (buffers, writes) in [(&group.0.read_buffers, false), (&group.0.written_buffers, true)]
        {
            let (same, opposite) =
                if writes { (&mut *written, &*read) } else { (&mut *read, &*written) };
            for buffer in buffers {
                let id = buffer.0.raw.id();
                ensure!(
                    !opposite.contains(&id),
                    "one compute pass binds {buffer:?} both read-only and writable; use two passes"
                );
                if !same.contains(&id) {
                    same.push(id);
                }
            }
        }
        Ok(())
    }
}

/// Dispatches that may run in any order. They see all that came before the pass, and all that comes
/// after sees them. The pass ends when dropped, and [`Encoder::submit`] reports a mistake in it.
pub struct ComputePass<'a>(Bound<'a>);

debug_by_name!(ComputePass<'_>, 0.encoder);

impl Encoder {
    /// Begins a compute pass.
    pub fn compute_pass(&mut self, name: &str) -> Result<ComputePass<'_>> {
        self.record()?;
        self.begin_label(name);
        self.ready_sampled_images(&[]);
        self.enter_phase(Phase::Compute);
        self.flush_barriers();
        self.compute_uses.read.clear();
        self.compute_uses.written.clear();
        self.pass = Some(OpenPass::Compute);
        Ok(ComputePass(Bound::new(self, true)))
    }
}

impl ComputePass<'_> {
    /// See [`RenderPass::set_pipeline`](crate::RenderPass::set_pipeline).
    pub fn set_pipeline(&mut self, pipeline: &ComputePipeline) {
        self.0.run(|bound| bound.set_pipeline(&pipeline.0));
    }

    /// See [`RenderPass::set_bind_group`](crate::RenderPass::set_bind_group).
    pub fn set_bind_group(&mut self, index: u32, group: &BindGroup, dynamic_offsets: &[u32]) {
        self.0.run(|bound| {
            bound.encoder.compute_uses.add(group)?;
            bound.set_bind_group(index, group, dynamic_offsets)
        });
    }

    /// Sets the pipeline's `var<immediate>`.
    pub fn set_constants<T: NoUninit>(&mut self, value: &T) {
        self.0.run(|bound| bound.set_constants(bytemuck::bytes_of(value)));
    }

    /// Runs so many workgroups: at most 65,535 along each axis.
    pub fn dispatch(&mut self, workgroups: [u32; 3]) {
        self.0.run(|bound| {
            bound.check_complete()?;
            let fits = workgroups.iter().all(|&count| count <= MAX_WORKGROUPS);
            ensure!(fits, "{workgroups:?} workgroups is more than {MAX_WORKGROUPS} along an axis");
            bound.encoder.raw.dispatch(workgroups);
            bound.encoder.counters.dispatches += 1;
            Ok(())
        });
    }
}

impl Drop for ComputePass<'_> {
    fn drop(&mut self) {
        self.0.encoder.end_pass();
    }
}
