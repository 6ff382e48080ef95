use super::{Kernel, SKINNED_VERTICES};
use crate::{
    Pass, PassContext, PassType, Prepare, Result, Scope, Vertex, Work, pass::GrowingBuffer,
};
use rhi::{BindGroup, Binding, BindingKind, Buffer, BufferUsage, Encoder, Memory};

const GROUP: &[BindingKind] =
    &[BindingKind::Storage, BindingKind::Storage, BindingKind::Storage, BindingKind::StorageMut];

struct SkinningPass {
    kernel: Kernel,
    poses: GrowingBuffer,
    output: GrowingBuffer,
    /// With the revision of the geometry that it binds.
    group: Option<(BindGroup, u64)>,
}

pub(super) fn kind() -> PassType {
    PassType::new("SkinningPass", Scope::Frame, Work::Compute, |setup| {
        let usage = BufferUsage::STORAGE | BufferUsage::VERTEX;
        Ok(SkinningPass {
            kernel: Kernel::new(setup.shader(include_str!("../shaders/skinning.wgsl"))?, GROUP),
            poses: GrowingBuffer::new(
                "joints and morph weights",
                BufferUsage::STORAGE,
                Memory::PerFrame,
            ),
            output: GrowingBuffer::new(SKINNED_VERTICES, usage, Memory::Device),
            group: None,
        })
    })
    .buffer_holds(SKINNED_VERTICES)
}

impl Pass for SkinningPass {
    fn prepare(&mut self, frame: &mut Prepare<'_>) -> Result<()> {
        let Some(world) = frame.world.filter(|world| !world.draws.skin_jobs.is_empty()) else {
            return Ok(());
        };
        let (device, columns) = (frame.encoder.device(), frame.scene.joints.as_flattened());
        let count = columns.len() + frame.scene.morph_weights.len();
        let revision = world.assets.geometry_revision;
        let known = self.group.take().filter(|group| group.1 == revision);
        let has_grown = self.poses.reserve::<[f32; 4]>(device, count)?
            | self.output.reserve::<Vertex>(device, world.draws.skinned_vertices as usize)?;
        self.group = known.filter(|_| !has_grown);

        if self.group.is_none()
            && let Some(geometry) = &world.assets.geometry
            && let (Some(deformers), Some(poses), Some(output)) =
                (&geometry.deformers, self.poses.get(), self.output.get())
        {
            let [vertices, deformers, poses] =
                [&geometry.vertices, deformers, poses].map(Binding::Storage);
            let bindings = [vertices, deformers, poses, Binding::StorageMut(output)];
            self.group = Some((device.create_bind_group("skinning", &bindings)?, revision));
        }
        let (joints, weights) = self.poses.map(frame.encoder, count)?.split_at_mut(columns.len());
        joints.copy_from_slice(columns);
        weights
            .iter_mut()
            .zip(&frame.scene.morph_weights)
            .for_each(|(slot, &weight)| *slot = [weight; 4]);
        Ok(())
    }

    fn compute(&mut self, encoder: &mut Encoder, context: &PassContext<'_>) -> Result<()> {
        let jobs = context.world.iter().flat_map(|world| &world.draws.skin_jobs);
        let jobs = jobs.map(|job| (*job, job.vertex_count));
        self.kernel.run(encoder, context, self.group.as_ref().map(|it| &it.0), jobs)
    }

    fn output(&self) -> Option<&Buffer> {
        self.output.get()
    }
}
