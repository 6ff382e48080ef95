//! The order of a frame's calls, on every path through it.

use crate::support::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn a_token_that_is_dropped_at_any_point_costs_that_frame_alone() {
    let abandons: [fn(&mut Rig); 5] = [
        |rig| drop(rig.wait()),
        |rig| drop(rig.begin()),
        |rig| {
            let mut frame = rig.begin();
            assert!(rig.xr.begin_xr_view(&mut frame, 0).unwrap().is_some());
        },
        |rig| {
            let mut frame = rig.begin();
            rig.renderer.draw(&*rig.xr, &mut frame).unwrap();
        },
        |rig| {
            let frame = rig.wait();
            let unwind = AssertUnwindSafe(|| {
                let _held = frame;
                std::panic::resume_unwind(Box::new("the game panics"))
            });
            assert!(catch_unwind::<_, ()>(unwind).is_err());
        },
    ];
    let mut rig = quest2().start();
    for abandon in abandons {
        rig.sim.keep_frames(true);
        abandon(&mut rig);
        rig.frame();
        let views: Vec<_> = rig.sim.take_frames().iter().map(|frame| frame.views().len()).collect();
        assert_eq!(views, [2, 2]);
    }
}

#[test]
fn a_second_wait_never_reaches_the_runtime_before_the_first_frame_is_begun() {
    let mut rig = quest2().start();
    let frame = rig.wait();
    let waits = rig.sim.call_count(Call::WaitFrame);
    assert!(rig.xr.wait_frame().unwrap().is_none());
    assert_eq!(rig.sim.call_count(Call::WaitFrame), waits);
    assert!(rig.renderer.render(&*rig.xr, frame).is_ok());
}

#[test]
fn beginning_a_later_frame_gives_up_the_one_that_was_never_ended() {
    let mut rig = quest2().start();
    let forgotten = rig.begin();
    let shown = rig.frame();
    assert!(rig.was_shown(&shown));
    assert_eq!(ResultCode::of(&rig.xr.end_frame(forgotten)), ResultCode::Stale);
    assert_eq!(rig.sim.frames_ended(), rig.sim.frames_waited());
}

#[test]
fn a_frame_that_is_not_to_be_drawn_is_begun_and_ended_with_no_image() {
    let mut rig = quest2().start();
    rig.sim.rewrite_frames(|frame| frame.should_render = frame.index % 3 == 0);
    let acquired = rig.sim.call_count(Call::AcquireSwapchainImage);
    rig.sim.keep_frames(true);
    rig.turns(12);
    let frames = rig.sim.take_frames();
    assert_eq!(frames.len(), 12);
    assert!(frames.iter().all(|frame| frame.layers.len() == usize::from(frame.index % 3 == 0)));
    assert_eq!(rig.sim.call_count(Call::AcquireSwapchainImage), acquired + 4);
}

#[test]
fn a_failed_end_is_not_repeated_and_the_discard_that_follows_is_a_success() {
    let mut rig = quest2().start();
    rig.sim.inject(Fault::result(Call::EndFrame, XrResult::ERROR_RUNTIME_FAILURE));
    rig.sim.keep_calls(true);
    assert!(rig.turn().is_none());
    let next = rig.frame();
    assert!(rig.was_shown(&next));
    let mut calls = rig.sim.take_calls();
    calls.retain(|logged| matches!(logged.call, Call::BeginFrame | Call::EndFrame));
    let expected = [
        XrResult::SUCCESS,
        XrResult::ERROR_RUNTIME_FAILURE,
        XrResult::FRAME_DISCARDED,
        XrResult::SUCCESS,
    ];
    assert_eq!(calls.iter().map(|logged| logged.result).collect::<Vec<_>>(), expected);
}

#[test]
fn one_refused_call_costs_at_most_its_frame() {
    use Call::*;
    let mut rig = quest2().start();
    for call in [
        WaitFrame,
        LocateViews,
        BeginFrame,
        AcquireSwapchainImage,
        WaitSwapchainImage,
        ReleaseSwapchainImage,
        EndFrame,
    ]
    .repeat(5)
    {
        rig.sim.inject(Fault::result(call, XrResult::ERROR_RUNTIME_FAILURE));
        rig.turn();
        let next = rig.frame();
        assert!(rig.was_shown(&next), "{call}");
    }
    assert_eq!(rig.sim.call_count(CreateSession), 1);
}

