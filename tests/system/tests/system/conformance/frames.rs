use xr_raw::{Chain, XrResult, layers, new, xr};

use super::{COLOR, Runtime};

const OUT_OF_ORDER: XrResult = XrResult::ERROR_CALL_ORDER_INVALID;
const SUCCESS: XrResult = XrResult::SUCCESS;

on_both_runtimes!(
    frames_keep_their_order,
    images_keep_their_order,
    swapchains_are_checked,
    layers_are_checked,
);

fn frames_keep_their_order(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let first = client.empty_frame();
    runtime.refuses(client.begin_frame(), OUT_OF_ORDER);
    runtime.refuses(client.end_frame(first, &[]), OUT_OF_ORDER);

    // The next wait may come before this frame's end.
    let second = client.open_frame();
    let third = client.wait_frame().unwrap();
    assert!(bool::from(third.should_render) && third.predicted_display_period.as_nanos() > 0);
    assert_eq!(client.end_frame(second, &[]), SUCCESS);
    assert_eq!(client.begin_frame(), SUCCESS);

    let fourth = client.wait_frame().unwrap().predicted_display_time;
    assert_eq!(client.begin_frame(), XrResult::FRAME_DISCARDED);
    runtime.refuses(client.end_frame(xr::Time::from_nanos(0), &[]), XrResult::ERROR_TIME_INVALID);
    let additive = client.end_frame_as(xr::EnvironmentBlendMode::ADDITIVE, fourth, &[]);
    runtime.refuses(additive, XrResult::ERROR_ENVIRONMENT_BLEND_MODE_UNSUPPORTED);
    assert_eq!(client.end_frame(fourth, &[]), SUCCESS);
    let times = [first, second, third.predicted_display_time, fourth].map(xr::Time::as_nanos);
    assert!(times.is_sorted_by(|earlier, later| earlier < later), "{times:?}");
}

fn images_keep_their_order(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let chain = client.chain(COLOR, [16, 16]);
    runtime.refuses(client.wait_image(chain), OUT_OF_ORDER);
    let count = client.images(chain).len() as u32;
    let mut acquired: Vec<_> = (0..count).map(|_| client.acquire(chain).unwrap()).collect();
    acquired.sort_unstable();
    assert!(acquired.into_iter().eq(0..count));
    runtime.refuses(client.acquire(chain), OUT_OF_ORDER);
    runtime.refuses(client.release(chain), OUT_OF_ORDER);
    assert_eq!(client.wait_image(chain), SUCCESS);
    runtime.refuses(client.wait_image(chain), OUT_OF_ORDER);
    assert_eq!(client.release(chain), SUCCESS);

    let create_flags = xr::SwapchainCreateFlags::STATIC_IMAGE;
    let still = client.chain_from(xr::SwapchainCreateInfo { create_flags, ..chain.info }).unwrap();
    assert_eq!(client.images(still).len(), 1);
    client.with_image(still, |_| ());
    runtime.refuses(client.acquire(still), OUT_OF_ORDER);
}

fn swapchains_are_checked(runtime: &mut Runtime) {
    type Info = xr::SwapchainCreateInfo;
    let client = runtime.opened(&[]);
    let plain = Chain::describe(COLOR, [16, 16]);
    let unknown = client.chain_from(Info { format: 123_456, ..plain });
    runtime.refuses(unknown, XrResult::ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED);
    for info in [
        Info { width: 0, ..plain },
        Info { array_size: 0, ..plain },
        Info { face_count: 2, ..plain },
    ] {
        runtime.refuses(client.chain_from(info), XrResult::ERROR_VALIDATION_FAILURE);
    }
}

fn layers_are_checked(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let chain = client.chain(COLOR, [16, 16]);
    let time = client.open_frame();
    let submit = |change: fn(&mut xr::CompositionLayerProjectionView)| {
        let mut stereo = client.stereo(chain, time);
        change(&mut stereo.views[1]);
        client.end_frame(time, layers![stereo.layer()])
    };
    runtime.refuses(submit(|_| ()), XrResult::ERROR_LAYER_INVALID);
    client.paint(chain, |_, _, _| [255; 4]);

    runtime.refuses(submit(|view| view.pose.orientation.w = 1.02), XrResult::ERROR_POSE_INVALID);
    let outside = XrResult::ERROR_SWAPCHAIN_RECT_INVALID;
    runtime.refuses(submit(|view| view.sub_image.image_rect.offset.x = 1), outside);
    runtime.refuses(submit(|view| view.sub_image.image_rect.offset.y = -1), outside);
    let invalid = XrResult::ERROR_VALIDATION_FAILURE;
    runtime.refuses(submit(|view| view.sub_image.image_array_index = 1), invalid);
    let stereo = client.stereo(chain, time);
    let one_eyed = xr::CompositionLayerProjection { view_count: 1, ..stereo.layer() };
    runtime.refuses(client.end_frame(time, layers![one_eyed]), invalid);
    runtime.refuses(client.end_frame(time, &[std::ptr::null()]), XrResult::ERROR_LAYER_INVALID);

    let quad = new!(CompositionLayerQuad {
        space: client.stage,
        sub_image: chain.whole(),
        pose: xr::Posef::IDENTITY,
        size: xr::Extent2Df { width: 1.0, height: 1.0 },
    });
    assert_eq!(client.end_frame(time, layers![stereo.layer(), quad]), SUCCESS);
}
