//! The compositor, on a real Vulkan device.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ash::vk::Format;
use xr::CompositionLayerFlags as Flags;
use xr_raw::{Chain, Client, Graphics, XrResult, at, call, layers, made, new, xr};
use xr_sim::{Device, Headset, PictureError, Pose, Simulator};

use crate::{COLOR, focused};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];

fn on_gpu(extensions: &[&str]) -> (Simulator, Client) {
    let sim = Simulator::new(Headset::quest3().scaled(0.05));
    let mut client = Client::new(sim.entry_point());
    client.open(Graphics::Real, extensions);
    client.start();
    sim.keep_pictures(true);
    (sim, client)
}

fn filled<const N: usize>(client: &Client, format: Format, texel: [u8; N]) -> Chain {
    let chain = client.chain(format, [2, 2]);
    client.paint(chain, |_, _, _| texel);
    chain
}

/// Red and green above, blue and white below.
fn quarters(client: &Client) -> Chain {
    let chain = client.chain(COLOR, [2, 2]);
    client.paint(chain, |x, y, _| {
        let [red, green, blue] = [RED, GREEN, BLUE, WHITE][(y * 2 + x) as usize];
        [red, green, blue, 255]
    });
    chain
}

fn seen(sim: &Simulator, point: [f32; 3]) -> [u8; 3] {
    sim.picture(0).unwrap().color_toward(point).unwrap()
}

fn centre(sim: &Simulator) -> [u8; 3] {
    seen(sim, [0.0, 1.6, -1.0])
}

#[test]
fn a_projection_arrives_pixel_for_pixel_and_outlives_the_session() {
    let (sim, mut client) = on_gpu(&[]);
    assert_eq!(sim.picture(0), Err(PictureError::NotKept));
    let [width, height] = sim.headset().views[0].size;
    let info = xr::SwapchainCreateInfo {
        array_size: 2,
        ..Chain::describe(COLOR, [width + 9, height + 5])
    };
    let chain = client.chain_from(info).unwrap();
    client.paint(chain, |x, y, layer| [x as u8, y as u8, layer as u8, 0]);
    sim.set_pose(Device::Head, Pose::at([3.0, 1.0, 2.0]).facing(1.0, 0.3));
    let time = client.open_frame();
    let mut stereo = client.stereo(chain, time);
    for view in &mut stereo.views {
        let extent = xr::Extent2Di { width: width as i32, height: height as i32 };
        view.sub_image.image_rect = xr::Rect2Di { offset: xr::Offset2Di { x: 7, y: 3 }, extent };
    }
    client.end_frame(time, layers![stereo.layer()]);
    client.disconnect();

    for (eye, picture) in sim.pictures().unwrap().iter().enumerate() {
        let drawn = (0..width * height)
            .map(|at| [at % width + 7, at / width + 3, eye as u32].map(|it| it as u8));
        assert!(picture.pixels.iter().copied().eq(drawn));
    }
    // Straight ahead is off centre, because this field of view is not symmetric.
    let left = sim.picture(0).unwrap();
    assert_eq!(left.project(left.eye.transform_point([0.0, 0.0, -1.0])), Some([52, 35]));
    assert_eq!(left.project(left.eye.transform_point([0.0, 0.0, 1.0])), None);
}

#[test]
fn only_srgb_formats_are_decoded() {
    let (sim, client) = on_gpu(&[]);
    for (chain, expected) in [
        (filled(&client, COLOR, [188, 0, 0, 255]), 188),
        (filled(&client, Format::B8G8R8A8_SRGB, [0, 0, 188, 255]), 188),
        (filled(&client, Format::R8G8B8A8_UNORM, [188, 0, 0, 255]), 223),
        (filled(&client, Format::B8G8R8A8_UNORM, [0, 0, 128, 255]), 188),
        (filled(&client, Format::R16G16B16A16_SFLOAT, [0, 0x38, 0, 0, 0, 0, 0, 0x3c]), 188),
    ] {
        let time = client.open_frame();
        client.end_frame(time, layers![client.stereo(chain, time).layer()]);
        assert_eq!(centre(&sim), [expected, 0, 0], "format {}", chain.info.format);
    }
}

