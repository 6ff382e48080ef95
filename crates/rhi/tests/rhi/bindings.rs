use crate::gpu::*;
use rhi::*;

const SAMPLED: ImageUsage = ImageUsage::SAMPLED.union(ImageUsage::COPY_DST);

#[test]
fn textures_start_at_the_top_left_and_samplers_wrap() {
    with_gpu(|gpu| {
        let texture = gpu.device.create_texture(&TextureDescriptor::new(
            "four",
            Format::Rgba8Unorm,
            [2, 2],
            SAMPLED,
        ))?;
        gpu.encoder.write_texture(&texture, 0, 0, [RED, GREEN, BLUE, BLACK].as_flattened())?;
        for (wrap, expected) in [
            (Wrap::Clamp, [GREEN, GREEN, BLACK, BLACK]),
            (Wrap::Repeat, [RED, GREEN, BLUE, BLACK]),
            (Wrap::Mirror, [GREEN, RED, BLACK, BLUE]),
        ] {
            let sampler =
                SamplerDescriptor::default().filter(Filter::Nearest).wrap([wrap, Wrap::Clamp]);
            let sampler = gpu.device.create_sampler(&sampler)?;
            let picture = gpu.paint(
                "@group(0) @binding(0) var image: texture_2d<f32>;
                 @group(0) @binding(1) var taps: sampler;
                 @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
                     return textureSample(image, taps, uv + vec2f(1, 0));
                 }",
                &[Binding::Texture(&texture), Binding::Sampler(&sampler)],
            )?;
            assert_eq!(picture.quarters(), expected, "{wrap:?}");
        }
        Ok(())
    });
}

#[test]
fn mips_are_made_for_every_layer_in_linear_light() {
    with_gpu(|gpu| {
        let usage = SAMPLED | ImageUsage::COPY_SRC;
        let texture =
            TextureDescriptor::new("mips", Format::Rgba8Srgb, [4, 2], usage).layers(2).all_mips();
        let texture = gpu.device.create_texture(&texture)?;
        for (layer, color) in [(0, RED), (1, GREEN)] {
            gpu.encoder.write_texture(
                &texture,
                layer,
                0,
                [color, BLACK].repeat(4).as_flattened(),
            )?;
        }
        gpu.encoder.generate_mips(&texture)?;
        let sampler = gpu.device.create_sampler(&SamplerDescriptor::default().anisotropy(4))?;
        let picture = gpu.paint(
            "@group(0) @binding(0) var taps: sampler;
             @group(0) @binding(1) var image: texture_2d_array<f32>;
             @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
                 return textureSampleLevel(image, taps, uv, i32(uv.x * 2), 2);
             }",
            &[Binding::Sampler(&sampler), Binding::Texture(&texture)],
        )?;
        assert_near(picture.at(2, 2), [128, 0, 0, 255]);
        assert_near(picture.at(12, 2), [0, 128, 0, 255]);
        Ok(())
    });
}

#[test]
fn a_cube_and_one_face_of_it_can_be_bound_beside_a_texture_that_was_never_written() {
    with_gpu(|gpu| {
        let cube = TextureDescriptor::new("cube", Format::Rgba8Unorm, [1, 1], SAMPLED).layers(6);
        let cube = gpu.device.create_texture(&cube.shape(Shape::Cube))?;
        for face in 0..6 {
            gpu.encoder.write_texture(&cube, face, 0, &[face as u8 * 10; 4])?;
        }
        let face = cube.view(&ViewDescriptor::default().layers(3..4).shape(Shape::Array))?;
        let blank = gpu.device.create_texture(&describe(Format::R8Unorm, SAMPLED))?;
        let sampler =
            gpu.device.create_sampler(&SamplerDescriptor::default().filter(Filter::Nearest))?;
        let picture = gpu.paint(
            "@group(0) @binding(0) var cube: texture_cube<f32>;
             @group(0) @binding(1) var face: texture_2d_array<f32>;
             @group(0) @binding(2) var blank: texture_2d<f32>;
             @group(0) @binding(3) var taps: sampler;
             @fragment fn paint() -> @location(0) vec4f {
                 let back = textureSample(cube, taps, vec3f(0, 0, -1)).r;
                 return vec4f(back, textureLoad(face, vec2i(0), 0, 0).r, f32(textureDimensions(blank).x) / 255, 1);
             }",
            &[Binding::Texture(&cube), Binding::Texture(&face), Binding::Texture(&blank), Binding::Sampler(&sampler)],
        )?;
        assert_eq!(picture.at(0, 0), [50, 30, SIZE as u8, 255]);
        Ok(())
    });
}

