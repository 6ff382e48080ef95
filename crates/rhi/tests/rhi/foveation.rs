use crate::gpu::*;
use rhi::*;

fn rates(extent: [u32; 2], layers: u32) -> TextureDescriptor<'static> {
    let rates = TextureDescriptor::new("rates", Format::R8Uint, extent, ImageUsage::COPY_DST);
    rates.layers(layers).kind(TextureKind::ShadingRate)
}

#[test]
fn a_device_without_shading_rates_refuses_their_textures() {
    let floor = DeviceDescriptor::new("floor", API).quest2_floor(true);
    let (device, _encoder) = open(&floor, None).unwrap();
    assert_eq!(device.capabilities().shading_rate_texel, None);
    assert!(matches!(device.create_texture(&rates([1, 1], 1)), Err(Error::Unsupported(_))));
}

#[test]
#[ignore = "needs a GPU with VK_KHR_fragment_shading_rate"]
fn shading_rates_coarsen_only_where_they_say_by_hand() {
    with_gpu(|gpu| {
        let texel = gpu.device.capabilities().shading_rate_texel.expect("shading rates");
        let layers = if gpu.device.capabilities().layered_shading_rate { 2 } else { 1 };
        let map = gpu.device.create_texture(&rates([2, 1], layers))?;
        for layer in 0..layers {
            gpu.encoder.write_texture(&map, layer, 0, &[0, 1 << 2 | 1])?;
        }
        let usage = ImageUsage::COLOR_TARGET | ImageUsage::COPY_SRC;
        let target =
            TextureDescriptor::new("eyes", Format::Rgba8Unorm, [2 * texel, texel], usage).layers(2);
        let samples = gpu.device.create_texture(&target.samples(4))?;
        let target = gpu.device.create_texture(&target)?;
        let shader = gpu.shader("@fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0, 1); }")?;
        for color in
            [Attachment::new(&target, CLEAR), Attachment::new(&samples, CLEAR).resolve(&target)]
        {
            let pass = RenderPassDescriptor::new("foveated").color(color).foveation(&map);
            let pipeline = gpu.device.create_render_pipeline(&painting(&shader, &pass))?;
            let mut pass = gpu.encoder.render_pass(&pass)?;
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
            drop(pass);
            for view in 0..2 {
                let picture = gpu.read(&target, view)?;
                assert_ne!(picture.at(0, 0), picture.at(1, 1));
                assert_eq!(picture.at(texel, 0), picture.at(texel + 1, 1));
            }
        }
        Ok(())
    });
}
