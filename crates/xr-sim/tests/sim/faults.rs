use std::time::Duration;

use xr_raw::{Client, Graphics, XrResult, call, layers, list, xr};
use xr_sim::{Call, Fault, Format, Headset, Simulator};

use crate::{COLOR, expect_violation, focused};

const FAILURE: XrResult = XrResult::ERROR_RUNTIME_FAILURE;
const SUCCESS: XrResult = XrResult::SUCCESS;

#[test]
fn a_fault_strikes_when_and_as_often_as_it_is_told() {
    let sim = Simulator::without_gpu(Headset::quest2());
    let mut client = Client::new(sim.entry_point());
    client.connect(&[]);
    sim.inject(Fault::result(Call::GetSystem, FAILURE).after_calls(1).times(2));
    assert_eq!([(); 4].map(|()| client.get_system()), [SUCCESS, FAILURE, FAILURE, SUCCESS]);
    sim.inject(Fault::result(Call::GetSystem, FAILURE).forever());
    assert_eq!([(); 3].map(|()| client.get_system()), [FAILURE; 3]);
    sim.clear_faults();
    assert_eq!((client.get_system(), sim.faults_struck()), (SUCCESS, 5));
    sim.assert_no_violations();
}

#[test]
fn a_fault_for_any_call_waits_for_one_that_may_return_its_result() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    sim.inject(Fault::result(None, XrResult::ERROR_SESSION_LOST).at_frame(sim.frames_waited() + 1));
    client.wait_frame().unwrap();
    assert_eq!(client.get_system(), SUCCESS);
    assert_eq!([(); 2].map(|()| client.begin_frame()), [XrResult::ERROR_SESSION_LOST; 2]);
    assert_eq!(sim.faults_struck(), 1, "the second failure is the loss itself");
}

#[test]
fn a_failed_end_leaves_the_frame_to_be_discarded() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    sim.inject(Fault::result(Call::EndFrame, FAILURE));
    assert_eq!(client.end_frame(client.open_frame(), &[]), FAILURE);
    client.wait_frame().unwrap();
    assert_eq!(client.begin_frame(), XrResult::FRAME_DISCARDED);
}

#[test]
fn a_failed_destroy_or_end_of_session_still_takes_effect() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    sim.inject(Fault::result(Call::DestroySpace, XrResult::ERROR_HANDLE_INVALID));
    sim.inject(Fault::result(Call::EndSession, FAILURE));
    sim.take_off();
    assert_eq!(call!(client, DestroySpace(client.stage)), XrResult::ERROR_HANDLE_INVALID);
    assert_eq!(call!(client, EndSession(client.session)), FAILURE);
    assert_eq!((sim.live_handles().spaces, sim.session_state()), (0, Some(xr::SessionState::IDLE)));
}

#[test]
fn one_swapchain_can_time_out() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let [left, right] = [(); 2].map(|()| client.chain(COLOR, [8, 8]));
    let timeout = Fault::result(Call::WaitSwapchainImage, XrResult::TIMEOUT_EXPIRED);
    sim.inject(timeout.on_handle(sim.swapchains()[1].handle));
    client.with_image(left, |_| ());
    client.acquire(right).unwrap();
    assert_eq!(client.wait_image(right), XrResult::TIMEOUT_EXPIRED);
    assert_eq!(client.release(right), XrResult::ERROR_CALL_ORDER_INVALID);
    expect_violation(&sim, "no image has been waited for");
    assert_eq!((client.wait_image(right), client.release(right)), (SUCCESS, SUCCESS));
}

#[test]
fn a_nonsense_time_is_refused_but_not_held_against_the_application() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    sim.rewrite_frames(|frame| (frame.display_time, frame.period) = (-5, 59_652_319_710_029_072));
    let frame = client.wait_frame().unwrap();
    assert_eq!(frame.predicted_display_period.as_nanos(), 59_652_319_710_029_072);
    client.begin_frame();
    assert_eq!(client.end_frame(frame.predicted_display_time, &[]), XrResult::ERROR_TIME_INVALID);
    sim.assert_no_violations();
    assert_eq!(client.end_frame(xr::Time::from_nanos(0), &[]), XrResult::ERROR_TIME_INVALID);
    expect_violation(&sim, "0 is not a valid time");
}

#[test]
fn using_the_queue_during_a_call_that_holds_it_is_a_violation() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    sim.use_queue(|| client.wait_frame().unwrap());
    sim.assert_no_violations();
    sim.use_queue(|| client.begin_frame());
    expect_violation(&sim, "xrBeginFrame at frame 2: the application was using the queue");

    sim.inject(Fault::delay(Call::EndFrame, Duration::from_millis(1)));
    sim.inject(Fault::run(Call::EndFrame, |sim| {
        assert_eq!(sim.queue_holder(), Some(Call::EndFrame));
        sim.use_queue(|| ());
    }));
    client.empty_frame();
    expect_violation(&sim, "used the queue during this call");
    assert_eq!(sim.queue_holder(), None);
}

#[test]
fn a_panic_stops_at_the_boundary_and_is_kept() {
    let (sim, mut client) = focused(Headset::quest2(), &[]);
    sim.inject(Fault::run(Call::GetSystem, |_| panic!("on purpose")));
    assert_eq!((client.get_system(), client.get_system()), (FAILURE, SUCCESS));
    expect_violation(&sim, "on purpose");
}

