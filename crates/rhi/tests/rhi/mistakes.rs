//! Wrong calls give an error that names the cause, reach no driver, and leave the device usable.

use crate::gpu::*;
use rhi::*;

#[test]
#[cfg(not(windows))]
fn direct3d_is_refused_off_windows() {
    assert_says(
        open(&DeviceDescriptor::new("test", GraphicsApi::D3D12), None),
        "Direct3D 12 needs Windows",
    );
}

#[test]
#[cfg(not(windows))]
fn a_missing_driver_gets_one_message_with_the_cure() {
    let no_driver =
        [("VK_ICD_FILENAMES", "/no/such/driver.json"), ("VK_DRIVER_FILES", "/no/such/driver.json")];
    xr_lab::isolated(no_driver, || {
        assert_says(open(&DeviceDescriptor::new("test", API), None), "Install a Vulkan driver");
        Ok(())
    })
    .unwrap();
}

#[test]
fn impossible_resources_are_refused() {
    with_gpu(|gpu| {
        let sampled = describe(Format::Rgba8Unorm, ImageUsage::SAMPLED);
        let sized =
            |extent| TextureDescriptor::new("big", Format::R8Unorm, extent, ImageUsage::SAMPLED);
        for (descriptor, words) in [
            (sized([0, 4]), "`big` is empty"),
            (sized([1 << 20, 4]), "the most is"),
            (sampled.mips(6), "1 to 5 mip levels"),
            (sampled.shape(Shape::Cube), "cannot be Cube"),
            (sampled.kind(TextureKind::Transient), "can only be a target"),
            (describe(Format::Depth32Float, ImageUsage::COLOR_TARGET), "cannot make"),
            (describe(Format::Rgba8Unorm, ImageUsage::COLOR_TARGET).samples(3), "with 3 samples"),
        ] {
            assert_says(gpu.device.create_texture(&descriptor), words);
        }
        assert_says(
            gpu.target(2)?.view(&ViewDescriptor::default().layers(1..3)),
            "layers 0..2, and not 1..3",
        );
        let buffer = |size| {
            gpu.device.create_buffer(&BufferDescriptor::new(
                "bytes",
                size,
                BufferUsage::UNIFORM,
                Memory::Device,
            ))
        };
        assert_says(buffer(0), "is empty");
        assert_says(buffer(u64::MAX), "larger than 2 GiB");
        assert_says(
            gpu.device.create_bind_group("", &[Binding::Uniform(&buffer(1 << 17)?)]),
            "64 KiB",
        );
        assert_says(gpu.device.create_bind_group("", &[Binding::Storage(&buffer(4)?)]), "STORAGE");
        Ok(())
    });
}

#[test]
fn a_shader_that_is_wrong_or_does_not_fit_its_pipeline_is_explained() {
    with_gpu(|gpu| {
        assert_says(gpu.shader("\u{feff}\r\nfn broken( {"), "test.wgsl:2");
        let shader = gpu.shader(
            "@group(0) @binding(0) var<uniform> tint: vec4f;
             var<immediate> scale: vec2f;
             @vertex fn fed(@location(3) at: vec4f) -> @builtin(position) vec4f { return at; }
             @fragment fn paint() -> @location(0) vec4f { return tint * scale.x; }
             @fragment fn hungry(@location(5) color: vec4f) -> @location(0) vec4f { return color; }",
        )?;
        let good = painting(&shader, &clearing(&gpu.target(1)?))
            .groups(&[&[BindingKind::Uniform]])
            .constants_size(8);
        let mut unfed = good;
        unfed.vertex = "fed";
        for (descriptor, words) in [
            (good.fragment("missing"), "no Fragment entry point `missing`"),
            (good.groups(&[&[BindingKind::Storage]]), "`tint` at @group(0) @binding(0)"),
            (good.constants_size(4), "`scale` is 8 bytes"),
            (good.constants_size(132), "up to 128"),
            (good.overrides(&[("TYPO", 1.0)]), "TYPO"),
            (good.fragment("hungry"), "@location(5)"),
            (unfed, "@location(3)"),
        ] {
            assert_says(gpu.device.create_render_pipeline(&descriptor), words);
        }
        gpu.device.create_render_pipeline(&good).map(drop)
    });
}

