//! Events, faults and dropped tokens in any order, on two threads.

use crate::support::*;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use std::{collections::BTreeMap, sync::mpsc, thread};
use system_tests::Renderer;

/// What the runtime, the user or the game does before a frame is waited for.
#[derive(Clone, Copy, Debug)]
enum Happening {
    Nothing,
    Worn(bool),
    Focused(bool),
    Tracked(bool),
    Entered(bool),
    Recenter,
    LoseEvents,
    LoseSession(Loss),
    LoseInstance(Loss),
    DeclareActions,
    Fail { call: Call, choice: usize, times: u64 },
}

/// What becomes of that frame.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Shown,
    DroppedByGame,
    DroppedUnbegun,
    DroppedWithImage,
    DroppedDrawn,
    OvertakenByNewImages,
}

fn happenings() -> impl Strategy<Value = Happening> {
    use {Call::*, Happening::*};
    let mostly = || prop::bool::weighted(0.93);
    let loss = || select(&[Loss::Announced, Loss::Sudden]);
    let calls = select(&[
        PollEvent,
        WaitFrame,
        SyncActions,
        LocateViews,
        LocateSpace,
        BeginFrame,
        AcquireSwapchainImage,
        WaitSwapchainImage,
        ReleaseSwapchainImage,
        EndFrame,
        BeginSession,
        EndSession,
        CreateSwapchain,
    ]);
    prop_oneof![
        30 => Just(Nothing),
        20 => mostly().prop_map(Worn),
        10 => mostly().prop_map(Focused),
        10 => mostly().prop_map(Tracked),
        15 => mostly().prop_map(Entered),
        3 => select(&[Recenter, LoseEvents, DeclareActions]),
        1 => loss().prop_map(LoseSession),
        1 => loss().prop_map(LoseInstance),
        8 => (calls, any::<usize>(), 1..4u64).prop_map(|(call, choice, times)| Fail { call, choice, times }),
    ]
}

fn fates() -> impl Strategy<Value = Fate> {
    use Fate::*;
    let mishaps =
        &[DroppedByGame, DroppedUnbegun, DroppedWithImage, DroppedDrawn, OvertakenByNewImages];
    prop_oneof![4 => Just(Shown), 1 => select(mishaps)]
}

impl Happening {
    fn happen(self, sim: &Simulator, xr: &dyn XRSystemInterface) {
        match self {
            Self::Nothing => {}
            Self::Worn(true) => sim.put_on(),
            Self::Worn(false) => sim.take_off(),
            Self::Focused(focused) => sim.set_focused(focused),
            Self::Tracked(true) => sim.set_tracking(Device::Head, Tracking::Tracked),
            Self::Tracked(false) => sim.set_tracking(Device::Head, Tracking::Lost),
            Self::Entered(true) => xr.enter_xr(),
            Self::Entered(false) => xr.exit_xr(),
            Self::Recenter => sim.recenter(),
            Self::LoseEvents => sim.lose_events(),
            Self::LoseSession(loss) => sim.lose_session(loss),
            Self::LoseInstance(loss) => sim.lose_instance(loss),
            Self::DeclareActions => {
                let set =
                    ActionSetDescriptor::new("late").with_priority(sim.frames_waited() as u32);
                xr.declare_actions(&ActionMap::default().with_set(set)).unwrap();
            }
            Self::Fail { call, choice, times } => {
                let results: Vec<_> = call.allowed_results().collect();
                sim.inject(Fault::result(call, results[choice % results.len()]).times(times));
            }
        }
    }
}

/// The views that each display time was drawn with.
type Drawn = BTreeMap<i64, Vec<View>>;

fn render_all(
    renderer: &mut Renderer,
    xr: &dyn XRSystemInterface,
    frames: mpsc::Receiver<(WaitedFrame, Fate)>,
) -> Drawn {
    let mut drawn = Drawn::new();
    loop {
        renderer.maintain(xr);
        match frames.recv_timeout(Duration::from_micros(100)) {
            Ok((frame, fate)) => _ = render(renderer, xr, frame, fate, &mut drawn),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => return drawn,
        }
    }
}