#[test]
fn versions_functions_and_the_loader_can_be_awkward() {
    let sim = Simulator::without_gpu(Headset::index().without_extension("XR_EXT_local_floor"));
    let mut client = Client::new(sim.entry_point());
    assert_eq!(client.create_instance("a", 1, &[]), XrResult::ERROR_API_VERSION_UNSUPPORTED);
    sim.set_quirks(|quirks| {
        quirks.pretends_1_1 = true;
        quirks.needs_loader_init = true;
        quirks.withheld_functions.push(Call::LocateSpacesKHR);
    });
    assert_eq!(client.create_instance("a", 1, &[]), XrResult::ERROR_INITIALIZATION_FAILED);
    expect_violation(&sim, "xrInitializeLoaderKHR");
    let info = xr::LoaderInitInfoBaseHeaderKHR { ty: Default::default(), next: std::ptr::null() };
    assert_eq!(call!(client, InitializeLoaderKHR(&info)), SUCCESS);
    assert_eq!(client.create_instance("a", 1, &["XR_KHR_locate_spaces"]), SUCCESS);
    for name in ["xrLocateSpaces\0", "xrLocateSpacesKHR\0"] {
        assert_eq!(client.function(name).unwrap_err(), XrResult::ERROR_FUNCTION_UNSUPPORTED);
    }
}

#[test]
fn formats_image_counts_and_order_are_the_tests_to_choose() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    sim.set_headset(|headset| {
        headset.color_formats = vec![Format::Unknown(9999), Format::Rgba8Srgb];
        headset.depth_formats.clear();
    });
    assert_eq!(list!(client, EnumerateSwapchainFormats(client.session), 0_i64), [9999, 43]);
    sim.set_quirks(|quirks| (quirks.color_images, quirks.shuffles_images) = (4, true));
    let chain = client.chain(COLOR, [8, 8]);
    assert_eq!(client.images(chain).len(), 4);
    let mut order = Vec::new();
    (0..24).for_each(|_| client.with_image(chain, |index| order.push(index)));
    assert!((0..4).all(|index| order.contains(&index)), "{order:?}");
    assert!(order.windows(2).all(|pair| pair[0] != pair[1]), "the shown image is spared");
    assert_ne!(order[..12], order[4..16]);
}

#[test]
fn calls_and_frames_are_logged_when_asked() {
    let sim = Simulator::without_gpu(Headset::quest2());
    let mut client = Client::new(sim.entry_point());
    client.open(Graphics::MadeUp, &[]);
    client.start();
    let chain = client.chain(COLOR, [8, 8]);
    client.with_image(chain, |_| ());
    sim.keep_calls(true);
    sim.keep_frames(true);
    let stereo = client.stereo(chain, client.empty_frame());
    let calls = sim.take_calls().into_iter().map(|logged| logged.call);
    let calls: Vec<_> = calls.filter(|&call| call != Call::GetInstanceProcAddr).collect();
    assert_eq!(calls, [Call::WaitFrame, Call::BeginFrame, Call::EndFrame, Call::LocateViews]);

    client.end_frame(client.open_frame(), layers![stereo.layer()]);
    let time = client.open_frame();
    client.end_frame(time, layers![client.stereo(chain, time).layer()]);
    let frames = sim.take_frames();
    let located = frames.iter().map(|frame| frame.views().first().map(|view| view.was_located));
    assert_eq!(located.collect::<Vec<_>>(), [None, Some(false), Some(true)]);
    assert_eq!(sim.last_frame().as_ref(), frames.last());
}

#[test]
fn a_call_that_is_made_to_succeed_oddly_still_writes_its_outputs() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let chain = client.chain(COLOR, [8, 8]);
    sim.inject(Fault::result(Call::EnumerateSwapchainImages, XrResult::EVENT_UNAVAILABLE));
    let (mut images, mut count) = ([xr_raw::new!(SwapchainImageVulkanKHR); 3], 0);
    let result = call!(
        client,
        EnumerateSwapchainImages(chain.handle, 3, &mut count, images.as_mut_ptr().cast())
    );
    assert_eq!(result, XrResult::EVENT_UNAVAILABLE);
    assert_eq!(images.map(|it| it.image)[..], client.images(chain));
}

#[test]
fn time_stops_at_its_end() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    sim.skip_time(Duration::MAX);
    assert_eq!(client.empty_frame().as_nanos(), i64::MAX);
    sim.set_pacing(xr_sim::Pacing::RealTime);
    assert_eq!(sim.now(), i64::MAX);
}

#[test]
fn a_frame_limit_holds_a_wait_until_it_is_raised_or_the_session_is_lost() {
    let (sim, client) = focused(Headset::quest2(), &[]);
    let before = sim.frames_waited();
    sim.limit_frames(Some(before));
    let waited = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            client.empty_frame();
            client.wait_frame().err()
        });
        let frames_when_held = || {
            while !sim.is_at_frame_limit() && !waiter.is_finished() {
                std::thread::yield_now();
            }
            sim.frames_waited()
        };
        let first = frames_when_held();
        sim.limit_frames(Some(before + 1));
        let second = frames_when_held();
        sim.lose_session(xr_sim::Loss::Sudden);
        (first, second, waiter.join().unwrap())
    });
    assert_eq!(waited, (before, before + 1, Some(XrResult::ERROR_SESSION_LOST)));
}
