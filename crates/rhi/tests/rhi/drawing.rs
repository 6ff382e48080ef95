use crate::gpu::*;
use rhi::*;

const WHITE: [u8; 4] = [255; 4];
const TINT: &str = "
    var<immediate> tint: vec4f;
    @fragment fn paint() -> @location(0) vec4f { return tint; }";

#[test]
fn y_is_up_and_front_faces_wind_counter_clockwise() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
                 return vec4f(f32(i == 1) * 1.5, f32(i == 2) * 1.5, 0, 1);
             }
             @fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }",
        )?;
        let target = gpu.target(1)?;
        for (cull, top_right) in [(Cull::Back, RED), (Cull::Front, BLACK)] {
            let mut pipeline = painting(&shader, &clearing(&target)).cull(cull);
            pipeline.vertex = "corner";
            let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
            let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
            drop(pass);
            assert_eq!(gpu.read(&target, 0)?.quarters(), [BLACK, top_right, BLACK, BLACK]);
        }
        Ok(())
    });
}

#[test]
fn every_view_gets_every_instance_with_its_own_data_and_indices() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "struct Input {
                 @location(0) corner: vec2f,
                 @builtin(instance_index) instance: u32,
                 @location(1) shade: vec4f,
             }
             struct Output {
                 @location(1) @interpolate(flat) unused: u32,
                 @builtin(position) position: vec4f,
                 @location(0) color: vec2f,
             }
             @vertex fn strip(input: Input, @builtin(view_index) view: u32) -> Output {
                 let at = input.corner + vec2f(f32(input.instance) - 2, -f32(view & 1));
                 return Output(7, vec4f(at, 0, 1), vec2f(input.shade.r, f32(input.instance) / 255));
             }
             @fragment fn paint(@builtin(view_index) view: u32, @location(0) color: vec2f) -> @location(0) vec4f {
                 return vec4f(color, f32(view) / 255, 1);
             }",
        )?;
        let corners: [[f32; 2]; 5] = [[9.0, 9.0], [0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let corners = gpu.encoder.create_buffer_with("corners", BufferUsage::VERTEX, &corners)?;
        let shades = gpu.encoder.create_buffer_with(
            "shades",
            BufferUsage::VERTEX,
            &[[10u8; 4], [20; 4], [30; 4]],
        )?;
        let indices = gpu.encoder.create_buffer_with(
            "indices",
            BufferUsage::INDEX,
            &[3u16, 0, 1, 2, 2, 1, 3],
        )?;
        let buffers = [
            VertexLayout::new(8, &[(0, VertexFormat::Float32x2, 0)]),
            VertexLayout::new(4, &[(1, VertexFormat::Unorm8x4, 0)]).per_instance(true),
        ];
        for views in [1, 2, 4] {
            let target = gpu.target(views)?;
            let mut pipeline = painting(&shader, &clearing(&target)).vertex_buffers(&buffers);
            pipeline.vertex = "strip";
            let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
            gpu.encoder.begin_frame()?;
            let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
            pass.set_pipeline(&pipeline);
            pass.set_vertex_buffer(0, &corners, 0);
            pass.set_vertex_buffer(1, &shades, 0);
            pass.set_index_buffer(&indices, 0, IndexFormat::U16);
            pass.draw_indexed(1..7, 1, 1..3);
            assert_eq!(pass.counters().draws, 1);
            drop(pass);
            for view in 0..views {
                let mut expected =
                    [[20, 1, view as u8, 255], [30, 2, view as u8, 255], BLACK, BLACK];
                expected.rotate_left(view as usize % 2 * 2);
                assert_eq!(gpu.read(&target, view)?.quarters(), expected, "view {view} of {views}");
            }
        }
        Ok(())
    });
}