#[test]
fn a_shadow_map_is_drawn_with_bias_and_compared_frame_after_frame() {
    with_gpu(|gpu| {
        let map = describe(Format::Depth16Unorm, ImageUsage::DEPTH_TARGET | ImageUsage::SAMPLED);
        let map = gpu.device.create_texture(&map)?;
        let sampler =
            gpu.device.create_sampler(&SamplerDescriptor::default().compare(Compare::Less))?;
        let shadows =
            RenderPassDescriptor::new("shadows").depth(Attachment::new(&map, Load::Clear(1.0)));
        let shader = gpu.shader("")?;
        for (bias, left) in [(0, BLACK), (4096, RED)] {
            let caster =
                RenderPipelineDescriptor::new("caster", &shader, "cover", shadows.layout());
            let caster = gpu.device.create_render_pipeline(
                &caster.depth_write(true).depth_bias(DepthBias::default().constant(bias)),
            )?;
            gpu.encoder.begin_frame()?;
            let mut pass = gpu.encoder.render_pass(&shadows)?;
            pass.set_pipeline(&caster);
            pass.set_viewport(rect(0, 0, 8, 16));
            pass.draw(0..3, 0..1);
            drop(pass);
            let picture = gpu.paint(
                "@group(0) @binding(0) var map: texture_depth_2d;
                 @group(0) @binding(1) var compare: sampler_comparison;
                 @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
                     return vec4f(textureSampleCompareLevel(map, compare, uv, 0.52), 0, 0, 1);
                 }",
                &[Binding::Texture(&map), Binding::Sampler(&sampler)],
            )?;
            assert_eq!(picture.quarters(), [left, RED, left, RED], "bias {bias}");
        }
        Ok(())
    });
}

#[test]
fn groups_take_dynamic_offsets_and_stay_set_across_like_pipelines() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "struct Scale { by: mat4x4f }
             @group(0) @binding(0) var<storage> base: array<vec4f>;
             @group(1) @binding(0) var<uniform> scale: Scale;
             @group(1) @binding(1) var<uniform> tint: vec4f;
             override BLUE = 0.0;
             @fragment fn paint() -> @location(0) vec4f {
                 return scale.by * tint + base[1] + vec4f(0, 0, BLUE, 0);
             }",
        )?;
        let target = gpu.target(1)?;
        let base = gpu.encoder.create_buffer_with(
            "base",
            BufferUsage::STORAGE,
            &[[9f32; 4], [0.0, 0.0, 0.0, 1.0]],
        )?;
        let red_to_green = [[0f32, 1.0, 0.0, 0.0], [0.0; 4], [1.0, 0.0, 0.0, 0.0], [0.0; 4]];
        let scale = gpu.encoder.create_buffer_with("scale", BufferUsage::UNIFORM, &red_to_green)?;
        let tints = BufferDescriptor::new("tints", 528, BufferUsage::UNIFORM, Memory::PerFrame);
        let tints = gpu.device.create_buffer(&tints)?;
        let first = gpu.device.create_bind_group("first", &[Binding::Storage(&base)])?;
        let second = gpu.device.create_bind_group(
            "second",
            &[Binding::Uniform(&scale), Binding::DynamicUniform(&tints, 16)],
        )?;
        let groups =
            [&[BindingKind::Storage][..], &[BindingKind::Uniform, BindingKind::DynamicUniform]];
        let plain = painting(&shader, &clearing(&target)).groups(&groups);
        let blue = gpu.device.create_render_pipeline(&plain.overrides(&[("BLUE", 1.0)]))?;
        let plain = gpu.device.create_render_pipeline(&plain)?;

        gpu.encoder.begin_frame()?;
        gpu.encoder.write(&tints, 0, &[1f32, 0.0, 0.0, 0.0])?;
        gpu.encoder.write(&tints, 512, &[0f32, 0.0, 1.0, 0.0])?;
        let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
        pass.set_pipeline(&plain);
        pass.set_bind_group(0, &first, &[]);
        for (x, offset) in [(0, 0), (8, 512)] {
            pass.set_bind_group(1, &second, &[offset]);
            pass.set_scissor(rect(x, 0, 8, 8));
            pass.draw(0..3, 0..1);
        }
        pass.set_pipeline(&blue);
        pass.set_scissor(rect(0, 8, 8, 8));
        pass.draw(0..3, 0..1);
        drop(pass);
        assert_eq!(gpu.read(&target, 0)?.quarters(), [GREEN, RED, [255, 0, 255, 255], BLACK]);
        Ok(())
    });
}

