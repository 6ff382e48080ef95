use crate::{
    Pass, PassContext, PassType, PipelineCache, Prepare, Result, Scope, Work, pass::GrowingBuffer,
};
use bytemuck::{Pod, Zeroable};
use rhi::{Cull, RenderPass, Shader, VertexFormat, VertexLayout};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    position: [f32; 3],
    size: f32,
    orientation: [f32; 4],
    color: [f32; 3],
    anchor: u32,
}

const ATTRIBUTES: &[(u32, VertexFormat, u32)] = &[
    (0, VertexFormat::Float32x4, 0),
    (1, VertexFormat::Float32x4, 16),
    (2, VertexFormat::Float32x3, 32),
    (3, VertexFormat::Uint32, 44),
];

struct CubePass {
    shader: Shader,
    pipelines: PipelineCache,
    instances: GrowingBuffer,
}

pub(super) fn kind() -> PassType {
    PassType::new("CubePass", Scope::View, Work::ColorAndDepth, |setup| {
        Ok(CubePass {
            shader: setup.shader(include_str!("../shaders/cube.wgsl"))?,
            pipelines: PipelineCache::default(),
            instances: GrowingBuffer::instances("cubes"),
        })
    })
}

impl Pass for CubePass {
    fn prepare(&mut self, frame: &mut Prepare<'_>) -> Result<()> {
        let cubes = &frame.scene.cubes;
        for (slot, cube) in self.instances.map(frame.encoder, cubes.len())?.iter_mut().zip(cubes) {
            *slot = Instance {
                position: cube.pose.position,
                size: cube.size,
                orientation: cube.pose.orientation,
                color: cube.color,
                anchor: frame.anchors.slot(cube.attached_to),
            };
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        let count = context.scene.cubes.len() as u32;
        let pipeline = match self.pipelines.made(context.layout, &()) {
            Some(pipeline) => pipeline,
            None => {
                std::hint::cold_path();
                let layout = VertexLayout::new(size_of::<Instance>() as u32, ATTRIBUTES);
                let buffers = [layout.per_instance(true)];
                let descriptor = context.pipeline(&self.shader).vertex_buffers(&buffers);
                self.pipelines.get(context, (), &descriptor.cull(Cull::Back).depth_write(true))?
            }
        };
        let Some(instances) = self.instances.get().filter(|_| count > 0) else { return Ok(()) };
        context.bind(pass, pipeline);
        pass.set_vertex_buffer(0, instances, 0);
        super::draw_instances(context, 0..count, |instances| pass.draw(0..36, instances));
        Ok(())
    }
}
