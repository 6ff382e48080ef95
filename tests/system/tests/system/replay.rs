//! Recording through the XR system, and replaying on the simulator.

use std::{path::Path, sync::Arc};

use system_tests::{Rig, Setup};
use xr_interface::{
    Action, ActionMap, Event, FrameState, Hand, Pose, ReferenceSpace, SessionState, SpaceId,
    WorldOrigin,
};
use xr_sim::{Button, Device, Headset, Recording};

/// An engine that keeps every frame. Its world is turned and scaled, as after a teleport.
struct Run {
    rig: Rig,
    frames: Vec<Arc<FrameState>>,
    trigger: Action<f32>,
    grip: SpaceId,
}

impl Run {
    fn launch(mut rig: Rig) -> Self {
        let actions = rig.xr.declare_actions(&ActionMap::standard()).unwrap();
        let grip = actions.get_for::<Pose>("standard/grip", Hand::Right).unwrap();
        let grip = rig.xr.create_space(grip.into()).unwrap();
        for space in [ReferenceSpace::View, ReferenceSpace::Local, ReferenceSpace::Stage] {
            rig.xr.create_space(space.into()).unwrap();
        }
        let pose = Pose::new([5.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]);
        rig.xr.set_world_origin(WorldOrigin { pose, scale: 2.0 }).unwrap();
        rig.xr.set_hand_tracking(true);
        rig.launch().unwrap();
        let trigger = actions.get_for("standard/trigger", Hand::Right).unwrap();
        Self { rig, frames: Vec::new(), trigger, grip }
    }

    fn replay(path: &Path, headset: Headset) -> Self {
        let recording = Recording::load(path).unwrap();
        let count = recording.frame_count();
        let rig = Setup::new(headset).build();
        rig.sim.replay(recording);
        let mut run = Self::launch(rig);
        run.until(|run| run.rig.xr.session_state() == SessionState::Off);
        assert!(run.frames.drain(count..).all(|extra| !extra.should_render));
        run
    }

    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = std::time::Instant::now() + system_tests::PATIENCE;
        loop {
            self.frames.extend(self.rig.turn());
            if is_done(self) {
                return;
            }
            assert!(std::time::Instant::now() < deadline, "gave up: {:?}", self.rig.events);
        }
    }

    #[cfg(target_os = "linux")]
    fn until_frame(&mut self, holds: impl Fn(&FrameState) -> bool) {
        self.until(|run| run.frames.last().is_some_and(|frame| holds(frame)));
    }

    /// For each edge of the trigger, its frame and whether it is a press.
    fn edges(&self) -> Vec<(usize, bool)> {
        let states = self.frames.iter().map(|frame| frame.action(self.trigger)).enumerate();
        let edges = states.filter(|(_, state)| state.just_pressed || state.just_released);
        edges.map(|(frame, state)| (frame, state.just_pressed)).collect()
    }

    fn recentrings(&self) -> usize {
        self.rig.count_events(|event| matches!(event, Event::Recentered { .. }))
    }

    #[track_caller]
    fn assert_matches(&self, original: &Self) {
        assert_eq!(self.frames.len(), original.frames.len());
        assert_eq!((self.edges(), self.recentrings()), (original.edges(), original.recentrings()));
        for (index, (ours, theirs)) in self.frames.iter().zip(&original.frames).enumerate() {
            let facts =
                |it: &FrameState| (it.delta, it.should_render, it.focused, it.actions.clone());
            assert_eq!(facts(ours), facts(theirs), "frame {index}");
            let (ours, theirs) = (poses(ours), poses(theirs));
            assert_eq!(ours.len(), theirs.len(), "frame {index}");
            for (ours, theirs) in ours.into_iter().zip(theirs) {
                let alike = ours.distance(theirs) < 1e-4 && ours.angle(theirs) < 2e-3;
                assert!(alike, "frame {index}: {ours:?} was {theirs:?}");
            }
        }
    }
}

fn poses(frame: &FrameState) -> Vec<Pose> {
    let views = frame.views.iter().filter(|_| frame.should_render).map(|view| view.pose);
    let spaces =
        frame.spaces.iter().flatten().filter(|(_, it)| it.is_valid()).map(|(_, it)| it.pose);
    let joints = frame.hands.iter().flatten().flat_map(|hand| hand.joints).map(|joint| joint.pose);
    views.chain(spaces).chain(joints).collect()
}