#[test]
fn layers_blend_in_order_and_with_the_real_world() {
    let (sim, client) = on_gpu(&["XR_FB_passthrough"]);
    sim.set_surroundings(GREEN);
    let blue = filled(&client, COLOR, [0, 0, 255, 255]);
    let half_red = filled(&client, COLOR, [255, 0, 0, 128]);
    let flags = xr::PassthroughFlagsFB::IS_RUNNING_AT_CREATION;
    let info = new!(PassthroughCreateInfoFB { flags });
    let passthrough =
        made(|out| call!(client, CreatePassthroughFB(client.session, &info, out))).unwrap();
    let info = new!(PassthroughLayerCreateInfoFB { passthrough, flags });
    let layer_handle =
        made(|out| call!(client, CreatePassthroughLayerFB(client.session, &info, out))).unwrap();
    let camera = new!(CompositionLayerPassthroughFB { layer_handle });

    let show = |mode, behind: &[_], layer_flags| {
        let time = client.open_frame();
        let stereo = client.stereo(half_red, time);
        let front = xr::CompositionLayerProjection { layer_flags, ..stereo.layer() };
        let all = [behind, layers![front]].concat();
        assert_eq!(client.end_frame_as(mode, time, &all), XrResult::SUCCESS);
        centre(&sim)
    };
    let stereo = client.stereo(blue, client.empty_frame());
    let (back, opaque) = (stereo.layer(), xr::EnvironmentBlendMode::OPAQUE);
    let alpha = Flags::BLEND_TEXTURE_SOURCE_ALPHA;
    assert_eq!(centre(&sim), BLACK);
    assert_eq!(show(opaque, layers![back], Flags::EMPTY), RED);
    assert_eq!(show(opaque, layers![back], alpha), [255, 0, 187]);
    assert_eq!(show(opaque, layers![back], alpha | Flags::UNPREMULTIPLIED_ALPHA), [188, 0, 187]);
    assert_eq!(show(xr::EnvironmentBlendMode::ALPHA_BLEND, &[], alpha), [255, 187, 0]);
    assert_eq!(show(opaque, layers![camera], alpha), [255, 187, 0]);
    call!(client, PassthroughPauseFB(passthrough));
    assert_eq!(show(opaque, layers![camera], alpha), RED);
}

#[test]
fn a_quad_shows_its_front_to_the_eyes_that_it_names() {
    let (sim, client) = on_gpu(&[]);
    let quad = new!(CompositionLayerQuad {
        space: client.stage,
        eye_visibility: xr::EyeVisibility::LEFT,
        sub_image: quarters(&client).whole(),
        pose: at([0.0, 1.6, -2.0]),
        size: xr::Extent2Df { width: 2.0, height: 1.0 },
    });
    client.end_frame(client.open_frame(), layers![quad]);
    let points = [[-0.9, 2.0], [0.9, 2.0], [-0.9, 1.2], [0.9, 1.2], [1.1, 1.2], [0.9, 2.2]];
    assert_eq!(
        points.map(|[x, y]| seen(&sim, [x, y, -2.0])),
        [RED, GREEN, BLUE, WHITE, BLACK, BLACK]
    );
    assert!(sim.picture(1).unwrap().pixels.iter().all(|&pixel| pixel == BLACK));

    sim.set_pose(Device::Head, Pose::at([0.0, 1.6, -4.0]).facing(PI, 0.0));
    client.end_frame(client.open_frame(), layers![quad]);
    assert_eq!(seen(&sim, [0.5, 1.8, -2.0]), BLACK);
}

#[test]
fn cylinders_and_spheres_wrap_round_the_viewer() {
    let (sim, client) =
        on_gpu(&["XR_KHR_composition_layer_cylinder", "XR_KHR_composition_layer_equirect2"]);
    let (space, sub_image, pose) = (client.stage, quarters(&client).whole(), at([0.0, 1.6, 0.0]));
    let around =
        |angle: f32, rise: f32| seen(&sim, [2.0 * angle.sin(), 1.6 + rise, -2.0 * angle.cos()]);

    // One radian of a 2 m radius is 2 m wide, and so 1 m high.
    let cylinder = new!(CompositionLayerCylinderKHR {
        space,
        sub_image,
        pose,
        radius: 2.0,
        central_angle: 1.0,
        aspect_ratio: 2.0
    });
    client.end_frame(client.open_frame(), layers![cylinder]);
    let points = [(-0.45, 0.4), (0.45, -0.4), (0.55, 0.4), (0.2, 0.6)];
    assert_eq!(points.map(|(angle, rise)| around(angle, rise)), [RED, WHITE, BLACK, BLACK]);

    let sky = new!(CompositionLayerEquirect2KHR {
        space,
        sub_image,
        pose,
        central_horizontal_angle: TAU,
        upper_vertical_angle: FRAC_PI_2,
        lower_vertical_angle: -FRAC_PI_2,
    });
    sim.set_pose(Device::Head, Pose::at([0.0, 1.6, 0.0]).facing(PI, 0.0));
    client.end_frame(client.open_frame(), layers![sky]);
    assert_eq!([around(PI - 0.3, 0.5), around(0.3 - PI, -0.5)], [GREEN, BLUE]);
}

#[test]
fn depth_comes_back_as_metres_in_every_convention() {
    let (sim, client) = on_gpu(&["XR_KHR_composition_layer_depth"]);
    let color = filled(&client, COLOR, [0; 4]);
    // What a projection from 0.5 m to 10 m, or to infinity, stores for a point 2 m away.
    let stored = 10.0 * 1.5 / (2.0 * 9.5_f32);
    let float = |value: f32| filled(&client, Format::D32_SFLOAT, value.to_le_bytes());
    for (depth, near_z, far_z) in [
        (float(stored), 0.5, 10.0),
        (float(1.0 - stored), 10.0, 0.5),
        (float(0.75), 0.5, f32::INFINITY),
        (float(0.25), f32::INFINITY, 0.5),
        (filled(&client, Format::D16_UNORM, 0x4000_u16.to_le_bytes()), f32::INFINITY, 0.5),
    ] {
        let info = new!(CompositionLayerDepthInfoKHR {
            sub_image: depth.whole(),
            max_depth: 1.0,
            near_z,
            far_z
        });
        let time = client.open_frame();
        let mut stereo = client.stereo(color, time);
        stereo.views.iter_mut().for_each(|view| view.next = (&raw const info).cast());
        client.end_frame(time, layers![stereo.layer()]);
        let metres = sim.depth(1).unwrap().metres;
        assert!(metres.len() == 4 && metres.iter().all(|it| (it - 2.0).abs() < 1e-3), "{metres:?}");
    }
}

