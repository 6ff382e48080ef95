use crate::gpu::*;
use rhi::*;

/// Covers two views with the colour in a per-frame buffer.
pub(crate) struct Scene {
    pub(crate) target: Texture,
    pub(crate) tint: Buffer,
    pub(crate) group: BindGroup,
    pub(crate) pipeline: RenderPipeline,
}

impl Scene {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let shader = gpu.shader(
            "@group(0) @binding(0) var<uniform> tint: vec4u;
             @fragment fn paint() -> @location(0) vec4f { return vec4f(tint) / 255; }",
        )?;
        let target = gpu.target(2)?;
        let tint = gpu.device.create_buffer(&BufferDescriptor::new(
            "tint",
            16,
            BufferUsage::UNIFORM,
            Memory::PerFrame,
        ))?;
        let pipeline = painting(&shader, &clearing(&target)).groups(&[&[BindingKind::Uniform]]);
        Ok(Self {
            pipeline: gpu.device.create_render_pipeline(&pipeline)?,
            group: gpu.device.create_bind_group("tint", &[Binding::Uniform(&tint)])?,
            target,
            tint,
        })
    }

    pub(crate) fn draw(&self, encoder: &mut Encoder) -> Result<()> {
        let mut pass = encoder.render_pass(&clearing(&self.target))?;
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        for (name, height) in [("quarter", SIZE / 4), ("whole", SIZE)] {
            pass.begin_scope(name);
            pass.set_scissor(rect(0, 0, SIZE, height));
            pass.draw(0..3, 0..1);
            pass.end_scope();
        }
        Ok(())
    }
}