#[test]
fn compute_passes_are_ordered_with_each_other_and_with_draws_and_copies() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "@group(0) @binding(0) var<storage> old: array<u32>;
             @group(0) @binding(1) var<storage, read_write> grown: array<u32>;
             var<immediate> factor: u32;
             @compute @workgroup_size(2)
             fn grow(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n: vec3u) {
                 grown[id.x] = old[id.x] * factor + n.x;
             }",
        )?;
        let grow = ComputePipelineDescriptor::new("grow", &shader, "grow")
            .groups(&[&[BindingKind::Storage, BindingKind::StorageMut]]);
        let grow = gpu.device.create_compute_pipeline(&grow.constants_size(4))?;
        let values =
            gpu.encoder.create_buffer_with("values", BufferUsage::STORAGE, &[0u32, 1, 2, 3])?;
        let between =
            gpu.encoder.create_buffer_with("between", BufferUsage::STORAGE, &[0u32; 4])?;
        let group = |from, to| {
            gpu.device.create_bind_group("step", &[Binding::Storage(from), Binding::StorageMut(to)])
        };
        let steps = [(group(&values, &between)?, 2u32), (group(&between, &values)?, 3)];
        gpu.encoder.set_profiling(Profiling::TimeAndFragments);
        for expected in [[8, 14, 20, 26], [56, 92, 128, 164]] {
            gpu.encoder.begin_frame()?;
            for (group, factor) in &steps {
                gpu.encoder.begin_scope("grow");
                let mut pass = gpu.encoder.compute_pass("grow")?;
                pass.set_pipeline(&grow);
                pass.set_bind_group(0, group, &[]);
                pass.set_constants(factor);
                pass.dispatch([2, 1, 1]);
                drop(pass);
                gpu.encoder.end_scope();
            }
            let picture = gpu.paint(
                "@group(0) @binding(0) var<storage> values: vec4u;
                 @fragment fn paint() -> @location(0) vec4f { return vec4f(values) / 255; }",
                &[Binding::Storage(&values)],
            )?;
            assert_eq!(picture.at(0, 0), expected);
        }
        gpu.encoder.write(&values, 4, &[7u32])?;
        let readback = gpu.encoder.read_buffer(&values)?;
        assert_eq!(gpu.encoder.wait_for(readback)?, bytemuck::bytes_of(&[56u32, 7, 128, 164]));

        let mut pass = gpu.encoder.compute_pass("unordered")?;
        pass.set_pipeline(&grow);
        steps.iter().for_each(|(group, _)| pass.set_bind_group(0, group, &[]));
        drop(pass);
        assert!(gpu.encoder.submit().unwrap_err().to_string().contains("use two passes"));
        Ok(())
    });
}