#[test]
fn a_mistake_in_a_pass_costs_the_rest_of_that_pass_only() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "@group(0) @binding(0) var image: texture_2d<f32>;
             @fragment fn paint() -> @location(0) vec4f { return vec4f(f32(textureDimensions(image).x), 0, 0, 1); }",
        )?;
        let usage = ImageUsage::COLOR_TARGET | ImageUsage::SAMPLED | ImageUsage::COPY_SRC;
        let descriptor = describe(Format::Rgba8Unorm, usage);
        let (target, other) =
            (gpu.device.create_texture(&descriptor)?, gpu.device.create_texture(&descriptor)?);
        let make = |target| {
            gpu.device.create_render_pipeline(
                &painting(&shader, &clearing(target)).groups(&[&[BindingKind::Texture]]),
            )
        };
        let stereo_target = gpu.target(2)?;
        let (pipeline, stereo) = (make(&target)?, make(&stereo_target)?);
        let good = gpu.device.create_bind_group("good", &[Binding::Texture(&other)])?;
        let feedback = gpu.device.create_bind_group("feedback", &[Binding::Texture(&target)])?;
        let (second_device, mut second_encoder) =
            open(&DeviceDescriptor::new("second", API), None)?;
        let foreign = second_encoder.create_buffer_with("foreign", BufferUsage::VERTEX, &[0u32])?;
        drop((second_device, second_encoder));

        type Mistake<'a> = &'a dyn Fn(&mut RenderPass);
        let mistakes: [(Mistake, &str); 8] = [
            (&|pass| pass.draw(0..3, 0..1), "group 0 is not set"),
            (&|pass| pass.set_pipeline(&stereo), "views: 2"),
            (&|pass| pass.set_bind_group(0, &feedback, &[]), "whose state is ColorTarget"),
            (&|pass| pass.set_bind_group(1, &good, &[]), "group 1 takes []"),
            (&|pass| pass.set_bind_group(0, &good, &[0]), "takes 0 dynamic offsets"),
            (&|pass| pass.set_constants(&0u32), "up to 0"),
            (&|pass| pass.set_vertex_buffer(0, &foreign, 0), "`foreign` belongs to another device"),
            (&|pass| pass.set_viewport(rect(0, 0, 0, 1)), "empty"),
        ];
        for (mistake, words) in
            mistakes.into_iter().chain([(&(|_: &mut RenderPass| ()) as Mistake, "")])
        {
            let mut pass = gpu.encoder.render_pass(&clearing(&target))?;
            pass.set_pipeline(&pipeline);
            mistake(&mut pass);
            pass.set_bind_group(0, &good, &[]);
            pass.draw(0..3, 0..1);
            drop(pass);
            if !words.is_empty() {
                assert_says(gpu.encoder.submit(), words);
            }
            assert_eq!(gpu.read(&target, 0)?.at(0, 0), if words.is_empty() { RED } else { BLACK });
        }
        Ok(())
    });
}

#[test]
fn passes_and_copies_that_cannot_work_are_refused_at_once() {
    with_gpu(|gpu| {
        let (target, stereo) = (gpu.target(1)?, gpu.target(2)?);
        let transient =
            describe(Format::Depth32Float, ImageUsage::DEPTH_TARGET).kind(TextureKind::Transient);
        let transient = gpu.device.create_texture(&transient)?;
        for (pass, words) in [
            (RenderPassDescriptor::new("bare"), "`bare` has no attachment"),
            (clearing(&target).area(rect(8, 0, 9, 1)), "leaves `test texture`"),
            (clearing(&target).depth(Attachment::new(&transient, Load::Keep)), "cannot be kept"),
            (clearing(&stereo).depth(Attachment::new(&transient, Load::Discard)), "2 layers"),
            (
                clearing(&target).color(Attachment::new(&target, CLEAR).resolve(&target)),
                "multisampled",
            ),
            (clearing(&target).foveation(&stereo), "cannot foveate"),
            (clearing(&target).foveation(&target), "cannot draw to it"),
        ] {
            assert_says(gpu.encoder.render_pass(&pass).map(drop), words);
        }
        let (whole, encoder) = (Region::new(&target), &mut gpu.encoder);
        assert_says(encoder.write_texture(&target, 0, 0, &[0; 5]), "takes 1024 bytes, not 5");
        assert_says(encoder.read_texture(whole.layer(1)), "no layer 1");
        assert_says(encoder.blit(whole, whole), "onto itself");
        assert_says(
            encoder.copy_texture(whole.rect(rect(0, 0, 1, 1)), Region::new(&stereo)),
            "one size",
        );
        let buffer = encoder.create_buffer_with("four", BufferUsage::VERTEX, &[0u32])?;
        assert_says(encoder.write(&buffer, u64::MAX, &[0u32]), "do not fit in the 4 of `four`");
        assert_says(encoder.mapped(&buffer), "not a per-frame buffer");
        encoder.submit()
    });
}

#[test]
fn a_leaked_pass_is_ended_by_whatever_comes_next() {
    with_gpu(|gpu| {
        let target = gpu.target(1)?;
        gpu.encoder.set_profiling(Profiling::TimeAndFragments);
        let followers: [fn(&mut Encoder) -> Result<()>; 4] = [
            Encoder::submit,
            |encoder| encoder.compute_pass("leaked too").map(std::mem::forget),
            |encoder| encoder.create_buffer_with("copied", BufferUsage::VERTEX, &[0u32]).map(drop),
            |encoder| {
                encoder.end_scope();
                Ok(())
            },
        ];
        for follow in followers {
            gpu.encoder.begin_frame()?;
            gpu.encoder.write_texture(&target, 0, 0, &RED.repeat((SIZE * SIZE) as usize))?;
            gpu.encoder.begin_scope("outer");
            std::mem::forget(gpu.encoder.render_pass(&clearing(&target))?);
            follow(&mut gpu.encoder)?;
            assert_eq!(gpu.read(&target, 0)?.at(0, 0), BLACK);
        }
        Ok(())
    });
}