fn record_on_the_simulator(path: &Path) -> Run {
    use xr_sim::Hand::{Left, Right};
    let setup = Setup::new(Headset::index()).with(|setup| setup.config.record = Some(path.into()));
    let mut run = Run::launch(setup.build());
    let sim = run.rig.sim.clone();
    sim.set_velocity(Device::Head, [0.3, 0.0, -0.2], [0.1, 0.9, 0.0]);
    sim.set_velocity(Right, [0.0, 0.5, 0.0], [1.0, 0.0, 0.0]);
    sim.set_fingers(Left, Some([0.2, 0.4, 0.6, 0.8, 1.0]));
    for frame in 1..=24 {
        match frame {
            4 | 10 => sim.press(Right, Button::Trigger),
            7 | 20 => sim.release(Right, Button::Trigger),
            8 => sim.recenter(),
            9 => sim.skip_time(std::time::Duration::from_millis(40)),
            12 | 15 => sim.set_focused(frame == 15),
            17 => sim.set_tracking(Right, xr_sim::Tracking::Lost),
            _ => {}
        }
        run.until(|run| run.frames.len() == frame);
    }
    run
}

#[test]
fn a_recording_replays_to_the_same_frames_on_another_headset_and_twice_identically() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let original = record_on_the_simulator(file.path());
    let presses = [3, 9].map(|frame| (frame, true));
    assert!(presses.iter().all(|press| original.edges().contains(press)), "{:?}", original.edges());
    assert_eq!((original.edges().len(), original.recentrings()), (5, 1));
    assert!(
        original.frames[5].space(original.grip).is_valid() && original.frames[5].hands[0].is_some()
    );

    let [first, second] = [(); 2].map(|()| Run::replay(file.path(), Headset::quest2()));
    first.assert_matches(&original);
    assert_eq!(format!("{:?}", first.frames), format!("{:?}", second.frames));
}

#[test]
fn a_file_cut_anywhere_plays_up_to_the_cut() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut original = record_on_the_simulator(file.path());
    let text = std::fs::read_to_string(file.path()).unwrap();
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    for cut in (line_ends[1] + 1..line_ends[2] - 1).step_by(37) {
        let recording = Recording::parse(&text[..cut], "cut").unwrap();
        assert_eq!((recording.frame_count(), recording.was_cut()), (1, true), "cut at {cut}");
    }

    let cut = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&cut, &text[..line_ends[10] + 100]).unwrap();
    original.frames.truncate(10);
    Run::replay(cut.path(), Headset::index()).assert_matches(&original);
}

#[test]
fn a_file_that_cannot_be_written_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut registry = xr_core::Registry::default();
    registry.register(openxr_vk::factory("openxr", openxr_vk::Runtime::installed()));
    let mut config = xr_core::Config::default();
    config.record = Some(folder.path().join("missing").join("run.jsonl"));
    let error = xr_core::XRSystem::new(registry, "openxr", config).err().unwrap().to_string();
    assert!(error.contains("cannot record to") && error.contains("run.jsonl"), "{error}");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_recording_made_on_monado_replays_to_the_same_poses_and_edges() -> anyhow::Result<()> {
    xr_lab::with_monado(Default::default(), |monado| {
        let file = tempfile::NamedTempFile::new()?;
        let mut registry = xr_core::Registry::default();
        registry.register(openxr_vk::factory("openxr", openxr_vk::Runtime::installed()));
        let mut config = xr_core::Config::default();
        config.record = Some(file.path().into());
        let mut rig = Setup::new(Headset::bare()).with_gpu().build();
        rig.xr = Arc::new(xr_core::XRSystem::new(registry, "openxr", config)?);
        let mut original = Run::launch(rig);
        let (trigger, grip) = (original.trigger, original.grip);
        original.until_frame(|frame| frame.space(grip).is_valid());

        for step in 1..=4_u8 {
            let (offset, pressed) = (f32::from(step) / 10.0, step % 2 == 1);
            monado.devices(|devices| {
                devices.head = xr_lab::Pose {
                    orientation: [0.0, 0.28, 0.0, 0.96],
                    position: [offset, 1.5, 0.0],
                };
                devices.right.pose = xr_lab::Pose::at([0.2, 1.0 + offset, -0.4]);
                devices.right.trigger = f32::from(pressed);
                devices.left.hand_tracking = true;
                devices.left.finger_curls = [offset; 5];
            })?;
            original.until_frame(|frame| frame.action(trigger).pressed == pressed);
        }
        assert_eq!(original.edges().len(), 4);
        assert!(original.frames.iter().any(|frame| frame.hands[0].is_some()));
        Run::replay(file.path(), Headset::quest2()).assert_matches(&original);
        Ok(())
    })
}
