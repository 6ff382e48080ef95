//! Swapchains: formats, gamma, states, depth and size.

use crate::support::*;
use xr_sim::Format as SimFormat;

fn offering(formats: &[SimFormat]) -> Setup {
    quest2().with(|setup| setup.headset.color_formats = formats.to_vec())
}

fn color_image(rig: &Rig) -> ImageDescriptor {
    rig.xr.swapchain_images(0, ImageRole::Color).unwrap().images()[0]
}

#[test]
fn srgb_is_preferred_in_the_runtimes_order_and_grey_is_encoded_exactly_once() {
    use SimFormat::*;
    let cases: [(&[_], _); 4] = [
        (&[Rgba8Unorm, Bgra8Srgb, Rgba8Srgb], Format::Bgra8Srgb),
        (&[Unknown(12345), Rgba8Srgb], Format::Rgba8Srgb),
        (&[Rgba8Unorm], Format::Rgba8Unorm),
        (&[Bgra8Unorm], Format::Bgra8Unorm),
    ];
    for (offered, chosen) in cases {
        let mut rig = offering(offered).with_gpu().build();
        rig.renderer.color = [0.5, 0.0, 1.0, 1.0];
        rig.start();
        assert_eq!(color_image(&rig).format, chosen);
        let [red, green, blue] = rig.sim.picture(0).unwrap().pixel(70, 70);
        assert!(red.abs_diff(188) <= 1 && [green, blue] == [0, 255], "{chosen:?}: {red}");
    }
}

#[test]
fn no_common_format_is_an_error_that_lists_the_offer_and_can_be_put_right() {
    let mut rig = offering(&[SimFormat::Rgba16Float, SimFormat::Unknown(12345)]).build();
    let error = rig.launch().unwrap_err();
    assert!(error.to_string().contains("Rgba16Float"), "{error}");

    rig.turns(20);
    assert_eq!(rig.sim.call_count(Call::CreateSession), 1, "no retry could help");

    rig.renderer.request.color_formats = vec![Format::Rgba16Float];
    rig.renderer.open(&*rig.xr, GraphicsNeed::NewDevice).unwrap();
    rig.run_until_shown();
}

#[test]
fn a_listed_format_or_an_array_that_is_refused_gives_way_to_the_next_best() {
    for (refusals, groups, format) in [(1, 1, Format::Bgra8Srgb), (2, 2, Format::Rgba8Srgb)] {
        let mut rig = offering(&[SimFormat::Rgba8Srgb, SimFormat::Bgra8Srgb]).build();
        let refusal = Fault::result(Call::CreateSwapchain, XrResult::ERROR_FEATURE_UNSUPPORTED);
        rig.sim.inject(refusal.times(refusals));
        assert_eq!((rig.start().groups.len(), color_image(&rig).format), (groups, format));
    }
}

#[test]
fn images_have_the_usage_that_was_asked_for_and_change_hands_in_the_right_state() {
    for setup in every_binding() {
        let setup = setup.with_gpu().with_every_image().with(|setup| {
            setup.request.color_usage = ImageUsage::COPY_DST | ImageUsage::SAMPLED;
            setup.request.view_formats = vec![Format::Rgba8Unorm];
        });
        let mut rig = setup.build();
        rig.sim.set_quirks(|quirks| quirks.exact_image_usage = true);
        rig.renderer.depth = Some((DepthRange::infinite_reversed(0.1), 0.5));
        rig.start();
        // Every image comes round twice, under validation.
        rig.turns(6);
        let depth = rig.xr.swapchain_images(0, ImageRole::Depth).unwrap().images()[0];
        let states = [color_image(&rig), depth].map(|image| (image.release_state, image.layers));
        assert_eq!(states, [(ImageState::ColorTarget, 2), (ImageState::DepthTarget, 2)]);

        use xr_sim::openxr_sys::SwapchainUsageFlags as Usage;
        let asked =
            Usage::COLOR_ATTACHMENT | Usage::TRANSFER_DST | Usage::SAMPLED | Usage::MUTABLE_FORMAT;
        assert_eq!(rig.sim.swapchains()[0].usage, asked.into_raw());
    }
}