#[test]
fn vertex_indices_count_from_the_start_of_the_buffer() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "@vertex fn late(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
                 let i = select(0, index - 10, index >= 10);
                 return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
             }
             @fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }",
        )?;
        let target = gpu.target(1)?;
        let mut pipeline = painting(&shader, &clearing(&target));
        pipeline.vertex = "late";
        let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
        let indices =
            gpu.encoder.create_buffer_with("indices", BufferUsage::INDEX, &[4u32, 5, 6])?;
        let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
        pass.set_pipeline(&pipeline);
        pass.set_index_buffer(&indices, 0, IndexFormat::U32);
        pass.set_scissor(rect(0, 0, 8, 8));
        pass.draw(10..13, 0..1);
        pass.set_scissor(rect(8, 0, 8, 8));
        pass.draw(0..3, 0..1);
        pass.set_scissor(rect(8, 8, 100, 100));
        pass.draw_indexed(0..3, 6, 0..1);
        drop(pass);
        assert_eq!(gpu.read(&target, 0)?.quarters(), [RED, BLACK, BLACK, RED]);
        Ok(())
    });
}

#[test]
fn msaa_resolves_colour_in_linear_light_and_depth_from_one_sample() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "@vertex fn half(@builtin(vertex_index) i: u32, @builtin(view_index) view: u32) -> @builtin(position) vec4f {
                 // The right edge runs down the middle of column 8.
                 let x = select(-9, 1.0 / 16, i != 0);
                 return vec4f(x, array(0.0, -9, 9)[i], 0.25 + f32(view) / 2, 1);
             }
             @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }",
        )?;
        let make = |format, usage| -> Result<_> {
            let multisampled =
                describe(format, usage).layers(2).samples(4).kind(TextureKind::Transient);
            let resolved = describe(format, usage | ImageUsage::COPY_SRC).layers(2);
            Ok((gpu.device.create_texture(&multisampled)?, gpu.device.create_texture(&resolved)?))
        };
        let (samples, color) = make(Format::Rgba8Srgb, ImageUsage::COLOR_TARGET)?;
        let (depth_samples, depth) = make(Format::Depth32Float, ImageUsage::DEPTH_TARGET)?;
        let pass = RenderPassDescriptor::new("msaa")
            .color(Attachment::new(&samples, CLEAR).resolve(&color))
            .depth(Attachment::new(&depth_samples, Load::Clear(0.0)).resolve(&depth));
        let mut pipeline =
            painting(&shader, &pass).depth_compare(Compare::Greater).depth_write(true);
        pipeline.vertex = "half";
        let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
        for _ in 0..2 {
            let mut pass = gpu.encoder.render_pass(&pass)?;
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
        }
        for (view, distance) in [(0, 0.25), (1, 0.75)] {
            let picture = gpu.read(&color, view)?;
            assert_eq!([picture.at(7, 8), picture.at(9, 8)], [WHITE, BLACK]);
            assert_near(picture.at(8, 8), [188, 188, 188, 255]);
            let picture = gpu.read(&depth, view)?;
            // Sample zero lies left of the pixel's centre.
            assert_eq!([7, 8, 9].map(|x| picture.depth_at(x, 8)), [distance, distance, 0.0]);
        }
        Ok(())
    });
}

#[test]
fn a_pass_clears_draws_and_resolves_only_its_area() {
    with_gpu(|gpu| {
        let shader = gpu.shader(TINT)?;
        let samples = describe(Format::Rgba8Unorm, ImageUsage::COLOR_TARGET).samples(4);
        let samples = gpu.device.create_texture(&samples)?;
        let target = gpu.target(1)?;
        let green = Load::Clear([0.0, 1.0, 0.0, 1.0]);
        for color in
            [Attachment::new(&target, green), Attachment::new(&samples, green).resolve(&target)]
        {
            gpu.encoder.render_pass(&clearing(&target))?;
            let pass = RenderPassDescriptor::new("area").color(color).area(rect(2, 4, 8, 6));
            let pipeline =
                gpu.device.create_render_pipeline(&painting(&shader, &pass).constants_size(16))?;
            let mut pass = gpu.encoder.render_pass(&pass)?;
            pass.set_pipeline(&pipeline);
            pass.set_constants(&[1f32, 0.0, 0.0, 1.0]);
            pass.set_scissor(rect(0, 0, 6, 16));
            pass.draw(0..3, 0..1);
            drop(pass);
            let picture = gpu.read(&target, 0)?;
            assert_eq!(
                [picture.at(2, 4), picture.at(9, 9), picture.at(10, 9)],
                [RED, GREEN, BLACK]
            );
            assert_eq!([picture.count(RED), picture.count(GREEN)], [24, 24]);
        }
        Ok(())
    });
}