fn render(
    renderer: &mut Renderer,
    xr: &dyn XRSystemInterface,
    frame: WaitedFrame,
    fate: Fate,
    drawn: &mut Drawn,
) -> Result<()> {
    if fate == Fate::DroppedUnbegun {
        return Ok(());
    }
    let mut frame = xr.begin_frame(frame)?;
    if fate == Fate::DroppedWithImage {
        return xr.begin_xr_view(&mut frame, 0).map(drop);
    }
    renderer.draw(xr, &mut frame)?;
    if frame.should_render {
        drawn.insert(frame.display_time.0, frame.views.clone());
    }
    match fate {
        Fate::DroppedDrawn => return Ok(()),
        Fate::OvertakenByNewImages => xr.create_swapchains(&renderer.request)?,
        _ => {}
    }
    xr.end_frame(frame)
}

/// Gives the number of frames that were shown.
fn play(binding: Binding, script: &[(Happening, Fate)]) -> usize {
    let (mut rig, game) = start_game(quest2().on(binding));
    rig.sim.set_velocity(Device::Head, [0.2, 0.0, 0.1], [0.0, 1.0, 0.0]);
    let first = rig.frame();
    rig.sim.keep_frames(true);
    let (sim, xr) = (&rig.sim, &*rig.xr);
    let mut drawn = thread::scope(|scope| {
        let (sender, frames) = mpsc::channel();
        let rendering = scope.spawn(|| render_all(&mut rig.renderer, xr, frames));
        for &(happening, fate) in script {
            happening.happen(sim, xr);
            while xr.poll_event().is_some() {}
            match xr.wait_frame() {
                Ok(Some(frame)) if fate != Fate::DroppedByGame => {
                    sender.send((frame, fate)).unwrap()
                }
                _ => thread::sleep(Duration::from_micros(300)),
            }
        }
        drop(sender);
        rendering.join().unwrap()
    });

    drawn.insert(first.display_time.0, first.views.clone());

    let mut shown = sim.take_frames();
    shown.retain(|frame| !frame.views().is_empty());
    for frame in &shown {
        assert_eq!(frame.display_time, frame.predicted_time);
        // A frame that was not drawn repeats a recent one.
        let recent = drawn.range(frame.display_time - 500_000_000..=frame.display_time);
        let mut recent =
            recent.rev().map(|(&time, views)| (time, views.iter().map(|view| view.runtime_pose)));
        let source = recent
            .find(|(_, poses)| poses.clone().eq(frame.views().iter().map(|view| pose(view.pose))));
        let is_repeat = source.expect("the poses were drawn with").0 < frame.display_time;
        assert!(is_repeat || frame.views().iter().all(|view| view.was_located));
    }

    sim.clear_faults();
    for calm in [Happening::Worn, Happening::Focused, Happening::Tracked] {
        calm(true).happen(sim, xr);
    }
    sim.move_origin(xr_sim::OriginChange::local(RoomPose::at([0.0, 1.6, 0.0])));
    xr.enter_xr();
    game.run_until_working(&mut rig);
    shown.len()
}

#[test]
fn every_submitted_pose_was_located_for_its_frame_and_drawn_with() {
    let mut config = ProptestConfig {
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    if config.rng_seed == RngSeed::Random {
        (config.rng_seed, config.cases) = (RngSeed::Fixed(1124), 48);
    }
    let (cases, shown) = (config.cases as usize, std::cell::Cell::new(0));
    let bindings = select(&[Binding::VulkanEnable2, Binding::VulkanEnable]);
    proptest!(config, |(binding in bindings, script in prop::collection::vec((happenings(), fates()), 150))| {
        shown.set(shown.get() + play(binding, &script));
    });
    println!("{} frames were shown and checked", shown.get());
    assert!(shown.get() > cases, "too few frames were shown to prove anything");
}
