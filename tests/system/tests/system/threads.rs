//! Two halves on two threads, and the queue between them.

use crate::support::*;
use parking_lot::Mutex;
use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread,
};

#[derive(Default)]
struct QueueLock(Mutex<()>);

impl QueueHost for QueueLock {
    fn with_queue(&self, call: &mut dyn FnMut()) {
        let _held = self.0.lock();
        call();
    }
}

#[test]
fn the_runtime_uses_the_queue_only_under_the_lock_and_never_waits_under_it() {
    use Call::*;
    let queue = Arc::new(QueueLock::default());
    let (mut rig, game) = start_game(quest2().with(|setup| setup.host = queue.clone()));
    let locked = [
        BeginFrame,
        EndFrame,
        AcquireSwapchainImage,
        ReleaseSwapchainImage,
        CreateSession,
        DestroySession,
        CreateSwapchain,
        DestroySwapchain,
    ];
    let mut before = Vec::new();
    for call in locked.into_iter().chain([WaitFrame, WaitSwapchainImage, PollEvent]) {
        before.push((call, rig.sim.call_count(call)));
        let queue = queue.clone();
        let check = move |_: &Simulator| assert_eq!(queue.0.is_locked(), locked.contains(&call));
        rig.sim.inject(Fault::run(call, check).forever());
    }
    drop(rig.wait());
    rig.frame();
    rig.sim.lose_session(Loss::Sudden);
    game.run_until_working(&mut rig);
    for (call, count) in before {
        assert!(rig.sim.call_count(call) > count, "{call} was never checked");
    }
}

#[test]
fn another_thread_can_submit_all_the_while() {
    let queue = Arc::new(QueueLock::default());
    let mut rig = quest2().with(|setup| setup.host = queue.clone()).start();
    for &call in Call::ALL.iter().filter(|call| call.may_use_queue()) {
        rig.sim.inject(Fault::delay(call, Duration::from_millis(1)).forever());
    }
    let (sim, done, submits) = (rig.sim.clone(), AtomicBool::new(false), AtomicU64::new(0));
    thread::scope(|scope| {
        let _stop = SetOnDrop(&done);
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                queue.with_queue(&mut || {
                    _ = sim.use_queue(|| submits.fetch_add(1, Ordering::Relaxed))
                });
                thread::sleep(Duration::from_micros(200));
            }
        });
        // Only a frame during which the other thread submitted counts.
        let (mut frames, mut before) = (0, 0);
        rig.run_until("20 frames are shown amid submits", |rig| {
            let frame = rig.frame();
            let after = submits.load(Ordering::Relaxed);
            frames +=
                u32::from(std::mem::replace(&mut before, after) < after && rig.was_shown(&frame));
            frames == 20
        });
    });
    sim.assert_no_violations();
}

/// Stops a thread even when the test panics, which would otherwise wait for it for ever.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn the_next_frame_is_simulated_while_this_one_is_drawn() {
    let mut rig = quest2().start();
    rig.sim.set_velocity(Device::Head, [1.0, 0.0, 0.0], [0.0; 3]);
    let mut first = rig.begin();
    let second = thread::scope(|scope| scope.spawn(|| rig.xr.wait_frame()).join().unwrap());
    let second = second.unwrap().expect("the first frame has begun");
    let drawn = first.views[0].runtime_pose;
    assert!(second.views[0].runtime_pose.position[0] > drawn.position[0]);

    rig.renderer.draw(&*rig.xr, &mut first).unwrap();
    rig.xr.end_frame(first).unwrap();
    assert_eq!(pose(rig.shown_views()[0].pose), drawn);
}

#[test]
fn a_session_is_neither_ended_nor_destroyed_under_a_wait() {
    let stop: fn(&Simulator) = Simulator::take_off;
    for interrupt in [stop, |sim| sim.lose_session(Loss::Announced)] {
        let mut rig = quest2().start();
        let (gate, xr) = (Gate::at(&rig.sim, Call::WaitFrame), rig.xr.clone());
        let waiter = thread::spawn(move || drop(xr.wait_frame()));
        gate.wait_until_reached();
        interrupt(&rig.sim);
        rig.turns(5);
        assert_eq!(
            rig.sim.call_count(Call::EndSession) + rig.sim.call_count(Call::DestroySession),
            0
        );
        assert!(matches!(rig.xr.session_state(), SessionState::Stopping | SessionState::Closing));
        drop(gate);
        waiter.join().unwrap();
        rig.sim.put_on();
        rig.run_until_shown();
    }
}

#[test]
fn a_stop_that_is_polled_while_the_session_is_being_begun_is_not_missed() {
    /// Plays the waiting half, in the moment between a call's return and the system noting it.
    #[derive(Default)]
    struct PollAfterCall(Mutex<Option<Arc<dyn XRSystemInterface>>>);

    impl QueueHost for PollAfterCall {
        fn with_queue(&self, call: &mut dyn FnMut()) {
            call();
            if let Some(xr) = self.0.lock().take() {
                while xr.poll_event().is_some() {}
            }
        }
    }

    let host = Arc::new(PollAfterCall::default());
    let mut rig = quest2().with(|setup| setup.host = host.clone()).build();
    rig.launch().unwrap();
    rig.poll();
    assert_eq!(rig.xr.session_state(), SessionState::Ready);
    rig.sim.take_off();
    *host.0.lock() = Some(rig.xr.clone());
    rig.xr.maintain();
    rig.run_until_state(SessionState::Idle);
}

#[test]
fn failures_that_persist_are_noticed_in_a_pipeline_too() {
    let mut rig = quest2().start();
    rig.sim.inject(Fault::result(Call::LocateViews, XrResult::ERROR_RUNTIME_FAILURE).forever());
    // These are taken for lost tracking.
    rig.turns(256);
    // The waiting half is by turns ahead of the submitting half, and behind it.
    for _ in 0..7 {
        let first = rig.begin();
        let second = rig.wait();
        rig.xr.end_frame(first).unwrap();
        rig.renderer.render(&*rig.xr, second).unwrap();
    }
    rig.turns(2);
    rig.poll();
    assert_eq!(rig.count_events(is_lost), 1);
}