#[test]
fn the_runtime_reads_depth_in_metres_under_all_four_conventions_and_any_world_scale() {
    let mut rig = quest2().with_gpu().with_every_image().start();
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::IDENTITY, scale: 4.0 }).unwrap();
    for (far, reversed) in
        [(50.0, false), (50.0, true), (f32::INFINITY, false), (f32::INFINITY, true)]
    {
        let range =
            if reversed { DepthRange::reversed(0.5, far) } else { DepthRange::new(0.5, far) };
        let projection = Fov::default().projection(range, ClipSpace::YUp);
        let at_eight_units = (projection[3][2] - 8.0 * projection[2][2]) / 8.0;
        rig.renderer.depth = Some((range, at_eight_units));
        let depth = rig.next_views()[1].depth.unwrap();
        assert_eq!([depth.min_depth, depth.max_depth], [0.0, 1.0]);
        assert_near([rig.sim.depth(1).unwrap().metres[0]], [2.0]);
    }
}

#[test]
fn depth_that_cannot_be_had_is_simply_left_out() {
    let no_extension =
        Setup::new(Headset::quest2().without_extension("XR_KHR_composition_layer_depth"));
    let no_format = quest2().with(|setup| setup.headset.depth_formats.clear());
    for (setup, is_refused) in [(no_extension, false), (no_format, false), (quest2(), true)] {
        let mut rig = setup.with_every_image().build();
        if is_refused {
            let refusal = Fault::result(Call::CreateSwapchain, XrResult::ERROR_OUT_OF_MEMORY);
            rig.sim.inject(refusal.after_calls(1).forever());
        }
        rig.renderer.depth = Some((DepthRange::infinite_reversed(0.1), 0.5));
        rig.start();
        assert!(rig.shown_views().iter().all(|view| view.depth.is_none()));
        assert!(rig.xr.swapchain_images(0, ImageRole::Depth).is_none());
    }
}

#[test]
fn colour_and_depth_indices_are_unrelated_and_depth_is_chosen_for_each_frame() {
    let mut rig = quest2().with_every_image().build();
    rig.sim.set_quirks(|quirks| (quirks.depth_images, quirks.shuffles_images) = (4, true));
    rig.start();
    let mut ever_differed = false;
    for submits_depth in [true, true, false].repeat(5) {
        let mut frame = rig.begin();
        if submits_depth {
            frame.submit_depth(DepthRange::infinite_reversed(0.1)).unwrap();
        }
        let target = rig.xr.begin_xr_view(&mut frame, 0).unwrap().unwrap();
        rig.xr.end_xr_view(&mut frame, 0).unwrap();
        rig.xr.end_frame(frame).unwrap();
        let (color, depth) =
            (target.color.index() as u32, target.depth.map(|it| it.index() as u32));
        let shown = rig.shown_views()[1];
        assert_eq!((shown.image.index, shown.depth.map(|it| it.image.index)), (color, depth));
        assert_eq!(depth.is_some(), submits_depth);
        ever_differed |= depth.is_some_and(|depth| depth != color);
    }
    assert!(ever_differed);
}

#[test]
fn a_smaller_rectangle_is_submitted_with_no_new_swapchain() {
    let mut rig = quest2().start();
    let mut frame = rig.begin();
    frame.set_view_rect(1, Rect { offset: [4, 2], extent: [100, 90] }).unwrap();
    assert!(frame.set_view_rect(0, Rect { offset: [45, 0], extent: [100, 90] }).is_err());
    rig.renderer.draw(&*rig.xr, &mut frame).unwrap();
    rig.xr.end_frame(frame).unwrap();
    let rects = rig.shown_views().into_iter().map(|view| (view.image.offset, view.image.size));
    assert_eq!(rects.collect::<Vec<_>>(), [([0, 0], [144, 158]), ([4, 2], [100, 90])]);
}

#[test]
fn new_swapchains_retire_the_old_and_are_what_later_sessions_get() {
    let mut rig = quest2().start();
    let mut request = SwapchainRequest::default();
    (request.render_scale, request.samples) = (0.5, 16);
    let early = rig.wait();
    rig.xr.create_swapchains(&request).unwrap();
    rig.renderer.render(&*rig.xr, early).unwrap();
    for _ in 0..2 {
        rig.run_until_shown();
        rig.frame();
        let live: Vec<_> = rig.sim.swapchains().iter().map(|it| (it.size, it.samples)).collect();
        assert_eq!(live, [([72, 79], 4)]);
        rig.sim.lose_session(Loss::Sudden);
    }
}

#[test]
fn an_infinite_far_plane_reaches_the_runtime_as_ten_kilometres() {
    let (rig, _) = start_game(quest2());
    let depth = rig.shown_views()[0].depth.unwrap();
    assert_eq!([depth.near_z, depth.far_z], [10_000.0, 0.1]);
}