#[test]
fn blends_join_a_fragment_with_what_an_earlier_pass_stored() {
    with_gpu(|gpu| {
        let (shader, target) = (gpu.shader(TINT)?, gpu.target(1)?);
        for (blend, expected) in [
            (Blend::Replace, [102, 0, 0, 64]),
            (Blend::Alpha, [64, 0, 191, 217]),
            (Blend::Premultiplied, [140, 0, 191, 217]),
            (Blend::Additive, [153, 0, 255, 204]),
        ] {
            let pass =
                |load| RenderPassDescriptor::new("blend").color(Attachment::new(&target, load));
            gpu.encoder.render_pass(&pass(Load::Clear([0.2, 0.0, 1.0, 0.8])))?;
            let pipeline = painting(&shader, &pass(Load::Keep)).constants_size(16).blend(blend);
            let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
            let mut pass = gpu.encoder.render_pass(&pass(Load::Keep))?;
            pass.set_pipeline(&pipeline);
            pass.set_constants(&[0.4f32, 0.0, 0.0, 0.25]);
            pass.draw(0..3, 0..1);
            drop(pass);
            assert_near(gpu.read(&target, 0)?.at(3, 3), expected);
        }
        Ok(())
    });
}

#[test]
fn a_depth_only_draw_masks_later_ones_in_every_view() {
    with_gpu(|gpu| {
        let (shader, target) = (gpu.shader(TINT)?, gpu.target(2)?);
        let depth = describe(Format::Depth32Float, ImageUsage::DEPTH_TARGET).layers(2);
        let depth = gpu.device.create_texture(&depth)?;
        let pass = clearing(&target).depth(Attachment::new(&depth, Load::Clear(0.0)));
        let paint = painting(&shader, &pass).constants_size(16).depth_compare(Compare::Greater);
        let mut mask = paint.depth_write(true);
        mask.fragment = None;
        let [mask, paint] = [mask, paint].map(|it| gpu.device.create_render_pipeline(&it));
        let mut pass = gpu.encoder.render_pass(&pass)?;
        pass.set_pipeline(&mask?);
        pass.set_constants(&[0f32, 0.0, 1.0, 1.0]);
        pass.set_scissor(rect(0, 0, 8, 16));
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&paint?);
        pass.set_scissor(rect(0, 0, 16, 16));
        pass.draw(0..3, 0..1);
        drop(pass);
        for view in 0..2 {
            assert_eq!(gpu.read(&target, view)?.quarters(), [BLACK, BLUE, BLACK, BLUE]);
        }
        Ok(())
    });
}

#[test]
fn overrides_specialise_a_pipeline_and_half_floats_work_where_offered() {
    with_gpu(|gpu| {
        let real = if gpu.device.capabilities().f16 {
            "enable f16; alias Real = f16;"
        } else {
            "alias Real = f32;"
        };
        let shader = gpu.shader(&format!(
            "{real} override RED = 0.0; override GREEN = true;
             @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {{
                 return vec4f(f32(Real(RED) * ceil(Real(uv.x))), f32(GREEN), 0, 1);
             }}"
        ))?;
        let target = gpu.target(1)?;
        for (overrides, expected) in [(&[][..], GREEN), (&[("RED", 1.0), ("GREEN", 0.0)], RED)] {
            let pipeline = painting(&shader, &clearing(&target)).overrides(overrides);
            let pipeline = gpu.device.create_render_pipeline(&pipeline)?;
            let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
            drop(pass);
            assert_eq!(gpu.read(&target, 0)?.count(expected), SIZE * SIZE);
        }
        Ok(())
    });
}
