use crate::gpu::*;
use rhi::*;

const COPIES: ImageUsage = ImageUsage::COPY_SRC.union(ImageUsage::COPY_DST);

/// Two layers, of which the second is red on the left and green on the right.
fn halves(gpu: &mut Gpu) -> Result<Texture> {
    let source = gpu.target(2)?;
    let row = [[RED; 8], [GREEN; 8]].concat();
    gpu.encoder.write_texture(&source, 0, 0, BLUE.repeat(256).as_slice())?;
    gpu.encoder.write_texture(&source, 1, 0, row.repeat(16).as_flattened())?;
    Ok(source)
}

#[test]
fn a_copy_moves_one_rectangle_of_one_layer() {
    with_gpu(|gpu| {
        let (source, target) = (halves(gpu)?, gpu.target(2)?);
        gpu.encoder.render_pass(&clearing(&target))?;
        let from = Region::new(&source).layer(1).rect(rect(6, 3, 5, 2));
        gpu.encoder.copy_texture(from, Region::new(&target).layer(1).rect(rect(1, 10, 5, 2)))?;
        let part =
            gpu.encoder.read_texture(Region::new(&target).layer(1).rect(rect(2, 9, 2, 2)))?;
        assert_eq!(gpu.encoder.wait_for(part)?, [BLACK, BLACK, RED, GREEN].as_flattened());
        assert_eq!(gpu.read(&target, 0)?.count(BLACK), 256);
        Ok(())
    });
}

#[test]
fn a_blit_scales_and_converts_the_format() {
    with_gpu(|gpu| {
        let source = halves(gpu)?;
        let mirror = gpu.device.create_texture(&describe(Format::Bgra8Srgb, COPIES))?;
        gpu.encoder.blit(Region::new(&source), Region::new(&mirror))?;
        let right_eye = Region::new(&source).layer(1);
        gpu.encoder.blit(right_eye, Region::new(&mirror).rect(rect(8, 0, 8, 8)))?;
        gpu.encoder
            .blit(right_eye.rect(rect(7, 0, 2, 2)), Region::new(&mirror).rect(rect(0, 15, 1, 1)))?;
        let picture = gpu.read(&mirror, 0)?;
        // Red and blue change places in BGRA.
        assert_eq!([picture.at(9, 1), picture.at(14, 1), picture.at(9, 9)], [BLUE, GREEN, RED]);
        assert_near(picture.at(0, 15), [0, 188, 188, 255]);
        Ok(())
    });
}

#[test]
fn uploads_of_any_size_and_row_length_arrive_whole() {
    with_gpu(|gpu| {
        // Together they outgrow the staging buffer twice, and the last never fits in one.
        let mut readbacks = Vec::new();
        for extent in [[3, 5], [300, 100], [257, 300], [2100, 2100]] {
            let texture = gpu.device.create_texture(&TextureDescriptor::new(
                "bytes",
                Format::R8Unorm,
                extent,
                COPIES,
            ))?;
            let mut bytes =
                (0..251).collect::<Vec<u8>>().repeat((extent[0] * extent[1]) as usize / 251 + 1);
            bytes.truncate((extent[0] * extent[1]) as usize);
            gpu.encoder.write_texture(&texture, 0, 0, &bytes)?;
            readbacks.push((gpu.encoder.read_texture(Region::new(&texture))?, bytes));
        }
        for (readback, bytes) in readbacks {
            assert!(gpu.encoder.wait_for(readback)? == bytes, "{} bytes", bytes.len());
        }
        Ok(())
    });
}

#[test]
fn depth_is_copied_and_read_without_its_stencil() {
    with_gpu(|gpu| {
        // Wine cannot copy one plane of two to a buffer.
        let with_stencil = (API == GraphicsApi::Vulkan).then_some(Format::Depth32FloatStencil8);
        for format in with_stencil.into_iter().chain([Format::Depth32Float]) {
            let descriptor = describe(format, ImageUsage::DEPTH_TARGET | COPIES).layers(2);
            let (drawn, copy) =
                (gpu.device.create_texture(&descriptor)?, gpu.device.create_texture(&descriptor)?);
            gpu.encoder.render_pass(
                &RenderPassDescriptor::new("depth")
                    .depth(Attachment::new(&drawn, Load::Clear(0.25))),
            )?;
            gpu.encoder.copy_texture(Region::new(&drawn), Region::new(&copy).layer(1))?;
            assert_eq!(gpu.read(&copy, 1)?.depth_at(5, 5), 0.25, "{format:?}");
        }
        Ok(())
    });
}

#[test]
fn every_colour_format_comes_back_as_it_was_written() {
    with_gpu(|gpu| {
        for &format in Format::ALL.iter().filter(|format| !format.is_depth()) {
            let usage = ImageUsage::COPY_SRC | ImageUsage::COPY_DST;
            // Rows of more than 256 bytes are padded on their way, by the size of a texel.
            let texture = gpu.device.create_texture(&TextureDescriptor::new(
                "rows",
                format,
                [300, 3],
                usage,
            ))?;
            let bytes: Vec<_> =
                (0..900 * format.texel_size()).map(|index| (index % 59) as u8).collect();
            gpu.encoder.write_texture(&texture, 0, 0, &bytes)?;
            let readback = gpu.encoder.read_texture(Region::new(&texture))?;
            assert!(gpu.encoder.wait_for(readback)? == bytes, "{format:?}");
        }
        Ok(())
    });
}