#[test]
fn the_thread_that_holds_the_queue_can_still_submit_and_wait() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let holder = std::thread::spawn(move || {
        with_gpu(|gpu| {
            let target = gpu.target(1)?;
            gpu.device.queue_host().with_queue(&mut || {
                drop(gpu.encoder.render_pass(&clearing(&target)));
                sender.send(gpu.read(&target, 0).unwrap().at(0, 0)).unwrap();
            });
            Ok(())
        })
    });
    assert_eq!(
        receiver.recv_timeout(std::time::Duration::from_secs(120)),
        Ok(BLACK),
        "it deadlocked"
    );
    holder.join().unwrap();
}

#[test]
fn a_texture_or_sampler_of_another_type_than_the_shader_declares_is_refused() {
    with_gpu(|gpu| {
        let sampled = |format| describe(format, ImageUsage::SAMPLED);
        let plain = sampled(Format::Rgba8Unorm);
        let drawn = describe(Format::Rgba8Unorm, ImageUsage::SAMPLED | ImageUsage::COLOR_TARGET);
        for (declared, descriptor) in [
            ("texture_2d<f32>", plain.layers(2)),
            ("texture_cube<f32>", plain.layers(6)),
            ("texture_2d<f32>", sampled(Format::R8Uint)),
            ("texture_2d<f32>", drawn.samples(4)),
            ("texture_depth_2d", plain),
        ] {
            let wgsl = format!(
                "@group(0) @binding(0) var image: {declared};
                 @fragment fn paint() -> @location(0) vec4f {{ return vec4f(f32(textureDimensions(image).x)); }}"
            );
            let texture = gpu.device.create_texture(&descriptor)?;
            assert_says(gpu.paint(&wgsl, &[Binding::Texture(&texture)]), "takes Texture {");
        }
        let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>;
             @group(0) @binding(1) var taps: sampler;
             @fragment fn paint() -> @location(0) vec4f { return textureSample(image, taps, vec2f()); }";
        let texture = gpu.device.create_texture(&plain)?;
        let sampler =
            gpu.device.create_sampler(&SamplerDescriptor::default().compare(Compare::Less))?;
        let bindings = [Binding::Texture(&texture), Binding::Sampler(&sampler)];
        assert_says(gpu.paint(wgsl, &bindings), "takes Sampler { comparison: false }");
        Ok(())
    });
}

#[test]
#[cfg(not(windows))]
fn a_format_that_cannot_be_filtered_takes_only_a_nearest_sampler() {
    with_gpu(|gpu| {
        let wgsl = "@group(0) @binding(0) var image: texture_2d<u32>;
             @group(0) @binding(1) var taps: sampler;
             @fragment fn paint() -> @location(0) vec4f { return vec4f(textureGather(0, image, taps, vec2f())); }";
        let texture = gpu.device.create_texture(&describe(Format::R8Uint, ImageUsage::SAMPLED))?;
        let mut descriptor = SamplerDescriptor::default();
        let linear = gpu.device.create_sampler(&descriptor)?;
        descriptor.filter = Filter::Nearest;
        let nearest = gpu.device.create_sampler(&descriptor)?;
        let with = |sampler| [Binding::Texture(&texture), Binding::Sampler(sampler)];
        gpu.paint(wgsl, &with(&nearest))?;
        assert_says(gpu.paint(wgsl, &with(&linear)), "cannot filter @group(0) @binding(0)");
        Ok(())
    });
}

#[test]
fn numbers_must_keep_their_type_from_buffer_to_target() {
    with_gpu(|gpu| {
        let shader = gpu.shader(
            "@vertex fn fed(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
             @fragment fn paint() -> @location(0) vec4f { return vec4f(); }
             @fragment fn count() -> @location(0) u32 { return 1; }
             @fragment fn wide(@location(0) uv: vec4f) -> @location(0) vec4f { return uv; }",
        )?;
        let good = painting(&shader, &clearing(&gpu.target(1)?));
        let (mut fed, mut counting) = (good, good.fragment("count"));
        (fed.vertex, counting.pass.color) = ("fed", Some(Format::R8Uint));
        let integers = [VertexLayout::new(16, &[(0, VertexFormat::Uint32x4, 0)])];
        for (descriptor, words) in [
            (fed.vertex_buffers(&integers), "Uint32x4) in its buffer"),
            (good.fragment("wide"), "as another type"),
            (good.fragment("count"), "than Rgba8Unorm holds"),
            (counting.blend(Blend::Additive), "cannot blend"),
        ] {
            assert_says(gpu.device.create_render_pipeline(&descriptor), words);
        }
        gpu.device.create_render_pipeline(&counting).map(drop)
    });
}