#[test]
fn a_multisampled_image_is_resolved() {
    use ash::vk::{self, Handle};
    let (sim, client) = on_gpu(&[]);
    let info = xr::SwapchainCreateInfo { sample_count: 4, ..Chain::describe(COLOR, [4, 4]) };
    let chain = client.chain_from(info).unwrap();
    client.with_image(chain, |index| {
        let image = client.images(chain)[index as usize];
        let color = vk::ClearColorValue { float32: [0.0, 0.0, 1.0, 1.0] };
        let all = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let (all, layout) =
            (all.level_count(1).layer_count(1), vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        client.vulkan.set_writable(image, chain, true);
        // SAFETY: the command buffer is recording, and the image is in that layout.
        client.vulkan.run(|device, commands| unsafe {
            device.cmd_clear_color_image(commands, Handle::from_raw(image), layout, &color, &[all]);
        });
        client.vulkan.set_writable(image, chain, false);
    });
    let time = client.open_frame();
    client.end_frame(time, layers![client.stereo(chain, time).layer()]);
    assert_eq!(centre(&sim), BLUE);
}

#[test]
fn with_no_gpu_there_is_a_reason_and_no_picture() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let chain = client.chain(COLOR, [8, 8]);
    client.with_image(chain, |_| ());
    sim.keep_pictures(true);
    let time = client.open_frame();
    client.end_frame(time, layers![client.stereo(chain, time).layer()]);
    assert!(sim.picture(0).unwrap_err().to_string().contains("no GPU"));
}

#[cfg(target_os = "linux")]
#[test]
fn validation_finds_a_wrong_layout_at_release_and_nothing_in_the_simulator() -> anyhow::Result<()> {
    const DIVIDER: &str = "now a wrong layout";
    let output = xr_lab::isolated(xr_lab::validation::VULKAN, || {
        a_projection_arrives_pixel_for_pixel_and_outlives_the_session();
        depth_comes_back_as_metres_in_every_convention();
        a_multisampled_image_is_resolved();
        println!("{DIVIDER}");
        let (_sim, client) = on_gpu(&[]);
        let chain = client.chain(COLOR, [2, 2]);
        let images = client.images(chain);
        client.with_image(chain, |index| {
            client.vulkan.set_writable(images[index as usize], chain, true)
        });
        Ok(())
    })?;
    let (clean, wrong) = output.split_once(DIVIDER).expect("the divider");
    assert!(wrong.contains("VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL"), "{wrong}");
    xr_lab::validation::ensure_clean(clean)
}

#[test]
fn an_image_with_only_the_usage_asked_for_cannot_be_pictured() {
    let (sim, client) = on_gpu(&[]);
    sim.set_quirks(|quirks| quirks.exact_image_usage = true);
    let chain = filled(&client, COLOR, [255; 4]);
    let time = client.open_frame();
    client.end_frame(time, layers![client.stereo(chain, time).layer()]);
    assert!(sim.picture(0).unwrap_err().to_string().contains("transfer-source usage"));
}

#[test]
fn a_window_gets_the_eyes_scaled_down_until_exact_pictures_are_asked_for() {
    let (sim, client) = on_gpu(&[]);
    let info = xr::SwapchainCreateInfo { array_size: 2, ..Chain::describe(COLOR, [64, 64]) };
    let chain = client.chain_from(info).unwrap();
    // Red stripes, a texel wide, are kept by the nearest texel and blended by scaling.
    client.paint(chain, |x, y, layer| {
        [255 * (x % 2), 255 * (y / 32), 255 * layer, 255].map(|it| it as u8)
    });
    let corners = || {
        let time = client.open_frame();
        client.end_frame(time, layers![client.stereo(chain, time).layer()]);
        let eyes = sim.pictures_to_fit(2, [200, 32])?;
        Ok::<_, PictureError>([eyes[0].pixels[0], eyes[1].pixels[eyes[1].pixels.len() - 1]])
    };
    sim.keep_pictures(false);
    assert_eq!(corners(), Err(PictureError::NotKept));
    let [first, last] = corners().unwrap();
    assert_eq!([&first[1..], &last[1..]], [[0, 0], [255, 255]]);
    assert!((100..200).contains(&first[0]), "{first:?}");
    sim.keep_pictures(true);
    assert!(corners().unwrap().iter().all(|it| [0, 255].contains(&it[0])));
}
