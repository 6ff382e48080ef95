use super::{Kernel, SKINNED_VERTICES};
use crate::{
    Pass, PassContext, PassType, Prepare, Result, Scope, Vertex, Work, pass::GrowingBuffer,
};
use rhi::{BindGroup, Binding, BindingKind, Buffer, BufferUsage, Encoder, Memory};
use xr_interface::Matrix;

const GROUP: &[BindingKind] =
    &[BindingKind::Storage, BindingKind::Storage, BindingKind::Storage, BindingKind::StorageMut];

struct SkinningPass {
    kernel: Kernel,
    joints: GrowingBuffer,
    output: GrowingBuffer,
    /// With the revision of the geometry that it binds.
    group: Option<(BindGroup, u64)>,
}

pub(super) fn kind() -> PassType {
    PassType::new("SkinningPass", Scope::Frame, Work::Compute, |setup| {
        let usage = BufferUsage::STORAGE | BufferUsage::VERTEX;
        Ok(SkinningPass {
            kernel: Kernel::new(setup.shader(include_str!("../shaders/skinning.wgsl"))?, GROUP),
            joints: GrowingBuffer::new("joints", BufferUsage::STORAGE, Memory::PerFrame),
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
        let (device, joints) = (frame.encoder.device(), &frame.scene.joints);
        let revision = world.assets.geometry_revision;
        let known = self.group.take().filter(|group| group.1 == revision);
        let has_grown = self.joints.reserve::<Matrix>(device, joints.len())?
            | self.output.reserve::<Vertex>(device, world.draws.skinned_vertices as usize)?;
        self.group = known.filter(|_| !has_grown);

        if self.group.is_none()
            && let Some(geometry) = &world.assets.geometry
            && let (Some(weights), Some(joints), Some(output)) =
                (&geometry.weights, self.joints.get(), self.output.get())
        {
            let [vertices, weights, joints] =
                [&geometry.vertices, weights, joints].map(Binding::Storage);
            let bindings = [vertices, weights, joints, Binding::StorageMut(output)];
            self.group = Some((device.create_bind_group("skinning", &bindings)?, revision));
        }
        self.joints.map(frame.encoder, joints.len())?.copy_from_slice(joints);
        Ok(())
    }

    fn compute(&mut self, encoder: &mut Encoder, context: &PassContext<'_>) -> Result<()> {
        let (Some(world), Some((group, _))) = (context.world, &self.group) else { return Ok(()) };
        let jobs = world.draws.skin_jobs.iter().map(|job| (*job, job.vertex_count));
        self.kernel.run(encoder, context, group, jobs)
    }

    fn output(&self) -> Option<&Buffer> {
        self.output.get()
    }
}