#[test]
fn a_failure_on_every_frame_is_logged_once() {
    let (mut rig, _) = start_with_actions(quest2());
    rig.sim.inject(Fault::result(Call::SyncActions, XrResult::ERROR_RUNTIME_FAILURE).forever());
    assert_one_mentions(&logged_by(|| rig.turns(50)), "xrSyncActions");
}

#[test]
fn a_loss_that_comes_as_a_success_code_is_acted_on() {
    for call in [Call::WaitFrame, Call::BeginFrame, Call::EndFrame] {
        let mut rig = quest2().start();
        let frame = (call != Call::WaitFrame).then(|| rig.wait());
        rig.sim.inject(Fault::result(call, XrResult::SESSION_LOSS_PENDING));
        let outcome = match frame {
            Some(frame) => rig.renderer.render(&*rig.xr, frame).map(drop),
            None => rig.xr.wait_frame().map(drop),
        };
        assert_eq!(ResultCode::of(&outcome), ResultCode::SessionLost);
        rig.run_until_shown();
    }
}

#[test]
fn an_image_that_is_not_ready_is_kept_and_waited_for_again() {
    let mut rig = quest2().with(|setup| setup.request.grouping = ViewGrouping::PerView).start();
    let right_eye = rig.sim.swapchains()[1].handle;
    let timeout = Fault::result(Call::WaitSwapchainImage, XrResult::TIMEOUT_EXPIRED);
    rig.sim.inject(timeout.on_handle(right_eye).times(3));
    rig.sim.keep_calls(true);
    let old = rig.shown_views()[1].image;
    assert_eq!([(); 4].map(|()| rig.next_views()[1].image == old), [true, true, true, false]);

    let calls = rig.sim.take_calls().into_iter().filter(|logged| logged.handle == right_eye);
    let expected = [
        &[Call::AcquireSwapchainImage][..],
        &[Call::WaitSwapchainImage; 4],
        &[Call::ReleaseSwapchainImage],
    ];
    assert_eq!(calls.map(|logged| logged.call).collect::<Vec<_>>(), expected.concat());
}

#[test]
fn a_depth_image_that_is_not_ready_costs_only_the_depth() {
    let (mut rig, _) = start_game(quest2());
    let depth = rig.shown_views()[0].depth.unwrap().image.swapchain;
    let timeout = Fault::result(Call::WaitSwapchainImage, XrResult::TIMEOUT_EXPIRED);
    rig.sim.inject(timeout.on_handle(depth).times(2));
    let has_depth = [(); 3].map(|()| rig.next_views()[0].depth.is_some());
    assert_eq!(has_depth, [false, false, true]);
}

#[test]
fn calls_out_of_order_are_refused_and_do_not_spoil_the_frame() {
    let mut rig = quest2().start();
    let mut frame = rig.begin();
    let xr = &*rig.xr;
    let mut refusals =
        vec![xr.end_xr_view(&mut frame, 0), xr.begin_xr_view(&mut frame, 1).map(drop)];
    xr.begin_xr_view(&mut frame, 0).unwrap();
    refusals.push(xr.begin_xr_view(&mut frame, 0).map(drop));
    xr.end_xr_view(&mut frame, 0).unwrap();
    refusals.push(xr.end_xr_view(&mut frame, 0));
    assert!(
        refusals.iter().all(|it| ResultCode::of(it) == ResultCode::InvalidArgument),
        "{refusals:?}"
    );
    xr.end_frame(frame).unwrap();
    assert_eq!(rig.shown_views().len(), 2);
}

#[test]
fn a_steady_frame_makes_each_call_once() {
    use Call::*;
    let mut rig = Setup::new(Headset::quest3().with_extension("XR_KHR_locate_spaces")).build();
    for space in [ReferenceSpace::View, ReferenceSpace::Local, ReferenceSpace::Stage] {
        rig.xr.create_space(space.into()).unwrap();
    }
    rig.start();
    rig.frame();
    rig.sim.keep_calls(true);
    rig.frame();
    let calls: Vec<_> = rig.sim.take_calls().iter().map(|logged| logged.call).collect();
    let expected = [
        PollEvent,
        WaitFrame,
        LocateSpacesKHR,
        LocateViews,
        BeginFrame,
        AcquireSwapchainImage,
        WaitSwapchainImage,
        ReleaseSwapchainImage,
        EndFrame,
    ];
    assert_eq!(calls, expected);
}
