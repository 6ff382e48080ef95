//! What a thread may do while it holds the queue, and what a lease allows.

use crate::support::*;
use parking_lot::Mutex;
use std::{sync::mpsc, thread, time::Instant};

/// A queue lock that, once told to, stops XR each time that it is about to take it.
#[derive(Default)]
struct Queue {
    lock: Mutex<()>,
    before_locking: Mutex<Option<Box<dyn Fn() + Send>>>,
}

impl QueueHost for Queue {
    fn with_queue(&self, call: &mut dyn FnMut()) {
        self.before_locking.lock().iter().for_each(|hook| hook());
        let _held = self.lock.lock();
        call();
    }
}

/// Every method that is not of the submitting half.
fn call_everything(xr: &dyn XRSystemInterface, game: &Game, layer: &LayerDescriptor) {
    let _ = (
        xr.system_info(),
        xr.session_state(),
        xr.is_session_running(),
        xr.is_worn(),
        xr.feature::<()>(),
    );
    let _ = (xr.poll_event(), xr.instance_descriptor(), xr.swapchain_images(0, ImageRole::Color));
    let _ =
        (xr.hidden_area(0), xr.refresh_rates(), xr.refresh_rate(), xr.request_refresh_rate(80.0));
    xr.enter_xr();
    xr.set_performance_level(PerformanceDomain::Cpu, PerformanceLevel::Boost);
    xr.set_passthrough(true);
    xr.set_blend_mode(None);
    xr.set_foveation(Foveation::High);
    xr.set_hand_tracking(true);
    xr.destroy_space(xr.create_space(ReferenceSpace::View.into()).unwrap());
    let _ = (xr.set_world_origin(WorldOrigin::default()), xr.play_area());
    if let Ok(now) = xr.to_runtime_time(Instant::now()) {
        let _ = (xr.to_host_time(now), xr.locate_space(game.grip, now));
    }
    let _ = (xr.declare_actions(&ActionMap::default()), xr.interaction_profile(Hand::Left.path()));
    let _ = (
        xr.vibrate(game.haptic, Vibration::new(1.0, Duration::ZERO)),
        xr.stop_vibration(game.haptic),
    );
    let id = xr.create_layer(layer).unwrap();
    let _ = (
        xr.bound_input_names(game.trigger.id()),
        xr.place_layer(id, &layer.placement),
        xr.layer_needs_content(id),
    );
    xr.destroy_layer(id);
}

#[test]
fn whenever_xr_waits_for_the_queue_its_holder_can_call_all_that_does_not_submit() {
    let queue = Arc::new(Queue::default());
    let (mut rig, game) = start_game(quest2().with(|setup| setup.host = queue.clone()));
    let ((ask, asked), (answer, answered)) = (mpsc::channel(), mpsc::channel());
    *queue.before_locking.lock() = Some(Box::new(move || {
        ask.send(()).unwrap();
        answered.recv_timeout(PATIENCE).expect("the holder of the queue is not blocked by XR");
    }));
    let (xr, held) = (rig.xr.clone(), queue.clone());
    let holder = thread::spawn(move || {
        let layer = LayerDescriptor::new(
            [8, 8],
            LayerPlacement::new(LayerShape::Quad { size: [1.0; 2] }, Pose::IDENTITY),
        );
        let hold = |()| {
            let _held = held.lock.lock();
            call_everything(&*xr, &game, &layer);
            answer.send(()).unwrap();
        };
        asked.into_iter().map(hold).count()
    });
    rig.turns(3);
    assert_eq!(rig.sim.swapchains()[0].foveation_level, 3);
    rig.xr.create_swapchains(&rig.renderer.request).unwrap();
    for interrupt in [Simulator::take_off, |sim: &Simulator| sim.lose_session(Loss::Announced)] {
        interrupt(&rig.sim);
        rig.turns(5);
        rig.sim.put_on();
        rig.run_until_shown();
    }
    *queue.before_locking.lock() = None;
    assert!(holder.join().unwrap() > 50);
}

#[test]
fn a_lease_that_outlives_the_system_destroys_its_swapchain_and_session_under_the_lock() {
    let queue = Arc::new(Queue::default());
    let mut rig = quest2().with(|setup| setup.host = queue.clone()).start();
    let (sim, lease) = (rig.sim.clone(), rig.xr.swapchain_images(0, ImageRole::Color).unwrap());
    rig.skip_audit();
    drop(rig);
    let (report, locked) = mpsc::channel();
    for call in [Call::DestroySwapchain, Call::DestroySession] {
        let (queue, report) = (queue.clone(), report.clone());
        sim.inject(Fault::run(call, move |_| report.send(queue.lock.is_locked()).unwrap()));
    }
    drop(lease);
    assert_eq!(locked.try_iter().collect::<Vec<_>>(), [true, true]);
    assert_eq!(sim.live_handles().total(), 0);
}

#[test]
fn an_image_passes_its_check_only_on_its_own_device_and_until_it_is_handed_back() {
    let mut rig = quest2().with_every_image().start();
    let mut frame = rig.begin();
    let target = rig.xr.begin_xr_view(&mut frame, 0).unwrap().unwrap();
    let Some(GraphicsBindingDescriptor::Vulkan(binding)) = target.color.chain().binding() else {
        panic!("the chain does not name its device");
    };
    let check = |device| {
        [&target.color, target.density_map.as_ref().unwrap()]
            .map(|it| ResultCode::of(&it.check(device)))
    };
    assert_eq!(check(binding.device), [ResultCode::Success; 2]);
    assert_eq!(check(NativeHandle(binding.device.0 + 1)), [ResultCode::InvalidArgument; 2]);
    rig.xr.end_xr_view(&mut frame, 0).unwrap();
    assert_eq!(check(binding.device), [ResultCode::Stale; 2]);
}
