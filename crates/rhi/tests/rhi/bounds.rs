//! Nothing that safe code records reads or writes outside its resources.

use crate::gpu::*;
use rhi::*;

const FED: &str = "
    @vertex fn fed(@location(0) at: vec2f, @location(1) shift: f32) -> @builtin(position) vec4f {
        return vec4f(at + shift, 0, 1);
    }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }";

/// Runs `draw` with three vertices that cover the view, two instances and the indices 0, 1, 2 and
/// three far beyond them. The last vertex lacks the padding of its stride.
fn draw_with(gpu: &mut Gpu, draw: impl FnOnce(&mut RenderPass, &Buffer)) -> Result<Picture> {
    let (target, shader) = (gpu.target(1)?, gpu.shader(FED)?);
    let layouts = [
        VertexLayout::new(12, &[(0, VertexFormat::Float32x2, 0)]),
        VertexLayout::new(4, &[(1, VertexFormat::Float32, 0)]).per_instance(true),
    ];
    let mut pipeline = painting(&shader, &clearing(&target)).vertex_buffers(&layouts);
    pipeline.vertex = "fed";
    let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
    let (encoder, corners) = (&mut gpu.encoder, [-1f32, -1.0, 0.0, 3.0, -1.0, 0.0, -1.0, 3.0]);
    let vertices = encoder.create_buffer_with("vertices", BufferUsage::VERTEX, &corners)?;
    let instances = encoder.create_buffer_with("instances", BufferUsage::VERTEX, &[0f32; 2])?;
    let indices = [0u32, 1, 2, 1 << 23, 1 << 22, 1 << 21];
    let indices = encoder.create_buffer_with("indices", BufferUsage::INDEX, &indices)?;
    let mut pass = encoder.render_pass(&clearing(&target))?;
    pass.set_pipeline(&pipeline);
    pass.set_vertex_buffer(0, &vertices, 0);
    pass.set_vertex_buffer(1, &instances, 0);
    pass.set_index_buffer(&indices, 0, IndexFormat::U32);
    draw(&mut pass, &vertices);
    drop(pass);
    gpu.read(&target, 0)
}

#[test]
fn a_draw_reaches_the_last_vertex_and_instance_and_no_further() {
    with_gpu(|gpu| {
        assert_eq!(draw_with(gpu, |pass, _| pass.draw(0..3, 1..2))?.at(0, 0), RED);
        assert_says(
            draw_with(gpu, |pass, _| pass.draw(1..4, 0..1)),
            "vertices 1..4 were drawn, and 3",
        );
        assert_says(
            draw_with(gpu, |pass, _| pass.draw(0..3, 2..3)),
            "instances 2..3 were drawn, and 2",
        );
        assert_says(draw_with(gpu, |pass, _| pass.draw_indexed(0..3, 0, 0..3)), "instances 0..3");
        assert_says(draw_with(gpu, |pass, _| pass.draw_indexed(4..7, 0, 0..1)), "indices 4..7");
        for (offset, words) in [(4, "and 2 are set"), (28, "and 0 are set"), (2, "multiple of 4")] {
            let moved = draw_with(gpu, |pass, vertices| {
                pass.draw(0..3, 0..1);
                pass.set_vertex_buffer(0, vertices, offset);
                pass.draw(0..3, 0..1);
            });
            assert_says(moved, words);
        }
        Ok(())
    });
}

/// lavapipe bounds vertex reads even without `robustBufferAccess`, so this bites only on a GPU.
#[test]
fn indices_beyond_the_vertices_do_no_harm() {
    with_gpu(|gpu| {
        let picture = draw_with(gpu, |pass, _| {
            pass.draw_indexed(0..6, 0, 0..1);
            pass.draw_indexed(0..3, -1000, 0..1);
        })?;
        assert_eq!(picture.count(RED), SIZE * SIZE);
        Ok(())
    });
}

#[test]
fn a_shader_that_indexes_beyond_an_array_gets_its_last_element() {
    with_gpu(|gpu| {
        let [red, green, blue] =
            [[1f32, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
        let colors =
            gpu.encoder.create_buffer_with("colors", BufferUsage::UNIFORM, &[red, green, blue])?;
        let wgsl = "
            struct Colors { listed: array<vec4f, 2>, beyond: vec4f }
            @group(0) @binding(0) var<uniform> colors: Colors;
            @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
                return colors.listed[select(2u, 100000000u, uv.x > 0.5)];
            }";
        assert_eq!(gpu.paint(wgsl, &[Binding::Uniform(&colors)])?.quarters(), [GREEN; 4]);
        Ok(())
    });
}

#[test]
fn a_shader_that_divides_an_integer_by_zero_gets_the_integer() {
    with_gpu(|gpu| {
        let zero = gpu.encoder.create_buffer_with("zero", BufferUsage::UNIFORM, &[0u32; 4])?;
        let wgsl = "
            @group(0) @binding(0) var<uniform> zero: vec4u;
            @fragment fn paint() -> @location(0) vec4f { return vec4f(f32(51u / zero.x) / 255, 0, 0, 1); }";
        assert_eq!(gpu.paint(wgsl, &[Binding::Uniform(&zero)])?.at(0, 0), [51, 0, 0, 255]);
        Ok(())
    });
}

#[test]
fn constants_that_were_never_set_are_zero() {
    with_gpu(|gpu| {
        let target = gpu.target(1)?;
        let shader = gpu.shader(
            "var<immediate> tint: vec4f;
             @fragment fn paint() -> @location(0) vec4f { return vec4f(tint.rgb, 1); }",
        )?;
        let pipeline = painting(&shader, &clearing(&target)).constants_size(16);
        let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
        for is_short in [false, true] {
            let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
            pass.set_pipeline(&pipeline);
            if is_short {
                pass.set_constants(&1f32)
            } else {
                pass.set_constants(&[1f32; 4])
            }
            pass.draw(0..3, 0..1);
        }
        assert_eq!(gpu.read(&target, 0)?.at(0, 0), RED);
        Ok(())
    });
}

#[test]
fn a_device_that_trusts_its_shaders_still_checks_calls() -> Result<()> {
    // SAFETY: Every draw that runs here stays within its buffers.
    let descriptor = unsafe { DeviceDescriptor::new("trusting", API).trust_shaders() };
    let (device, encoder) = open(&descriptor, None)?;
    let mut gpu = Gpu { device, encoder };
    assert_eq!(draw_with(&mut gpu, |pass, _| pass.draw_indexed(0..3, 0, 0..2))?.at(0, 0), RED);
    assert_says(draw_with(&mut gpu, |pass, _| pass.draw(0..4, 0..1)), "vertices 0..4");
    Ok(())
}
