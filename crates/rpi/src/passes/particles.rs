//! Particles are placed once a frame, and drawn for each view.

use super::{Kernel, PARTICLES, TONE_CURVE};
use crate::{
    Emitter, InputKind, Pass, PassContext, PassType, PipelineCache, Prepare, Result, Scene, Scope,
    Work, pass::GrowingBuffer,
};
use bytemuck::{Pod, Zeroable};
use rhi::{
    BindGroup, Binding, BindingKind, Blend, Buffer, BufferUsage, Encoder, Memory, RenderPass,
    Shader, Topology, VertexFormat, VertexLayout,
};

/// A position and a size, then a colour.
type Particle = [[f32; 4]; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    position: [f32; 3],
    radius: f32,
    velocity: [f32; 3],
    spread: f32,
    acceleration: [f32; 3],
    lifetime: f32,
    color: [[f32; 4]; 2],
    size: [f32; 2],
    first: u32,
    count: u32,
}

fn count(emitter: &Emitter) -> u32 {
    emitter.count.min(Emitter::MAX_COUNT)
}

fn total(scene: &Scene) -> u32 {
    scene.emitters.iter().map(count).fold(0, u32::saturating_add)
}

struct SimulationPass {
    kernel: Kernel,
    particles: GrowingBuffer,
    group: Option<BindGroup>,
}

pub(super) fn simulation() -> PassType {
    PassType::new("ParticleSimulationPass", Scope::Frame, Work::Compute, |setup| {
        let shader = setup.shader(include_str!("../shaders/particle_simulation.wgsl"))?;
        let usage = BufferUsage::STORAGE | BufferUsage::VERTEX;
        Ok(SimulationPass {
            kernel: Kernel::new(shader, &[BindingKind::StorageMut]),
            particles: GrowingBuffer::new("particles", usage, Memory::Device),
            group: None,
        })
    })
    .buffer_holds(PARTICLES)
}

impl Pass for SimulationPass {
    fn prepare(&mut self, frame: &mut Prepare<'_>) -> Result<()> {
        let device = frame.encoder.device();
        if self.particles.reserve::<Particle>(device, total(frame.scene) as usize)? {
            self.group = None;
        }
        if let (None, Some(buffer)) = (&self.group, self.particles.get()) {
            self.group =
                Some(device.create_bind_group("particles", &[Binding::StorageMut(buffer)])?);
        }
        Ok(())
    }

    fn compute(&mut self, encoder: &mut Encoder, context: &PassContext<'_>) -> Result<()> {
        let mut first = 0;
        let jobs = context.scene.emitters.iter().map(|emitter| {
            let Emitter { position, radius, velocity, spread, acceleration, color, size, .. } =
                *emitter;
            let (lifetime, count) = (emitter.lifetime.max(1e-3), count(emitter));
            let job = Job {
                position,
                radius,
                velocity,
                spread,
                acceleration,
                lifetime,
                color,
                size,
                first,
                count,
            };
            first += count;
            (job, count)
        });
        self.kernel.run(encoder, context, self.group.as_ref(), jobs)
    }

    fn output(&self) -> Option<&Buffer> {
        self.particles.get()
    }
}

struct DrawingPass {
    shader: Shader,
    pipelines: PipelineCache,
}

pub(super) fn drawing() -> PassType {
    let kind = PassType::new("ParticlePass", Scope::View, Work::ColorAndDepth, |setup| {
        let shader =
            setup.shader(&[include_str!("../shaders/particle.wgsl"), TONE_CURVE].concat())?;
        Ok(DrawingPass { shader, pipelines: PipelineCache::default() })
    });
    kind.input("particles", InputKind::Buffer).buffer_holds(PARTICLES).flag("tone_map", false)
}

impl Pass for DrawingPass {
    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        let count = total(context.scene);
        let particles = context.buffer("particles").filter(|_| count > 0);
        if particles.is_none() && !self.pipelines.is_due(context) {
            return Ok(());
        }
        let stride = size_of::<Particle>() as u32;
        let attributes = [(0, VertexFormat::Float32x4, 0), (1, VertexFormat::Float32x4, 16)];
        let buffers = [VertexLayout::new(stride, &attributes).per_instance(true)];
        let descriptor = context
            .pipeline(&self.shader)
            .vertex_buffers(&buffers)
            .topology(Topology::TriangleStrip)
            .blend(Blend::Premultiplied);
        let pipeline = self.pipelines.get(context, (), &descriptor)?;
        let Some(particles) = particles else { return Ok(()) };
        context.bind(pass, pipeline);
        pass.set_vertex_buffer(0, particles, 0);
        pass.draw(0..4, 0..count.min(particles.size() as u32 / stride));
        Ok(())
    }
}
